package model

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
)

// An Entity is an entity's definition with its table.
type Entity struct {
	Name string
	Def  *semantic.Entity
	// Table is nil when the catalog has lost it.
	Table    *catalog.Table
	Identity []*catalog.Column
	Filters  []Filter
	// Where is all that its rows pass, the filters included, or nil.
	Where expr.Expr
	// Time is the declared time column, or nil.
	Time *Field
	// Columns are those of which the definitions say something.
	Columns []*Column
	// Breakdown is nil unless the policy gives one.
	Breakdown *Breakdown
	// Hops are the ways out along defined joins.
	Hops []*Hop
	Health

	whole *Entity // in the model of a role
}

func (m *Model) declareEntity(def *semantic.Entity) *Entity {
	e := &Entity{Name: def.Name, Def: def, Health: Health{ID: ID{"entity", def.Name}}}
	if m.whole != nil {
		e.whole = m.whole.Entities.Get(def.Name)
	}
	e.Table = e.table("binding.single_table", m.Catalog, def.Table)
	if e.Table == nil {
		return e
	}
	for _, name := range def.Identity {
		if c := e.column("identity", e.Table, name); c != nil {
			e.Identity = append(e.Identity, c)
		}
	}
	m.declareColumns(e)
	e.pending = func() { e.bindRows(m) }
	return e
}

// bindRows binds what says which rows the entity has, and when they are.
func (e *Entity) bindRows(m *Model) {
	for i, f := range e.Def.Filters {
		key := fmt.Sprintf("filters.%d", i)
		if f.Column.Owner != "" && !strings.EqualFold(f.Column.Owner, e.Name) {
			e.faultf(key+".column", "an entity's filter is on one of its own columns, and %s is not; where can reach it", f.Column)
		} else if field := e.ownField(key+".column", e, f.Column.Column); field != nil {
			e.Filters = append(e.Filters, e.filter(key, m, field, f))
		}
	}
	where, err := m.definitionScope(e, &e.Health).Binder().Condition(e.parse("where", e.Def.Where))
	if err == nil {
		err = checkSingle(where, nil)
	}
	e.fault("where", err)
	e.Where = allOf(e.Filters, where)
	if slices.ContainsFunc(e.Reads.Fields, func(f *Field) bool { return f.Entity == e && f.Computed != nil && expr.HasWindow(f.Computed.Value) }) {
		e.faultf("where", "a window runs over the entity's rows, so it cannot decide which those are")
	}
}

// bindTime finds the column that dates the entity's rows.
func (e *Entity) bindTime() {
	if e.Table != nil && e.Def.Time != "" {
		e.Time = e.time("time", e.ownField("time", e, e.Def.Time))
	}
}

// lostTable returns the entity's fault if the catalog has no table for it, and otherwise nil.
func (e *Entity) lostTable() error {
	if e.Table == nil {
		return e.Broken()
	}
	return nil
}

// Reaches reports whether some path leads to another entity or, with toOne, one whose hops
// are all to-one. An entity reaches itself.
func (e *Entity) Reaches(other *Entity, toOne bool) bool {
	for v := range e.Walk(func(_ *Visit, h *Hop) bool { return h.ToOne || !toOne }) {
		if v.Node == other {
			return true
		}
	}
	return false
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

// KeyIsProven reports whether a primary key keeps all the entity's rows apart. That of a table
// with children does not cover theirs.
func (e *Entity) KeyIsProven() bool { return e.Table.UniqueOn(e.Table.PrimaryKey()) != nil }

func columnsOf(t *catalog.Table, names []string) []*catalog.Column {
	var columns []*catalog.Column
	for _, name := range names {
		if c := t.Column(name); c != nil {
			columns = append(columns, c)
		}
	}
	return columns
}
