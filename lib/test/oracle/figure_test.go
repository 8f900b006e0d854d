package oracle

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
)

// A metric is a measure over an anchor, or else a formula. An agent's own aggregate is a
// measure with no name.
type metric struct {
	name   string
	anchor *entity
	fold
	// counted leads from the anchor to the rows that are counted, if those are others.
	counted path
	// The filters and where remove groups too.
	filters []filter
	where   *term
	// A narrowing removes none. The first is written in the call, and the second in the definition.
	narrowing, definedNarrowing *term
	splits                      []field
	time                        *field
	per                         []*column // the key of a snapshot
	first                       bool
	active                      *activity
	formula                     *term
}

// An activity names the columns between which a row counts.
type activity struct{ from, to *column }

// figure returns the metric as a term, by its name.
func (m *metric) figure() *term {
	if m.formula != nil {
		return m.formula.spelled(catalog.Spell(m.name))
	}
	return &term{text: catalog.Spell(m.name), valueType: m.valueType(), facts: m.facts(), meaning: m}
}

func (m *metric) kind() kind { return m.figure().kind }

func (m *metric) valueIn(s *scope, _ *term) value {
	r := s.enclosing
	r.metric = m
	return s.read(r)
}

// A widening is a call of prior, running, trailing or total.
type widening struct {
	function string
	n        int
	unit     string
	// kept holds the places of the groups that total keeps.
	kept []int
}

func (w *widening) valueIn(s *scope, t *term) value {
	inside := *s
	inside.enclosing = s.enclosing.under(w)
	return inside.value(t.operands[0])
}

// around returns the call of x, with any more arguments.
func (w *widening) around(x *term, more ...*term) *term {
	arguments := list(append([]*term{x}, more...), (*term).String)
	if w.n > 0 {
		arguments += fmt.Sprint(", ", w.n)
	}
	if w.unit != "" {
		arguments += ", " + w.unit
	}
	return &term{w.function + "(" + arguments + ")", primary, x.valueType, x.facts, w.function, []*term{x}, w}
}

// A reading is a measure under the calls that enclose it.
type reading struct {
	metric *metric
	// It is moved back by a length, and by some buckets.
	back    length
	buckets int
	window  *widening // running or trailing
	total   bool
	kept    []int
	// isNested is set if it is moved or widened within running or trailing, which has no meaning.
	isNested bool
}

func (r reading) under(call *widening) reading {
	r.isNested = r.isNested || r.window != nil && call.function != "total"
	switch {
	case call.function == "total" && r.total:
		r.kept = keep(r.kept, func(group int) bool { return slices.Contains(call.kept, group) })
	case call.function == "total":
		r.total, r.kept = true, call.kept
	case call.function != "prior":
		r.window = call
	case call.n == 0:
		r.buckets++
	default:
		r.back = r.back.plus(units[call.unit].times(call.n))
	}
	return r
}

func (r reading) shift(grain string) length { return r.back.plus(units[grain].times(r.buckets)) }
func (r reading) isShifted() bool           { return r.back != length{} || r.buckets > 0 }
func (r reading) plain() bool               { return !r.isShifted() && r.window == nil }

// readingsIn lists those of some terms, which may be nil.
func readingsIn(terms ...*term) (all []reading) {
	var visit func(t *term, r reading)
	visit = func(t *term, r reading) {
		switch m := t.meaning.(type) {
		case *metric:
			r.metric = m
			all = append(all, r)
		case *widening:
			r = r.under(m)
		}
		for _, x := range t.operands {
			visit(x, r)
		}
	}
	for _, t := range keep(terms, func(t *term) bool { return t != nil }) {
		visit(t, reading{})
	}
	return all
}

func (m *metric) readings() []reading { return readingsIn(m.figure()) }
