package sql

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// Citus sends a query to each shard as it stands, and so can join only rows that are on one node. This
// file keeps track of where each selection's rows are. Those that are not where a step needs them are
// gathered: they become a materialized WITH query, which Citus runs first and copies to each node.

// A site is where the rows of a selection are. The zero value is that of gathered rows, and of those
// that come from no table, which any node can read.
type site struct {
	kind siteKind
	// group is that of [catalog.Distribution] for rows on shards, or 0 where it is not known.
	group int
	// keys are the columns that tell the shard of each row. Those of outerKeys do so unless they are NULL.
	keys, outerKeys []*plan.Column
	// hasSubquery is set if an expression has one. Unless the rows are sharded, Citus will not send that to shards.
	hasSubquery bool
}

type siteKind int

const (
	anywhere siteKind = iota
	onCoordinator
	onEachNode
	onOneShard
	onShards
)

func siteOf(s *plan.Scan) site {
	table := s.Entity.Table
	switch d := table.Distribution; {
	case d == nil || d.Is(catalog.Coordinator):
		return site{kind: onCoordinator}
	case d.Is(catalog.Reference):
		return site{kind: onEachNode}
	case d.Is(catalog.SingleShard):
		return site{kind: onOneShard, group: d.Group}
	default:
		keys := slices.DeleteFunc(slices.Clone(s.Columns()), func(c *plan.Column) bool { return c.Stored.Name != d.Column })
		return site{kind: onShards, group: d.Group, keys: keys}
	}
}

// readsCitus reports whether Citus holds any of the tables of a plan, or any by which a tenant's rows are found.
func (p *printer) readsCitus(root plan.Step) bool {
	isDistributed := func(s *plan.Scan) bool { return s.Entity.Table.Distribution != nil }
	return hasTable(root, func(s *plan.Scan) bool {
		own := p.checked.OwnRows(s)
		return isDistributed(s) || own != nil && !p.wholeTables && hasTable(own.Rows, isDistributed)
	})
}

func hasTable(root plan.Step, test func(*plan.Scan) bool) bool {
	for step := range plan.Walk(root) {
		if table, ok := step.(*plan.Table); ok && test(table.Scan) {
			return true
		}
	}
	return false
}

func (s site) isSharded() bool { return s.kind >= onOneShard }

func isAmong(e expr.Expr, columns ...[]*plan.Column) bool {
	c, ok := e.(*plan.Column)
	return ok && slices.Contains(slices.Concat(columns...), c)
}

// meets reports whether the rows at a site have beside them all those at another that they match.
func (s site) meets(other site, on []plan.Pair) bool {
	switch {
	case s.kind == onCoordinator || other.kind == onCoordinator:
		return s.kind == other.kind
	case !other.isSharded():
		return !s.isSharded() || !other.hasSubquery
	case s.kind != other.kind || s.group != other.group || s.group == 0:
		return false
	}
	return s.kind == onOneShard || slices.ContainsFunc(on, func(pair plan.Pair) bool {
		return !pair.NullsMatch && isAmong(pair.Left, s.keys, s.outerKeys) && isAmong(pair.Right, other.keys)
	})
}

// joined returns the site of rows that have been joined with those at another.
func (s site) joined(other site, keepsUnmatched bool) site {
	s.hasSubquery = s.hasSubquery || other.hasSubquery
	other.hasSubquery = s.hasSubquery
	switch {
	case s.kind < other.kind:
		return other
	case keepsUnmatched:
		s.outerKeys = slices.Concat(s.outerKeys, other.keys, other.outerKeys)
	default:
		s.keys, s.outerKeys = slices.Concat(s.keys, other.keys), slices.Concat(s.outerKeys, other.outerKeys)
	}
	return s
}

// gather puts a selection in the WITH clause, and returns the source that reads it there.
func (q *selection) gather() source {
	p, name := q.printer, "gathered"
	if len(q.from.sources) > 0 {
		name, _, _ = strings.Cut(p.aliases.base(q.from.sources[0].alias), "_rows")
		name += "_rows"
	}
	from := source{alias: p.aliases.fresh(name), rows: q, shared: true, materialized: true}
	p.with = append(p.with, from)
	return from
}

