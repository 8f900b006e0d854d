package store

import (
	"errors"
	"slices"

	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query"
)

// A Preview is what would follow from [Store.Retag].
type Preview struct {
	// IsStored is set if the store has that override already.
	IsStored bool
	// Allowed says what agents could use the column for.
	Allowed string
	// Refused names the metrics that agents would lose, and Freed those that they would gain.
	Refused, Freed []string
}

// Preview works out what a change of a tag would do, or why it would be refused. The view must have
// a policy, and the column be spelled exactly. Before is what [View.MetricFaults] returns.
func (v *View) Preview(r policy.Retag, before []MetricFault) (Preview, error) {
	o, err := v.Guard.Override(v.Model, r)
	if err != nil {
		return Preview{}, err
	}
	next, had := *v.Snapshot, v.Definitions.Policy.Override(r.Column)
	next.Definitions = new(*v.Definitions)
	next.Definitions.Policy = v.Definitions.Policy.WithOverride(o)
	c := &query.Compiler{Model: model.New(v.Catalog, next.Definitions), Guard: next.guard(policy.Rules{Block: v.Guard.Block, MinGroupSize: v.Guard.MinGroupSize})}
	if faults, _ := splitFaults(v.Snapshot, c, &defs.Set{Definitions: semantic.Definitions{Policy: next.Definitions.Policy}}); faults != nil {
		return Preview{}, errors.New(faults[0].Message)
	}
	after := metricFaults(c)
	return Preview{had != nil && *had == o, c.Guard.AllowedOf(c.Model, r.Column), onlyIn(after, before), onlyIn(before, after)}, nil
}

// onlyIn names the metrics that have a fault in the one list, and none in the other.
func onlyIn(faults, others []MetricFault) (names []string) {
	for _, f := range faults {
		if !slices.ContainsFunc(others, func(other MetricFault) bool { return other.Metric == f.Metric }) {
			names = append(names, f.Metric)
		}
	}
	return names
}
