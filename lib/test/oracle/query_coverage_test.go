package oracle

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"sb/lib/query"
)

// constructs lists those that a run must put to the test.
const constructs = `+, -, *, /, %, minus, abs, div, floor, ceil, trunc, round, round to digits,
cast to int, cast to float, cast to numeric, cast to text, cast to date, cast to timestamp, cast to timestamptz,
lower, upper, length, left, right, substring, trim, replace, split_part, position, lpad, concat, ||, JSON key,
=, <>, <, <=, >, >=, in, not in, between, is null, is not null, is distinct from, is not distinct from, is true or false,
like, not like, ilike, ~, !~*, contains, starts_with, and, or, not, constant date,
case, simple case, coalesce, nullif, greatest, least,
date_trunc to hour, date_trunc to day, date_trunc to week, date_trunc to month, date_trunc to fiscal_quarter, date_trunc to fiscal_year,
extract year, extract dow, extract hour, extract week, at time zone, date plus days, time plus interval, hours between,
count, count distinct, count(*), count(entity.*), sum, sum distinct, avg, min, max, median, percentile, percentile_disc, mode,
variance, first, last, string_agg, bool_and, bool_or, metric with a filter,
prior, running, trailing, total, total that keeps groups,
row_number over, rank over, dense_rank over, percent_rank over, cume_dist over, ntile over, lag over, lead over,
first_value over, last_value over, nth_value over, sum over, count over, avg over, min over,
exists, exists over several hops, exists with an alias, exists among an entity's rows,
aggregate in a column, correlated aggregate in a column, metric in a column,
bare name, role, chain, star, column that a key settles, order by place`

// judgeQueries fails a run that proved too little.
func (t *tally) judgeQueries(tb testing.TB) {
	blank := &stage{world: &world{}, compiler: &query.Compiler{}}
	required := strings.Split(strings.ReplaceAll(constructs, "\n", " "), ", ")
	required = slices.AppendSeq(required, maps.Keys(blank.callFeatures(&queryCall{stages: []*clauses{{}}}, nil)))
	if n := t.counts["refused: "+tooLarge]; n > t.counts["right"]/30 {
		tb.Errorf("%d calls were too large", n)
	}
	t.require(tb, append(required, "refused: "+sumOfLevel, "refused: "+repeatedKeyRefusal))
}

// queryFeatures names what a call that had rows put to the test.
func (s *stage) queryFeatures(q *queryCall, rows []record) []string {
	has := s.callFeatures(q, rows)
	has["with rows"] = true
	for t := range walk(reached(q)...) {
		has[t.construct] = t.construct != ""
	}
	return present(has)
}

// reached returns the terms on which the answer rests: the call's own, and those of the columns that they read.
func reached(q *queryCall) []*term {
	terms := q.terms()
	terms = terms[:len(terms)-len(q.lets)]
	for i := 0; i < len(terms); i++ {
		for _, r := range meanings[reference](terms[i]) {
			if c := r.column.computed; c != nil && !slices.Contains(terms, c.term) {
				terms = append(terms, c.term)
			}
		}
	}
	return terms
}

