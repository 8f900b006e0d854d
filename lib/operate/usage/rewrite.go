package usage

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A writer rewrites a call's expression so that it needs nothing of the call.
type writer struct {
	model *model.Model
	// owner has the bare columns.
	owner *model.Entity
	// items holds the text of each earlier item of select, and lets their names. Both go by lower case.
	items map[string]string
	lets  []string
}

// write returns a node's text, with its entity before each bare column, and with earlier items written out.
func (w writer) write(text string, n syntax.Node) string {
	replacements := map[syntax.Span]string{}
	w.replace(n, false, replacements)
	var b strings.Builder
	at := n.Place().Start
	for _, place := range slices.SortedFunc(maps.Keys(replacements), func(a, b syntax.Span) int { return a.Start - b.Start }) {
		b.WriteString(text[at:place.Start] + replacements[place])
		at = place.End
	}
	return b.String() + text[at:n.Place().End]
}

func (w writer) replace(n syntax.Node, inAggregate bool, replacements map[syntax.Span]string) {
	name, isName := n.(*syntax.Name)
	word, prefix := syntax.Word(n), catalog.Spell(w.owner.Name)+"."
	item := w.items[strings.ToLower(word)]
	switch {
	case isExists(n), n.Place() == syntax.Span{} && isName, syntax.Keyword(n) != "":
	case isName && name.Star && len(name.Parts) == 0:
		replacements[name.Span] = prefix + "*"
	case word != "" && item != "" && !inAggregate:
		replacements[name.Span] = parenthesized(item)
	case word != "" && (model.Scope{}).HasColumn(w.owner, word):
		replacements[name.Span] = prefix + name.String()
	default:
		for _, operand := range n.Operands() {
			w.replace(operand, inAggregate || expr.IsAggregate(n), replacements)
		}
	}
}

func (w writer) namesLet(tree syntax.Node) bool {
	return has(tree, func(n syntax.Node) bool {
		name, ok := n.(*syntax.Name)
		return ok && !name.Star && slices.Contains(w.lets, strings.ToLower(name.Parts[len(name.Parts)-1]))
	})
}

// parenthesized returns an expression that can be an operand.
func parenthesized(text string) string {
	inner, _ := strings.CutSuffix(text, ")")
	_, inner, opens := strings.Cut(inner, "(")
	if _, err := syntax.ParseItems(inner); opens && err == nil && operandStart.MatchString(text) && strings.HasSuffix(text, ")") {
		return text
	}
	return "(" + text + ")"
}

// operandStart matches the start of a call of a function, or of something in parentheses.
var operandStart = regexp.MustCompile(`^\w*\(`)
