// Package rewrite makes plans faster without changing their rows. Each [Rule] stands
// alone, and a plan is right with any of them left out. Begin with [All].
package rewrite

import "sb/lib/query/plan"

// A Rule returns a faster step in place of one that it recognises, and any other as it is.
type Rule func(plan.Step) plan.Step

// Apply applies the rule to every step of a plan, from its leaves up.
func (r Rule) Apply(root plan.Step) plan.Step { return plan.Transform(root, r) }

// All lists the rules in the order in which they gain the most from each other.
var All = []Rule{
	CountRows, ShareScans, ShareRollups, NarrowTests, NarrowRollups, ShrinkBranches, CompareWithExtremes,
	FilterRollups, LimitPeriods, SweepQuantiles, SweepWindows, ShareCells, AggregateBeforeJoins,
	MaterializeRollups, FenceGroups, BareBounds, IndexOrder,
}
