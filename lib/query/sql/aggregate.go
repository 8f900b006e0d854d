package sql

import (
	"strings"

	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// overRows writes an aggregate or a window function.
func (p *printer) overRows(c *expr.Call, in *scope) phrase {
	sql := p.fold(c, in)
	if c.Filter != nil {
		sql += " FILTER (WHERE " + p.sql(c.Filter, in) + ")"
	}
	if c.Over != nil {
		sql += " OVER (" + p.window(c.Over, in) + ")"
	}
	switch {
	case c.Func == expr.First:
		sql = "(" + sql + ")[1]"
	case (c.Func == expr.Median || c.Func == expr.Percentile) && c.Type().Class.IsNumber():
		sql = "(" + sql + ")::numeric" // drops the noise of the doubles that it works in
	}
	return atom(sql)
}

// fold writes the call, short of its filter and its window.
func (p *printer) fold(c *expr.Call, in *scope) string {
	name := c.Func.Name
	withinGroup := func(call string) string { return call + " WITHIN GROUP (ORDER BY " + p.sql(c.Args[0], in) + ")" }
	switch c.Func {
	case expr.Median:
		return withinGroup("percentile_cont(0.5)")
	case expr.Percentile:
		return withinGroup("percentile_cont(" + p.sql(c.Args[1], in) + ")")
	case expr.Discrete, expr.Mode:
		return withinGroup(name + "(" + p.list(in, c.Args[1:]...) + ")")
	case expr.First:
		name = "array_agg"
	case expr.Min, expr.Max:
		name = schemaOf(c.Type()) + name
	}
	args := p.list(in, c.Args...)
	switch {
	case c.Func == expr.Count && args == "":
		args = "*"
	case c.Distinct:
		args = "DISTINCT " + args
	}
	if c.Order != nil {
		args += " " + p.orderBy(c.Order, in)
	}
	return name + "(" + args + ")"
}

func (p *printer) orderBy(orders []expr.Order, in *scope) string {
	keys := make([]string, len(orders))
	for i, o := range orders {
		keys[i] = p.sql(o.Expr, in) + direction(o)
	}
	return "ORDER BY " + strings.Join(keys, ", ")
}

func (p *printer) window(over *expr.Over, in *scope) string {
	var clauses []string
	if len(over.Partition) > 0 {
		clauses = append(clauses, "PARTITION BY "+p.list(in, over.Partition...))
	}
	if len(over.Order) > 0 {
		clauses = append(clauses, p.orderBy(over.Order, in))
	}
	if f := over.Frame; f != nil {
		clauses = append(clauses, string(f.Unit)+" BETWEEN "+p.edge(f.Start, in)+" AND "+p.edge(f.End, in))
	}
	return strings.Join(clauses, " ")
}

func (p *printer) edge(e expr.Edge, in *scope) string {
	offset := "UNBOUNDED"
	if e.Offset != nil {
		offset = p.sql(e.Offset, in)
	}
	switch e.Side {
	case syntax.Preceding:
		return offset + " PRECEDING"
	case syntax.Following:
		return offset + " FOLLOWING"
	}
	return "CURRENT ROW"
}
