package policy

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// guardMerge decides on the uses within a merge. If any is confidential, it returns
// the merge under the small-group rule.
func (c *checker) guardMerge(m *plan.Merge) (plan.Step, error) {
	uses := c.merges[m]
	confidential := make([][]columnUse, len(m.Parts))
	for i := range m.Parts {
		var err error
		if confidential[i], err = c.decide(uses[i]); err != nil {
			return m, err
		}
	}
	all := slices.Concat(confidential...)
	if len(all) == 0 {
		return m, nil
	}
	if what := c.singlesOut(m, slices.Concat(uses...), all); what != "" {
		u, subject := all[0], all[0].field().Ref.String()
		if u.membership != nil {
			subject = "The rows of " + u.scan.Entity.Name
		}
		message := fmt.Sprintf("%s cannot be used together with %s, which could single a person out. %s", subject, what, c.explain(u))
		return m, &Denial{message, c.Tag(u.column).Categories, u.id()}
	}
	c.result.smallGroups = true
	rule := smallGroupRule{checker: c}
	for i, p := range m.Parts {
		if err := rule.add(p, c.peopleBehind(confidential[i])); err != nil {
			return m, err
		}
	}
	guarded := m.WithParts(rule.parts)
	guarded.Fill = false // a dropped group would show as a gap among the periods
	rows := plan.Where(guarded, rule.conditions...)
	if rule.earlier != nil {
		rows = &plan.Project{In: rows, Columns: rule.earlier}
	}
	return rows, nil
}

// singlesOut names the first part of a call that the small-group rule cannot be kept
// with, or returns "".
func (c *checker) singlesOut(m *plan.Merge, uses, confidential []columnUse) string {
	if c.result.canFail {
		return "a function other than count, sum, avg, a comparison or arithmetic"
	}
	for _, p := range m.Parts {
		for _, v := range p.Values {
			switch measure := measureOf(p, v); {
			case measure == nil:
				return v.Metric
			case measure.Func.Tells != expr.TellsCount && measure.Func.Tells != expr.TellsSum:
				return fmt.Sprintf("%s (a %s)", v.Metric, measure.Func.Name)
			case measure.Requested && !isBare(measure):
				return v.Metric + " (of an expression)"
			case p.IsTotal():
				return "total()"
			case v.Window.Kind != "":
				return string(v.Window.Kind) + "()"
			}
		}
	}
	for _, u := range uses {
		e := u.scan.Entity
		sameRows := slices.ContainsFunc(confidential, func(other columnUse) bool { return other.scan.Entity.Table == e.Table })
		if u.requested && (c.Tag(u.column).Sensitivity == catalog.PII || c.model.IsPersonKey(e.Table, u.column) ||
			sameRows && slices.Equal(e.Key(), []*catalog.Column{u.column})) {
			return "a group or filter on " + u.field().Ref.String()
		}
	}
	return ""
}

// isBare reports whether an aggregate is of whole rows or of one stored column. Weights of the
// agent's choice could draw one person's value out of a sum.
func isBare(measure *expr.Call) bool {
	return !slices.ContainsFunc(slices.Collect(measure.Operands()), func(operand expr.Expr) bool {
		calls := expr.All[*expr.Call](operand)
		return slices.ContainsFunc(calls, func(call *expr.Call) bool { return call.Requested })
	})
}

// measureOf returns the aggregate of an anchor's rows that a value is taken from, or
// nil if it is anything else.
func measureOf(p plan.Part, v plan.Value) *expr.Call {
	a, ok := p.In.(*plan.Aggregate)
	if !ok {
		return nil
	}
	if _, ofScan := a.Joined(); !ofScan {
		return nil
	}
	for _, m := range a.Measures() {
		if call, ok := m.Value.(*expr.Call); ok && m.Column == v.From && call.Func.IsAggregate() {
			return call
		}
	}
	return nil
}

