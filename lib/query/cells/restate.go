package cells

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// A restatement says a question in terms of one table.
type restatement struct {
	*question
	table *Table
	// lacks holds what the breakdown would need, as a call writes it. Beyond is set if no breakdown would do.
	lacks  []string
	beyond bool
	// mayBePeriod is set if something that it lacks may tell one period's rows from another's.
	mayBePeriod bool
}

// from returns the question's reading of a table. The error is a [*policy.Denial].
func (q *question) from(t *Table) (*Reading, error) {
	s, m := &restatement{question: q, table: t}, q.measure
	if t.Owner.Table != q.rows.Table || t.figure(q.figure) == nil {
		return nil, q.deny(fmt.Sprintf("%s cannot be computed from those.", m.Name), "")
	}
	own, missing := s.ownConditions()
	if missing {
		return nil, q.deny(fmt.Sprintf("The cells belong to %s, whose conditions leave out rows of %s. Ask about %[1]s.", t.Owner.Name, q.rows.Name), "")
	}
	reading := &Reading{Table: t, Measure: &bind.Measure{Aggregate: &model.Aggregate{Anchor: t.Scan.Entity}, View: new(bind.View)}}
	if q.down != nil {
		reading.Through = q.rows
	}
	where := expr.AllOf(s.fromAnchor(m.Conditions()), s.fromAnchor(m.Call.Filter), own)
	if q.counted != nil {
		where = expr.AllOf(where, expr.NotNull(s.fromAnchor(q.counted)))
	}
	groups := make([]expr.Expr, len(m.View.Groups))
	for i, g := range m.View.Groups {
		groups[i] = s.restate(s.fromAnchor(g))
	}
	where = s.restate(where)
	if m.Time != nil {
		reading.Time = s.time(s.fromAnchor(m.Time).(*model.Field))
	}
	if err := s.fault(); err != nil {
		return nil, err
	}
	if err := s.check(reading.Time, groups, where); err != nil {
		return nil, err
	}

	shown := expr.Not.Of(t.Step.Pooled)
	for _, g := range groups {
		pools := s.readsPart(g)
		if pools {
			g = expr.If(shown, g)
		}
		reading.View.Groups, reading.PoolsGroup = append(reading.View.Groups, g), append(reading.PoolsGroup, pools)
	}
	timed := reading.Time != nil && s.readsPart(reading.Time)
	if reading.View.Where = where; s.readsPart(where) || timed && q.query.Calendar.Days.IsSet() {
		reading.View.Where = expr.AllOf(shown, where)
	}
	reading.PoolsTime = timed && q.query.Calendar.Grain != ""
	reading.Sums, reading.Value = []*expr.Call{expr.Sum.Of(t.figure(q.figure))}, q.value
	if m.Call.Func == expr.Avg {
		reading.Sums = append(reading.Sums, expr.Sum.Of(t.figure(policy.CountFigure)))
	}
	return reading, nil
}

// value is [Reading.Value].
func (q *question) value(sums []expr.Expr) expr.Expr {
	asked, value := q.measure.Call, sums[0]
	if q.scale != nil {
		value = q.scale(value)
	}
	if asked.Func == expr.Avg {
		value = expr.Divide.Of(value, sums[1])
	}
	if asked.Type().Class == catalog.Integer {
		value = expr.CastTo(value, asked.Type())
	}
	return value
}

// ownConditions returns those of the question's entity that the table's owner lacks, which then
// count as the call's. It also reports whether the owner has any that the entity lacks.
func (s *restatement) ownConditions() (own expr.Expr, missing bool) {
	without := func(all, those expr.Expr) []expr.Expr {
		return slices.DeleteFunc(expr.Conjuncts(all), func(c expr.Expr) bool {
			return slices.ContainsFunc(expr.Conjuncts(those), func(d expr.Expr) bool { return alike(c, d) })
		})
	}
	theirs := s.table.Owner.Where
	return expr.AllOf(without(s.rows.Where, theirs)...), len(without(theirs, s.rows.Where)) > 0
}

// fromAnchor returns one of the measure's expressions as the question's rows see it.
func (s *restatement) fromAnchor(e expr.Expr) expr.Expr {
	if s.down == nil {
		return e
	}
	return expr.Replace(e, func(leaf expr.Expr) expr.Expr {
		f, ok := leaf.(*model.Field)
		if !ok {
			return leaf
		}
		moved, shared := *f, f.Path.Shared(s.down)
		moved.Path = slices.Concat(s.down[shared:].Reversed(), f.Path[shared:])
		return &moved
	})
}

