package bind

import (
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// checkDetours refuses a call that was given a path, where a join that it does not take is more likely meant.
func (c *call) checkDetours() error {
	for _, path := range c.q.Reads.Chosen {
		if slices.ContainsFunc(c.scope.Via, path.Uses) {
			continue
		}
		if detour, waiting := c.Model.Detour(path); detour != nil {
			from, to := detour[0].From.Name, detour[len(detour)-1].To.Name
			return request.Errorf(envelope.AmbiguousPath,
				"%s reaches %s only by %s. A direct join is waiting in suggested/joins, which only the operator can accept or delete: %s. "+
					"The suggested call takes the longer path; use it only if that is what the question means.", from, to, detour, strings.Join(waiting, ", ")).
				MendOptions(func(o *request.Options) { o.Via = append(o.Via, detour.Joins()...) })
		}
	}
	for _, m := range c.q.Measures {
		for _, condition := range expr.Conjuncts(m.View.Where) {
			if h := c.joinSpelledBy(condition); h != nil {
				return request.Errorf(envelope.AmbiguousPath,
					"where spells out the join %s, but this call reaches %s another way, and would keep only the rows on which the two agree. Choose a join with via.", h.Join.Name, h.To.Name).
					MendOptions(func(o *request.Options) { o.Via = append(o.Via, h.Join.Name) })
			}
		}
	}
	return nil
}

// joinSpelledBy returns the hop whose keys a condition equates, as SQL would, if the call was given another path between them.
func (c *call) joinSpelledBy(condition expr.Expr) *model.Hop {
	test := expr.CallOf(condition, expr.Equal)
	if test == nil || c.scope.Via != nil {
		return nil
	}
	a, b := model.FieldIn(test.Args[0]), model.FieldIn(test.Args[1])
	isChosen := func(f *model.Field) bool { return f.Chain == nil && f.Ref.Owner == f.Entity.Name }
	if a == nil || b == nil || a.Entity == b.Entity || !isChosen(a) || !isChosen(b) {
		return nil
	}
	var spelled *model.Hop
	for _, h := range a.Entity.Hops {
		if h.To != b.Entity || h.Join == nil || len(h.Keys) != 1 || h.Keys[0].From != a.Column || h.Keys[0].To != b.Column {
			continue
		}
		if a.Path.Uses(h.Join) || b.Path.Uses(h.Join) {
			return nil
		}
		spelled = h
	}
	return spelled
}
