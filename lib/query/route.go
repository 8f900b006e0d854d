package query

import (
	"errors"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/serve/envelope"
)

// A view is the request's columns as seen from one anchor. The lists run
// parallel to those of the Plan.
type view struct {
	router        *model.Router
	first         *measured // names the anchor in errors
	groups        []model.Field
	filters       []model.Field
	timeDimension *model.Field
}

// route chooses the paths from each anchor to all that the request names. The
// other anchors have no say, so that adding a metric never changes another.
func (p *Plan) route() *envelope.Error {
	targets := slices.Clone(p.groups)
	for _, f := range p.filters {
		targets = append(targets, f.target)
	}
	if p.req.TimeDimension != "" {
		t, err := p.target(p.req.TimeDimension, envelope.UnknownName, policy.Describe)
		if err != nil {
			return err
		}
		targets = append(targets, t)
	}
	via, err := p.readVia()
	if err != nil {
		return err
	}
	views := p.makeViews(targets, via)
	for _, j := range via {
		if err := p.follow(j, views, targets); err != nil {
			return err
		}
	}
	for _, v := range views {
		if err := p.routeView(v, targets); err != nil {
			return err
		}
	}
	for _, j := range via {
		if !slices.ContainsFunc(views, func(v *view) bool { return v.router.Uses(j, targets) }) {
			return p.unusedVia(j)
		}
	}
	return p.checkSameColumns(views)
}

func (p *Plan) makeViews(targets []model.Target, via []*model.Join) []*view {
	var named []*model.Entity
	for _, t := range targets {
		if end := t.Ends[0]; end.Role == nil {
			named = append(named, end.Entity)
		}
	}
	var views []*view
	for _, m := range p.metrics {
		i := slices.IndexFunc(views, func(v *view) bool { return v.first.Anchor == m.Anchor })
		if i < 0 {
			i, views = len(views), append(views, &view{router: p.Model.Router(m.Anchor, named, via), first: m})
		}
		m.view = views[i]
	}
	return views
}

func (p *Plan) readVia() ([]*model.Join, *envelope.Error) {
	var via []*model.Join
	for _, name := range p.req.Via {
		name = strings.TrimSpace(name)
		if j := p.Model.Joins.Get(name); j != nil {
			if j.Forward == nil {
				return nil, drift(j.Broken())
			}
			via = append(via, j)
		} else if b := p.Model.Bridges.Get(name); b != nil {
			via = append(via, b.Path[0].Join, b.Path[1].Join)
		} else {
			near := p.Model.Joins.Near(name)
			return nil, envelope.Errorf(envelope.UnknownViaJoin, "There is no join %s%s.", quoted(name), model.DidYouMean(near)).
				Near(near...).Try("list_joins", envelope.NoArgs{})
		}
	}
	return via, nil
}

// follow reroutes paths over a join of via that settled no tie. Any anchor
// takes a to-one detour. A to-many one is taken only when no anchor has a
// better use for the join.
func (p *Plan) follow(j *model.Join, views []*view, targets []model.Target) *envelope.Error {
	detours := make([][]model.Path, len(views))
	used := false
	var best model.Path
	for i, v := range views {
		if v.router.Uses(j, targets) {
			used = true
		} else if detours[i] = v.router.Detour(j, targets); detours[i] != nil {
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
			return p.unroutable(v, &model.RouteError{From: v.first.Anchor, To: paths[0][len(paths[0])-1].To, Choices: paths})
		}
		v.router.Pin(paths[0])
	}
	return nil
}

func (p *Plan) unusedVia(j *model.Join) *envelope.Error {
	return envelope.Errorf(envelope.UnknownViaJoin,
		"via names %s, which is on no path to what this call groups or filters by. To use a column across that join, write %[1]s.column.", j.Name).
		Try("list_joins", envelope.NoArgs{})
}

