package syntax

import (
	"cmp"
	"strings"
)

// call reads what follows a function's name and its opening parenthesis.
func (p *parser) call(function string) Node {
	var call *Call
	switch function {
	case "cast":
		x := p.argument()
		p.needKeyword("as")
		return p.closed(p.castOf(x))
	case "exists":
		return p.closed(p.exists())
	case "extract":
		call = p.extract()
	case "position":
		call = p.position()
	case "substring":
		call = p.substring()
	case "trim":
		call = p.trim()
	default:
		call = p.arguments(function)
	}
	p.needSign(")")
	if p.keywords("within", "group") {
		p.needSign("(")
		p.needKeyword("order", "by")
		call.Order, call.WithinGroup = p.orders(), true
		p.needSign(")")
	}
	call.Filter = p.filter()
	if p.keywords("over") {
		call.Over = p.over()
	}
	return call
}

func (p *parser) closed(n Node) Node {
	p.needSign(")")
	return n
}

func (p *parser) argument() Node { return p.nested(p.expression) }

func (p *parser) arguments(function string) *Call {
	if strings.HasPrefix(p.rest, ")") {
		return NewCall(function)
	}
	call := &Call{Func: function, Distinct: p.opens("distinct")}
	call.Args = separated(p, p.argument)
	if p.keywords("order", "by") {
		call.Order = p.orders()
	}
	return call
}

// extract reads "year from x", as extract('year', x).
func (p *parser) extract() *Call {
	start, field := p.start(), p.literal()
	if field == nil {
		word, _ := p.identifier()
		field = &Literal{Span{start, p.end}, word, true}
	}
	p.needKeyword("from")
	return NewCall("extract", field, p.argument())
}

// position reads "part in text", as position(part, text).
func (p *parser) position() *Call {
	part := p.nested(p.concatenation)
	p.needKeyword(In)
	return NewCall("position", part, p.argument())
}

// substring reads "text from start for count", as substring(text, start, count).
func (p *parser) substring() *Call {
	call := p.arguments("substring")
	if p.keywords("from") {
		call.Args = append(call.Args, p.argument())
	}
	if !p.keywords("for") {
		return call
	}
	if len(call.Args) == 1 {
		call.Args = append(call.Args, &Literal{Text: "1"})
	}
	call.Args = append(call.Args, p.argument())
	return call
}

// trim reads "leading characters from text", as ltrim(text, characters).
func (p *parser) trim() *Call {
	function := "btrim"
	switch {
	case p.opens("leading"):
		function = "ltrim"
	case p.opens("trailing"):
		function = "rtrim"
	default:
		p.opens("both")
	}
	if p.opens("from") {
		return NewCall(function, p.argument())
	}
	call := p.arguments(function)
	if p.keywords("from") {
		call.Args = append([]Node{p.argument()}, call.Args...)
	}
	return call
}

func (p *parser) exists() *Exists {
	e := &Exists{Rows: p.name()}
	if ahead := p.scanner; p.keywords("as") || !ahead.keywords("where") {
		e.Alias, _ = p.identifier()
	}
	if p.keywords("where") {
		e.Where = p.argument()
	}
	return e
}

// filter reads "filter (where …)". It returns nil if that does not come next.
func (p *parser) filter() Node {
	if !p.keywords("filter") {
		return nil
	}
	p.needSign("(")
	p.needKeyword("where")
	return p.closed(p.argument())
}

// over reads what follows the word over.
func (p *parser) over() *Over {
	over := new(Over)
	p.needSign("(")
	if p.keywords("partition", "by") {
		over.Partition = separated(p, p.argument)
	}
	if p.keywords("order", "by") {
		over.Order = p.orders()
	}
	for _, unit := range []string{"rows", "range", "groups"} {
		if over.Frame == nil && p.keywords(unit) {
			over.Frame = p.frame(unit)
		}
	}
	p.needSign(")")
	return over
}

func (p *parser) frame(unit string) *Frame {
	if !p.keywords(Between) {
		return &Frame{Unit: unit, Start: p.edge()}
	}
	start := p.edge()
	p.needKeyword(And)
	return &Frame{unit, start, p.edge()}
}

func (p *parser) edge() Edge {
	if p.keywords("current", "row") {
		return Edge{}
	}
	edge := Edge{Side: Following}
	if !p.keywords("unbounded") {
		edge.Offset = p.nested(p.factor)
	}
	if p.keywords("preceding") {
		edge.Side = Preceding
	} else if !p.keywords("following") {
		p.expected("preceding or following")
	}
	return edge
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

// typedLiteral reads the string after the name of a type, and the unit in interval '3' month.
func (p *parser) typedLiteral(typeName string) Node {
	literal := p.literal()
	if literal == nil {
		return new(Literal)
	}
	for _, unit := range []string{"year", "month", "day", "hour", "minute", "second"} {
		if typeName == "interval" && p.keywords(unit) {
			literal.Text += " " + unit
		}
	}
	return &Cast{X: literal, Type: cmp.Or(typeNames[typeName], typeName)}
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
