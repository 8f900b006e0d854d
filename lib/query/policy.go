package query

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/serve/envelope"
)

// A touch is one use of one column.
type touch struct {
	model.Field
	use policy.Use
	// chooses is set when the column only has a say in which rows the entity's table holds.
	chooses *chooser
}

// touches lists every use that the query will make of a column for the metric.
func (p *Plan) touches(m *measured) []touch {
	asked := p.askedTouches(m)
	all := slices.Clone(asked)
	at := func(path model.Path, e *model.Entity, c *catalog.Column, use policy.Use) {
		all = append(all, touchAt(path, e, c, use))
	}
	enter := func(path model.Path, e *model.Entity) {
		for _, t := range e.Filters {
			at(path, e, t.Column, filterUse(t.Op))
		}
		for _, c := range p.choosers(e.Table) {
			if !c.ordersOnly {
				all = append(all, touch{Field: model.Field{Path: path, Entity: e, Column: c.column}, chooses: &c})
			}
		}
	}
	// Joined keys are equal, so a use of one is a use of the other.
	key := func(path model.Path, e *model.Entity, c, other *catalog.Column) {
		at(path, e, c, policy.Join)
		for _, t := range asked {
			if t.Column == other && t.use != policy.Count {
				at(path, e, c, t.use)
			}
		}
	}
	enter(nil, m.Anchor)
	for _, f := range m.fields() {
		for i, h := range f.Path {
			enter(f.Path[:i+1], h.To)
			for _, k := range h.Keys {
				key(f.Path[:i], h.From, k.From, k.To)
				key(f.Path[:i+1], h.To, k.To, k.From)
			}
		}
	}
	return all
}

// askedTouches lists the uses that the metric and the request name themselves.
func (p *Plan) askedTouches(m *measured) []touch {
	var all []touch
	for c := range m.Measure.Columns() {
		all = append(all, touchAt(nil, m.Anchor, c, m.measureUse()))
	}
	for _, c := range m.Per {
		all = append(all, touchAt(nil, m.Anchor, c, policy.Join))
	}
	for _, f := range m.groups {
		all = append(all, touch{f, policy.Group, nil})
	}
	for i, f := range m.filters {
		all = append(all, touch{f, filterUse(p.filters[i].op), nil})
	}
	for _, f := range m.Filters {
		all = append(all, touch{f.Field, filterUse(f.Test.Op), nil})
	}
	if m.time != nil {
		if p.calendar.grain != "" {
			all = append(all, touch{*m.time, policy.Group, nil})
		}
		if p.calendar.days.isSet() || m.Def.Snapshot != nil {
			all = append(all, touch{*m.time, policy.Range, nil})
		}
	}
	return all
}

func touchAt(path model.Path, e *model.Entity, c *catalog.Column, use policy.Use) touch {
	return touch{model.Field{Ref: semantic.Ref{Owner: e.Name, Column: c.Name}, Path: path, Entity: e, Column: c}, use, nil}
}

func (m *measured) measureUse() policy.Use {
	switch {
	case m.counts():
		return policy.Count
	case m.picks():
		return policy.Pick
	}
	return policy.Sum
}

// checkPolicy puts each use to the guard, and sets up the small-group rule
// where the guard asks for it.
func (p *Plan) checkPolicy() *envelope.Error {
	var confidential []touch
	for _, m := range p.metrics {
		for _, t := range p.touches(m) {
			p.categories |= p.Guard.Tag(t.Column).Categories
			switch verdict := p.Guard.Decide(t.Column, t.use); {
			case t.chooses != nil && t.chooses.blocked:
				return p.blocked(p.Guard.Blocked(t.Column), fmt.Sprintf("The rows of %s cannot be used. %s", t.Entity.Name, p.explain(t)))
			case t.chooses == nil && verdict == policy.Deny:
				return p.refuse(t.Field, t.use)
			case t.chooses != nil || verdict == policy.LargeGroups:
				confidential = append(confidential, t)
				m.countPeople(t.Path, p.Model.PeopleOf(t.Entity))
			}
		}
	}
	if p.smallGroups = confidential != nil; !p.smallGroups {
		return nil
	}
	if what := p.singlesOut(confidential); what != "" {
		t, subject := confidential[0], confidential[0].Ref.String()
		if t.chooses != nil {
			subject = "The rows of " + t.Entity.Name
		}
		return p.blocked(p.Guard.Tag(t.Column).Categories, fmt.Sprintf("%s cannot be used together with %s, which could single a person out. %s",
			subject, what, p.explain(t)))
	}
	return nil
}

