package model

import (
	"errors"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Join is a join's definition with its two hops.
type Join struct {
	Name string
	Def  *semantic.Join
	// Forward leads from source to target. It is nil when an entity is missing.
	Forward *Hop
	Health
}

// A Hop is a join walked one way.
type Hop struct {
	// Join is nil for a foreign key that no definition names.
	Join     *Join
	From, To *Entity
	Keys     []KeyPair
	// Where is what else a pair of rows must pass, or nil. Its anchor is the far row, and the
	// near one lies one up.
	Where expr.Expr
	Back  *Hop
	// Proof is the unique key by which a row meets at most one other. Only
	// with it may SQL rely on that.
	Proof *catalog.UniqueKey
	// ToOne is whether that is proven or declared. It guides the choice of a path.
	ToOne bool

	// leavesTenant is set, in the model of a role, if the row that it meets may not be the caller's.
	leavesTenant bool
}

// FindsAll reports whether each row whose keys are set meets one across the hop: a foreign key
// says so, and no condition or role leaves any out.
func (h *Hop) FindsAll() bool {
	return h.Where == nil && h.To.Where == nil && !h.leavesTenant && h.isForeignKey()
}

func (h *Hop) isForeignKey() bool {
	return slices.ContainsFunc(h.From.Table.ForeignKeys, func(k catalog.ForeignKey) bool {
		return k.Target == h.To.Table.Relation && slices.Equal(k.Columns, h.FromNames())
	})
}

func (m *Model) declareJoin(def *semantic.Join) *Join {
	j := &Join{Name: def.Name, Def: def, Health: Health{ID: ID{"join", def.Name}}}
	source, target := j.entity("source_entity", m, def.Source), j.entity("target_entity", m, def.Target)
	if source == nil || target == nil {
		return j
	}
	var keys []KeyPair
	if source.Table != nil && target.Table != nil {
		keys = j.findKeys(source, target)
		j.pending = func() { j.bindConditions(m) }
	}
	j.Forward = newHop(j, source, target, keys)
	back, c := j.Forward.Back, def.Cardinality
	j.Forward.ToOne = j.Forward.ToOne || c == semantic.OneToOne || c == semantic.ManyToOne
	back.ToOne = back.ToOne || c == semantic.OneToOne || c == semantic.OneToMany
	source.Hops = append(source.Hops, j.Forward)
	if source != target { // a self-join is read from source to target, unless its reverse is named
		target.Hops = append(target.Hops, back)
	}
	return j
}

// findKeys finds the columns of the join's keys. The type of a computed one is not known yet.
func (j *Join) findKeys(source, target *Entity) []KeyPair {
	var keys []KeyPair
	for i, on := range j.Def.On {
		key := fmt.Sprintf("on.%d", i)
		from, to := j.anyColumn(key+".source", source, on.Source), j.anyColumn(key+".target", target, on.Target)
		if from != nil && to != nil && (from.DataType == "" || to.DataType == "" || j.joinable(key, from, to)) {
			keys = append(keys, KeyPair{From: from, To: to})
		}
	}
	return Collate(source.Table, target.Table, keys, j.Def.Cardinality)
}

func (j *Join) joinable(key string, from, to *catalog.Column) bool {
	if !expr.Joinable(from, to) {
		j.faultf(key, "%s is %s and %s is %s, which cannot be compared", catalog.Spell(from.Name), from.DataType, catalog.Spell(to.Name), to.DataType)
	}
	return expr.Joinable(from, to)
}

// bindConditions binds the join's computed keys, and its where.
func (j *Join) bindConditions(m *Model) {
	h := j.Forward
	for i, k := range h.Keys {
		key := fmt.Sprintf("on.%d", i)
		from, to := j.ownField(key+".source", h.From, k.From.Name), j.ownField(key+".target", h.To, k.To.Name)
		if from != nil && to != nil && (from.Computed != nil || to.Computed != nil) && j.joinable(key, k.From, k.To) {
			k = Collate(h.From.Table, h.To.Table, []KeyPair{k}, j.Def.Cardinality)[0]
			h.Keys[i], h.Back.Keys[i] = k, k.reversed()
			h.prove()
		}
	}
	tree := j.parse("where", j.Def.Where)
	for _, hop := range []*Hop{h, h.Back} {
		b := m.definitionScope(nil, &j.Health).Binder()
		b.Resolve = func(n syntax.Node) (expr.Expr, error) { return j.resolve(m, hop, n) }
		where, err := b.Condition(tree)
		if j.fault("where", err) {
			return
		}
		hop.Where = where
	}
}

// resolve gives a name in the join's where to one of its two rows, as seen from the far side of a hop.
func (j *Join) resolve(m *Model, h *Hop, n syntax.Node) (expr.Expr, error) {
	s, sides := m.definitionScope(nil, &j.Health), []*Hop{j.Forward.Back, j.Forward}
	name, ok := n.(*syntax.Name)
	if _, isExists := n.(*syntax.Exists); isExists || ok && (name.Star || len(name.Parts) > 2) {
		return nil, errors.New("a join's where may name only columns of its two entities")
	} else if !ok {
		return s.Resolve(n)
	}
	owner, column := RowsOf(name), name.Parts[len(name.Parts)-1]
	sides = slices.DeleteFunc(sides, func(side *Hop) bool {
		switch {
		case len(owner) == 0:
			return !s.HasColumn(side.To, column)
		case m.sameName(owner[0], side.To.Name):
			return side == j.Forward && side.To == side.From
		}
		return side != j.Forward || !m.sameName(owner[0], j.Name)
	})
	if len(sides) != 1 {
		return nil, fmt.Errorf("%s must be a column of the source, as %s.x, or of the target, as %s.x", name, j.Forward.From.Name, j.Name)
	}
	s.Router, s.Owner = m.Router(sides[0].To, nil, nil), sides[0].To
	f, err := s.Field(syntax.NewName(column))
	if err != nil {
		return nil, err
	}
	if sides[0] != h {
		f = f.from(Place{Up: 1, Entity: f.Entity})
	}
	return m.Value(f), nil
}

// nameReverses lets a join's reverse stand for its way back.
func (m *Model) nameReverses() {
	for _, j := range m.Joins.All {
		switch name := j.Def.Reverse; {
		case name == "" || j.Forward == nil:
		case m.Joins.Get(name) != nil || m.Reverses.Get(name) != nil || m.Entities.Get(name) != nil:
			j.faultf("reverse", "%s is the name of an entity or of another join already", catalog.Spell(name))
		default:
			m.Reverses.add(name, j.Forward.Back)
		}
	}
}

// newHop makes a hop and its way back.
func newHop(j *Join, from, to *Entity, keys []KeyPair) *Hop {
	h := &Hop{Join: j, From: from, To: to, Keys: keys}
	h.Back = &Hop{Join: j, From: to, To: from, Back: h}
	for _, k := range keys {
		h.Back.Keys = append(h.Back.Keys, k.reversed())
	}
	h.prove()
	return h
}

// prove looks for a unique key by which the hop, or its way back, is to-one.
func (h *Hop) prove() {
	for _, h := range []*Hop{h, h.Back} {
		if len(h.Keys) > 0 {
			h.Proof = h.To.Table.UniqueOn(h.matchedNames())
			h.ToOne = h.ToOne || h.Proof != nil
		}
	}
}

// FromNames returns the names of the key columns on the side that h leaves.
func (h *Hop) FromNames() []string {
	names := make([]string, len(h.Keys))
	for i, k := range h.Keys {
		names[i] = k.From.Name
	}
	return names
}

// matchedNames returns the far columns of which the hop matches one value only. A
// looser collation than a column's own can match several.
func (h *Hop) matchedNames() []string {
	var names []string
	for _, k := range h.Keys {
		if (k.Collation.IsExact() || k.Collation.Is(k.To.Collation)) && (!k.Padded || k.To.BaseType == "bpchar") {
			names = append(names, k.To.Name)
		}
	}
	return names
}

// climbs reports whether h leads from many rows to the one that they share.
func (h *Hop) climbs() bool { return h.seemsToOne() && !h.Back.seemsToOne() }

// seemsToOne also believes an entity's identity where the join declares
// nothing, or no shared parent would be seen among views.
func (h *Hop) seemsToOne() bool {
	unmatched := func(c *catalog.Column) bool {
		return !slices.ContainsFunc(h.Keys, func(k KeyPair) bool { return k.To == c })
	}
	return h.ToOne || h.Join.Def.Cardinality == "" && len(h.To.Identity) > 0 && !slices.ContainsFunc(h.To.Identity, unmatched)
}

// Cardinality returns what is proven or declared of the join, or "" if nothing is.
func (j *Join) Cardinality() semantic.Cardinality {
	switch h := j.Forward; {
	case h == nil || !h.ToOne && !h.Back.ToOne:
		return j.Def.Cardinality
	case !h.Back.ToOne:
		return semantic.ManyToOne
	case !h.ToOne:
		return semantic.OneToMany
	}
	return semantic.OneToOne
}
