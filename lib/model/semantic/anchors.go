package semantic

import "slices"

// Anchors names the entities beneath each metric, by the metric's name: its own
// entity, or those of the metrics in its formula, in the order of first use.
func (d *Definitions) Anchors() map[string][]string {
	byName := make(map[string]*Metric, len(d.Metrics))
	for _, m := range d.Metrics {
		byName[m.Name] = m
	}
	anchors := make(map[string][]string, len(d.Metrics))
	var visit func(name string) []string
	visit = func(name string) []string {
		m := byName[name]
		found, seen := anchors[name]
		if seen || m == nil {
			return found
		}
		anchors[name] = nil // ends a cycle
		if m.Formula == "" {
			found = []string{m.Entity}
		} else if formula, err := ParseFormula(m.Formula); err == nil {
			for operand := range Names(formula) {
				for _, entity := range visit(operand) {
					if !slices.Contains(found, entity) {
						found = append(found, entity)
					}
				}
			}
		}
		anchors[name] = found
		return found
	}
	for _, m := range d.Metrics {
		visit(m.Name)
	}
	return anchors
}