// restate returns an expression over the table's parts, and over what those lead to. It notes what it cannot restate.
func (s *restatement) restate(e expr.Expr) expr.Expr {
	return expr.Rewrite(e, func(e expr.Expr) expr.Expr {
		if i := s.partFor(e); i >= 0 {
			return s.table.columns()[i]
		}
		switch e := e.(type) {
		case *expr.Literal:
			return e
		case *expr.Call:
			return s.byPeriod(e)
		case *model.Field:
			return s.restateField(e)
		}
		s.beyond = true
		return e
	})
}

// partFor returns the place of e among the table's splits and parts, or -1.
func (s *restatement) partFor(e expr.Expr) int {
	return slices.IndexFunc(s.table.parts(), func(p model.Part) bool { return p.Value.Type().Class == e.Type().Class && alike(p.Value, e) })
}

func (s *restatement) restateField(f *model.Field) expr.Expr {
	if found := s.lookUp(f); found != nil {
		return found
	}
	if c := f.Computed; c != nil && c.IsLet && len(f.Path) == 0 && !expr.HasWindow(c.Value) {
		return s.restate(c.Value)
	}
	if c := f.Computed; c != nil && !c.IsOverridden && len(f.Path) == 0 && !expr.HasWindow(c.Value) {
		trial := &restatement{question: s.question, table: s.table}
		if value := trial.restate(c.Value); trial.lacks == nil && !trial.beyond {
			return value
		}
	}
	s.lack(f, s.spell(f))
	return f
}

// spell names a field as the owner's breakdown would.
func (s *restatement) spell(f *model.Field) string {
	if len(f.Path) == 0 && f.Computed == nil {
		f = s.table.Owner.Field(f.Column)
	}
	return f.Name().String()
}

// lack notes a field that the table has no part for.
func (s *restatement) lack(f *model.Field, part string) {
	s.beyond = s.beyond || !f.Path.ToOne() || f.Computed != nil && f.Computed.IsLet || s.model.IsPersonKey(f.Entity.Table, f.Column) ||
		len(f.Path) == 0 && slices.Equal(f.Entity.Key(), []*catalog.Column{f.Column}) || !s.guard.Shows(f) && s.guard.DecideField(s.model, f.Entity.Field(f.Column), policy.Group) == policy.Deny
	s.mayBePeriod = s.mayBePeriod || s.variesForPerson(f)
	if !slices.Contains(s.lacks, part) {
		s.lacks = append(s.lacks, part)
	}
}

// variesForPerson reports whether a field can differ between the rows of one person, as the date or
// the run of a payslip does, and their department does not.
func (s *restatement) variesForPerson(f *model.Field) bool {
	isOfPerson := func(h *model.Hop) bool { return h.To.Table.People }
	return !s.table.Owner.Table.People && !slices.ContainsFunc(f.Path, isOfPerson)
}

// lookUp returns an open field that a part settles, since a join on its path is keyed by parts. It returns nil for any other.
func (s *restatement) lookUp(f *model.Field) *model.Field {
	if !s.guard.Shows(f) || !f.Path.ToOne() {
		return nil
	}
	for n, h := range slices.Backward(f.Path) {
		hop := s.table.hops[h]
		if keys := s.keysOf(f.Path[:n], h); keys == nil {
			continue
		} else if hop == nil || !slices.Equal(hop.Keys, keys) {
			hop = new(*h)
			hop.From, hop.Keys, s.table.hops[h] = s.table.Scan.Entity, keys, hop
		}
		found := *f
		found.Path = append(model.Path{hop}, f.Path[n+1:]...)
		return &found
	}
	return nil
}

// keysOf returns the keys of a hop at the end of a path, with parts on their near side, or nil if some are not parts.
func (s *restatement) keysOf(path model.Path, h *model.Hop) []model.KeyPair {
	keys := slices.Clone(h.Keys)
	for k, key := range keys {
		i := s.partFor(h.From.Field(key.From).Along(path))
		if i < 0 || model.Outer(h.Where) != nil {
			return nil
		}
		keys[k].From = s.table.field(i).Column
	}
	return keys
}

// readsPart reports whether an expression that has been restated reads a part, and not only splits.
func (s *restatement) readsPart(e expr.Expr) bool {
	t := s.table
	for i := len(t.Splits); i < len(t.parts()); i++ {
		own := t.field(i).Column
		reads := func(f *model.Field) bool {
			return f.Column == own || len(f.Path) > 0 && slices.ContainsFunc(f.Path[0].Keys, func(k model.KeyPair) bool { return k.From == own })
		}
		if slices.Contains(expr.All[*plan.Column](e), t.columns()[i]) || slices.ContainsFunc(model.FieldsIn(e), reads) {
			return true
		}
	}
	return false
}

