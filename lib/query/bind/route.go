package bind

import (
	"errors"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// route chooses the paths from each anchor to all that the request names. The
// other anchors have no say, so that adding a metric never changes another.
func (n *resolved) route() error {
	targets := slices.Clone(n.groups)
	for _, i := range n.columnFilters() {
		targets = append(targets, n.filters[i].target)
	}
	if n.req.TimeDimension != "" {
		t, err := n.target(n.req.TimeDimension, envelope.UnknownName, policy.Describe)
		if err != nil {
			return err
		}
		targets = append(targets, t)
	}
	via, err := n.readVia()
	if err != nil {
		return err
	}
	views := n.makeViews(targets, via)
	for _, j := range via {
		if err := n.follow(j, views, targets); err != nil {
			return err
		}
	}
	for _, v := range views {
		if err := n.routeView(v, targets); err != nil {
			return err
		}
	}
	for _, j := range via {
		if !slices.ContainsFunc(views, func(v *View) bool { return v.router.Uses(j, targets) }) {
			return unusedVia(j)
		}
	}
	if err := checkSameColumns(views); err != nil {
		return err
	}
	return n.checkSplits()
}

func (n *resolved) makeViews(targets []model.Target, via []*model.Join) []*View {
	var named []*model.Entity
	for _, t := range targets {
		if end := t.Ends[0]; end.Role == nil {
			named = append(named, end.Entity)
		}
	}
	var views []*View
	for _, m := range n.measures {
		i := slices.IndexFunc(views, func(v *View) bool { return v.first.Anchor == m.Anchor })
		if i < 0 {
			i, views = len(views), append(views, &View{router: n.Model.Router(m.Anchor, named, via), first: m})
		}
		m.View = views[i]
	}
	return views
}

func (n *resolved) readVia() ([]*model.Join, error) {
	var via []*model.Join
	for _, name := range n.req.Via {
		name = strings.TrimSpace(name)
		if j := n.Model.Joins.Get(name); j != nil {
			if j.Forward == nil {
				return nil, drift(j.Broken())
			}
			via = append(via, j)
		} else if b := n.Model.Bridges.Get(name); b != nil {
			via = append(via, b.Path[0].Join, b.Path[1].Join)
		} else {
			near := n.Model.Joins.Near(name)
			return nil, request.Errorf(envelope.UnknownViaJoin, "There is no join %s%s.", request.Quote(name), model.DidYouMean(near)).
				Like(near...).See("list_joins")
		}
	}
	return via, nil
}

// follow reroutes paths over a join of via that settled no tie. Any anchor
// takes a to-one detour. A to-many one is taken only when no anchor has a
// better use for the join.
func (n *resolved) follow(j *model.Join, views []*View, targets []model.Target) error {
	detours := make([][]model.Path, len(views))
	used := false
	var best model.Path
	for i, v := range views {
		if v.router.Uses(j, targets) {
			used = true
			continue
		}
		detours[i] = v.router.Detour(j, targets)
		if detours[i] != nil {
			used = used || detours[i][0].ToOne()
			if best == nil || v.router.Compare(detours[i][0], best) < 0 {
				best = detours[i][0]
			}
		}
	}
	for i, v := range views {
		paths := detours[i]
		if paths == nil || !paths[0].ToOne() && (used || v.router.Compare(paths[0], best) > 0) {
			continue
		}
		if len(paths) > 1 {
			return n.unroutable(v, &model.RouteError{From: v.first.Anchor, To: paths[0][len(paths[0])-1].To, Choices: paths})
		}
		v.router.Pin(paths[0])
	}
	return nil
}

func unusedVia(j *model.Join) error {
	return request.Errorf(envelope.UnknownViaJoin,
		"via names %s, which is on no path to what this call groups or filters by. To use a column across that join, write %[1]s.column.", j.Name).See("list_joins")
}

func (n *resolved) routeView(v *View, targets []model.Target) error {
	fields := make([]*model.Field, len(targets))
	for i, t := range targets {
		var err error
		if fields[i], err = v.router.Field(t); err != nil {
			return n.unroutable(v, err)
		}
	}
	v.Groups, v.filtered = fields[:len(n.groups)], fields[len(n.groups):][:len(n.columnFilters())]
	if n.req.TimeDimension != "" {
		v.timeDimension = fields[len(fields)-1]
	}
	return nil
}

func (n *resolved) unroutable(v *View, err error) error {
	e, _ := errors.AsType[*model.RouteError](err)
	if i := slices.IndexFunc(n.splits, func(s Split) bool { return s.Field.Entity == e.To }); i >= 0 && len(e.Choices) == 0 {
		s := n.splits[i]
		return request.Errorf(envelope.UnreachableEntity, "%s is split by %s, which %s cannot reach. Ask for each alone.", s.By.Name, s.Field.Ref, v.first.Name)
	}
	if len(e.Choices) == 0 {
		return request.Errorf(envelope.UnreachableEntity, "%s cannot be grouped or filtered by %s: %v. Only the operator can add a join.", v.first.Name, e.To.Name, e).See("list_joins")
	}
	kind := envelope.AmbiguousPath
	if e.Parallel() {
		kind = envelope.AmbiguousJoin
	}
	ambiguous := request.Errorf(kind, "For %s, %v. Choose with via; the suggested call takes the first.", v.first.Name, e)
	return ambiguous.MendedBy(func(r *request.GetMetric) {
		chosen := e.Choices[0].Joins()
		for _, other := range e.Choices[1:] { // via may have named both sides of the tie
			r.Via = slices.DeleteFunc(r.Via, func(name string) bool { return slices.Contains(other.Joins(), name) })
		}
		r.Via = append(slices.DeleteFunc(r.Via, func(name string) bool { return slices.Contains(chosen, name) }), chosen...)
	})
}

// checkSameColumns refuses a role that stands for both sides of its join: for
// two columns, or for two anchors.
func checkSameColumns(views []*View) error {
	first := slices.Concat(views[0].Groups, views[0].filtered)
	for _, v := range views {
		fields := slices.Concat(v.Groups, v.filtered)
		if v.timeDimension != nil {
			fields = append(fields, v.timeDimension)
		}
		for i, f := range fields {
			if k := slices.IndexFunc(fields, func(g *model.Field) bool { return g.Ref.Owner == f.Ref.Owner && g.Entity != f.Entity }); k >= 0 {
				return request.Errorf(envelope.AmbiguousJoin, "%s is a column of %s, but %s of %s, and a join's name stands for one of its sides. Name the entities.",
					f.Ref, f.Entity.Name, fields[k].Ref, fields[k].Entity.Name).See("list_joins")
			}
			if i < len(first) && f.Column != first[i].Column {
				return request.Errorf(envelope.AmbiguousJoin, "%s is a column of %s for %s, but of %s for %s. Name the entity, or ask for each metric alone.",
					f.Ref, first[i].Entity.Name, views[0].first.Name, f.Entity.Name, v.first.Name).See("list_joins")
			}
		}
	}
	return nil
}
