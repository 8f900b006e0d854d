package bind

import (
	"cmp"
	"errors"
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
)

// entityRows is the input of the first stage, as one anchor sees it.
type entityRows struct {
	*call
	// view is nil for the first anchor's, which is known once a figure has been bound.
	view *View
}

func (in entityRows) scopeOf(argument string) model.Scope {
	scope := in.scope
	if v := cmp.Or(in.view, in.firstView()); v != nil {
		scope = v.scope
	}
	scope.Argument = argument
	return scope
}

func (c *call) firstView() *View {
	if len(c.q.Measures) == 0 {
		return nil
	}
	return c.q.Measures[0].View
}

func (in entityRows) column(argument string, n syntax.Node) (expr.Expr, error) {
	word := syntax.Word(n)
	switch {
	case word == "" || in.hasColumn(word):
	case word == TimeKey:
		return nil, errors.New("time_bucket is a column of the result, where the call has a time_grain. To keep some periods, use time_range or having")
	case in.stages[0].itemNamed(word, len(in.stages[0].items), false) != nil:
		return nil, errors.New("this names a column of the result, and here a bare name is a column of from. To test the result use having, and to aggregate it again use then")
	case in.Model.Metrics.Get(word) != nil:
		return nil, model.ErrAggregateHere
	default:
		return nil, in.scope.UnknownWord(word, []*model.Entity{in.scope.Owner})
	}
	return in.scopeOf(argument).Resolve(n)
}

func (in entityRows) hasColumn(word string) bool { return in.scope.HasColumn(in.scope.Owner, word) }

func (in entityRows) isFigure(n syntax.Node) bool {
	word := syntax.Word(n)
	return expr.IsAggregate(n) || word != "" && in.Model.Metrics.Get(word) != nil && !in.scope.HasColumn(in.from, word)
}

func (in entityRows) figure(b expr.Binder, n syntax.Node) (expr.Expr, error) {
	if syntax.Word(n) != "" && !in.isFigure(n) {
		return nil, nil
	}
	if bound := in.figures[n]; bound != nil {
		return bound, nil
	}
	scope := in.scope
	scope.Argument = b.Argument
	figures := model.Figures{Scope: scope, Rows: scope.Within(func(anchor *model.Entity) model.Scope {
		return entityRows{in.call, in.call.view(anchor)}.scopeOf(b.Argument)
	})}
	figure, err := figures.Resolve(b, n)
	if err == nil && figure != nil && in.isFigure(n) {
		in.figures[n] = figure
	}
	return figure, err
}

func (in entityRows) fault(s source, err error) error {
	if in.view == nil {
		return s.fault(err)
	}
	return in.viewFault(in.view, s, err)
}

// bindFirst binds the stage that reads the entities' rows.
func (c *call) bindFirst() error {
	st := &Stage{Groups: c.listed == nil}
	if c.calendar.Grain != "" {
		st.Bucket = &Key{Value: c.calendar.Shown(expr.Null(expr.Timestamp))}
	}
	c.q.Stages, c.figures = []*Stage{st}, map[syntax.Node]expr.Expr{}
	s := c.newStageBinder(c.stages[0], entityRows{call: c}, st)
	if c.listed != nil {
		return c.bindListing(s)
	}
	if err := c.bindFirstFigure(s); err != nil {
		return err
	}
	groups, _ := s.groupItems()
	if err := c.bindView(c.firstView(), groups); err != nil {
		return err
	}
	s.groupBy(groups, c.firstView().Groups)
	if err := s.results(); err != nil {
		return err
	}
	for _, e := range st.Exprs() {
		for _, r := range expr.All[*model.Reading](e) {
			c.measure(r.Of)
		}
	}
	if c.from != nil {
		c.view(c.from).isUsed = true
	}
	for _, v := range c.usedViews()[1:] {
		if err := c.bindView(v, groups); err != nil {
			return err
		}
	}
	if err := c.checkSameColumns(c.usedViews()); err != nil {
		return err
	}
	if err := c.addSplits(s); err != nil {
		return err
	}
	var dependentErr error
	err := s.useKeys(func(leaf expr.Expr) *Key {
		k, err := c.dependent(leaf)
		dependentErr = cmp.Or(dependentErr, err)
		return k
	})
	if err = cmp.Or(dependentErr, err, c.read(s), c.checkSplits()); err != nil {
		return err
	}
	return s.finish(nil, len(c.stages) == 1)
}

// bindFirstFigure finds the first anchor, from which the result's columns are seen.
func (c *call) bindFirstFigure(s *stageBinder) error {
	results, _ := s.phrases()
	for i, p := range results {
		for node := range semantic.Outside(p.tree) {
			if earlier := min(i, len(s.items)); s.in.isFigure(node) && s.meant(node, earlier) == nil {
				figure, err := s.binder(p.source, earlier).Value(node)
				if err != nil {
					return p.fault(err)
				}
				c.measure(expr.All[*model.Reading](figure)[0].Of)
				return nil
			}
		}
	}
	panic("a statement that is no listing has a figure")
}

