package bind

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/serve/envelope"
)

func (st *statement) readVia() error {
	m := st.scope.Model
	for _, name := range st.options.Via {
		name = strings.TrimSpace(name)
		switch j, back, b := m.Joins.Get(name), m.Reverses.Get(name), m.Bridges.Get(name); {
		case j != nil && j.Forward == nil:
			return Drift(j.Broken())
		case j != nil:
			st.scope.Via = append(st.scope.Via, j)
		case back != nil:
			st.scope.Via = append(st.scope.Via, back.Join)
		case b != nil:
			st.scope.Via = append(st.scope.Via, b.Path[0].Join, b.Path[1].Join)
		default:
			near := m.Joins.Near(name)
			return request.Errorf(envelope.UnknownViaJoin, "There is no join %s%s.", request.Quote(name), model.DidYouMean(near)).Like(near...).See("list_joins")
		}
	}
	return nil
}

// route readies the routers from each anchor to all that the request names. The other
// anchors have no say in one's paths, so that adding a figure never changes another.
func (c *call) route() error {
	targets, err := c.targets()
	if err != nil {
		return err
	}
	for _, t := range targets {
		if end := t.Ends[0]; end.Role == nil {
			c.named = addOnce(c.named, end.Entity)
		}
	}
	if c.scope.Via == nil {
		return nil
	}
	s, err := c.survey()
	if err != nil {
		return err
	}
	anchors := anchorsOf(c.scope, s.aggregates, s.anchors)
	if rows := cmp.Or(c.listed, c.from); rows != nil {
		anchors = addOnce(anchors, rows)
	} else if s.ownerless != nil {
		anchors = addOnce(anchors, c.scope.Owner)
	}
	for _, anchor := range slices.DeleteFunc(anchors, func(e *model.Entity) bool { return e == nil }) {
		c.view(anchor)
	}
	for _, j := range c.scope.Via {
		if err := c.follow(j, targets); err != nil {
			return err
		}
	}
	return nil
}

// targets returns what the first stage groups and filters by, or lists.
func (c *call) targets() ([]model.Target, error) {
	results, rows := c.stages[0].phrases()
	var trees []syntax.Node
	for _, p := range rows {
		trees = append(trees, p.tree)
	}
	for _, p := range results {
		for node := range semantic.Outside(p.tree) {
			if name, ok := node.(*syntax.Name); ok {
				trees = append(trees, name)
			} else if call, ok := node.(*syntax.Call); ok && call.Filter != nil && !expr.IsWindow(call) {
				trees = append(trees, call.Filter)
			}
		}
	}
	var targets []model.Target
	for _, name := range model.NamesIn(syntax.NewCall("", trees...)) {
		if len(model.RowsOf(name)) == 0 {
			continue
		}
		if t, err := c.scope.Target(name); err == nil { // a fault is told where the name is bound
			targets = append(targets, t)
		}
	}
	targets = append(targets, c.splitsOfMetrics(results)...)
	if c.options.TimeDimension == "" {
		return targets, nil
	}
	t, err := c.timeTarget()
	return append(targets, t), err
}

// splitsOfMetrics returns the columns that split the metrics in some phrases.
func (st *statement) splitsOfMetrics(phrases []phrase) (targets []model.Target) {
	m := st.scope.Model
	for _, p := range phrases {
		for name := range semantic.Names(p.tree) {
			metric := m.Metrics.Get(name)
			if metric == nil {
				continue
			}
			for _, r := range expr.All[*model.Reading](metric.Value) {
				for _, split := range r.Of.Splits() {
					if t, err := m.Target(split.Ref); err == nil {
						targets = append(targets, t)
					}
				}
			}
		}
	}
	return targets
}

// view returns that of an anchor, whose groups and conditions are bound later.
func (c *call) view(anchor *model.Entity) *View {
	if i := slices.IndexFunc(c.views, func(v *View) bool { return v.scope.Anchor() == anchor }); i >= 0 {
		return c.views[i]
	}
	v := &View{scope: c.scope}
	v.scope.Router = c.Model.Router(anchor, c.named, c.scope.Via)
	c.views = append(c.views, v)
	return v
}

