package syntax

import (
	"fmt"
	"strings"
)

// The limits of an expression.
const (
	MaxLength = 10_000
	MaxDepth  = 16
	// MaxParts is the most names that dots may join.
	MaxParts = 8

	// Other programs' SQL was not written to our limits.
	maxSQLLength, maxSQLDepth = 100_000, 100
)

// Parse reads one expression. Names keep their letter case. Any error is an [*Error].
func Parse(text string) (Node, error) { return parse(newParser(text), (*parser).expression) }

// ParseSQL reads one expression that was written for Postgres. It passes over
// comments, and folds bare names to lower case.
func ParseSQL(text string) (Node, error) {
	p := &parser{scanner: scanner{rest: text, length: len(text), sql: true}, maxDepth: maxSQLDepth, maxLength: maxSQLLength}
	return parse(p, (*parser).expression)
}

func newParser(text string) *parser {
	return &parser{scanner: scanner{rest: text, length: len(text)}, maxDepth: MaxDepth, maxLength: MaxLength}
}

// parse reads the whole of a parser's text as one T.
func parse[T any](p *parser, read func(*parser) T) (none T, err error) {
	text := p.rest
	if len(text) > p.maxLength {
		return none, &Error{Err: fmt.Errorf("it is over the limit of %d bytes", p.maxLength)}
	}
	p.skip(0)
	result := read(p)
	if p.rest != "" {
		p.expected("one of the operators, such as + or -,")
	}
	if p.err != nil {
		return none, explain(text, p.err)
	}
	return result, nil
}

// A parser descends through the operators in Postgres's order, from the one that
// binds least:
//
//	or
//	and
//	not
//	is [not] null, true, false, distinct from
//	= <> != < <= > >=
//	[not] between, in, like, ilike
//	|| -> ->> ~ ~* !~ !~*
//	+ -
//	* / %
//	^
//	at time zone
//	unary -
//	::
type parser struct {
	scanner
	depth, maxDepth, maxLength int
}

// nested reads what stands one level deeper.
func (p *parser) nested(read func() Node) Node {
	p.depth++
	if p.depth >= p.maxDepth {
		p.fail("it nests deeper than the limit of %d", p.maxDepth)
	}
	n := read()
	p.depth--
	return n
}

// since places a node from start to the end of the last token.
func (p *parser) since(start int, n Node) Node {
	n.setPlace(Span{start, p.end})
	return n
}

func (p *parser) expression() Node  { return p.connected(Or, p.conjunction) }
func (p *parser) conjunction() Node { return p.connected(And, p.negation) }

// connected reads operands with the word between them, as one call.
func (p *parser) connected(word string, operand func() Node) Node {
	start, first := p.start(), operand()
	if !p.keywords(word) {
		return first
	}
	call := NewCall(word, first, operand())
	for p.keywords(word) {
		call.Args = append(call.Args, operand())
	}
	return p.since(start, call)
}

func (p *parser) negation() Node {
	start := p.start()
	if p.opens(Not) {
		return p.since(start, NewCall(Not, p.nested(p.negation)))
	}
	return p.test()
}

// opens takes a keyword that begins an operand, unless what follows shows that
// it is a name: "case * 2" multiplies a column. A minus that clings to what follows it begins an operand.
func (p *parser) opens(word string) bool {
	ahead := p.scanner
	if !ahead.keywords(word) || ahead.rest == "" {
		return false
	}
	isSign := len(ahead.rest) > 1 && ahead.rest[0] == '-' && !strings.ContainsAny(ahead.rest[1:2], " >") && ahead.start() > ahead.end
	if !isSign && strings.ContainsAny(ahead.rest[:1], "+-*/%<>=!|:.,)") {
		return false
	}
	p.scanner = ahead
	return true
}

// operator returns an operator that began at start, with a Not around it if it is negated.
func (p *parser) operator(start int, negated bool, name string, operands ...Node) Node {
	x := p.since(start, NewCall(name, operands...))
	if negated {
		return p.since(start, NewCall(Not, x))
	}
	return x
}

func (p *parser) test() Node {
	start, x := p.start(), p.comparison()
	for p.keywords("is") {
		negated := p.keywords(Not)
		switch {
		case p.keywords("null"):
			x = p.operator(start, negated, IsNull, x)
		case p.keywords("true"):
			x = p.operator(start, negated, IsTrue, x)
		case p.keywords("false"):
			x = p.operator(start, negated, IsFalse, x)
		case p.keywords("distinct", "from"):
			x = p.operator(start, negated, IsDistinct, x, p.comparison())
		default:
			p.expected("null, true, false or distinct from")
		}
	}
	return x
}