func (p *Plan) routeView(v *view, targets []model.Target) *envelope.Error {
	fields := make([]model.Field, len(targets))
	for i, t := range targets {
		var err error
		if fields[i], err = v.router.Field(t); err != nil {
			return p.unroutable(v, err)
		}
	}
	v.groups, v.filters = fields[:len(p.groups)], fields[len(p.groups):][:len(p.filters)]
	if p.req.TimeDimension != "" {
		v.timeDimension = &fields[len(fields)-1]
	}
	return nil
}

func (p *Plan) unroutable(v *view, err error) *envelope.Error {
	e, _ := errors.AsType[*model.RouteError](err)
	if i := slices.IndexFunc(p.added, func(g addedGroup) bool { return g.split.Entity == e.To }); i >= 0 && len(e.Choices) == 0 {
		g := p.added[i]
		return listMetrics(envelope.Errorf(envelope.UnreachableEntity, "%s is split by %s, which %s cannot reach. Ask for each alone.", g.by.Name, g.split.Ref, v.first.Name))
	}
	if len(e.Choices) == 0 {
		return envelope.Errorf(envelope.UnreachableEntity, "%s cannot be grouped or filtered by %s: %v. Only the operator can add a join.", v.first.Name, e.To.Name, e).
			Try("list_joins", envelope.NoArgs{})
	}
	kind := envelope.AmbiguousPath
	if e.Parallel() {
		kind = envelope.AmbiguousJoin
	}
	ambiguous := envelope.Errorf(kind, "For %s, %v. Choose with via; the suggested call takes the first.", v.first.Name, e)
	return p.retry(ambiguous, func(r *Request) {
		chosen := e.Choices[0].Joins()
		for _, other := range e.Choices[1:] { // via may have named both sides of the tie
			r.Via = slices.DeleteFunc(r.Via, func(name string) bool { return slices.Contains(other.Joins(), name) })
		}
		r.Via = append(slices.DeleteFunc(r.Via, func(name string) bool { return slices.Contains(chosen, name) }), chosen...)
	})
}

// checkSameColumns refuses a role that stands for both sides of its join: for
// two columns, or for two anchors.
func (p *Plan) checkSameColumns(views []*view) *envelope.Error {
	first := slices.Concat(views[0].groups, views[0].filters)
	for _, v := range views {
		fields := slices.Concat(v.groups, v.filters)
		if v.timeDimension != nil {
			fields = append(fields, *v.timeDimension)
		}
		for i, f := range fields {
			if k := slices.IndexFunc(fields, func(g model.Field) bool { return g.Ref.Owner == f.Ref.Owner && g.Entity != f.Entity }); k >= 0 {
				return envelope.Errorf(envelope.AmbiguousJoin, "%s is a column of %s, but %s of %s, and a join's name stands for one of its sides. Name the entities.",
					f.Ref, f.Entity.Name, fields[k].Ref, fields[k].Entity.Name).Try("list_joins", envelope.NoArgs{})
			}
			if i < len(first) && f.Column != first[i].Column {
				return envelope.Errorf(envelope.AmbiguousJoin, "%s is a column of %s for %s, but of %s for %s. Name the entity, or ask for each metric alone.",
					f.Ref, first[i].Entity.Name, views[0].first.Name, f.Entity.Name, v.first.Name).Try("list_joins", envelope.NoArgs{})
			}
		}
	}
	return nil
}

// fields returns all that the metric reaches by a path in this request.
func (m *measured) fields() []model.Field {
	fields := slices.Concat(m.groups, m.filters)
	if m.time != nil {
		fields = append(fields, *m.time)
	}
	for _, f := range m.Filters {
		fields = append(fields, f.Field)
	}
	return fields
}

// checkDrift refuses a request whose paths cross a broken definition.
func (p *Plan) checkDrift() *envelope.Error {
	var faults []error
	for _, m := range p.metrics {
		faults = append(faults, m.Anchor.Broken())
		for _, f := range m.fields() {
			for _, h := range f.Path {
				faults = append(faults, h.To.Broken(), h.Join.Broken())
			}
		}
	}
	return drift(faults...)
}
