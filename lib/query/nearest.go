package query

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/serve/envelope"
)

// suggestNearest gives a refusal by the policy the nearest call that the agent may make, if one is
// found. That keeps all the conditions, since without them it would be about other rows.
func (c *Compiler) suggestNearest(req request.Call, fault *request.Error) {
	if fault.Kind != envelope.PIIBlocked || fault.Mend != nil || fault.Categories&c.Guard.Block != 0 {
		return
	}
	first := firstStageOf(req)
	for _, near := range slices.Concat(c.withKeys(first), c.withFewerGroups(first)) {
		if call := near.call(req); c.Fault(call) == nil {
			fault.Message += " The suggested call " + near.change + "."
			fault.Mend = func(request.Call) request.Call { return call }
			return
		}
	}
}

// A firstStage is what the nearest call may differ in.
type firstStage struct {
	from string
	// items are those of select, or of group_by.
	items []string
	// dropped are the names that other parts of the call can no longer use.
	dropped []string
	untimed bool
	// change says how it differs.
	change string
}

func firstStageOf(req request.Call) firstStage {
	if metric, ok := req.(request.GetMetric); ok {
		return firstStage{items: metric.GroupBy}
	}
	return firstStage{from: req.(request.Query).From, items: req.(request.Query).Select}
}

func (s firstStage) call(req request.Call) request.Call {
	if metric, ok := req.(request.GetMetric); ok {
		metric = metric.Clone()
		metric.GroupBy = s.items
		metric.OrderBy = slices.DeleteFunc(metric.OrderBy, func(o request.Order) bool {
			return slices.Contains(s.dropped, o.Column) || strings.HasPrefix(o.Column, "group_col_")
		})
		if s.untimed {
			metric.TimeGrain, metric.Fill = "", false
		}
		return metric
	}
	query := req.(request.Query).Clone()
	query.Select = s.items
	query.OrderBy = slices.DeleteFunc(query.OrderBy, func(text string) bool {
		orders, _ := syntax.ParseOrders(text) // the call has been bound, or its fault is found again
		return slices.ContainsFunc(orders, func(o syntax.Order) bool {
			return slices.ContainsFunc(model.NamesIn(o.X), func(n *syntax.Name) bool {
				return slices.Contains(s.dropped, n.String()) || slices.Contains(s.dropped, n.Parts[len(n.Parts)-1])
			})
		})
	})
	if s.untimed {
		query.TimeGrain, query.Fill = "", false
	}
	return query
}

// group returns the names in an item that is no aggregate, and what else it may be called by.
func (c *Compiler) group(s firstStage, item string) (fields []*model.Field, names []string) {
	items, err := syntax.ParseItems(item)
	if err != nil || len(items) != 1 {
		return nil, nil
	}
	for node := range syntax.Walk(items[0].X) {
		if expr.IsAggregate(node) {
			return nil, nil
		}
	}
	names = []string{item, items[0].Alias}
	for _, name := range model.NamesIn(items[0].X) {
		ref := name.String()
		if n := len(name.Parts); n == 1 {
			ref = semantic.Ref{Owner: s.from, Column: name.Parts[0]}.String()
		} else if n > 2 {
			ref = semantic.Ref{Owner: name.Parts[n-2], Column: name.Parts[n-1]}.String()
		}
		if t, err := bind.Lookup(c.Model, ref); err == nil {
			f := t.Ends[0].Entity.Field(t.Ends[0].Column)
			f.Ref.Owner, f.Chain = t.Owner, name.Parts[:len(name.Parts)-1]
			fields, names = append(fields, f), append(names, name.String(), f.Column.Name)
		}
	}
	return fields, names
}

// withKeys returns the stage with the key of its row in place of each item that may not be shown.
func (c *Compiler) withKeys(s firstStage) []firstStage {
	near, keys := firstStage{}, []string{}
	for _, item := range s.items {
		fields, names := c.group(s, item)
		i := slices.IndexFunc(fields, func(f *model.Field) bool { return !c.Guard.Shows(f) })
		if i < 0 {
			near.items = addOnce(near.items, item)
			continue
		}
		near.dropped = append(near.dropped, names...)
		for _, column := range fields[i].Entity.Key() {
			if key := fields[i].Entity.Field(column); c.Guard.Shows(key) && c.Guard.FieldTag(fields[i]).Sensitivity != catalog.Confidential {
				name := syntax.NewName(append(slices.Clip(fields[i].Chain), column.Name)...).String()
				near.items, keys = addOnce(near.items, name), addOnce(keys, name)
			}
		}
	}
	if near.dropped == nil {
		return nil
	}
	near.change = "leaves out what may not be shown"
	if len(keys) > 0 {
		near.change = fmt.Sprintf("has %s in place of what may not be shown", strings.Join(keys, ", "))
	}
	return []firstStage{near}
}

// withFewerGroups returns the stage without its grain, without each of its groups, and without all of those.
func (c *Compiler) withFewerGroups(s firstStage) (all []firstStage) {
	total := firstStage{untimed: true, change: "has no groups"}
	all = append(all, firstStage{items: s.items, untimed: true, change: "has no time_grain"})
	for i, item := range s.items {
		fields, names := c.group(s, item)
		if fields == nil {
			total.items = append(total.items, item)
			continue
		}
		total.dropped = append(total.dropped, names...)
		all = append(all, firstStage{items: slices.Delete(slices.Clone(s.items), i, i+1), dropped: names, change: "leaves out " + fields[0].Ref.String()})
	}
	return append(all, total)
}
