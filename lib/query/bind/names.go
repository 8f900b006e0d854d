package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/calendar"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// resolved holds what the names in a request stand for, before any path to them is chosen.
type resolved struct {
	Binder
	req      request.GetMetric
	calendar *calendar.Calendar

	outputs  []*Output
	measures []*Measure
	readings []Reading
	groups   []model.Target
	splits   []Split
	// filters runs parallel to those of the request.
	filters []filterSubject
	order   []Ordering
}

func (b Binder) readNames(req request.GetMetric, cal *calendar.Calendar) (*resolved, error) {
	n := &resolved{Binder: b, req: req, calendar: cal}
	// Splits are added before order_by, which may name one, and again for a metric that
	// only order_by names.
	for _, read := range []func() error{n.readOutputs, n.readGroups, n.readFilters, n.addSplits, n.readOrder, n.addSplits, n.listReadings} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func (n *resolved) anchor() *model.Entity { return n.measures[0].Anchor }

// Lookup finds the names in a reference to a column. One whose name needs quotes is
// found without them too.
func Lookup(m *model.Model, s string) (model.Target, error) {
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

// target looks up a reference that the request will put to a use.
func (n *resolved) target(s string, unknown envelope.Kind, use policy.Use) (model.Target, error) {
	t, err := Lookup(n.Model, s)
	if err != nil {
		return t, n.badReference(s, unknown, err)
	}
	if len(t.Ends) > 1 { // only a path can tell which column is meant
		return t, nil
	}
	f := t.Ends[0].Entity.Field(t.Ends[0].Column)
	f.Ref.Owner = t.Owner
	return t, n.denyEarly(f, use)
}

func (n *resolved) denyEarly(f *model.Field, use policy.Use) error {
	if n.Guard.Decide(f.Column, use) == policy.Deny {
		return Denied(n.Guard.Denial(n.Model.Catalog, f, use), n.anchor())
	}
	return nil
}

func (n *resolved) badReference(s string, unknown envelope.Kind, err error) error {
	if e, ok := errors.AsType[*model.UnknownOwnerError](err); ok {
		return request.Errorf(envelope.UnknownName, "In %s: %v.", request.Quote(s), e).Like(e.Near...).See("list_entities")
	}
	if e, ok := errors.AsType[*model.UnknownColumnError](err); ok {
		return request.Errorf(unknown, "%v.", e).Like(e.Near...).About(e.Entity.Name)
	}
	if drifted := drift(err); drifted != nil {
		return drifted
	}
	var near []string
	for _, column := range model.NearColumns(n.anchor().Table, s) {
		near = append(near, n.anchor().Name+"."+column)
	}
	return request.Errorf(envelope.MalformedName, "%s is not a column: %v%s.", request.Quote(s), err, model.DidYouMean(near)).Like(near...).About(n.anchor().Name)
}

func sameTarget(a, b model.Target) bool { return a.Owner == b.Owner && a.Ends[0] == b.Ends[0] }

func (n *resolved) isGroup(t model.Target) bool {
	return slices.ContainsFunc(n.groups, func(g model.Target) bool { return sameTarget(g, t) })
}

func (n *resolved) readGroups() error {
	for i, s := range n.req.GroupBy {
		if request.Fold(s) == TimeKey {
			return request.Invalid("time_grain groups by time, so group_by need not name time_bucket.").MendedBy(func(r *request.GetMetric) {
				r.GroupBy = slices.Delete(r.GroupBy, i, i+1)
				if r.TimeGrain == "" {
					r.TimeGrain = string(semantic.Month)
				}
			})
		}
		t, err := n.target(s, envelope.UnknownGroupByColumn, policy.Group)
		if err != nil {
			return err
		}
		if !n.isGroup(t) {
			n.groups = append(n.groups, t)
		}
	}
	return nil
}

// TimeKey is the key of the bucket in an answer's rows.
const TimeKey = "time_bucket"

// GroupKey returns the key of a group in an answer's rows.
func GroupKey(i int) string { return fmt.Sprintf("group_col_%d", i) }

// An Ordering sorts by an output or, with none, by a group or by time.
type Ordering struct {
	Output *Output
	// Group is an index of the groups, or ByTime.
	Group      int
	Descending bool
}

// ByTime stands for the bucket among the groups of an [Ordering].
const ByTime = -1

func (n *resolved) readOrder() error {
	for i, by := range n.req.OrderBy {
		o, err := n.ordering(i)
		if err != nil {
			return err
		}
		switch request.Fold(by.Direction) {
		case "desc":
			o.Descending = true
		case "asc", "":
		default:
			return request.Invalid("direction is asc or desc.").MendedBy(func(r *request.GetMetric) {
				r.OrderBy[i].Direction = text.Closest(by.Direction, []string{"asc", "desc"}, 1)[0]
			})
		}
		n.order = append(n.order, o)
	}
	return nil
}

func (n *resolved) ordering(at int) (Ordering, error) {
	name := n.req.OrderBy[at].Column
	if o, err := n.namedOutput(name); o != nil || err != nil {
		return Ordering{Output: o}, err
	}
	var allowed []string
	if n.calendar.Grain != "" {
		if request.Fold(name) == TimeKey {
			return Ordering{Group: ByTime}, nil
		}
		allowed = append(allowed, TimeKey)
	}
	t, err := Lookup(n.Model, name)
	for i, g := range n.groups {
		if name == GroupKey(i) || err == nil && sameTarget(g, t) {
			return Ordering{Group: i}, nil
		}
		allowed = append(allowed, semantic.Ref{Owner: g.Owner, Column: g.Ends[0].Column.Name}.String())
	}
	for _, o := range n.outputs {
		allowed = append(allowed, o.Name)
	}
	near := text.Nearest(name, allowed, 3)
	unknown := request.Errorf(envelope.UnknownOrderByColumn, "order_by cannot name %s. It can name %s.", request.Quote(name), strings.Join(allowed, ", "))
	return Ordering{}, unknown.Like(near...).MendedBy(func(r *request.GetMetric) {
		if len(near) > 0 {
			r.OrderBy[at].Column = near[0]
		} else {
			r.OrderBy = slices.Delete(r.OrderBy, at, at+1)
		}
	})
}

// fullOrder returns the request's order, then time, then the groups, each once.
func (n *resolved) fullOrder(cal *calendar.Calendar) []Ordering {
	all := append(slices.Clone(n.order), Ordering{Group: ByTime})
	for i := range n.groups {
		all = append(all, Ordering{Group: i})
	}
	var order []Ordering
	for _, o := range all {
		repeated := slices.ContainsFunc(order, func(p Ordering) bool { return p.Output == o.Output && p.Group == o.Group })
		if !repeated && (o.Group != ByTime || cal.Grain != "") {
			order = append(order, o)
		}
	}
	return order
}
