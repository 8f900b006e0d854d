package sqlparse

import (
	"slices"

	"sb/lib/catalog"
)

// A lookup is a join by a foreign key that only adds columns, and has no say in the rows.
type lookup struct {
	key catalog.ColumnID
	// reached holds the key's target, and the tables that are looked up from there.
	reached []catalog.Relation
}

// foreignKey returns the side of an equality that is a foreign key to the other, and the table that it points to.
func (t *tracer) foreignKey(pair [2]value) (key catalog.ColumnID, target catalog.Relation, ok bool) {
	if pair[0].only() < 0 || pair[1].only() < 0 {
		return key, target, false
	}
	for i := range pair {
		from, to := t.ids[pair[i].only()], t.ids[pair[1-i].only()]
		matches := func(k catalog.ForeignKey) bool {
			return k.Target == to.Relation() && slices.Equal(k.Columns, []string{from.Column}) && slices.Equal(k.TargetColumns, []string{to.Column})
		}
		if table := t.schema.Table(from.Relation()); table != nil && slices.ContainsFunc(table.ForeignKeys, matches) {
			return from, to.Relation(), true
		}
	}
	return key, target, false
}

// lookupBy returns the lookup that an equality is, if nothing that it reaches is tested, or joined
// other than by a further lookup.
func (t *tracer) lookupBy(pair [2]value, tested value) (l lookup, ok bool) {
	key, target, ok := t.foreignKey(pair)
	l = lookup{key, []catalog.Relation{target}}
	for i := 0; ok && i < len(l.reached); i++ {
		for _, other := range t.equated {
			from, to, isKey := t.foreignKey(other)
			switch {
			case !t.countSteps(1 + len(t.ids)/16):
				return l, false
			case from == key && to == target, !t.drawsOn(other[0].with(other[1]), l.reached[i:i+1]):
			case !isKey || !slices.Contains(l.reached, from.Relation()):
				return l, false
			case !slices.Contains(l.reached, to):
				l.reached = append(l.reached, to)
			}
		}
	}
	return l, ok && !slices.Contains(l.reached, key.Relation()) && !t.drawsOn(tested.with(value{shown: t.sorted}), l.reached)
}

// drawsOn reports whether a value shows or counts a column of any of the tables.
func (t *tracer) drawsOn(v value, tables []catalog.Relation) bool {
	return slices.ContainsFunc(t.members(v.shown.union(v.counted)), func(id catalog.ColumnID) bool { return slices.Contains(tables, id.Relation()) })
}