func (s *stage) callFeatures(q *queryCall, rows []record) map[string]bool {
	first, terms, measures := q.first(), reached(q), each(q.readings(), func(r reading) *metric { return r.metric })
	references, windows := meanings[reference](terms...), meanings[*over](terms...)
	var hops []hop
	for _, r := range references {
		p, _ := s.pathTo(q.anchor(), r.place)
		hops = append(hops, p...)
	}
	anyStage := func(f func(*clauses) bool) bool { return slices.ContainsFunc(q.stages, f) }
	anyMeasure := func(f func(*metric) bool) bool { return slices.ContainsFunc(measures, f) }
	anyHop := func(f func(hop) bool) bool { return slices.ContainsFunc(hops, f) }
	anyColumn := func(f func(*column) bool) bool {
		return slices.ContainsFunc(references, func(r reference) bool { return f(r.column) })
	}
	anyComputed := func(f func(*computation) bool) bool {
		return anyColumn(func(c *column) bool { return c.computed != nil && f(c.computed) })
	}
	hasFrame := func(unit string) bool {
		return slices.ContainsFunc(windows, func(o *over) bool { return o.frame != nil && o.frame.unit == unit })
	}
	hasExists := func(t *term) bool { return withMeaning[*subquery](t) != nil }
	return map[string]bool{
		"listing":                    q.listed != nil,
		"listing across a to-many":   q.listed != nil && !all(meanings[reference](first.results()...), func(r reference) bool { return s.allReach([]*entity{q.listed}, r.place, path.isToOne) }),
		"listing with a grain":       q.listed != nil && q.grain != "",
		"from adds groups":           q.from != nil && first.groups != nil && anyMeasure(func(m *metric) bool { return m.anchor != q.from }),
		"from is inferred":           q.from == nil && slices.ContainsFunc(namedIn(terms...), func(t *term) bool { return t.construct == countOfAll || t.construct == bareName }),
		"several anchors":            anyMeasure(func(m *metric) bool { return m.anchor != measures[0].anchor }),
		"metric beside an aggregate": anyMeasure(func(m *metric) bool { return (m.name == "") != (measures[0].name == "") }),
		"aggregate of a far side":    anyMeasure(func(m *metric) bool { return m.counted != nil }),
		"aggregate with a filter":    anyMeasure(func(m *metric) bool { return m.name == "" && m.narrowing != nil }),
		"exists in a filter":         anyMeasure(func(m *metric) bool { return hasExists(m.narrowing) }),
		"exists in a column":         anyComputed(func(c *computation) bool { return hasExists(c.term) }),
		"exists within exists":       slices.ContainsFunc(meanings[*subquery](terms...), func(q *subquery) bool { return hasExists(q.where) }),
		"let":                        anyComputed(func(c *computation) bool { return c.isLet }),
		"aggregate that reads another": anyComputed(func(c *computation) bool {
			return slices.ContainsFunc(meanings[reference](withMeaning[*rollup](c.term)...), func(r reference) bool {
				return r.column.computed != nil && meanings[*rollup](r.column.computed.term) != nil
			})
		}),
		"computed column":    anyComputed(func(c *computation) bool { return !c.isLet }),
		"window in a column": anyComputed(func(c *computation) bool { return hasWindow(c.term) }),
		"frame of rows":      hasFrame("rows"),
		"frame of groups":    hasFrame("groups"),
		"frame of a range":   hasFrame("range"),
		"having before windows": anyStage(func(c *clauses) bool {
			return !all(conjuncts(c.having), hasWindow) && slices.ContainsFunc(c.results(), hasWindow)
		}),
		"having after windows":        anyStage(func(c *clauses) bool { return hasWindow(c.having) }),
		"distinct":                    anyStage(func(c *clauses) bool { return c.distinct }),
		"later stage that aggregates": anyStage(func(c *clauses) bool { return c != first && c.aggregates }),
		"later stage that keeps all":  anyStage(func(c *clauses) bool { return c.keepsAll }),
		"limit of an earlier stage":   anyStage(func(c *clauses) bool { return c != q.last() && c.limit > 0 }),
		"limit reached":               len(rows) > q.offset+q.limit(),
		"offset":                      q.offset > 0,
		"group added by a split":      first.isSplitAdded,
		"split in a later stage":      anyStage(func(c *clauses) bool { return c != first && c.splitter != nil }),
		"metric with a where":         anyMeasure(func(m *metric) bool { return m.where != nil }),
		"formula with aggregates": anyMeasure(func(m *metric) bool {
			return slices.ContainsFunc(s.metrics, func(f *metric) bool { return f.name == m.name && f.formula != nil })
		}),
		"snapshot":                     anyMeasure(func(m *metric) bool { return m.per != nil }),
		"active by bucket":             q.grain != "" && anyMeasure(func(m *metric) bool { return m.active != nil }),
		"active with no grain":         q.grain == "" && anyMeasure(func(m *metric) bool { return m.active != nil }),
		"fiscal grain":                 strings.HasPrefix(q.grain, "fiscal") && s.calendar.fiscalShift > 0,
		"fill":                         q.fill,
		"time_dimension":               q.dimension != nil,
		"timestamp in the stored zone": anyColumn(func(c *column) bool { return c.storedIn != nil }),
		"entity with a where":          anyHop(func(h hop) bool { return h.far().where != nil }),
		"join with a where":            anyHop(func(h hop) bool { return h.where != nil }),
		"join on a computed key":       anyHop(func(h hop) bool { return h.from[len(h.from)-1].computed != nil }),
		"join only declared to-one":    anyHop(func(h hop) bool { return h.isToOne() && !h.isProven() }),
		"self-join in reverse":         anyHop(func(h hop) bool { return h.back && h.source == h.target }),
		withoutRewrites:                s.compiler.Rewrites != nil,
	}
}

// anchor returns the entity that is listed, or that of the first figure.
func (q *queryCall) anchor() *entity {
	if q.listed != nil {
		return q.listed
	}
	return q.readings()[0].metric.anchor
}