// measure returns that of an aggregate, adding it if need be.
func (c *call) measure(a *model.Aggregate) *Measure {
	if i := slices.IndexFunc(c.q.Measures, func(m *Measure) bool { return m.Same(a) }); i >= 0 {
		return c.q.Measures[i]
	}
	m := &Measure{Aggregate: a, View: c.view(a.Anchor)}
	m.View.isUsed, c.q.Measures = true, append(c.q.Measures, m)
	return m
}

// usedViews returns those of the anchors that the stage reads, with the first anchor's first.
func (c *call) usedViews() []*View {
	first := c.firstView()
	return append([]*View{first}, slices.DeleteFunc(slices.Clone(c.views), func(v *View) bool { return !v.isUsed || v == first })...)
}

// bindView binds the groups and the conditions from one anchor.
func (c *call) bindView(v *View, groups []*item) (err error) {
	s := c.newStageBinder(c.stages[0], entityRows{c, v}, c.q.First())
	if v.Groups, err = s.groupValues(groups); err != nil {
		return err
	}
	if v.Where, err = s.where(); err != nil {
		return err
	}
	return c.routeTime(v)
}

// addGroup adds a key that the request did not ask for. Own is its value in one view, and the
// others find it by its name.
func (c *call) addGroup(own *View, field *model.Field, fault func(*View, error) error) (*Key, error) {
	for _, v := range c.usedViews() {
		f := field
		if v != own {
			var err error
			if f, err = v.scope.Field(field.Name()); err != nil {
				return nil, fault(v, err)
			}
		}
		v.Groups = append(v.Groups, expr.Comparable(c.Model.Value(f)))
	}
	groups := c.firstView().Groups
	return c.q.First().addKey(groups[len(groups)-1]), nil
}

// dependent returns a new key for a field that has one value in each group, since a primary key
// that settles it is among the groups. For any other leaf it returns nil.
func (c *call) dependent(leaf expr.Expr) (*Key, error) {
	f, ok := leaf.(*model.Field)
	if !ok {
		return nil, nil
	}
	v := c.firstView()
	for n := len(f.Path); n >= 0 && f.Path[n:].Proven(); n-- {
		e := v.scope.Anchor()
		if n > 0 {
			e = f.Path[n-1].To
		}
		ungrouped := func(column *catalog.Column) bool {
			return !slices.ContainsFunc(v.Groups, func(g expr.Expr) bool {
				key := model.FieldIn(g)
				return key != nil && key.Column == column && slices.Equal(key.Path, f.Path[:n])
			})
		}
		if e.KeyIsProven() && !slices.ContainsFunc(e.Key(), ungrouped) {
			k, err := c.addGroup(v, f, func(v *View, err error) error { return c.viewFault(v, source{}, err) })
			if err != nil {
				return nil, err
			}
			k.Value = expr.Comparable(f) // any shift of its zone stands around it already
			for _, v := range c.usedViews() {
				v.Groups[len(v.Groups)-1] = expr.Comparable(model.FieldIn(v.Groups[len(v.Groups)-1]))
			}
			return k, nil
		}
	}
	return nil, nil
}

// bindListing binds a first stage that has no aggregate.
func (c *call) bindListing(s *stageBinder) error {
	if c.options.Fill {
		return request.Invalid("fill adds periods to aggregates, and this call has none.").MendOptions(func(o *request.Options) { o.Fill = false })
	}
	v := c.measure(model.CountOf(c.listed)).View
	s.in = entityRows{c, v}
	if err := cmp.Or(Drift(c.listed.Broken()), c.bindView(v, nil), s.results()); err != nil {
		return err
	}
	if err := s.finish(v.Where, len(c.stages) == 1); err != nil {
		return err
	}
	listing := new(Listing)
	for _, e := range s.stage.Exprs() {
		for _, p := range model.PlacesIn(e) {
			branch := p.Path.UpToLastToMany()
			if !listing.Branch.StartsWith(branch) && !branch.StartsWith(listing.Branch) {
				return request.Invalid("One %s can have several of %s, and several of %s, and a listing would pair them all up. List each in a call of its own, or aggregate one in a let.",
					c.listed.Name, listing.Branch[len(listing.Branch)-1].To.Name, branch[len(branch)-1].To.Name).About(c.listed.Name)
			}
			if len(branch) > len(listing.Branch) {
				listing.Branch = branch
			}
		}
	}
	c.keyListing(listing)
	c.q.Listing = listing
	return nil
}

// keyListing orders a listing by the keys of its rows, as far as those are not guarded.
func (c *call) keyListing(l *Listing) {
	l.IsTotal = true
	at := model.Place{Entity: c.listed}
	for n := 0; n <= len(l.Branch); n++ {
		if n > 0 {
			if at = (model.Place{Path: l.Branch[:n:n], Entity: l.Branch[n-1].To}); l.Branch[n-1].ToOne {
				continue
			}
		}
		var key []expr.Expr
		for _, column := range at.Entity.Key() {
			f := at.Entity.Field(column)
			if f.Place = at; !c.Guard.Shows(f) {
				l.IsTotal = false
				return
			}
			key = append(key, expr.Comparable(f))
		}
		l.Key, l.IsTotal = append(l.Key, key...), l.IsTotal && at.Entity.KeyIsProven()
	}
}
