package model

import (
	"fmt"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// An Entity is an entity's definition with its table.
type Entity struct {
	Name string
	Def  *semantic.Entity
	// Table is nil when the catalog has lost it.
	Table    *catalog.Table
	Identity []*catalog.Column
	Filters  []Filter
	// Hops are the ways out along defined joins.
	Hops []*Hop
	Health
}

func bindEntity(cat *catalog.Catalog, def *semantic.Entity) *Entity {
	e := &Entity{Name: def.Name, Def: def, Health: Health{kind: "entity", name: def.Name}}
	e.Table = e.table("binding.single_table", cat, def.Table)
	if e.Table == nil {
		return e
	}
	for _, name := range def.Identity {
		if c := e.column("identity", e.Table, name); c != nil {
			e.Identity = append(e.Identity, c)
		}
	}
	for i, f := range def.Filters {
		key := fmt.Sprintf("filters.%d", i)
		if f.Column.Owner != "" && !strings.EqualFold(f.Column.Owner, def.Name) {
			e.faultf(key+".column", "an entity's filter is on one of its own columns, and %s is not", f.Column)
		} else if c := e.column(key+".column", e.Table, f.Column.Column); c != nil {
			e.Filters = append(e.Filters, e.filter(key, e.Field(c), f))
		}
	}
	return e
}

// table finds a table, or records that none or several fit.
func (h *Health) table(key string, cat *catalog.Catalog, r catalog.Relation) *catalog.Table {
	switch tables := cat.Match(r); len(tables) {
	case 0:
		h.faultf(key, "table %s is not in the catalog%s", r, DidYouMean(NearTables(cat, r)))
	case 1:
		return tables[0]
	default:
		h.faultf(key, "%s could be %s or %s", r, tables[0].Relation, tables[1].Relation)
	}
	return nil
}

// Key returns the columns that tell the entity's rows apart: its table's
// primary key or, where nothing proves one, its identity.
func (e *Entity) Key() []*catalog.Column {
	if key := e.Table.PrimaryKey(); key != nil {
		return columnsOf(e.Table, key)
	}
	return e.Identity
}

func columnsOf(t *catalog.Table, names []string) []*catalog.Column {
	var columns []*catalog.Column
	for _, name := range names {
		if c := t.Column(name); c != nil {
			columns = append(columns, c)
		}
	}
	return columns
}
