package suggest

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// identifyView returns the identity of a view that is worth an entity: its
// rows stand for things or for periods, or it is the only way to its data.
func (b *builder) identifyView(t *catalog.Table) (identity []string, whyNot string) {
	if t.Type == catalog.MaterializedView && t.RowEstimate == 0 && !isSampled(t) {
		return nil, "it has no rows, and cannot be read if it was never refreshed"
	}
	if key := bestKey(t); key != nil {
		return key, ""
	}
	if k := b.carriedKey(t); k != nil && k.whole {
		return k.Columns, ""
	}
	keyed := slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return isReference(t, c) || c.Class().IsTime() })
	hidden := len(t.Reads) == 0 || slices.ContainsFunc(t.Reads, func(r catalog.Relation) bool { return b.readable(r) == nil })
	if !keyed && !hidden {
		return nil, "it has no key or time, and adding up its rows could count twice what the metrics of its tables count once"
	}
	return b.undeclaredKey(t), ""
}

func (b *builder) readable(r catalog.Relation) *catalog.Table {
	if t := b.cat.Table(r); t != nil && !t.Unreadable {
		return t
	}
	return nil
}

// A carriedKey is the key of a table, as a view shows it.
type carriedKey struct {
	catalog.ForeignKey
	// whole is set when the view shows that table's own key, and not only a
	// reference to it.
	whole bool
	// inference is FromConstraint where the tables declare that key.
	inference semantic.Inference
}

// carriedKey finds the finest table whose key a view copies: order_items
// rather than the orders that they refer to. It returns nil if there is none.
func (b *builder) carriedKey(view *catalog.Table) *carriedKey {
	var best *carriedKey
	for _, c := range view.Columns {
		t, column := b.copiedFrom(c)
		if t == nil {
			continue
		}
		k := &carriedKey{catalog.ForeignKey{Columns: []string{c.Name}, Target: t.Relation, TargetColumns: []string{column}}, true, semantic.FromConstraint}
		if bestKey(t) == nil && slices.Equal(b.found.Keys[t.Relation], k.TargetColumns) {
			k.inference = semantic.FromNames
		} else if !slices.Equal(bestKey(t), k.TargetColumns) {
			i := slices.IndexFunc(t.ForeignKeys, func(fk catalog.ForeignKey) bool { return slices.Equal(fk.Columns, k.TargetColumns) })
			if i < 0 {
				continue
			}
			k.Target, k.TargetColumns, k.whole = t.ForeignKeys[i].Target, t.ForeignKeys[i].TargetColumns, false
			if t.ForeignKeys[i].Inferred {
				k.inference = semantic.FromNames
			}
		}
		if best == nil || k.whole && (!best.whole || refersTo(t, best.Target)) {
			best = k
		}
	}
	return best
}

func refersTo(t *catalog.Table, target catalog.Relation) bool {
	return t.Relation != target && slices.ContainsFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return k.Target == target })
}

// maxViewDepth bounds the views that a column is followed through.
const maxViewDepth = 32

// copiedFrom returns the table and column that a view's column is a plain copy
// of, or no table.
func (b *builder) copiedFrom(c *catalog.Column) (*catalog.Table, string) {
	for range maxViewDepth {
		if c == nil || c.Lineage == nil || c.Lineage.Derivation != catalog.Copied || len(c.Lineage.Sources) != 1 {
			break
		}
		source := c.Lineage.Sources[0]
		if t := b.cat.Table(source.Relation()); t != nil && !t.IsView() {
			return t, source.Column
		}
		c = b.cat.Column(source)
	}
	return nil, ""
}

// mayRepeatInView reports whether a view's column is copied from a table whose rows
// the view may show several times, as it would an order's total beside each item.
func (b *builder) mayRepeatInView(view *catalog.Table, c *catalog.Column) bool {
	from, _ := b.copiedFrom(c)
	if from == nil || !view.IsView() || len(view.Reads) < 2 {
		return false
	}
	return slices.ContainsFunc(view.Reads, func(r catalog.Relation) bool {
		other := b.cat.Table(r)
		return other == nil || other != from && !b.leadsTo(from, other)
	})
}

// maxParentHops is the most joins that are followed from a row to what it belongs to.
const maxParentHops = 3

// leadsTo reports whether a few foreign keys lead from one table to another.
func (b *builder) leadsTo(from, to *catalog.Table) bool {
	for v := range b.cat.WalkForeignKeys(from, func(*catalog.Table) bool { return true }) {
		if v.Depth > maxParentHops {
			break
		}
		if v.Node == to {
			return true
		}
	}
	return false
}
