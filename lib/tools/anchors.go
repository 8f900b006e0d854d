package tools

import (
	"slices"

	"sb/lib/model"
	"sb/lib/semantic"
)

// findAnchors returns the entities beneath each metric: its own, or those of
// the metrics in its formula.
func findAnchors(m *model.Model) map[*model.Metric][]*model.Entity {
	anchors := map[*model.Metric][]*model.Entity{}
	var visit func(mt *model.Metric) []*model.Entity
	visit = func(mt *model.Metric) []*model.Entity {
		found, seen := anchors[mt]
		if seen || mt == nil {
			return found
		}
		if anchors[mt] = nil; mt.Anchor != nil {
			found = append(found, mt.Anchor)
		}
		for name := range semantic.Names(mt.Formula) {
			for _, e := range visit(m.Metrics.Get(name)) {
				if !slices.Contains(found, e) {
					found = append(found, e)
				}
			}
		}
		anchors[mt] = found
		return found
	}
	for _, mt := range m.Metrics.All {
		visit(mt)
	}
	return anchors
}
