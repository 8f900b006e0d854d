package model

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/catalog"
)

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
