package oracle

import "slices"

// persons is a path, and the columns at its end that tell people apart.
type persons struct {
	path path
	key  []string
}

// reachPeople returns the keys of the persons behind each confidential slot.
func (j *joined) reachPeople(slots []slot, v perspective) (keys [][]slot) {
	for _, s := range slots {
		if n := j.nodes[s.node]; slices.Contains(n.entity.table.confidential, s.column) {
			for _, p := range v.people(n.entity) {
				at := j.reachBack(n.path, p.path)
				columns := keep(j.nodes[at].entity.table.columns, func(c *column) bool { return slices.Contains(p.key, c.name) })
				keys = append(keys, each(columns, func(c *column) slot { return slot{at, c} }))
			}
		}
	}
	return keys
}

// reachBack is like reach, but where onward leads straight back to a row that
// the path came from, that row counts even if it had no match: persons with no
// diagnosis are persons too.
func (j *joined) reachBack(p, onward path) int {
	for len(p) > 0 && len(onward) > 0 && p[len(p)-1].reversed() == onward[0] && onward[0].isProven() {
		p, onward = p[:len(p)-1], onward[1:]
	}
	return j.reach(p.then(onward...))
}

func personKey(key []value) string {
	if slices.Contains(key, nil) {
		return ""
	}
	return fingerprint(key...)
}

// tooFew reports whether the small-group rule hides the facts.
func (p *population) tooFew(facts []fact, least int) bool {
	for i := range p.headcounts {
		people := map[string]bool{}
		for _, f := range facts {
			if f.sample[0] != nil && f.people[i] != "" {
				people[f.people[i]] = true
			}
		}
		if len(people) < least {
			return true
		}
	}
	return false
}
