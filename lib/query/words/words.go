// Package words says in plain English what an expression means, for a person who does not
// read SQL. It goes by the text alone. Begin with [Speaker.Say].
package words

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/query/syntax"
)

// A Speaker words the expressions of one stage of a call.
type Speaker struct {
	// Rows says in the plural what count(*) counts.
	Rows string
	// Subject, if set, is the entity whose columns go without its name.
	Subject string
	// Names gives the words for bare names that stand for something else, as time_bucket does.
	Names map[string]string
}

// Say words the text of an expression. A text that cannot be parsed stays as it is.
func (s Speaker) Say(written string) string {
	tree, err := syntax.Parse(written)
	if err != nil {
		return written
	}
	return s.Node(tree)
}

// Node is like [Speaker.Say], for a tree.
func (s Speaker) Node(n syntax.Node) string {
	switch n := n.(type) {
	case *syntax.Name:
		return s.name(n)
	case *syntax.Literal:
		if n.IsString && !isTime(n) && !number.MatchString(n.Text) { // get_metric takes numbers as strings
			return "“" + n.Text + "”"
		}
		return n.Text
	case *syntax.Cast:
		return s.cast(n)
	case *syntax.Exists:
		return s.exists(n, "some")
	case *syntax.Call:
		return s.call(n) + s.modifiers(n)
	}
	return ""
}

var acronyms = text.SetOf("id mrr arr ltv aov arpu cac gmv nps dau mau sku url vat ip api sla usd eur gbp")

// Spaced writes a name with spaces for its underscores, and well-known acronyms in capitals.
func Spaced(name string) string {
	words := strings.Fields(strings.ReplaceAll(name, "_", " "))
	for i, word := range words {
		if acronyms.Has(word) {
			words[i] = strings.ToUpper(word)
		}
	}
	return cmp.Or(strings.Join(words, " "), name)
}

// Plural returns that of an entity's name.
func Plural(entity string) string {
	phrase := names.Phrase(strings.Split(entity, "_"))
	if names.Singular(phrase.Last()) == phrase.Last() {
		phrase = phrase.Plural()
	}
	return Spaced(phrase.String())
}

// Capital begins a text with a capital letter.
func Capital(s string) string {
	if first, size := utf8.DecodeRuneInString(s); unicode.IsLower(first) {
		return string(unicode.ToUpper(first)) + s[size:]
	}
	return s
}

// List joins items as in "a, b and c".
func List(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

var keywords = map[string]string{"null": "empty", "current_date": "today", "current_timestamp": "now"}

func (s Speaker) name(n *syntax.Name) string {
	switch {
	case n.Star && len(n.Parts) == 0:
		return s.Rows
	case n.Star:
		return Plural(n.Parts[len(n.Parts)-1])
	case len(n.Parts) == 1:
		return cmp.Or(keywords[syntax.Keyword(n)], s.Names[n.Parts[0]], Spaced(n.Parts[0]))
	}
	parts, owner := slices.Clone(n.Parts), len(n.Parts)-2
	repeated := strings.HasPrefix(parts[owner+1], parts[owner]+"_") // as in order.order_date
	if repeated || owner == 0 && parts[owner] == s.Subject {
		parts = slices.Delete(parts, owner, owner+1)
	}
	return Spaced(strings.Join(parts, " "))
}

func (s Speaker) cast(c *syntax.Cast) string {
	literal, isLiteral := c.X.(*syntax.Literal)
	switch {
	case isLiteral && c.Type == "interval":
		return literal.Text
	case !isLiteral && c.Type == "date":
		return "date of " + s.operand(c.X)
	}
	return s.operand(c.X)
}

func (s Speaker) exists(e *syntax.Exists, quantity string) string {
	said := "there is " + quantity + " " + s.name(e.Rows)
	if e.Alias != "" {
		said += " (" + Spaced(e.Alias) + ")"
	}
	if e.Where != nil {
		said += " (where " + s.Node(e.Where) + ")"
	}
	return said
}

func (s Speaker) call(c *syntax.Call) string {
	if c.Func == syntax.Not {
		return s.negation(c.Args[0])
	}
	args := s.arguments(c)
	if said, ok := fill(phrasesOf(c), c.Func, args); ok {
		return said
	}
	switch c.Func {
	case syntax.And, syntax.Or:
		return strings.Join(args, " "+c.Func+" ")
	case syntax.In:
		return args[0] + " is " + List(args[1:], "or")
	case syntax.Case, syntax.CaseOf:
		return choice(c.Func, args)
	}
	return c.Func + "(" + strings.Join(args, ", ") + ")"
}

func (s Speaker) negation(n syntax.Node) string {
	switch n := n.(type) {
	case *syntax.Exists:
		return s.exists(n, "no")
	case *syntax.Call:
		args := s.arguments(n)
		if said, ok := fill(negated, n.Func, args); ok {
			return said
		}
		if n.Func == syntax.In {
			return args[0] + " is not " + List(args[1:], "or")
		}
		if n.Func == syntax.IsTrue {
			return s.negation(n.Args[0])
		}
	}
	return "not " + s.operand(n)
}

// arguments words those of a call, in parentheses where they could be misread.
func (s Speaker) arguments(c *syntax.Call) []string {
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		literal, isLiteral := arg.(*syntax.Literal)
		switch inner, outer := binding(arg), binding(c); {
		case isLiteral && i == 0 && slices.Contains(takesUnit, c.Func):
			args[i] = Spaced(literal.Text)
		case inner < outer, inner == outer && inner != bindsWhole && (i > 0 || c.Func == syntax.And || c.Func == syntax.Or):
			args[i] = "(" + s.Node(arg) + ")"
		default:
			args[i] = s.Node(arg)
		}
	}
	if c.Distinct && len(args) > 0 {
		args[0] = "distinct " + args[0]
	}
	return args
}

