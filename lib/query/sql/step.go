package sql

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/policy"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A printer writes one plan.
type printer struct {
	checked   policy.Checked
	statement *Statement
	aliases   names
	scans     map[*plan.Scan]string
	// with lists the shared steps, each after those that it reads.
	with   []source
	shared map[*plan.Shared]source
	// aggregates lists those of them that a later one may repeat.
	aggregates []*plan.Shared
	// groups holds what each column that is a group was grouped by.
	groups map[*plan.Column]expr.Expr
	// numbered holds the scans whose rows must be told apart in the SQL.
	numbered []*plan.Scan
	// found holds the columns that stand for an EXISTS.
	found []*plan.Column
	// hidesRows is set if some tables are kept to the caller's rows, and wholeTables where they are not.
	hidesRows, wholeTables bool
	// citus is set if that holds any of the tables, and collates once a cast has to do with a collation.
	citus, collates bool
	// pins holds the first condition to leave one value of each column.
	pins []expr.Expr
}

// step returns a selection of the step's rows. Outer is the scope around an EXISTS.
func (p *printer) step(s plan.Step, outer *scope) *selection {
	switch s := s.(type) {
	case *plan.Scan:
		return p.scan(s, outer)
	case *plan.Table:
		return p.newSelection(outer, p.rowsOf(s.Scan))
	case *plan.Result:
		return p.step(s.In, outer).nestedUnless(false)
	case *plan.Filter:
		if p.citus {
			q, rest := p.filterEarly(s, nil, nil)
			mustBeApplied(rest)
			return q
		}
		return p.filter(p.step(s.In, outer), s.Condition)
	case *plan.Project:
		q := p.step(s.In, outer)
		q.define(q.scope, s.Columns...)
		return q
	case *plan.Window:
		q := p.step(s.In, outer).beforeWindows(s)
		q = q.nestedUnless(!q.windowed && !q.isCut() && (!q.grouped || !hasFilter(s)))
		q.windowed = true
		if q.site.kind == anywhere {
			q.takeTogether()
		}
		q.define(q.scope, s.Columns...)
		return q
	case *plan.Join:
		return p.join(p.step(s.Left, outer), s)
	case *plan.SemiJoin:
		return p.semiJoin(p.step(s.Left, outer), s, false)
	case *plan.Aggregate:
		return p.aggregate(p.step(s.In(), outer), s)
	case *plan.First:
		return p.first(s, outer)
	case *plan.Limit:
		q := p.step(s.In, outer)
		q = q.nestedUnless(!q.isCut())
		q.sort(s.Order...)
		q.limit, q.offset = s.Count, s.Offset
		if c := s.NotNull; c != nil {
			p.statement.NotNull = append(p.statement.NotNull, c.Scan.Entity.Table.ColumnID(c.Stored.Name))
		}
		q.takeTogether()
		return q
	case *plan.Repack:
		return p.repack(s, outer)
	case *plan.Series:
		return p.newSelection(outer, source{rows: p.series(s), alias: p.aliases.fresh(s.Column.Name + "s")})
	case *plan.Union:
		return p.newSelection(outer, source{rows: p.relation(s), alias: p.aliases.fresh(s.Name)})
	case *plan.Shared:
		return p.newSelection(outer, p.share(s))
	case plan.Compound:
		return p.step(s.Expand(), outer)
	}
	panic(fmt.Errorf("the printer has no SQL for %T", s))
}

// hasFilter reports whether one of a step's windows has a FILTER, in which SQL allows no aggregate.
func hasFilter(s *plan.Window) bool {
	return slices.ContainsFunc(s.Columns, func(a plan.Assignment) bool {
		return slices.ContainsFunc(expr.All[*expr.Call](a.Value), func(c *expr.Call) bool { return c.Over != nil && c.Filter != nil })
	})
}

// relation returns a step as a query of its own.
func (p *printer) relation(s plan.Step) relation {
	switch s := s.(type) {
	case *plan.Series:
		return p.series(s)
	case *plan.Union:
		u := &union{step: s}
		for _, b := range s.Branches {
			q := p.step(b.In, nil)
			u.branches = append(u.branches, q.nestedUnless(!q.isCut()).gathered())
		}
		return u
	}
	return p.step(s, nil)
}

func (p *printer) share(s *plan.Shared) source {
	if from, ok := p.shared[s]; ok {
		return from
	}
	if copied := p.repeated(s); copied != nil {
		from := source{rows: copied, alias: p.aliases.fresh(s.Name), shared: true}
		p.shared[s], p.with = from, append(p.with, from)
		return from
	}
	rows := p.relation(s.In)
	if q, ok := rows.(*selection); ok && s.Materialized && q.site.kind == onShards && !q.needsMerge {
		p.shared[s] = q.asSource() // each shard computes its own, once
		return p.shared[s]
	}
	if q, ok := rows.(*selection); ok && p.citus && q.isOnlyGathered() {
		p.shared[s] = q.from.sources[0]
		return p.shared[s]
	}
	from := source{rows: rows, alias: p.aliases.fresh(s.Name), shared: true, materialized: s.Materialized || p.citus}
	p.shared[s], p.with = from, append(p.with, from)
	if _, ok := s.In.(*plan.Aggregate); ok && !p.citus {
		p.aggregates = append(p.aggregates, s)
	}
	return from
}

// repeated returns a selection from an earlier shared step that has the same rows, or nil if none has.
func (p *printer) repeated(s *plan.Shared) *selection {
	a, ok := s.In.(*plan.Aggregate)
	for _, earlier := range p.aggregates {
		if original := earlier.In.(*plan.Aggregate); ok && a.Repeats(original) {
			q := p.newSelection(nil, p.shared[earlier])
			q.scope = new(scope)
			for i, c := range a.Columns() {
				q.define(q.from, plan.Assignment{Column: c, Value: original.Columns()[i]})
				p.groups[c] = p.groups[original.Columns()[i]]
			}
			return q
		}
	}
	return nil
}

