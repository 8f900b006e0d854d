package sqlparse

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// order evaluates ORDER BY and DISTINCT ON, and returns what they choose rows by. The order of a
// subquery counts as a choice, since an array or a row number above it can show it.
func (t *tracer) order(q *ast.SelectStmt, out relation, s *scope) value {
	v := t.all(q.SortClause, s).with(t.all(q.DistinctClause, s))
	for _, node := range q.SortClause {
		if n := int(node.GetSortBy().GetNode().GetAConst().GetIval().GetIval()); n > 0 && n <= len(out.columns) {
			v = v.with(out.columns[n-1].value)
		}
	}
	distinctOn := len(q.DistinctClause) > 0 && q.DistinctClause[0].GetNode() != nil
	if distinctOn || q.LimitCount != nil || q.LimitOffset != nil || q != t.root {
		return v
	}
	t.sorted = t.sorted.union(v.shown)
	return value{}
}

func isBlank(node *ast.Node) bool {
	if cast := node.GetTypeCast(); cast != nil {
		node = cast.Arg
	}
	text := node.GetAConst().GetSval()
	return text != nil && text.Sval == ""
}

// conditions lists each column that has a say in the result's rows, once for each
// thing that is asked of it. A test of its value stands for all others.
func (t *tracer) conditions(tested value) []catalog.Condition {
	values, present, keys := tested.shown, tested.counted, set{}
	if tested.untraced { // it is unknown which columns a function looks at
		values, present = set{}, present.union(values)
	}
	filtered := map[catalog.Relation]bool{}
	for _, id := range t.members(tested.shown) {
		filtered[id.Relation()] = true
	}
	var lookedUp set
	for _, pair := range t.equated {
		if l, ok := t.lookupBy(pair, tested); ok {
			t.lookups, lookedUp = append(t.lookups, l), lookedUp.union(pair[0].shown).union(pair[1].shown)
			continue
		}
		for i, side := range pair {
			// A filter on a lookup is a filter on the key that points to it.
			if table, unique := t.keyOf(pair[1-i]); unique && filtered[table] || !t.isKey(side) && !t.isKey(pair[1-i]) {
				present = present.union(side.shown)
			}
			keys = keys.union(side.shown)
		}
	}
	var all []catalog.Condition
	seen := map[catalog.ColumnID]catalog.Choice{}
	choices := []catalog.Choice{catalog.ByValue, catalog.ByPresence, catalog.ByKey, catalog.ByOrder, catalog.ByLookup}
	for i, columns := range []set{values, present, keys, t.sorted, lookedUp} {
		for _, id := range t.members(columns) {
			if seen[id] != catalog.ByValue {
				seen[id], all = choices[i], append(all, catalog.Condition{ColumnID: id, By: choices[i]})
			}
		}
	}
	return all
}

// keyOf reports whether v is the key of a table, and names the table.
func (t *tracer) keyOf(v value) (catalog.Relation, bool) {
	i := v.only()
	if i < 0 {
		return catalog.Relation{}, false
	}
	id := t.ids[i]
	table := t.schema.Table(id.Relation())
	return id.Relation(), id.Column == "id" || table != nil && table.UniqueOn([]string{id.Column}) != nil
}

// isKey also goes by the name, since a warehouse declares no keys.
func (t *tracer) isKey(v value) bool {
	_, unique := t.keyOf(v)
	return unique || slices.ContainsFunc(t.members(v.shown), func(id catalog.ColumnID) bool {
		words := names.Words(id.Column)
		return len(words) > 0 && (names.Keys().IDs.Has(words[len(words)-1]) || names.Keys().WarehouseIDs.Has(words[len(words)-1]))
	})
}
