package syntax

import (
	"cmp"
	"fmt"
	"strings"
)

// The limits of an expression.
const (
	MaxLength = 2000
	MaxDepth  = 16
	// Other programs' SQL was not written to our limits.
	maxSQLLength, maxSQLDepth = 100_000, 100
)

// Parse reads one expression. Names keep their letter case.
func Parse(text string) (Node, error) {
	return parse(parser{scanner: scanner{rest: text}, maxDepth: MaxDepth}, MaxLength)
}

// ParseSQL reads one expression that was written for Postgres. It passes over
// comments, and folds bare names to lower case.
func ParseSQL(text string) (Node, error) {
	return parse(parser{scanner: scanner{rest: text, sql: true}, maxDepth: maxSQLDepth}, maxSQLLength)
}

func parse(p parser, maxLength int) (Node, error) {
	if len(p.rest) > maxLength {
		return nil, fmt.Errorf("it is over the limit of %d bytes", maxLength)
	}
	p.skip(0)
	n := p.expression()
	if p.rest != "" {
		p.expected("one of the operators, such as + or -,")
	}
	if p.err != nil {
		return nil, p.err
	}
	return n, nil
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
//	||
//	+ -
//	* / %
//	unary -
//	::
type parser struct {
	scanner
	depth, maxDepth int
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

func (p *parser) expression() Node { return p.connected(Or, p.conjunction) }

func (p *parser) conjunction() Node { return p.connected(And, p.negation) }

// connected reads operands with the word between them, as one call.
func (p *parser) connected(word string, operand func() Node) Node {
	first := operand()
	if !p.keywords(word) {
		return first
	}
	call := NewCall(word, first, operand())
	for p.keywords(word) {
		call.Args = append(call.Args, operand())
	}
	return call
}

func (p *parser) negation() Node {
	if p.opens(Not) {
		return NewCall(Not, p.nested(p.negation))
	}
	return p.test()
}

// opens takes a keyword that begins an operand, unless what follows shows that
// it is a name: "case * 2" multiplies a column.
func (p *parser) opens(word string) bool {
	ahead := p.scanner
	if !ahead.keywords(word) || ahead.rest == "" || strings.ContainsAny(ahead.rest[:1], "+-*/%<>=!|:.,)") {
		return false
	}
	p.scanner = ahead
	return true
}

func (p *parser) test() Node {
	x := p.comparison()
	for p.keywords("is") {
		negated := p.keywords(Not)
		switch {
		case p.keywords("null"):
			x = NewCall(IsNull, x)
		case p.keywords("true"):
			x = NewCall(IsTrue, x)
		case p.keywords("false"):
			x = NewCall(IsFalse, x)
		case p.keywords("distinct", "from"):
			x = NewCall(IsDistinct, x, p.comparison())
		default:
			p.expected("null, true, false or distinct from")
		}
		x = negateIf(negated, x)
	}
	return x
}

func negateIf(negated bool, x Node) Node {
	if negated {
		return NewCall(Not, x)
	}
	return x
}

func (p *parser) comparison() Node {
	x := p.membership()
	switch sign := p.sign("<>", "!=", "<=", ">=", "=", "<", ">"); sign {
	case "":
		return x
	case "!=":
		return NewCall("<>", x, p.membership())
	default:
		return NewCall(sign, x, p.membership())
	}
}

func (p *parser) membership() Node {
	x := p.concatenation()
	negated := p.keywords(Not)
	switch {
	case p.keywords(Between):
		low := p.concatenation()
		p.needKeyword(And)
		x = NewCall(Between, x, low, p.concatenation())
	case p.keywords(In):
		p.needSign("(")
		x = NewCall(In, append([]Node{x}, p.list()...)...)
		p.needSign(")")
	case p.keywords(Like):
		x = NewCall(Like, x, p.concatenation())
	case p.keywords(ILike):
		x = NewCall(ILike, x, p.concatenation())
	case negated:
		p.expected("between, in, like or ilike")
	}
	return negateIf(negated, x)
}

// list reads one expression or more, with commas between.
func (p *parser) list() []Node {
	nodes := []Node{p.nested(p.expression)}
	for p.sign(",") != "" {
		nodes = append(nodes, p.nested(p.expression))
	}
	return nodes
}

func (p *parser) concatenation() Node { return p.chain(p.sum, "||") }
func (p *parser) sum() Node           { return p.chain(p.product, "+", "-") }
func (p *parser) product() Node       { return p.chain(p.factor, "*", "/", "%") }

// chain reads operands with any of the signs between them, from left to right.
func (p *parser) chain(operand func() Node, signs ...string) Node {
	x := operand()
	for sign := p.sign(signs...); sign != ""; sign = p.sign(signs...) {
		x = NewCall(sign, x, operand())
	}
	return x
}

func (p *parser) factor() Node {
	if p.sign("-") != "" {
		return NewCall(Negate, p.nested(p.factor))
	}
	x := p.operand()
	for p.sign("::") != "" {
		x = p.castOf(x)
	}
	return x
}

func (p *parser) operand() Node {
	if p.sign("(") != "" {
		x := p.nested(p.expression)
		p.needSign(")")
		return x
	}
	if literal := p.literal(); literal != nil {
		return literal
	}
	if p.opens(Case) {
		return p.nested(p.choice)
	}
	name := p.name()
	word := strings.ToLower(Word(name))
	switch {
	case word == "" || name.Quoted:
	case strings.HasPrefix(p.rest, "'"):
		return &Cast{X: p.operand(), Type: cmp.Or(typeNames[word], word)}
	case p.sign("(") != "":
		call := p.arguments(word)
		p.needSign(")")
		return call
	}
	return name
}

func (p *parser) name() *Name {
	n := new(Name)
	for n.Parts == nil || p.sign(".") != "" {
		part, quoted := p.identifier()
		if part == "" {
			p.expected("a name or a number")
		}
		n.Parts, n.Quoted = append(n.Parts, part), quoted
	}
	return n
}

// arguments reads what stands between a function's parentheses.
func (p *parser) arguments(function string) Node {
	switch {
	case function == "cast":
		x := p.nested(p.expression)
		p.needKeyword("as")
		return p.castOf(x)
	case strings.HasPrefix(p.rest, ")"):
		return NewCall(function)
	}
	distinct := p.opens("distinct")
	return &Call{Func: function, Distinct: distinct, Args: p.list()}
}

// choice reads what follows the word case.
func (p *parser) choice() Node {
	call := NewCall(Case)
	if !p.keywords("when") {
		call = NewCall(CaseOf, p.expression())
		p.needKeyword("when")
	}
	for more := true; more; more = p.keywords("when") {
		when := p.expression()
		p.needKeyword("then")
		call.Args = append(call.Args, when, p.expression())
	}
	if p.keywords("else") {
		call.Args = append(call.Args, p.expression())
	}
	p.needKeyword("end")
	return call
}

// typeNames gives Postgres's own name for each standard spelling of a type.
var typeNames = map[string]string{
	"smallint": "int2", "int": "int4", "integer": "int4", "bigint": "int8", "decimal": "numeric", "real": "float4", "float": "float8",
	"double precision": "float8", "boolean": "bool", "character varying": "varchar",
	"timestamp without time zone": "timestamp", "timestamp with time zone": "timestamptz",
}

// castOf reads the type that x is cast to.
func (p *parser) castOf(x Node) *Cast {
	cast := &Cast{X: x}
	for spelling, name := range typeNames {
		if strings.Contains(spelling, " ") && p.keywords(strings.Fields(spelling)...) {
			cast.Type = name
			break
		}
	}
	if cast.Type == "" {
		word, _ := p.identifier()
		if word == "" {
			p.expected("a type")
		}
		cast.Type = cmp.Or(typeNames[strings.ToLower(word)], strings.ToLower(word))
	}
	if p.sign("(") == "" {
		return cast
	}
	for cast.Modifiers == nil || p.sign(",") != "" {
		modifier := p.literal()
		if modifier == nil {
			p.expected("a number")
			return cast
		}
		cast.Modifiers = append(cast.Modifiers, modifier.Text)
	}
	p.needSign(")")
	return cast
}
