package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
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
	Back     *Hop
	// Proof is the unique key by which a row meets at most one other. Only
	// with it may SQL rely on that.
	Proof *catalog.UniqueKey
	// ToOne is whether that is proven or declared. It guides the choice of a path.
	ToOne bool
}

// A KeyPair is a column on each side of a hop.
type KeyPair struct {
	From, To *catalog.Column
	// Collation is that by which the two are compared, whichever way the join is walked.
	Collation *catalog.Collation
}

func (m *Model) bindJoin(def *semantic.Join) *Join {
	j := &Join{Name: def.Name, Def: def, Health: Health{kind: "join", name: def.Name}}
	source, target := j.entity("source_entity", m, def.Source), j.entity("target_entity", m, def.Target)
	if source == nil || target == nil {
		return j
	}
	var keys []KeyPair
	if source.Table != nil && target.Table != nil {
		keys = j.bindKeys(source.Table, target.Table)
	}
	j.Forward = newHop(j, source, target, keys)
	back, c := j.Forward.Back, def.Cardinality
	j.Forward.ToOne = j.Forward.ToOne || c == semantic.OneToOne || c == semantic.ManyToOne
	back.ToOne = back.ToOne || c == semantic.OneToOne || c == semantic.OneToMany
	source.Hops = append(source.Hops, j.Forward)
	if source != target { // a self-join is read from source to target only
		target.Hops = append(target.Hops, back)
	}
	return j
}

func (j *Join) bindKeys(source, target *catalog.Table) []KeyPair {
	var keys []KeyPair
	for i, on := range j.Def.On {
		key := fmt.Sprintf("on.%d", i)
		from, to := j.column(key+".source", source, on.Source), j.column(key+".target", target, on.Target)
		switch {
		case from == nil || to == nil:
		case !expr.Joinable(from, to):
			j.faultf(key, "%s is %s and %s is %s, which cannot be compared",
				catalog.Spell(from.Name), from.DataType, catalog.Spell(to.Name), to.DataType)
		default:
			keys = append(keys, KeyPair{From: from, To: to})
		}
	}
	return Collate(source, target, keys, j.Def.Cardinality)
}

// Collate sets the collation of each pair of keys to the referenced column's, as a
// foreign key does. The referenced side is the one that a foreign key points to,
// or else the only one that is unique or is declared to be.
func Collate(source, target *catalog.Table, keys []KeyPair, declared semantic.Cardinality) []KeyPair {
	var from, to []string
	for _, k := range keys {
		from, to = append(from, k.From.Name), append(to, k.To.Name)
	}
	evidence := func(t *catalog.Table, columns []string, other *catalog.Table, others []string, cardinality semantic.Cardinality) int {
		refers := func(k catalog.ForeignKey) bool {
			return k.Target == t.Relation && slices.Equal(slices.Sorted(slices.Values(k.Columns)), slices.Sorted(slices.Values(others)))
		}
		switch {
		case slices.ContainsFunc(other.ForeignKeys, refers):
			return 3
		case t.UniqueOn(columns) != nil:
			return 2
		case declared == cardinality:
			return 1
		}
		return 0
	}
	for i, k := range keys {
		if k.From.Collation.Is(k.To.Collation) {
			keys[i].Collation = k.To.Collation
			continue
		}
		switch cmp.Compare(evidence(target, to, source, from, semantic.ManyToOne), evidence(source, from, target, to, semantic.OneToMany)) {
		case 1:
			keys[i].Collation = k.To.Collation
		case -1:
			keys[i].Collation = k.From.Collation
		default:
			keys[i].Collation = cmp.Or(k.To.Collation, k.From.Collation) // as Postgres's own = would
		}
	}
	return keys
}

// newHop makes a hop and its way back.
func newHop(j *Join, from, to *Entity, keys []KeyPair) *Hop {
	h := &Hop{Join: j, From: from, To: to, Keys: keys}
	h.Back = &Hop{Join: j, From: to, To: from, Back: h}
	for _, k := range keys {
		h.Back.Keys = append(h.Back.Keys, KeyPair{k.To, k.From, k.Collation})
	}
	for _, h := range []*Hop{h, h.Back} {
		if len(keys) > 0 {
			h.Proof = h.To.Table.UniqueOn(h.matchedNames())
			h.ToOne = h.Proof != nil
		}
	}
	return h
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
		if k.Collation.IsExact() || k.Collation.Is(k.To.Collation) {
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

// A Bridge links two entities through a junction, whose key is made of
// references to them. Its name stands for its two joins.
type Bridge struct {
	Name     string
	Junction *Entity
	// Path leads from the end that comes first in the alphabet.
	Path Path
}

func (m *Model) findBridges() {
	var bridges []*Bridge
	for _, e := range m.Entities.All {
		legs := e.junctionLegs()
		for i, a := range legs {
			for _, b := range legs[i+1:] {
				if a.To != b.To {
					bridges = append(bridges, &Bridge{a.To.Name + "_" + b.To.Name + "_via_" + e.Name, e, Path{a.Back, b}})
				}
			}
		}
	}
	slices.SortStableFunc(bridges, func(a, b *Bridge) int { return cmp.Compare(a.Name, b.Name) })
	for _, b := range bridges {
		if m.Joins.Get(b.Name) == nil && m.Bridges.Get(b.Name) == nil {
			m.Bridges.add(b.Name, b)
		}
	}
}

// junctionLegs returns the hops that together use up the entity's key.
func (e *Entity) junctionLegs() []*Hop {
	if e.Table == nil || len(e.Key()) < 2 {
		return nil
	}
	var legs []*Hop
	key, covered := e.Key(), map[*catalog.Column]bool{}
	for _, h := range e.Hops {
		outside := func(k KeyPair) bool { return !slices.Contains(key, k.From) }
		if h.climbs() && h.To != e && !slices.ContainsFunc(h.Keys, outside) {
			legs = append(legs, h)
			for _, k := range h.Keys {
				covered[k.From] = true
			}
		}
	}
	if len(covered) < len(key) {
		return nil
	}
	slices.SortStableFunc(legs, func(a, b *Hop) int { return strings.Compare(a.To.Name, b.To.Name) })
	return legs
}