func (s Speaker) operand(n syntax.Node) string {
	if binding(n) < bindsWhole {
		return "(" + s.Node(n) + ")"
	}
	return s.Node(n)
}

// binding says how tightly the words for a node hold together.
func binding(n syntax.Node) int {
	call, ok := n.(*syntax.Call)
	if !ok {
		return bindsWhole
	}
	if level := slices.IndexFunc(looseToTight[:], func(funcs []string) bool { return slices.Contains(funcs, call.Func) }); level >= 0 {
		return level
	}
	return bindsWhole
}

func (s Speaker) modifiers(c *syntax.Call) (said string) {
	if c.Order != nil {
		said += " by " + s.Orders(c.Order)
	}
	if c.Filter != nil {
		said += " (where " + s.Node(c.Filter) + ")"
	}
	if c.Over == nil {
		return said
	}
	var parts []string
	for _, p := range c.Over.Partition {
		parts = append(parts, s.Node(p))
	}
	switch {
	case parts != nil:
		said += " within each " + List(parts, "and")
	case c.Over.Order == nil:
		said += " over all rows"
	}
	if c.Over.Order != nil {
		said += " in order of " + s.Orders(c.Over.Order)
	}
	if c.Over.Frame != nil {
		said += ", over a moving window"
	}
	return said
}

// Orders words the keys of a sort.
func (s Speaker) Orders(orders []syntax.Order) string {
	keys := make([]string, len(orders))
	for i, o := range orders {
		keys[i] = s.Node(o.X)
		if o.Descending {
			keys[i] += " (descending)"
		}
	}
	return strings.Join(keys, ", then ")
}

func choice(function string, args []string) string {
	subject := ""
	if function == syntax.CaseOf {
		subject, args = args[0]+" is ", args[1:]
	}
	var branches []string
	for pair := range slices.Chunk(args, 2) {
		if len(pair) == 2 {
			branches = append(branches, pair[1]+" if "+subject+pair[0])
		} else {
			branches = append(branches, "otherwise "+pair[0])
		}
	}
	return strings.Join(branches, ", ")
}

// phrasesOf returns the phrases that suit a call's arguments.
func phrasesOf(c *syntax.Call) map[string][]string {
	switch {
	case inTime[c.Func] != nil && slices.ContainsFunc(c.Args, isTime):
		return inTime
	case len(c.Args) == 2 && isDay(c.Args[0]) && isNumber(c.Args[1]) && inDays[c.Func] != nil:
		return inDays
	}
	return phrases
}

// fill uses the function's phrase that has a place for each argument, if there is one.
func fill(table map[string][]string, function string, args []string) (string, bool) {
	for _, phrase := range table[function] {
		if strings.Count(phrase, "%") == len(args) {
			values := make([]any, len(args))
			for i, arg := range args {
				values[i] = arg
			}
			return fmt.Sprintf(phrase, values...), true
		}
	}
	return "", false
}

var (
	date     = regexp.MustCompile(`^\d{4}-\d\d-\d\d([ T][\d:.+Z-]+)?$`)
	number   = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	timeName = regexp.MustCompile(`[._](at|on|date|time)$`)
)

// isTime reports whether an expression is plainly a moment.
func isTime(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Literal:
		return date.MatchString(n.Text)
	case *syntax.Name:
		return strings.HasPrefix(syntax.Keyword(n), "current_") || timeName.MatchString(n.String())
	case *syntax.Cast:
		return n.Type == "date" || strings.HasPrefix(n.Type, "timestamp")
	case *syntax.Call: // a moment less a moment is none
		return n.Func == "now" || (n.Func == "+" || n.Func == "-") && isTime(n.Args[0]) && !isTime(n.Args[1])
	}
	return false
}

func isDay(n syntax.Node) bool { return syntax.Keyword(n) == "current_date" }

func isNumber(n syntax.Node) bool {
	literal, ok := n.(*syntax.Literal)
	return ok && !literal.IsString
}
