package source

import (
	"slices"

	"sb/lib/catalog"
)

// compare returns how a live relation differs from the one that was tagged, or 0 if it does not.
//
// In the very table that was indexed, a column keeps its number for life, so each column that is
// read is checked by that. A restored or rebuilt table has new numbers. It is known by having
// the same columns in the same order.
func (t Tagged) compare(was dependency, now *liveRelation, isRead, isAdded func(column string) bool) (kind ChangeKind, column string) {
	if kind := compareDefinitions(was, now, isAdded); kind != 0 {
		return kind, ""
	}
	same := now.is(was.Instance)
	if !same && (!now.isCopyOf(was.Layout) || t.isStricterTable(now, was.indexed)) {
		return TableReplaced, ""
	}
	for i, c := range was.Columns {
		live, found := now.byName[c.Name]
		switch {
		case !found:
		case same && live.number != c.Number && isRead(c.Name):
			return ColumnReplaced, c.Name
		case was.indexed != nil && live.differsInClass(was.indexed.Columns[i]) && isRead(c.Name):
			return ColumnRetyped, c.Name
		}
	}
	return 0, ""
}

func compareDefinitions(was dependency, now *liveRelation, isAdded func(column string) bool) ChangeKind {
	wasView, isView := was.DefinitionHash != "" || was.indexed != nil && was.indexed.IsView(), now.definition != ""
	switch {
	case isView != wasView:
		return TableReplaced
	case !isView:
		return 0
	case was.DefinitionHash == "" && was.OID == 0:
		return 0 // an earlier version indexed it, and served it unchecked
	case was.DefinitionHash == "":
		return ViewUnknown
	case !definitionHasHash(now.definition, was.DefinitionHash, isAdded):
		return ViewReplaced
	}
	return 0
}

// is reports whether this is the very table that was indexed. A view is known by its definition alone.
func (r *liveRelation) is(was catalog.Instance) bool {
	return r.instance == was && was.CreationXID != 0
}

// isCopyOf reports whether the relation begins with the columns of a layout, in their order.
// One may be missing only where a dropped column stands in its place. Otherwise the missing
// column could be the one that now bears another's name.
func (r *liveRelation) isCopyOf(was catalog.Layout) bool {
	rest := r.columns
	for _, c := range was.Columns {
		_, remains := r.byName[c.Name]
		for remains && len(rest) > 0 && rest[0].isDropped() {
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0].name != c.Name && !rest[0].isDropped() {
			return false
		}
		rest = rest[1:]
	}
	return true
}

// isStricterTable reports whether what passes for a copy of a table is another table of the
// catalog, which has the same columns under stricter tags, and has been given its name.
func (t Tagged) isStricterTable(now *liveRelation, was *catalog.Table) bool {
	i := slices.IndexFunc(t.Catalog.Tables, func(other *catalog.Table) bool { return now.is(other.Instance) })
	if was == nil || i < 0 {
		return false
	}
	return slices.ContainsFunc(t.Catalog.Tables[i].Columns, func(c *catalog.Column) bool {
		namesake := was.Column(c.Name)
		return namesake != nil && !t.Tag(namesake).Covers(t.Tag(c))
	})
}