func (s *restatement) fault() error {
	by := "They have no breakdown, so they give only a total."
	if texts := s.table.Texts(); texts != nil {
		by = "They can be grouped and filtered only by " + strings.Join(texts, ", ") + "."
	}
	isOpenAmount := s.amount != nil && s.ownConfidential(s.amount) == nil
	if isOpenAmount && s.table.Texts() == nil {
		by = fmt.Sprintf("Only counts can be grouped by this column. %s uses an amount that can be read row by row, so its total for a group could show which rows are in that group. It needs a breakdown.", s.measure.Name)
	}
	switch {
	case s.beyond:
		return s.deny(by, "")
	case s.lacks == nil:
		return nil
	}
	remedy := s.table.Remedy(s.lacks...)
	if s.mayBePeriod && s.amount != nil && !isOpenAmount {
		remedy += ". That is unsafe if it tells periods apart and the amount recurs for each person, as pay does: two periods' totals may differ by one person's amount"
	}
	return s.deny(fmt.Sprintf("%s This call needs %s.", by, strings.Join(s.lacks, " and ")), remedy)
}

// check refuses a function of a confidential part, and a count of people over several cells.
func (s *restatement) check(time *model.Field, groups []expr.Expr, where expr.Expr) error {
	t := s.table
	for i, p := range t.parts() {
		column := t.columns()[i]
		reads := func(c *expr.Call) bool {
			return c.Requested && c.Func.Tells == expr.TellsValue && slices.Contains(expr.All[*plan.Column](c), column)
		}
		isGuarded := p.Time == nil && slices.ContainsFunc(model.NamedIn(p.Value), func(f *model.Field) bool { return !s.guard.Shows(f) })
		if isGuarded && slices.ContainsFunc(append(groups, where), func(e expr.Expr) bool { return slices.ContainsFunc(expr.All[*expr.Call](e), reads) }) {
			return s.deny(fmt.Sprintf("%s can be grouped by and compared as it is, and cannot be put into an expression.", p.Text), "")
		}
		isKept := expr.Pins(where, column) || slices.ContainsFunc(groups, func(g expr.Expr) bool { return s.settles(g, i) }) ||
			time != nil && time.Column == t.field(i).Column && p.Grain != "" && p.Grain == s.query.Calendar.Grain
		if s.figure == policy.PeopleFigure && !isKept {
			return s.deny(fmt.Sprintf("One person may be in several cells, so %s needs a group or one value of %s.", s.measure.Name, p.Text), "")
		}
	}
	spans := func(r bind.Reading) bool { return r.Measure == s.measure && (r.Window.Total || r.Window.Kind != "") }
	if s.figure == policy.PeopleFigure && slices.ContainsFunc(s.query.Readings, spans) {
		return s.deny(fmt.Sprintf("One person may be in several cells, so %s cannot be taken across cells.", s.measure.Name), "")
	}
	return nil
}

// settles reports whether a group has one value of a part: it is the part, or a unique column of the row that it is the key of.
func (s *restatement) settles(group expr.Expr, part int) bool {
	if f := model.FieldIn(group); f != nil && len(f.Path) == 1 && len(f.Path[0].Keys) == 1 {
		return f.Path[0].Keys[0].From == s.table.field(part).Column && f.Path[0].Back.Back.FindsAll() && // the hop that it was copied from

			!f.Column.Nullable && f.Entity.Table.UniqueOn([]string{f.Column.Name}) != nil
	}
	return expr.Unwrapped(group) == s.table.columns()[part]
}

// alike reports whether two expressions have the same value for each row of one table, whoever wrote
// them and from whichever entity.
func alike(a, b expr.Expr) bool {
	switch a, b := expr.Unwrapped(a), expr.Unwrapped(b); a := a.(type) {
	case *expr.Literal:
		b, ok := b.(*expr.Literal)
		return ok && a.Text == b.Text && a.Null == b.Null
	case *expr.Call:
		b, ok := b.(*expr.Call)
		return ok && a.Func == b.Func && a.Func.Kind == expr.Scalar && a.Type().String() == b.Type().String() && slices.EqualFunc(a.Args, b.Args, alike)
	case *model.Field:
		b, ok := b.(*model.Field)
		return ok && a.Column == b.Column && slices.EqualFunc(a.Path, b.Path, func(g, h *model.Hop) bool {
			return g == h || g.To == h.To && slices.Equal(g.Keys, h.Keys) && g.Where == nil && h.Where == nil
		})
	}
	return expr.Same(a, b)
}
