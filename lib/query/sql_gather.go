package query

import (
	"math"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/scalar"
)

// Postgres joins every row of a fact table before it aggregates. When many rows
// share their join keys, it is several times faster to gather them first:
// aggregate by those keys, join the few rows that result, and combine the parts.
const (
	gatherFromRows = 50_000
	gatherFactor   = 8 // the fewest rows that must become one
)

// gathers reports whether the scan can gather, and is likely to gain by it.
func (r *reader) gathers() bool {
	rows := float64(r.root.entity.Table.RowEstimate)
	if rows < gatherFromRows || len(r.root.children) == 0 || len(r.keys) == 0 ||
		r.scan.role != measuring || r.calendar.slides(r.scan.window) || slices.ContainsFunc(r.scan.metrics, needsEachRow) {
		return false
	}
	cells := r.rootGroups()
	for _, child := range r.root.children {
		// A filter across a join may pick out a few rows, which an index then finds.
		if child.any(func(n *node) bool { return n.where != nil }) {
			return false
		}
		keys := 1.0
		for _, k := range child.hop.Keys {
			if scalar.Key(k.From, k.To, "") != "" { // rows would be gathered by another equality than the join's
				return false
			}
			keys *= distinctValues(k.From)
		}
		if parents := child.entity.Table.RowEstimate; child.hop.ToOne && parents > 0 {
			keys = min(keys, float64(parents))
		}
		cells *= keys
	}
	return cells*gatherFactor <= rows
}

func needsEachRow(m *measured) bool {
	return m.agg() == semantic.CountDistinct || m.interpolates() || m.Def.Snapshot != nil || m.people != nil ||
		slices.ContainsFunc(m.Filters, func(f model.Filter) bool { return len(f.Path) > 0 })
}

// rootGroups estimates how many groups the anchor's own columns make.
func (r *reader) rootGroups() float64 {
	const hoursOfData = 3 * 365 * 24 // a guess
	groups := 1.0
	if g := r.calendar.grain; g != "" && len(r.metric.time.Path) == 0 {
		groups = hoursOfData / float64(spans[g].hours+spans[g].months*730)
	}
	for _, f := range r.metric.groups {
		if len(f.Path) == 0 && !r.scan.window.total {
			groups *= distinctValues(f.Column)
		}
	}
	return groups
}

// distinctValues estimates a column's values from its profile, if they repeat there.
func distinctValues(c *catalog.Column) float64 {
	if p := c.Profile; p != nil && p.Distinct > 0 && p.Distinct*2 <= p.Sampled {
		return float64(p.Distinct)
	}
	return math.Inf(1)
}

// gathered is like aggregates, for a scan that gathers.
func (r *reader) gathered() (*selection, []string) {
	root := r.root
	inner := &selection{from: []string{r.table(root)}, where: append(r.entityFilters(root), root.where...)}
	if root.where = nil; r.either != "" {
		inner.where = append(inner.where, r.either)
	}
	var taken names
	for _, child := range root.children {
		for _, k := range child.hop.Keys {
			if !slices.Contains(taken, k.From.Name) {
				taken = append(taken, k.From.Name)
				inner.group(r.column(root, k.From), scalar.Ident(k.From.Name))
			}
		}
	}
	for _, k := range r.keys {
		if k.node == root {
			name := taken.fresh(k.name)
			inner.group(k.sql, name)
			k.sql = root.alias + "." + name
		}
	}
	var values []string
	for _, m := range r.scan.metrics {
		var combined []string
		for _, p := range r.partials(m) {
			name := taken.fresh(m.Name)
			inner.add(p.sql, name)
			combined = append(combined, p.combine+"("+root.alias+"."+name+")")
		}
		values = append(values, fromPartials(combined))
	}

	q := &selection{from: []string{nested(inner) + " AS " + root.alias}}
	r.join(q, root, false)
	for _, k := range r.keys {
		q.group(k.sql, k.name)
	}
	return q, values
}
