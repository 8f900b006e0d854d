package oracle

import (
	"fmt"
	"slices"
)

// foldsOf lists the aggregates that take a term, or those of them that can run over a window.
func foldsOf(x *term, overWindow bool) []string {
	folds := []string{"count", "min", "max"}
	switch x.kind {
	case boolKind:
		folds = []string{"count", "bool_and", "bool_or"}
	case numberKind:
		folds = append(folds, "sum", "sum", "sum", "sum", "avg")
	}
	if x.isExact() {
		folds = append(folds, "variance", "var_pop")
	}
	switch {
	case overWindow:
		return folds
	case x.kind == numberKind:
		folds = append(folds, "median", "percentile")
	case x.kind == textKind:
		folds = append(folds, "string_agg", "string_agg")
	}
	return append(folds, "count", "first", "last", "mode", "percentile_disc")
}

const (
	// sumOfLevel is the construct that must be refused.
	sumOfLevel = "sum of a level"
	countOfAll = "count(*)"
)

func (f fold) sumsLevel() bool { return f.function == "sum" && f.argument.isLevel }

func (f fold) construct() string {
	switch {
	case f.sumsLevel():
		return sumOfLevel
	case f.distinct:
		return f.function + " distinct"
	}
	return f.function
}

func (w writer) ordering(t *term) ordering { return ordering{t, w.chance(50), w.chance(15)} }

// anyFold returns an aggregate of the writer's terms, and its text.
func (w writer) anyFold() (fold, string) {
	f := fold{argument: w.find(func(t *term) bool { return t.kind == numberKind || w.chance(50) })}
	require(f.argument != nil, "nothing to aggregate")
	f.function = pick(w.dice, foldsOf(f.argument, false)...)
	arguments := f.argument.text
	switch f.function {
	case "count", "sum", "avg":
		f.distinct = !f.argument.rounded && w.chance(ifElse(f.function == "count", 50, 10))
	case "percentile":
		f.fraction = pick(w.dice, "0", "0.25", "0.9", "1")
		if w.chance(50) {
			return f, fmt.Sprintf("percentile_cont(%s) within group (order by %s)", f.fraction, f.argument)
		}
		arguments += ", " + f.fraction
	case "percentile_disc":
		f.fraction = pick(w.dice, "0", "0.25", "0.5", "1")
		fallthrough
	case "mode":
		return f, fmt.Sprintf("%s(%s) within group (order by %s)", f.function, f.fraction, f.argument)
	case "string_agg":
		f.distinct, arguments = w.chance(30), arguments+", '-'"
	}
	if f.function == "first" || f.function == "last" || f.function == "string_agg" && !f.distinct && w.chance(50) {
		f.order = []ordering{w.ordering(w.deeper().key())}
		arguments += " order by " + f.order[0].String()
	}
	if f.distinct {
		arguments = "distinct " + arguments
	}
	return f, f.function + "(" + arguments + ")"
}

// fold is like anyFold, for an aggregate of the named rows.
func (w writer) fold(rows namedRow) (fold, string) {
	if w.chance(18) {
		f := fold{function: "count", argument: &term{valueType: rowID.valueType(), construct: "count(entity.*)", meaning: reference{rows.place, rowID}}}
		if rows.isBare && w.chance(50) {
			f.argument.construct = countOfAll
			return f, countOfAll
		}
		return f, "count(" + rows.name + ".*)"
	}
	f, text := w.anyFold()
	require(slices.ContainsFunc(namedIn(f.terms()...), func(t *term) bool { return t.meaning.(reference).place == rows.place }), "the anchor is not named")
	return f, text
}

// namedIn returns the references in some terms, outside any exists.
func namedIn(terms ...*term) (named []*term) {
	for _, t := range keep(terms, func(t *term) bool { return t != nil }) {
		switch t.meaning.(type) {
		case reference:
			named = append(named, t)
		case *subquery:
		default:
			named = append(named, namedIn(t.operands...)...)
		}
	}
	return named
}

// narrowing is like maybeCondition, for the filter of an aggregate.
func (w writer) narrowing(percent int) *term {
	condition := w.maybeCondition(percent)
	require(!pins(condition), "one aggregate alone is left one value of a split")
	return condition
}

