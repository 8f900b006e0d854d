package query

import (
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/scalar"
)

// A Peek writes the small queries that read values for their own sake: to show
// samples, and to mend a filter. It sees only the rows that entities' filters
// leave, and only columns whose values may be shown.
type Peek struct {
	compiler *Compiler
	table    *catalog.Table
	filters  []*scalar.Test
}

// Peek returns a peek at the rows of a table that all of the entities keep. It
// returns nil when being among those rows is itself personal.
func (c *Compiler) Peek(t *catalog.Table, entities ...*model.Entity) *Peek {
	if c.choosers(t) != nil {
		return nil
	}
	k := &Peek{compiler: c, table: t}
	for _, e := range entities {
		for _, f := range e.Filters {
			if c.Guard.Decide(f.Column, filterUse(f.Op)) != policy.Allow {
				return nil
			}
		}
		if e.Broken() != nil {
			return nil
		}
		k.filters = append(k.filters, e.Filters...)
	}
	return k
}

// Shows reports whether the column's values may be shown.
func (k *Peek) Shows(c *catalog.Column) bool {
	return k != nil && k.compiler.Guard.Decide(c, policy.Show) == policy.Allow
}

func (k *Peek) rows(s *statement, tests ...*scalar.Test) *selection {
	q := &selection{from: []string{scalar.Table(k.table.Relation)}}
	for _, t := range slices.Concat(k.filters, tests) {
		q.where = append(q.where, t.SQL(scalar.Ident(t.Column.Name), s.bind))
	}
	return q
}

// MaxPeekLength is the most characters of a text that a peek reads.
const MaxPeekLength = 200

// shown writes a column's value, or NULL if it is long.
func shown(c *catalog.Column) string {
	sql := scalar.Comparable(c, scalar.Ident(c.Name))
	if class := c.Class(); class.IsNumber() || class.IsTime() || class == catalog.Boolean {
		return sql
	}
	return "CASE WHEN length(" + sql + "::text) <= " + strconv.Itoa(MaxPeekLength) + " THEN " + sql + " END"
}

// Sample reads the first rows of those columns that may be shown, which it returns.
func (k *Peek) Sample(columns []*catalog.Column, rows int) (Query, []*catalog.Column) {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *catalog.Column) bool { return !k.Shows(c) })
	if len(columns) == 0 {
		return Query{}, nil
	}
	var s statement
	q := k.rows(&s)
	for _, c := range columns {
		q.columns = append(q.columns, shown(c))
	}
	return s.query(k.compiler.Model, s.text(q, rows, 0)), columns
}

// A Suspect is a filter whose values may be misspelt.
type Suspect struct {
	Ref  string
	Test *scalar.Test
	peek *Peek
	plan *Plan
}

// Suspects returns the request's filters for which real values could be suggested.
func (p *Plan) Suspects() []Suspect {
	var suspects []Suspect
	for i, f := range p.filters {
		field := p.metrics[0].filters[i]
		s := Suspect{field.Ref.String(), f.test, p.Peek(field.Entity.Table, field.Entity), p}
		if s.peek.Shows(field.Column) && s.hasNeighbours() {
			suspects = append(suspects, s)
		}
	}
	return suspects
}

// hasNeighbours reports whether a value that matches nothing is likely a slip.
// A bound of a range need not be a real value.
func (s Suspect) hasNeighbours() bool {
	switch class := s.Test.Column.Class(); s.Test.Op {
	case semantic.Eq, semantic.In:
		return s.Textual() || class.IsNumber() || class.IsTime()
	case semantic.Ne, semantic.NotIn, semantic.Contains, semantic.StartsWith:
		return s.Textual()
	}
	return false
}

// Textual reports whether the column's values are near by spelling, not by order.
func (s Suspect) Textual() bool {
	class := s.Test.Column.Class()
	return class == catalog.Text || class == catalog.Enum
}

func (s Suspect) test(op semantic.Op, value string) *scalar.Test {
	t, _ := scalar.NewTest(s.Test.Column, op, []string{value}, s.plan.calendar.zone) // the value has been read once
	return t
}

// Distinct reads up to n values of the column, from a bounded number of rows.
func (s Suspect) Distinct(n, rows int) Query {
	var st statement
	inner := s.peek.rows(&st)
	inner.add(shown(s.Test.Column), "value")
	outer := &selection{distinct: "DISTINCT ", columns: []string{"value"}, from: []string{"(" + st.text(inner, rows, 0) + ") AS first_rows"}}
	return st.query(s.plan.Model, st.text(outer, n, 0))
}

// Exists reads one row if any matches the value.
func (s Suspect) Exists(value string) Query {
	op := semantic.Eq
	if s.Test.IsRange() {
		op = s.Test.Op
	}
	var st statement
	q := s.peek.rows(&st, s.test(op, value))
	q.columns = []string{"1"}
	return st.query(s.plan.Model, st.text(q, 1, 0))
}

// Neighbours reads up to n values that are like the given one: for text, those
// that hold its start or its end in any letter case; else those on either side.
func (s Suspect) Neighbours(value string, n int) Query {
	var st statement
	c := s.Test.Column
	side := func(order string, tests ...*scalar.Test) *selection {
		q := s.peek.rows(&st, tests...)
		q.distinct, q.columns, q.orderBy = "DISTINCT ", []string{shown(c)}, []string{"1" + order}
		return q
	}
	if !s.Textual() {
		below, above := side(" DESC", s.test(semantic.Lt, value)), side("", s.test(semantic.Gt, value))
		return st.query(s.plan.Model, "("+st.text(below, n/2, 0)+")\nUNION ALL\n("+st.text(above, n/2, 0)+")\nORDER BY 1")
	}
	letters := []rune(strings.TrimSpace(value))
	half := max(min(len(letters), 3), len(letters)/2)
	var holds []string
	for _, piece := range [][]rune{letters[:half], letters[len(letters)-half:]} {
		holds = append(holds, "strpos(lower("+scalar.Ident(c.Name)+"::text), lower("+st.bind(scalar.Param{Text: string(piece), Cast: "text"})+")) > 0")
	}
	q := side("")
	q.where, q.orderBy = append(q.where, "("+strings.Join(holds, " OR ")+")"), nil
	return st.query(s.plan.Model, st.text(q, n, 0))
}
