package query

import (
	"fmt"
	"time"

	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/cost"
	"sb/lib/query/plan"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

const (
	// lightCost is about the longest wait that a person does not notice.
	lightCost = 20 * time.Millisecond
	// margin is how far within the limit a suggested call must be, since an estimate errs on the low side.
	margin = 8
)

// isLight reports whether a plan is sure to end at once.
func (c *Compiler) isLight(cal *calendar.Calendar, root plan.Step) bool {
	return cost.Most(c.Model.Whole().Catalog, cal, root) < lightCost
}

// leastCost goes by the sizes of whole tables, also for a tenant, who may have nearly all their rows.
func (q *Compiled) leastCost(fast plan.Step) time.Duration {
	return cost.Least(q.compiler.Model.Whole().Catalog, q.bound.Calendar, fast)
}

// isRuinous reports whether a plan that is to be run would cost more than the limit.
func (q *Compiled) isRuinous(fast plan.Step) bool {
	if req, ok := q.request.(request.Query); ok && req.Explain {
		return false
	}
	return q.compiler.MaxCost > 0 && q.leastCost(fast) > q.compiler.MaxCost
}

// tooCostly refuses the call, and suggests the widest of some narrower ones that is well within the limit.
func (q *Compiled) tooCostly() *request.Error {
	c := q.compiler
	fault := request.Errorf(envelope.QueryTooCostly,
		"The call was not run: by its shape and the sizes of its tables, it would take the database more than %v. Ask for less: a filter, a time_range, a coarser time_grain, fewer groups or a shorter window.",
		c.MaxCost).About(q.Anchor())
	for _, n := range narrowings(q.bound.Calendar) {
		narrower, err := c.check(request.WithOptions(q.request, n.change))
		if err == nil && !narrower.bound.Untimed && narrower.leastCost(narrower.rewritten().Query().In) <= c.MaxCost/margin {
			fault.Message += " The suggested call " + n.words + "."
			return fault.MendOptions(n.change)
		}
	}
	return fault
}

// A narrowing is a way to ask for less.
type narrowing struct {
	words  string
	change func(*request.Options)
}

// narrowings lists the coarser grains, and then shorter ranges that end with the call's or else today.
func narrowings(c *calendar.Calendar) (list []narrowing) {
	for coarse := *c; coarse.Grain != "" && coarse.Grain.Plain() != semantic.Year; {
		grain := coarse.Coarser()
		coarse.Grain, list = grain, append(list, narrowing{"goes by " + string(grain), func(o *request.Options) { o.TimeGrain = string(grain) }})
	}
	last := time.Now().In(c.Zone)
	if until := c.Days.Until; until != nil {
		last = until.AddDate(0, 0, -1)
	}
	for _, days := range []int{365, 90, 30, 7, 1} {
		shorter := request.TimeRange{Start: last.AddDate(0, 0, 1-days).Format(time.DateOnly), End: last.Format(time.DateOnly)}
		list = append(list, narrowing{fmt.Sprintf("covers only %s to %s", shorter.Start, shorter.End), func(o *request.Options) { o.TimeRange = &shorter }})
	}
	return list
}
