package policy

import (
	"maps"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// Tightened returns the policy as it will be once the overrides are added to its file.
// They pass over a column that an applied override has settled.
func (g *Guard) Tightened(cat *catalog.Catalog, overrides []semantic.Override) *Guard {
	next := *g
	next.tags, next.overridden = maps.Clone(g.tags), maps.Clone(g.overridden)
	for _, o := range overrides {
		if c := cat.Column(o.Column); !g.overridden[c] {
			next.override(c, o.Tag, false)
		}
	}
	next.spread(cat)
	next.hash = next.digest(cat)
	return &next
}
