package model

import (
	"iter"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/graph"
	"sb/lib/query/expr"
)

// People is a way to count the persons behind the rows of an entity.
type People struct {
	// Path leads on from that entity, and is empty when its own rows are counted.
	Path Path
	Key  []*catalog.Column
	// isLoose is set if the path ends at rows that only hold a person's key.
	isLoose bool
}

// Value returns what tells the persons apart, as seen from the entity. It is NULL for nobody. Where
// the last hop's own keys do that, it spares the join.
func (p People) Value(e *Entity) expr.Expr {
	at, key := Place{Entity: e}.then(p.Path), make([]expr.Expr, len(p.Key))
	for i, c := range p.Key {
		key[i] = expr.Comparable(at.Entity.Field(c).from(at))
	}
	if n := len(p.Path) - 1; n >= 0 && !p.isLoose && p.Path[n].Proof != nil && p.Path[n].Where == nil {
		at, key = Place{Entity: e}.then(p.Path[:n]), nil
		for _, k := range p.Path[n].Keys {
			near, _ := k.Sides(at.Entity.Field(k.From).from(at), expr.Null(expr.TypeOf(k.To)))
			key = append(key, near)
		}
	}
	if len(key) == 1 {
		return key[0]
	}
	return expr.Row.Of(key...)
}

// PeopleOf returns the nearest tables of persons that the entity is, or
// reaches to-one by joins or foreign keys. With none, it returns the nearest
// columns that hold a person's key. With none of those, its own rows stand in.
// Where several are equally near, a group must be large by each of them.
func (m *Model) PeopleOf(e *Entity) []People {
	if m.whole != nil {
		people := m.whole.PeopleOf(e.Whole())
		for i, p := range people {
			people[i].Path = m.ownPath(p.Path)
		}
		return people
	}
	own := []People{{Key: e.Key()}}
	if e.Table.People {
		return own
	}
	if paths := m.nearestParents(e, func(t *catalog.Table) bool { return t.People }); paths != nil {
		return m.subjects(e, paths)
	}
	if keys := m.looseKeys(e.Table); keys != nil {
		return keys
	}
	var far []People
	for _, path := range m.nearestParents(e, func(t *catalog.Table) bool { return m.looseKeys(t) != nil }) {
		for _, people := range m.looseKeys(path[len(path)-1].To.Table) {
			far = append(far, People{Path: path, Key: people.Key, isLoose: true})
		}
	}
	if far != nil {
		return far
	}
	return own
}

// nearestParents returns the shortest to-one paths to tables that fit.
func (m *Model) nearestParents(e *Entity, fits func(*catalog.Table) bool) []Path {
	var paths []Path
	for v := range graph.Walk(e.Table, func(v *graph.Visit[*catalog.Table, *Hop]) iter.Seq2[*Hop, *catalog.Table] {
		from := e
		if v.Depth > 0 {
			from = v.Arrivals[0].Edge.To
		}
		return graph.Edges(m.parents(from), func(h *Hop) (*catalog.Table, bool) { return h.To.Table, true })
	}) {
		if paths != nil && v.Depth > len(paths[0]) {
			break
		}
		if fits(v.Node) {
			for _, arrival := range v.Arrivals {
				paths = append(paths, append(arrival.From.Path(), arrival.Edge))
			}
		}
	}
	return paths
}

// looseKeys returns the columns that hold a person's key with no foreign key to
// say so, as in a view, and that name no mere actor.
func (m *Model) looseKeys(t *catalog.Table) []People {
	var keys []People
	for _, c := range t.Columns {
		declared := slices.ContainsFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, c.Name) })
		if !declared && !c.NamesActor() && m.IsPersonKey(t, c) {
			keys = append(keys, People{Key: []*catalog.Column{c}})
		}
	}
	return keys
}

// parents returns the to-one hops from an entity: its sound joins, then the
// foreign keys that none of them covers, and a view's copies of unique keys.
func (m *Model) parents(e *Entity) []*Hop {
	var hops []*Hop
	for _, h := range e.Hops {
		if h.ToOne && h.Join.Broken() == nil && h.To.Broken() == nil {
			hops = append(hops, h)
		}
	}
	for _, k := range slices.Concat(e.Table.ForeignKeys, m.copiedKeys(e.Table)) {
		target := m.Catalog.Table(k.Target)
		covers := func(h *Hop) bool { return h.To.Table == target && slices.Equal(h.FromNames(), k.Columns) }
		if target == nil || slices.ContainsFunc(hops, covers) {
			continue
		}
		from, to := columnsOf(e.Table, k.Columns), columnsOf(target, k.TargetColumns)
		if len(from) != len(k.Columns) || len(to) != len(from) {
			continue
		}
		keys := make([]KeyPair, len(from))
		for i := range keys {
			keys[i] = KeyPair{From: from[i], To: to[i], Collation: to[i].Collation}
		}
		hops = append(hops, newHop(nil, e, &Entity{Name: target.Name, Table: target, Identity: to}, keys))
	}
	return hops
}

