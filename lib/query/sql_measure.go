package query

import (
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/scalar"
)

// aggregate writes a metric's measure over the rows of a group.
func (r *reader) aggregate(m *measured) string {
	switch m.agg() {
	case semantic.Count:
		return r.count(m)
	case semantic.CountDistinct:
		return r.filtered(m, "count(DISTINCT "+r.measure(m)+")")
	case semantic.Median, semantic.Percentile:
		fraction := "0.5"
		if m.agg() == semantic.Percentile {
			fraction = strconv.FormatFloat(m.Def.Measure.Percentile, 'f', -1, 64)
		}
		sql := r.filtered(m, "percentile_cont("+fraction+") WITHIN GROUP (ORDER BY "+r.measure(m)+")")
		if m.Class().IsNumber() {
			return "(" + sql + ")::numeric" // drops the noise of the doubles that it works in
		}
		return sql
	}
	return r.filtered(m, string(m.agg())+"("+r.measure(m)+")")
}

func (r *reader) count(m *measured) string {
	if c := m.Measure.Column; c != nil && !m.Anchor.Table.HasChildren && slices.Contains(m.Anchor.Table.PrimaryKey(), c.Name) {
		return r.filtered(m, "count(*)")
	}
	return r.filtered(m, "count("+r.operand(m.Measure)+")")
}

func (r *reader) filtered(m *measured, aggregate string, tests ...string) string {
	if own := r.filters[m]; own != "" {
		tests = append(tests, own)
	}
	if tests == nil {
		return aggregate
	}
	return aggregate + " FILTER (WHERE " + and(tests) + ")"
}

// A partial is an aggregate over some rows of a group, and the function that
// combines several such.
type partial struct{ sql, combine string }

// partials splits a sum, count, average, min or max.
func (r *reader) partials(m *measured) []partial {
	switch m.agg() {
	case semantic.Count:
		return []partial{{r.count(m), "sum"}}
	case semantic.Avg:
		return []partial{{r.filtered(m, "sum("+r.measure(m)+")"), "sum"}, {r.count(m), "sum"}}
	}
	return []partial{{r.aggregate(m), string(m.agg())}}
}

// fromPartials writes a measure from its combined partials.
func fromPartials(combined []string) string {
	if len(combined) == 2 {
		return "(" + combined[0] + " / nullif(" + combined[1] + ", 0))"
	}
	return combined[0]
}

// headcount counts the people who contribute to a measure.
func (r *reader) headcount(m *measured, people model.People) string {
	n := r.at(people.Path)
	key := make([]string, len(people.Key))
	for i, c := range people.Key {
		key[i] = scalar.Comparable(c, r.column(n, c))
	}
	tests := []string{r.measure(m) + " IS NOT NULL"}
	if len(key) == 1 {
		return r.filtered(m, "count(DISTINCT "+key[0]+")", tests...)
	}
	row := "(" + strings.Join(key, ", ") + ")"
	return r.filtered(m, "count(DISTINCT "+row+")", append(tests, row+" IS NOT NULL")...)
}

// measure writes the value that a metric takes from one row.
func (r *reader) measure(m *measured) string {
	sql, c := r.operand(m.Measure), m.Measure.Column
	switch {
	case c == nil:
		return sql
	case c.BaseType == "float4" && (m.agg() == semantic.Sum || m.agg() == semantic.Avg):
		return sql + "::float8"
	}
	return scalar.Comparable(c, sql)
}

// operand writes arithmetic that neither overflows nor truncates.
func (r *reader) operand(o *model.Operand) string {
	switch {
	case o.Column != nil:
		return r.column(r.root, o.Column)
	case o.Number != "":
		return o.Number
	case o.Y == nil:
		return "(-" + r.widened(o.X, o) + ")"
	}
	x, y := r.widened(o.X, o), r.operand(o.Y)
	if o.Y.Class == catalog.Money || o.Class == catalog.Float {
		y = r.widened(o.Y, o)
	}
	if o.Op == '/' {
		y = "nullif(" + y + ", 0)"
	}
	return "(" + x + " " + string(o.Op) + " " + y + ")"
}

// widened writes an operand in the type that its parent computes in.
func (r *reader) widened(o, parent *model.Operand) string {
	sql := r.operand(o)
	if o.Class == catalog.Money {
		sql += "::numeric"
	}
	switch {
	case !o.Class.IsNumber():
	case parent.Class == catalog.Float && (o.Class != catalog.Float || o.Column != nil && o.Column.BaseType == "float4"):
		sql += "::float8"
	case parent.Class == catalog.Decimal && o.Class == catalog.Integer:
		sql += "::numeric"
	case parent.Class == catalog.Integer && o.Bits <= 31:
		sql += "::bigint"
	}
	return sql
}

// sqlType names the type of a slot's values.
func (s slot) sqlType() string {
	switch m := s.metric; {
	case s.people > 0 || m.counts():
		return "bigint"
	case m.keepsType():
		return scalar.TypeName(m.Measure.Column)
	case m.Class() == catalog.Float:
		return "float8"
	case m.Class() == catalog.Interval:
		return "interval"
	}
	return "numeric"
}
