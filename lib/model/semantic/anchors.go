package semantic

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// Anchors names the entities beneath each metric, by the metric's name: its own
// entity, or those that its formula reads, in the order of first use.
func (d *Definitions) Anchors() map[string][]string {
	byName, isEntity := make(map[string]*Metric, len(d.Metrics)), make(map[string]bool, len(d.Entities))
	for _, m := range d.Metrics {
		byName[m.Name] = m
	}
	for _, e := range d.Entities {
		isEntity[e.Name] = true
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
		add := func(entities ...string) {
			for _, entity := range entities {
				if entity != "" && !slices.Contains(found, entity) {
					found = append(found, entity)
				}
			}
		}
		add(m.Entity)
		if formula, err := syntax.Parse(m.Formula); err == nil {
			for node := range Outside(formula) {
				add(visit(syntax.Word(node))...)
				add(slices.DeleteFunc(aggregated(node), func(owner string) bool { return !isEntity[owner] })...)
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

// aggregated returns the first part of each name in the arguments of an aggregate.
func aggregated(n syntax.Node) (owners []string) {
	if !expr.IsAggregate(n) {
		return nil
	}
	for _, arg := range n.(*syntax.Call).Args {
		for node := range syntax.Walk(arg) {
			if name, ok := node.(*syntax.Name); ok && name.Parts != nil && syntax.Word(name) == "" {
				owners = append(owners, name.Parts[0])
			}
		}
	}
	return owners
}
