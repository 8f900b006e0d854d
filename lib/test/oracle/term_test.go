package oracle

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

// A term is an expression: how it is written, its type, and what it means.
type term struct {
	text       string
	precedence precedence
	valueType
	facts
	// construct names it in the tally.
	construct string
	operands  []*term
	meaning   meaning
}

// A meaning works out the value of a term.
type meaning interface {
	valueIn(s *scope, t *term) value
}

// A precedence is a place in Postgres's order of operators. Terms have no parentheses
// but those that it calls for.
type precedence int

const (
	primary precedence = -iota
	signed
	zoned
	product
	sum
	symbolic // || -> ~
	worded   // between, in, like
	comparison
	isTest
	negation
	conjunction
	disjunction
)

func (t *term) String() string { return t.text }

// within returns the text, in parentheses if it binds less tightly than p.
func (t *term) within(p precedence) string {
	if t.precedence < p {
		return "(" + t.text + ")"
	}
	return t.text
}

// as returns the term with another name in the tally.
func (t *term) as(construct string) *term {
	t.construct = construct
	return t
}

// walk yields the terms, of which some may be nil, and all their operands.
func walk(terms ...*term) iter.Seq[*term] {
	return func(yield func(*term) bool) {
		for stack := slices.Clone(terms); len(stack) > 0; {
			t := stack[0]
			stack = stack[1:]
			if t == nil {
				continue
			}
			if !yield(t) {
				return
			}
			stack = slices.Concat(t.operands, stack)
		}
	}
}

// withMeaning returns those of the terms and their operands whose meaning is an M.
func withMeaning[M meaning](terms ...*term) (found []*term) {
	for t := range walk(terms...) {
		if _, ok := t.meaning.(M); ok {
			found = append(found, t)
		}
	}
	return found
}

// meanings is like withMeaning, and returns the meanings.
func meanings[M meaning](terms ...*term) []M {
	return each(withMeaning[M](terms...), func(t *term) M { return t.meaning.(M) })
}

// A scope is all that a term can read, in one joined row or one row of a result.
type scope struct {
	world *world
	calendar
	rowAt func(*place) row
	// known holds the groups, the windows and the columns of the stage before.
	known map[*term]value
	// members are the rows of the stage before that make up a group.
	members []*scope
	// read gives the value of a measure, under the calls such as prior that enclose it.
	read      func(reading) value
	enclosing reading
}

func (s *scope) value(t *term) value {
	if v, ok := s.known[t]; ok {
		return v
	}
	return t.hold(t.meaning.valueIn(s, t))
}

func (s *scope) values(terms []*term) []value { return each(terms, s.value) }

// passes reports whether a condition is true, or is nil.
func (s *scope) passes(condition *term) bool { return condition == nil || s.value(condition) == true }

// A function computes from the values of a term's operands.
type function func(c calendar, args []value) value

func (f function) valueIn(s *scope, t *term) value { return f(s.calendar, s.values(t.operands)) }

// strict returns a function that is NULL where an argument is.
func strict(f function) function {
	return func(c calendar, args []value) value {
		if slices.Contains(args, nil) {
			return nil
		}
		return f(c, args)
	}
}

// unary makes a strict function of one argument.
func unary[T any](f func(T) value) function {
	return strict(func(_ calendar, args []value) value { return f(args[0].(T)) })
}

// apply makes a term of a function. The format has a %s for each operand, which is
// put in parentheses unless it binds as tightly as least.
func apply(construct, format string, own, least precedence, t valueType, f function, operands ...*term) *term {
	texts := each(operands, func(x *term) any { return x.within(least) })
	return &term{fmt.Sprintf(format, texts...), own, t, factsOf(t, operands...), construct, operands, f}
}

// call makes name(operands).
func call(name string, t valueType, f function, operands ...*term) *term {
	return enclosed(name, name+"("+strings.Repeat(", %s", len(operands))[2:]+")", t, f, operands...)
}

// enclosed is like apply, for a form in which no operand needs parentheses.
func enclosed(construct, format string, t valueType, f function, operands ...*term) *term {
	return apply(construct, format, primary, disjunction, t, f, operands...)
}

// infix makes x op y. Only comparisons do not associate to the left.
func infix(x *term, op string, y *term, p precedence, t valueType, f function) *term {
	left := p
	if p >= isTest && p <= worded {
		left = symbolic
	}
	return &term{x.within(left) + " " + op + " " + y.within(max(left, p+1)), p, t, factsOf(t, x, y), op, []*term{x, y}, f}
}

// An alias is another name for its one operand.
type alias struct{}

func (alias) valueIn(s *scope, t *term) value { return s.value(t.operands[0]) }

// spelled returns a term that is written in another way.
func (t *term) spelled(text string) *term {
	return &term{text: text, valueType: t.valueType, facts: t.facts, operands: []*term{t}, meaning: alias{}}
}

func (t *term) unaliased() *term {
	for t.meaning == meaning(alias{}) {
		t = t.operands[0]
	}
	return t
}

// literal writes an operand as a value of a type.
func literal(o operand, t valueType) *term {
	l := &term{text: "'" + strings.ReplaceAll(o.text, "'", "''") + "'", valueType: t, meaning: o}
	switch t.kind {
	case boolKind:
		l.text = o.text
	case numberKind:
		l.text, l.valueType = o.text, valueType{kind: numberKind, whole: !strings.ContainsAny(o.text, ".e")}
		if o.text[0] == '-' {
			l.precedence = signed
		}
	}
	return l
}

func numeral(text string) *term {
	return literal(operand{text: text, value: parseNumber(text)}, numeric)
}
func quoted(text string) *term { return literal(operand{text: text, value: text}, plainText) }

func (o operand) valueIn(s *scope, t *term) value {
	if t.kind == instantKind && !o.hasOffset && isFinite(o.value) {
		return instantOf(o.value.(time.Time), s.zone)
	}
	return o.value
}