// table returns the source that reads a scan's table, and notes what that relies on.
func (p *printer) table(s *plan.Scan) source {
	if alias, ok := p.scans[s]; ok {
		return source{alias: alias, scan: s, site: siteOf(s)}
	}
	name, st := s.Entity.Name, p.statement
	if !slices.Contains(st.Tables, s.Entity.Table) {
		st.Tables = append(st.Tables, s.Entity.Table)
	}
	if h := s.Hop; h != nil && slices.Contains(p.aliases, name) && h.Join != nil && !slices.Contains(p.aliases, h.Join.Name) {
		name = h.Join.Name // a second role
	}
	p.scans[s] = p.aliases.fresh(name)
	return source{alias: p.scans[s], scan: s, site: siteOf(s)}
}

func (p *printer) scan(s *plan.Scan, outer *scope) *selection {
	q := p.step(s.Rows(), outer)
	if !slices.Contains(p.numbered, s) {
		return q.nestedUnless(!q.windowed)
	}
	q = q.nestedUnless(!p.citus || !q.windowed) // so that its other windows stay on the shards
	q.add(s.Row(), "row_number() OVER ()")
	q.takeTogether()
	return q.nestedUnless(false)
}

func (p *printer) filter(q *selection, condition expr.Expr) *selection {
	q = q.nestedUnless(!q.windowed && !q.isCut())
	if conditions := p.conditions(condition, q.scope); q.grouped {
		q.having = append(q.having, conditions...)
	} else {
		p.passFences(q, condition)
		q.where = append(q.where, conditions...)
		p.narrowFeeds(q, condition)
	}
	return q
}

// conditions writes each part of a condition, ready to be joined by AND.
func (p *printer) conditions(condition expr.Expr, in *scope) []string {
	var conditions []string
	for _, c := range expr.Conjuncts(condition) {
		conditions = append(conditions, p.ofEachRow(p.conjunct(c, in), c))
	}
	return conditions
}

func (p *printer) aggregate(q *selection, s *plan.Aggregate) *selection {
	q, groups := p.beforeAggregate(q.nestedUnless(q.isPlain()), s)
	q.grouped, q.scope = true, &scope{outer: q.from.outer}
	q.takeTogether(plan.Values(groups)...)
	q.renameKeys(groups)
	for i, g := range groups {
		q.scope.computed = append(q.scope.computed, computed{g.Column, func() phrase { return keptWhole(p.key(g.Value, q.from)) }})
		q.groupBy, p.groups[g.Column] = append(q.groupBy, p.key(g.Value, q.from).sql), s.Groups()[i].Value
	}
	for _, m := range s.Measures() {
		q.scope.computed = append(q.scope.computed, computed{m.Column, func() phrase {
			q.aggregated = true
			return p.expr(m.Value, q.from)
		}})
	}
	for _, index := range s.Proof() {
		if !slices.ContainsFunc(p.statement.Indexes, index.Equal) {
			p.statement.Indexes = append(p.statement.Indexes, index)
		}
	}
	if q.site.kind == onShards && q.needsMerge { // Citus then has only the aggregates to take apart
		return p.newSelection(nil, q.gather())
	}
	return q
}

// keptWhole returns a group as it can be read beside aggregates. Postgres merges an AND with one
// around it, parentheses or not, and would then not find the group.
func keptWhole(group phrase) phrase {
	if group.level > andLevel {
		return group
	}
	return atom(group.at(atomLevel) + "::boolean")
}

func (p *printer) first(s *plan.First, outer *scope) *selection {
	before := len(p.numbered)
	for _, e := range s.Per {
		if c, ok := e.(*plan.Column); ok && c.Scan != nil && c == c.Scan.Row() {
			p.numbered = append(p.numbered, c.Scan)
		}
	}
	q := p.step(s.In, outer)
	p.numbered = p.numbered[:before]
	q = q.nestedUnless(!q.windowed && !q.isCut() && !q.needsMerge)
	q.takeTogether(s.Per...)
	var per []string
	for _, e := range q.hideOuterKeys(s.Per) {
		per = append(per, p.key(e, q.scope).sql)
		if s.Order != nil {
			q.sort(expr.Order{Expr: e})
		}
	}
	q.sort(slices.Concat(s.Order, s.TieBreak)...)
	if per == nil {
		q.limit = 1
	} else {
		q.distinct = "DISTINCT ON (" + strings.Join(per, ", ") + ")\n       "
	}
	return q
}

func (p *printer) series(s *plan.Series) *selection {
	q := p.newSelection(nil)
	if s.In != nil {
		q = p.step(s.In, nil)
		q = q.nestedUnless(q.isPlain())
	}
	q.add(s.Column, "generate_series("+p.list(q.scope, s.First, s.Last, s.Step)+")")
	return q
}

func (p *printer) repack(s *plan.Repack, outer *scope) *selection {
	q := p.step(s.In, outer)
	q = q.nestedUnless(q.isPlain()).gathered()
	q.takeTogether()
	through := func(value expr.Expr) string {
		return "unnest(array_agg(" + p.sql(value, q.from) + " " + p.orderBy(s.Order, q.from) + "))"
	}
	for _, c := range s.Columns {
		if t := c.Value.Type(); t.Class == catalog.Array { // which unnest would take apart
			q.add(c.Column, through(expr.CastTo(c.Value, expr.Text))+"::"+typeName(t))
		} else {
			q.add(c.Column, through(c.Value))
		}
	}
	return q.nestedUnless(false)
}