// follow reroutes paths over a join of via that settled no tie. Any anchor
// takes a to-one detour. A to-many one is taken only when no anchor has a
// better use for the join.
func (c *call) follow(j *model.Join, targets []model.Target) error {
	detours := make([][]model.Path, len(c.views))
	uses := func(v *View) bool { return v.scope.Router.Uses(j, targets) }
	used := slices.ContainsFunc(c.views, uses)
	var best model.Path
	for i, v := range c.views {
		router := v.scope.Router
		crosses := func(h *model.Hop) bool { return h.ToOne && v.scope.Anchor().Reaches(h.From, true) }
		if uses(v) || used && !crosses(j.Forward) && !crosses(j.Forward.Back) {
			continue
		}
		detours[i] = router.Detour(j, targets)
		if detours[i] != nil {
			used = used || detours[i][0].ToOne()
			if best == nil || router.Compare(detours[i][0], best) < 0 {
				best = detours[i][0]
			}
		}
	}
	for i, v := range c.views {
		paths := detours[i]
		if paths == nil || !paths[0].ToOne() && (used || v.scope.Router.Compare(paths[0], best) > 0) {
			continue
		}
		if len(paths) > 1 {
			return unroutable(v.scope.Anchor().Name, &model.RouteError{From: v.scope.Anchor(), To: paths[0][len(paths[0])-1].To, Choices: paths})
		}
		v.scope.Router.Pin(paths[0])
	}
	return nil
}

// checkVia refuses a join in via that no path of the request's own has taken.
func (c *call) checkVia() error {
	for _, j := range c.scope.Via {
		if !slices.ContainsFunc(c.q.Reads.Routed, func(p model.Path) bool { return p.Uses(j) }) {
			return request.Errorf(envelope.UnknownViaJoin,
				"via names %s, which is on no path to what this call groups or filters by. To use a column across that join, write %[1]s.column.", j.Name).See("list_joins")
		}
	}
	return nil
}

// viewFault words an error in what is bound from a view's anchor.
func (c *call) viewFault(v *View, s source, err error) error {
	e, ok := errors.AsType[*model.RouteError](err)
	if !ok || e.From != v.scope.Anchor() {
		return s.fault(err)
	}
	return unroutable(c.nameOf(v), e)
}

// nameOf returns the first figure of a view, or else its anchor's name.
func (c *call) nameOf(v *View) string {
	if i := slices.IndexFunc(c.q.Measures, func(m *Measure) bool { return m.View == v }); i >= 0 {
		return c.q.Measures[i].Name
	}
	return v.scope.Anchor().Name
}

// checkSameColumns refuses a role that stands for both sides of its join: for
// two columns, or for two anchors.
func (c *call) checkSameColumns(views []*View) error {
	var first []*model.Field
	for _, v := range views {
		var fields []*model.Field
		for _, e := range append(slices.Clip(v.Groups), v.Where) {
			fields = append(fields, model.ReachedIn(e)...)
		}
		fields = slices.DeleteFunc(fields, func(f *model.Field) bool { return f.Chain != nil }) // which says from which side
		if v.timeDimension != nil {
			fields = append(fields, v.timeDimension)
		}
		for _, f := range fields {
			otherSide := func(g *model.Field) bool { return g.Ref.Owner == f.Ref.Owner && g.Entity != f.Entity }
			if k := slices.IndexFunc(fields, otherSide); k >= 0 {
				return request.Errorf(envelope.AmbiguousJoin, "%s is a column of %s, but %s of %s, and a join's name stands for one of its sides. Name the entities.",
					f.Ref, f.Entity.Name, fields[k].Ref, fields[k].Entity.Name).See("list_joins")
			}
			if k := slices.IndexFunc(first, otherSide); k >= 0 && f != v.timeDimension {
				return request.Errorf(envelope.AmbiguousJoin, "%s is a column of %s for %s, but of %s for %s. Name the entity, or ask for each metric alone.",
					f.Ref, first[k].Entity.Name, c.nameOf(views[0]), f.Entity.Name, c.nameOf(v)).See("list_joins")
			}
		}
		if first == nil {
			first = slices.DeleteFunc(fields, func(f *model.Field) bool { return f == v.timeDimension })
		}
	}
	return nil
}