func filterClause(condition *term) string {
	if condition == nil {
		return ""
	}
	return " filter (where " + condition.text + ")"
}

// aggregate returns one of an anchor's rows, or of the far side of a join from it. The owner may be nil.
func (w writer) aggregate(anchor, owner *entity) *term {
	rows := anchor.row()
	rows.isBare = anchor == owner
	seen := w.seenFrom([]*entity{anchor}, owner, path.isToOne)
	argument := seen
	argument.row = func() namedRow {
		r := seen.row()
		if r.role != nil && owner != anchor || r.role == nil && r.steps == nil && w.reachesToOne(r.entity, anchor) || w.chance(50) {
			return rows
		}
		return r
	}
	if w.chance(12) {
		rows = w.farSide(anchor, owner)
		argument = w.only(rows)
	}
	m := &metric{anchor: anchor}
	m.counted, _ = w.pathTo(anchor, rows.place)
	var text string
	m.fold, text = argument.startingAt(rows).deeper().fold(rows)
	m.narrowing = w.seenFrom([]*entity{anchor}, owner, anyPath).startingAt(rows).narrowing(25)
	return &term{text: text + filterClause(m.narrowing), valueType: m.valueType(), facts: m.facts(), construct: m.construct(), meaning: m}
}

// farSide returns rows that the anchor reaches by the names of joins.
func (w writer) farSide(anchor, owner *entity) namedRow {
	if hops := w.hopsFrom(anchor); len(hops) > 0 && w.chance(50) {
		role := pick(w.dice, hops...)
		if _, ok := w.routeRole(anchor, role); ok && (owner == anchor || owner == nil && !role.back) {
			return namedRow{place: &place{role: &role}, entity: role.far(), name: w.hopName(role)}
		}
	}
	return w.onward(anchor.row(), pick(w.dice, 1, 1, 2), anyHop)
}

// withMeasures returns a copy of a formula in which each measure is changed.
func (t term) withMeasures(change func(*metric)) *term {
	if m, ok := t.meaning.(*metric); ok {
		changed := *m
		change(&changed)
		t.meaning = &changed
	}
	t.operands = each(t.operands, func(x *term) *term { return x.withMeasures(change) })
	return &t
}

// both joins two conditions, of which the first may be nil.
func both(x, y *term) *term {
	if x == nil {
		return y
	}
	return connect(x, "and", y)
}

// ofAnchors returns a writer of conditions on the rows of all the measures in a figure.
func (w writer) ofAnchors(figure *term, owner *entity) writer {
	measures := each(readingsIn(figure), func(r reading) *metric { return r.metric })
	w = w.seenFrom(each(measures, func(m *metric) *entity { return m.anchor }), owner, anyPath)
	w.start = nil
	if all(measures, func(m *metric) bool { return m.anchor == measures[0].anchor && m.counted == nil }) {
		return w.startingAt(measures[0].anchor.row())
	}
	return w
}

// narrowed returns a metric with a filter.
func (w writer) narrowed(figure *term, owner *entity) *term {
	condition := w.ofAnchors(figure, owner).narrowing(100)
	narrowed := figure.withMeasures(func(m *metric) { m.narrowing = both(m.narrowing, condition) })
	return narrowed.spelled(figure.text + filterClause(condition)).as("metric with a filter")
}

// A summary is an aggregate of the rows of the stage before.
type summary struct {
	fold
	filter *term
}

func (f *summary) valueIn(s *scope, _ *term) value {
	members := keep(s.members, func(member *scope) bool { return member.passes(f.filter) })
	return f.of(each(members, func(member *scope) sample { return member.values(f.terms()) }))
}

func (w writer) summary() *term {
	f, text := w.anyFold()
	if w.chance(15) {
		f, text = fold{function: "count", argument: numeral("1")}, countOfAll
	}
	m := &summary{f, w.narrowing(20)}
	return &term{text: text + filterClause(m.filter), valueType: f.valueType(), facts: f.facts(), construct: f.construct(), meaning: m}
}
