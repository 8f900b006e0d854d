package doctor

import (
	"context"
	"slices"

	"sb/lib/catalog"
	"sb/lib/source"
)

// changeKinds gives the drift_kind of each change that only a server's own check finds.
var changeKinds = map[source.ChangeKind]string{
	source.TableReplaced: "table_replaced", source.ColumnReplaced: "column_replaced",
	source.ViewReplaced: "view_changed", source.ViewUnknown: "view_changed",
}

// replaced makes the check that a server makes with each query, for every table and column.
func (d *comparison) replaced(ctx context.Context, db *source.DB) error {
	cat := d.model.Catalog
	tagged := source.Tagged{Catalog: cat, Tag: d.guard.Tag, Tables: cat.Tables, AllColumns: true}
	changes, err := db.Changes(ctx, tagged)
	for _, c := range changes {
		kind := changeKinds[c.Kind]
		if c.In != c.Table.Relation {
			kind = "view_changed"
		}
		if kind == "" {
			continue // the comparison of the catalogs tells of it
		}
		outcome := Warn
		if len(d.model.EntitiesOf(c.Table)) > 0 {
			outcome = Fail
		}
		d.changes = append(d.changes, Change{"table", c.Table.String(), kind, c.String() + ", so calls that read it get schema_drift",
			"check that its metrics still mean the same, then " + reindexFix, outcome})
	}
	return source.Explain(err)
}

// checkLayouts warns of a catalog that holds too little for a server to notice every replacement.
func (e *checkup) checkLayouts() {
	const name = "store_layouts"
	if slices.ContainsFunc(e.view.Catalog.Tables, func(t *catalog.Table) bool { return t.OID == 0 }) {
		e.add(name, Warn, "an earlier version indexed the store, so a column that was dropped and added again, or a change to a view that is not indexed, can go unnoticed", reindexFix)
	} else {
		e.pass(name, "each query checks that its tables, columns and views are the ones that were tagged")
	}
}