func (p *parser) comparison() Node {
	start, x := p.start(), p.membership()
	sign := p.sign("<>", "!=", "<=", ">=", "=", "<", ">")
	if sign == "!=" {
		sign = "<>"
	}
	switch {
	case sign == "":
		return x
	case sign == "=" && p.keywordBefore("any", "("), sign == "<>" && p.keywordBefore("all", "("):
		name, operands := Any, []Node{x}
		if p.keywordBefore("array", "[") {
			name, operands = In, append(operands, separated(p, p.argument)...)
			p.needSign("]")
		} else {
			operands = append(operands, p.argument())
		}
		p.needSign(")")
		return p.operator(start, sign == "<>", name, operands...)
	}
	return p.operator(start, false, sign, x, p.membership())
}

func (p *parser) membership() Node {
	start, x := p.start(), p.concatenation()
	negated := p.keywords(Not)
	switch {
	case p.keywords(Between):
		low := p.concatenation()
		p.needKeyword(And)
		return p.operator(start, negated, Between, x, low, p.concatenation())
	case p.keywords(In):
		p.needSign("(")
		list := separated(p, p.argument)
		p.needSign(")")
		return p.operator(start, negated, In, append([]Node{x}, list...)...)
	case p.keywords(Like):
		return p.operator(start, negated, Like, x, p.concatenation())
	case p.keywords(ILike):
		return p.operator(start, negated, ILike, x, p.concatenation())
	case negated:
		p.expected("between, in, like or ilike")
	}
	return x
}

func (p *parser) concatenation() Node {
	return p.chain(p.sum, "||", "->>", "->", "~*", "~", "!~*", "!~")
}
func (p *parser) sum() Node     { return p.chain(p.product, "+", "-") }
func (p *parser) product() Node { return p.chain(p.power, "*", "/", "%") }
func (p *parser) power() Node   { return p.chain(p.zoned, "^") }

// chain reads operands with any of the signs between them, from left to right.
func (p *parser) chain(operand func() Node, signs ...string) Node {
	start, x := p.start(), operand()
	for sign := p.sign(signs...); sign != ""; sign = p.sign(signs...) {
		name, negated := strings.CutPrefix(sign, "!")
		x = p.operator(start, negated, name, x, operand())
	}
	return x
}

func (p *parser) zoned() Node {
	start, x := p.start(), p.factor()
	for p.keywords("at", "time", "zone") {
		x = p.operator(start, false, AtTimeZone, x, p.factor())
	}
	return x
}

func (p *parser) factor() Node {
	start := p.start()
	if p.sign("-") != "" {
		return p.operator(start, false, Negate, p.nested(p.factor))
	}
	x := p.operand()
	if filter := p.filter(); filter != nil {
		x = p.since(start, &Call{Func: Filtered, Args: []Node{x}, Filter: filter})
	}
	for p.sign("::") != "" {
		x = p.since(start, p.castOf(x))
	}
	return x
}

func (p *parser) operand() Node {
	start := p.start()
	if p.sign("(") != "" {
		return p.closed(p.argument())
	}
	if literal := p.literal(); literal != nil {
		return literal
	}
	if p.opens(Case) {
		return p.since(start, p.nested(p.choice))
	}
	name := p.name()
	word := strings.ToLower(Word(name))
	switch {
	case word == "" || name.Quoted:
	case strings.HasPrefix(p.rest, "'"):
		return p.since(start, p.typedLiteral(word))
	case p.sign("(") != "":
		return p.since(start, p.call(word))
	}
	return name
}

func (p *parser) name() *Name {
	start, n := p.start(), new(Name)
	for n.Parts == nil || p.sign(".") != "" {
		if p.sign("*") != "" {
			n.Star = true
			break
		}
		part, quoted := p.identifier()
		if part == "" {
			p.expected("a name or a number")
		}
		n.Parts, n.Quoted = append(n.Parts, part), quoted
		if len(n.Parts) > MaxParts {
			p.fail("a name has at most %d parts", MaxParts)
		}
	}
	p.since(start, n)
	return n
}