// gathered returns a selection of the same rows that any node can read.
func (q *selection) gathered() *selection {
	if !q.printer.citus || q.site.kind == anywhere && !q.site.hasSubquery {
		return q
	}
	return q.printer.newSelection(nil, q.gather())
}

// offCoordinator returns the rows, gathered if they are of the coordinator's own tables. Citus may
// not bring gathered rows to a query of those.
func (q *selection) offCoordinator() *selection {
	if q.site.kind == onCoordinator {
		return q.gathered()
	}
	return q
}

// isOnlyGathered reports whether the selection does nothing but read a query of the WITH clause.
func (q *selection) isOnlyGathered() bool {
	return q.isPlain() && len(q.from.sources) == 1 && q.from.sources[0].shared && q.where == nil && q.from.computed == nil && q.items == nil
}

// merged returns a selection of the same rows, in which those of different shards have been combined.
func (q *selection) merged() *selection { return q.nestedUnless(!q.needsMerge) }

// bringTogether returns the sides of a join, with the right one gathered unless each row on the left is beside its matches.
func (p *printer) bringTogether(left, right *selection, s *plan.Join) (_, _ *selection) {
	if !p.citus {
		return left, right
	}
	right = right.merged()
	if right.site.kind != onCoordinator {
		left = left.offCoordinator()
	}
	// A row that each node has would be unmatched on all but one.
	goesToShards := right.site.isSharded() && !s.KeepsUnmatched && !left.site.isSharded() && !left.site.hasSubquery
	if !goesToShards && !left.site.meets(right.site, s.On) {
		if right.site.kind != anywhere && right.isPlain() {
			left.feeds = append(left.feeds, feed{right, s.KeepsUnmatched})
		}
		right = right.gathered()
	}
	left.site = left.site.joined(right.site, s.KeepsUnmatched)
	return left, right
}

// A feed is the right side of a join, before it is gathered.
type feed struct {
	rows           *selection
	keepsUnmatched bool
}

// narrowFeeds keeps rows from being gathered that a condition would drop once they are joined.
func (p *printer) narrowFeeds(q *selection, condition expr.Expr) {
	for _, f := range q.feeds {
		for _, c := range expr.Conjuncts(condition) {
			needsMatch := !f.keepsUnmatched || expr.OfNulls(c) == expr.AlwaysNull || expr.OfNulls(c) == expr.AlwaysFalse
			if needsMatch && len(expr.All[*plan.Column](c)) > 0 && f.rows.offersAll(c) {
				f.rows.where = append(f.rows.where, p.conditions(c, f.rows.scope)...)
			}
		}
	}
}

func (q *selection) offersAll(values ...expr.Expr) bool {
	return !slices.ContainsFunc(values, func(e expr.Expr) bool {
		return slices.ContainsFunc(expr.All[*plan.Column](e), func(c *plan.Column) bool { return !q.scope.offers(c) })
	})
}

// takeTogether notes that a step combines the rows that agree on some values. Unless those
// tell the shard, it has to be finished on the coordinator.
func (q *selection) takeTogether(by ...expr.Expr) {
	if q.printer.citus && !q.site.isToldBy(by) {
		q.needsMerge = true
	}
}

func (s site) isToldBy(values []expr.Expr) bool {
	return slices.ContainsFunc(values, func(e expr.Expr) bool { return isAmong(e, s.keys) })
}

// beforeWindows returns the rows, gathered unless each window of a step lies within a shard.
func (q *selection) beforeWindows(s *plan.Window) *selection {
	q = q.merged()
	for _, c := range s.Columns {
		for _, call := range expr.All[*expr.Call](c.Value) {
			if call.Over != nil && !q.site.isToldBy(call.Over.Partition) {
				return q.gathered()
			}
		}
	}
	return q
}

// renameKeys notes the columns that take the value of a key.
func (q *selection) renameKeys(columns []plan.Assignment) {
	for _, c := range columns {
		if isAmong(c.Value, q.site.keys) {
			q.site.keys = append(slices.Clip(q.site.keys), c.Column)
		}
	}
}
