package query

import (
	"errors"
	"slices"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/serve/envelope"
)

// An ordering sorts by an output or, with none, by a group or (at -1) time.
type ordering struct {
	output     *output
	group      int
	descending bool
}

// lookup finds the names in a reference. A column whose name needs quotes is
// found without them too.
func lookup(m *model.Model, s string) (model.Target, error) {
	ref, err := semantic.ParseRef(s)
	if err == nil {
		return m.Target(ref)
	}
	if owner, column, ok := strings.Cut(s, "."); ok {
		if t, err := m.Target(semantic.Ref{Owner: owner, Column: column}); err == nil {
			return t, nil
		}
	}
	return model.Target{}, err
}

// target resolves a reference that the request will put to a use. It refuses
// a forbidden use at once, so that no agent is sent to mend its path first.
func (p *Plan) target(s string, unknown envelope.Kind, use policy.Use) (model.Target, *envelope.Error) {
	t, err := lookup(p.Model, s)
	if err != nil {
		return t, p.badReference(s, unknown, err)
	}
	if end := t.Ends[0]; len(t.Ends) == 1 && p.Guard.Decide(end.Column, use) == policy.Deny {
		return t, p.refuse(model.Field{Ref: semantic.Ref{Owner: t.Owner, Column: end.Column.Name}, Entity: end.Entity, Column: end.Column}, use)
	}
	return t, nil
}

func (p *Plan) badReference(s string, unknown envelope.Kind, err error) *envelope.Error {
	if e, ok := errors.AsType[*model.UnknownOwnerError](err); ok {
		return envelope.Errorf(envelope.UnknownName, "In %s: %v.", quoted(s), e).Near(e.Near...).Try("list_entities", envelope.NoArgs{})
	}
	if e, ok := errors.AsType[*model.UnknownColumnError](err); ok {
		return describe(envelope.Errorf(unknown, "%v.", e).Near(e.Near...), e.Entity)
	}
	if drifted := drift(err); drifted != nil {
		return drifted
	}
	var near []string
	for _, column := range model.NearColumns(p.anchor().Table, s) {
		near = append(near, p.anchor().Name+"."+column)
	}
	malformed := envelope.Errorf(envelope.MalformedName, "%s is not a column: %v%s.", quoted(s), err, model.DidYouMean(near))
	return describe(malformed.Near(near...), p.anchor())
}

func sameTarget(a, b model.Target) bool { return a.Owner == b.Owner && a.Ends[0] == b.Ends[0] }

func (p *Plan) readGroups() *envelope.Error {
	for i, s := range p.req.GroupBy {
		if fold(s) == "time_bucket" {
			return p.retry(invalid("time_grain groups by time, so group_by need not name time_bucket."), func(r *Request) {
				if r.GroupBy = slices.Delete(r.GroupBy, i, i+1); r.TimeGrain == "" {
					r.TimeGrain = string(semantic.Month)
				}
			})
		}
		t, err := p.target(s, envelope.UnknownGroupByColumn, policy.Group)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(p.groups, func(g model.Target) bool { return sameTarget(g, t) }) {
			p.groups = append(p.groups, t)
		}
	}
	return nil
}

func (p *Plan) readOrder() *envelope.Error {
	for i, by := range p.req.OrderBy {
		o, err := p.ordering(i)
		if err != nil {
			return err
		}
		switch fold(by.Direction) {
		case "desc":
			o.descending = true
		case "asc", "":
		default:
			return p.retry(invalid("direction is asc or desc."), func(r *Request) {
				r.OrderBy[i].Direction = text.Closest(by.Direction, []string{"asc", "desc"}, 1)[0]
			})
		}
		p.orderBy(o)
	}
	if err := p.addSplits(); err != nil { // again, for a metric that only order_by names
		return err
	}
	if p.calendar.grain != "" {
		p.orderBy(ordering{group: -1})
	}
	for i := range p.groups {
		p.orderBy(ordering{group: i})
	}
	return nil
}

func (p *Plan) orderBy(o ordering) {
	if !slices.ContainsFunc(p.order, func(q ordering) bool { return q.output == o.output && q.group == o.group }) {
		p.order = append(p.order, o)
	}
}

func (p *Plan) ordering(at int) (ordering, *envelope.Error) {
	name := p.req.OrderBy[at].Column
	if o, err := p.namedOutput(name); o != nil || err != nil {
		return ordering{output: o}, err
	}
	var allowed []string
	if p.calendar.grain != "" {
		if allowed = append(allowed, "time_bucket"); fold(name) == "time_bucket" {
			return ordering{group: -1}, nil
		}
	}
	t, err := lookup(p.Model, name)
	for i, g := range p.groups {
		if name == groupKey(i) || err == nil && sameTarget(g, t) {
			return ordering{group: i}, nil
		}
		allowed = append(allowed, semantic.Ref{Owner: g.Owner, Column: g.Ends[0].Column.Name}.String())
	}
	for _, o := range p.outputs {
		allowed = append(allowed, o.name)
	}
	near := text.Nearest(name, allowed, 3)
	unknown := envelope.Errorf(envelope.UnknownOrderByColumn, "order_by cannot name %s. It can name %s.", quoted(name), strings.Join(allowed, ", "))
	return ordering{}, p.retry(unknown.Near(near...), func(r *Request) {
		if len(near) > 0 {
			r.OrderBy[at].Column = near[0]
		} else {
			r.OrderBy = slices.Delete(r.OrderBy, at, at+1)
		}
	})
}
