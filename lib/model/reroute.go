package model

import "slices"

// A Reroute is a definition whose words lead to an entity by another path than they did, since
// the joins around it have changed.
type Reroute struct {
	ID       ID
	Was, Now Path
}

// Reroutes compares the paths that were chosen for the definitions with those of an earlier model.
func (m *Model) Reroutes(earlier *Model) (all []Reroute) {
	before, after := earlier.chosenPaths(), m.chosenPaths()
	for _, h := range m.Definitions() {
		for _, now := range after[h.ID] {
			isLost := func(was Path) bool {
				return was.hasEndsOf(now) && !slices.ContainsFunc(after[h.ID], was.isLike)
			}
			if i := slices.IndexFunc(before[h.ID], isLost); i >= 0 && !slices.ContainsFunc(before[h.ID], now.isLike) {
				all = append(all, Reroute{h.ID, before[h.ID][i], now})
			}
		}
		delete(after, h.ID) // which an entity shares with its columns
	}
	return all
}

func (m *Model) chosenPaths() map[ID][]Path {
	paths := map[ID][]Path{}
	for _, h := range m.Definitions() {
		paths[h.ID] = addPaths(paths[h.ID], h.Reads.Chosen...)
	}
	return paths
}

func (p Path) hasEndsOf(q Path) bool {
	return p[0].From.Name == q[0].From.Name && p[len(p)-1].To.Name == q[len(q)-1].To.Name
}

// isLike reports whether paths of two models take the same joins. One may have been edited, or renamed.
func (p Path) isLike(q Path) bool {
	return slices.EqualFunc(p, q, func(a, b *Hop) bool {
		j, k := a.Join.Def, b.Join.Def
		return j.Name == k.Name || j.Source == k.Source && j.Target == k.Target && slices.Equal(j.On, k.On) && j.Where == k.Where
	})
}