// countPeople adds the persons behind a column at the end of a path.
func (m *measured) countPeople(to model.Path, found []model.People) {
	for _, people := range found {
		path := slices.Clone(to)
		for _, h := range people.Path {
			if n := len(path); n > 0 && path[n-1] == h.Back && h.Proof != nil {
				path = path[:n-1] // straight back to the row that we came from
			} else {
				path = append(path, h)
			}
		}
		if !slices.ContainsFunc(m.people, func(known model.People) bool { return slices.Equal(known.Path, path) }) {
			m.people = append(m.people, model.People{Path: path, Key: people.Key})
		}
	}
}

// singlesOut names the first part of the request that the small-group rule
// cannot be kept with, or returns "".
func (p *Plan) singlesOut(confidential []touch) string {
	for _, r := range p.readings {
		switch {
		case r.metric.picks():
			return fmt.Sprintf("%s (a %s)", r.metric.Name, r.metric.agg())
		case r.window.total:
			return "total()"
		case r.window.kind != "":
			return string(r.window.kind) + "()"
		}
	}
	m := p.metrics[0] // every metric sees the same columns
	for _, f := range slices.Concat(m.groups, m.filters) {
		table := f.Entity.Table
		sameRows := slices.ContainsFunc(confidential, func(t touch) bool { return t.Entity.Table == table })
		if p.Guard.Tag(f.Column).Sensitivity == catalog.PII || p.Model.IsPersonKey(table, f.Column) ||
			sameRows && slices.Equal(f.Entity.Key(), []*catalog.Column{f.Column}) {
			return "a group or filter on " + f.Ref.String()
		}
	}
	return ""
}

var refusedUses = map[policy.Use]string{
	policy.Describe: "used", policy.Join: "used as a key", policy.Count: "counted", policy.TestNull: "filtered on",
	policy.Equal: "filtered with eq", policy.Match: "filtered with ne, in or not_in", policy.Range: "filtered by a range or by part of its text",
	policy.Group: "grouped by", policy.Sum: "summed or averaged", policy.Pick: "returned as a min, max or percentile",
}

func (p *Plan) refuse(f model.Field, use policy.Use) *envelope.Error {
	categories := p.Guard.Blocked(f.Column)
	if categories == 0 {
		categories = p.Guard.Tag(f.Column).Categories
	}
	message := fmt.Sprintf("%s cannot be %s. %s", f.Ref, refusedUses[use], p.explain(touch{Field: f}))
	if key := f.Entity.Key(); use == policy.Group && f.Entity.Table.People && len(key) == 1 && p.Guard.Decide(key[0], use) == policy.Allow && p.choosers(f.Entity.Table) == nil {
		message += fmt.Sprintf(" To rank people without naming them, group by %s.", semantic.Ref{Owner: f.Ref.Owner, Column: key[0].Name})
	}
	return p.blocked(categories, message)
}

func (p *Plan) blocked(categories catalog.Categories, message string) *envelope.Error {
	err := envelope.Errorf(envelope.PIIBlocked, "%s", message)
	err.Categories, err.Anchor = categories, envelope.Some(p.anchor().Name)
	return describe(err, p.anchor())
}

// masked stands for a value that may not be shown.
const masked = "<masked>"

// Mask returns the request for the audit log. A filter keeps its values only if
// shows is true of its column.
func (r Request) Mask(shows func(column string) bool) Request {
	r = r.clone()
	for i, f := range r.Filters {
		if !shows(f.Column) && (f.Value != nil || f.Values != nil) {
			r.Filters[i] = Filter{Column: f.Column, Op: f.Op, Value: envelope.Marshal(masked)}
		}
	}
	return r
}

// Shows reports whether a reference names a column whose values may be shown.
func (c *Compiler) Shows(ref string) bool {
	t, err := lookup(c.Model, ref)
	return err == nil && !slices.ContainsFunc(t.Ends, func(e model.End) bool { return c.Guard.Decide(e.Column, policy.Show) != policy.Allow })
}
