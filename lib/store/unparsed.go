package store

import (
	"fmt"
	"slices"

	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// A gap is a model that lacks the definitions of a set which did not parse.
type gap struct {
	*model.Model
	set *defs.Set
}

// explains reports whether the fault may go once those definitions are mended.
func (g gap) explains(f model.Fault) bool {
	switch defs.Kind(f.Kind) {
	case defs.Join:
		def := g.Joins.Get(f.Name).Def
		return f.Key == "source_entity" && g.set.MayLack(defs.Entity, def.Source) ||
			f.Key == "target_entity" && g.set.MayLack(defs.Entity, def.Target)
	case defs.Metric:
		return g.explainsMetric(g.Metrics.Get(f.Name), f.Key)
	default:
		return false
	}
}

func (g gap) explainsMetric(m *model.Metric, key string) bool {
	switch {
	case key == "entity":
		return m.Anchor == nil && g.set.MayLack(defs.Entity, m.Def.Entity)
	case key == "time_dimension":
		return m.Time == nil && g.cutsOff(m.Def.TimeDimension)
	case key == "formula" && m.Formula != nil:
		return slices.ContainsFunc(slices.Collect(semantic.Names(m.Formula)), func(name string) bool {
			return g.Metrics.Get(name) == nil && g.set.MayLack(defs.Metric, name)
		})
	}
	for i, ref := range m.Def.SplitBy {
		if key == fmt.Sprintf("split_by.%d", i) {
			return g.cutsOff(ref)
		}
	}
	for i, f := range m.Def.Filters {
		if key == fmt.Sprintf("filters.%d.column", i) {
			return g.cutsOff(f.Column)
		}
	}
	return false
}

// cutsOff reports whether the column's owner, or the way to it, may be in the gap.
func (g gap) cutsOff(ref semantic.Ref) bool {
	owner := ""
	switch _, err := g.Target(ref); err.(type) { //nolint:errorlint // Target wraps neither
	case *model.UnknownColumnError:
		return false
	case *model.UnknownOwnerError:
		owner = ref.Owner
	}
	return g.set.MayLack(defs.Entity, owner) || g.set.MayLack(defs.Join, owner)
}