// peopleBehind returns each way of counting the persons whom the uses tell of, with
// its path from the anchor.
func (c *checker) peopleBehind(uses []columnUse) []model.People {
	var all []model.People
	for _, u := range uses {
		for _, people := range c.model.PeopleOf(u.scan.Entity) {
			path := u.scan.Path()
			for _, h := range people.Path {
				if n := len(path); n > 0 && path[n-1] == h.Back && h.Proof != nil {
					path = path[:n-1] // straight back to the row that we came from
				} else {
					path = append(path, h)
				}
			}
			same := func(known model.People) bool {
				return slices.Equal(known.Path, path) && slices.Equal(known.Key, people.Key)
			}
			if !slices.ContainsFunc(all, same) {
				all = append(all, model.People{Path: path, Key: people.Key})
			}
		}
	}
	return all
}

// A smallGroupRule adds counts of people to a merge. A row is dropped if one of its
// own values rests on too few, and a value of an earlier period is then NULL.
type smallGroupRule struct {
	*checker
	parts      []plan.Part
	conditions []expr.Expr
	earlier    []plan.Assignment
}

func (r *smallGroupRule) add(p plan.Part, people []model.People) error {
	if people == nil || p.Values == nil {
		r.parts = append(r.parts, p)
		return nil
	}
	a := p.In.(*plan.Aggregate) // singlesOut has seen to that
	joined, _ := a.Joined()
	keys := make([]expr.Expr, len(people))
	for i, persons := range people {
		keys[i] = personKey(joined.Reach(persons.Path), persons.Key)
	}
	var headcounts []plan.Assignment
	var values, counts []plan.Value
	for _, v := range p.Values {
		var enough []expr.Expr
		for _, key := range keys {
			count := plan.Value{From: headcount(&headcounts, v, measureOf(p, v), key), Shift: v.Shift, Metric: v.Metric, Window: v.Window}
			count.Column = plan.NewColumn(v.Column.Name+"_people", expr.Bigint)
			counts, enough = append(counts, count), append(enough, expr.GreaterOrEqual.Of(count.Column, expr.Int(r.MinGroupSize)))
		}
		if v.Window.InTime() {
			shown := v.Column
			v.Column = plan.NewColumn(shown.Name, shown.Type())
			r.earlier = append(r.earlier, plan.Assignment{Column: shown, Value: expr.If(expr.AllOf(enough...), v.Column)})
		} else {
			r.conditions = append(r.conditions, enough...)
		}
		values = append(values, v)
	}

	if slices.ContainsFunc(people, func(p model.People) bool { return !p.Path.Proven() }) {
		// People beyond a to-many hop are counted in the repeated rows that a measure must not see.
		counting := plan.Part{Name: p.Name + "_people", In: plan.MustAggregate(joined.Rows, joined.Anchor, a.Groups(), headcounts), Keys: p.Keys, Values: counts}
		p.Values = values
		r.parts = append(r.parts, p, counting)
	} else {
		p.In, p.Values = plan.Measure(joined, a.Groups(), append(a.Measures(), headcounts...)), slices.Concat(values, counts)
		r.parts = append(r.parts, p)
	}

	added := &collector{checker: r.checker, grouped: true}
	added.step(joined.Rows)
	added.values(Count, keys...)
	_, err := r.decide(added.finish())
	return err
}

// personKey returns the value that tells persons apart, which is NULL for nobody.
func personKey(persons *plan.Scan, columns []*catalog.Column) expr.Expr {
	key := make([]expr.Expr, len(columns))
	for i, c := range columns {
		key[i] = expr.Comparable(persons.Column(c))
	}
	if len(key) == 1 {
		return key[0]
	}
	return expr.Row.Of(key...)
}

// headcount returns the count of the people who contribute to a measure, having added
// it to the list if it is not there.
func headcount(list *[]plan.Assignment, v plan.Value, measure *expr.Call, key expr.Expr) *plan.Column {
	count := expr.Count.Of(key).OfDistinct().Where(measure.Filter)
	for _, arg := range measure.Args {
		count = count.Where(expr.NotNull(arg))
	}
	if row := expr.CallOf(key, expr.Row); row != nil {
		for _, part := range row.Args {
			count = count.Where(expr.NotNull(part))
		}
	}
	if i := slices.IndexFunc(*list, func(a plan.Assignment) bool { return expr.Same(a.Value, count) }); i >= 0 {
		return (*list)[i].Column
	}
	*list = append(*list, plan.Assign(v.Metric+"_people", count))
	return (*list)[len(*list)-1].Column
}