func (m *Model) copiedKeys(view *catalog.Table) []catalog.ForeignKey {
	var keys []catalog.ForeignKey
	for _, c := range view.Columns {
		from := c
		for from != nil && from.Lineage != nil && from.Lineage.Derivation == catalog.Copied && len(from.Lineage.Sources) == 1 {
			id := from.Lineage.Sources[0]
			from = m.Catalog.Column(id)
			if from != nil && m.Catalog.Table(id.Relation()).UniqueOn([]string{id.Column}) != nil {
				keys = append(keys, catalog.ForeignKey{Columns: []string{c.Name}, Target: id.Relation(), TargetColumns: []string{id.Column}})
			}
		}
	}
	return keys
}

// subjects leaves out the persons who only acted on a row, such as approved_by,
// provided that others are left for the row to be about. Those include the persons
// whose key the row holds with no join, whom a join to someone else must not hide.
func (m *Model) subjects(e *Entity, paths []Path) []People {
	people := slices.DeleteFunc(m.looseKeys(e.Table), func(p People) bool {
		return slices.ContainsFunc(paths, func(path Path) bool {
			return path[0].Where == nil && slices.Contains(path[0].FromNames(), p.Key[0].Name)
		})
	})
	acted := func(p Path) bool {
		return slices.ContainsFunc(p[len(p)-1].Keys, func(k KeyPair) bool { return k.From.NamesActor() })
	}
	if others := slices.DeleteFunc(slices.Clone(paths), acted); len(others)+len(people) > 0 {
		paths = others
	}
	for _, p := range paths {
		people = append(people, People{Path: p, Key: p[len(p)-1].To.Key()})
	}
	return people
}

// IsPersonKey reports whether a column of the table can single a person out:
// it is a key of a table of persons, refers to one or is named as if it did, or
// is a view's copy of any of those.
func (m *Model) IsPersonKey(t *catalog.Table, c *catalog.Column) bool {
	if m.whole != nil {
		return m.whole.IsPersonKey(m.whole.Catalog.Table(t.Relation), c)
	}
	return m.isPersonKey(t, c, map[*catalog.Column]bool{})
}

func (m *Model) isPersonKey(t *catalog.Table, c *catalog.Column, seen map[*catalog.Column]bool) bool {
	if t == nil || c == nil || seen[c] {
		return false
	}
	seen[c] = true
	if t.People && m.IsOwnKey(t, c) || c.PersonKey {
		return true
	}
	var sources []catalog.ColumnID
	if c.Lineage != nil && c.Lineage.Derivation == catalog.Copied {
		sources = slices.Clone(c.Lineage.Sources)
	}
	for _, k := range t.ForeignKeys {
		if i := slices.Index(k.Columns, c.Name); i >= 0 {
			sources = append(sources, k.Target.ColumnID(k.TargetColumns[i]))
		}
	}
	for _, e := range m.byTable[t] {
		for _, h := range e.Hops {
			if i := slices.Index(h.FromNames(), c.Name); i >= 0 && h.ToOne {
				sources = append(sources, h.To.Table.ColumnID(h.Keys[i].To.Name))
			}
		}
	}
	return slices.ContainsFunc(sources, func(id catalog.ColumnID) bool {
		return m.isPersonKey(m.Catalog.Table(id.Relation()), m.Catalog.Column(id), seen)
	})
}

// IsOwnKey reports whether the column tells the table's rows apart, alone or
// within a parent: in a key of (tenant_id, number), number does.
func (m *Model) IsOwnKey(t *catalog.Table, c *catalog.Column) bool {
	var keys [][]*catalog.Column
	for _, k := range t.UniqueKeys {
		keys = append(keys, columnsOf(t, k.Columns))
	}
	for _, e := range m.byTable[t] {
		keys = append(keys, e.Identity)
	}
	refers := slices.ContainsFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, c.Name) })
	return slices.ContainsFunc(keys, func(key []*catalog.Column) bool {
		return slices.Contains(key, c) && (len(key) == 1 || !refers && !c.Class().IsTime())
	})
}
