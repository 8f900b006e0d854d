package oracle

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	gathered        = "gathered before joining"
	swept           = "window swept in one pass"
	withoutRewrites = "some rewrites left out"
)

// gathering matches an anchor that is aggregated in a subquery.
var gathering = regexp.MustCompile(`GROUP BY .*\n *\) AS "[^\n]*"\n *LEFT JOIN`)

// A tally counts cases by their outcomes and features.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func newTally() *tally { return &tally{counts: map[string]int{}} }

func (t *tally) add(names ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range names {
		t.counts[name]++
	}
}

func (t *tally) String() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&b, "\n%7d %s", t.counts[name], name)
	}
	return b.String()
}

// judge fails a run that proved too little.
func (t *tally) judge(tb testing.TB) {
	var blank evaluation
	blank.request, blank.grid = &request{}, &grid{scope: &scope{world: &world{}}}
	required := slices.Concat([]string{gathered, swept, withoutRewrites}, aggs, grains, ops, textOps, each(forms, func(f form) string { return string(f) }),
		slices.Collect(maps.Keys(blank.requestFeatures(nil, false))),
		slices.Collect(maps.Keys(blank.readingFeatures(reading{metric: &metric{fold: fold{argument: &term{}}, anchor: &entity{}}}, route{}))),
		slices.Collect(maps.Keys(joinFeatures(hop{join: &join{target: &entity{table: &table{}}}}))))
	t.require(tb, required)
}

// require fails a run in which too few cases had rows, or none had one of the features.
func (t *tally) require(tb testing.TB, features []string) {
	all := t.counts["right"] + t.counts["refused"] + t.counts["undecided"]
	if t.counts["refused"] > all/4 || t.counts["undecided"] > all/20 || t.counts["with rows"] < all*2/5 {
		tb.Errorf("of %d cases, %d were refused, %d undecided, and only %d had rows", all, t.counts["refused"], t.counts["undecided"], t.counts["with rows"])
	}
	for _, name := range features {
		if t.counts[name] == 0 {
			tb.Errorf("no case with rows had this feature: %s", name)
		}
	}
}

// features names what a case that had rows put to the test.
func (ev *evaluation) features(routes map[*metric]route, lines []line, again bool) []string {
	has := map[string]bool{"with rows": true, ev.grain: ev.grain != ""}
	note := func(features map[string]bool) {
		for name, present := range features {
			has[name] = has[name] || present
		}
	}
	note(ev.requestFeatures(lines, again))
	for _, f := range ev.filters {
		has[f.op] = true
	}
	for _, r := range ev.grid.readings {
		rt := routes[r.metric]
		has[r.metric.agg()], has[string(r.metric.anchor.table.form)] = true, true
		note(ev.readingFeatures(r, rt))
		for _, path := range slices.Concat(slices.Collect(maps.Values(rt.request)), rt.filters) {
			for _, h := range ev.world.along(r.metric.anchor, path) {
				note(joinFeatures(h))
			}
		}
	}
	return present(has)
}

func present(has map[string]bool) []string {
	maps.DeleteFunc(has, func(_ string, present bool) bool { return !present })
	return slices.Collect(maps.Keys(has))
}

func (ev *evaluation) requestFeatures(lines []line, again bool) map[string]bool {
	anchors := map[*entity]bool{}
	for m := range ev.populations {
		anchors[m.anchor] = true
	}
	anyLine := func(f func(line) bool) bool { return slices.ContainsFunc(lines, f) }
	return map[string]bool{
		"several anchors":             len(anchors) > 1,
		"several groups":              len(ev.groups) > 1,
		"group added by a split":      ev.splitGroups > 0,
		"overlapping groups":          ev.overlaps(lines),
		"NULL group":                  anyLine(func(l line) bool { return slices.Contains(l.group, nil) }),
		"infinite bucket":             anyLine(func(l line) bool { return isInfinite(l.bucket) }),
		"hour of uneven length":       ev.instants && ev.fill && ev.movesUnevenly(lines),
		"has none, over several hops": slices.ContainsFunc(slices.Collect(maps.Values(ev.populations)), func(p *population) bool { return p.hopsToNone > 1 }),
		"NULL bucket":                 ev.grain != "" && anyLine(func(l line) bool { return l.bucket == nil }),
		"filled bucket":               ev.fill && anyLine(func(l line) bool { return !l.backed }),
		"hours of instants":           ev.instants,
		"time zone":                   ev.timeZone != "" && ev.grain != "",
		"week start":                  ev.grain == "week" && ev.calendar.weekStart != 1,
		"closed range":                !ev.days.start.Equal(dawn) && !ev.days.end.Equal(dusk),
		"open range":                  ev.days.start.Equal(dawn) != ev.days.end.Equal(dusk),
		"time_dimension":              ev.timeDimension != "",
		"filter on a metric":          ev.having != nil,
		"metric that is unshown":      len(ev.named()) > len(ev.outputs()),
		"stored formula":              slices.ContainsFunc(ev.metrics, func(m *metric) bool { return m.formula != nil }),
		"order_by":                    ev.orderBy != nil && len(lines) > 1,
		"truncated":                   len(lines) > ev.offset+ev.limit,
		"offset":                      ev.offset > 0,
		"via":                         ev.via != nil,
		"shown SQL":                   again,
	}
}

// movesUnevenly reports whether the lines have hours that begin at different minutes.
func (ev *evaluation) movesUnevenly(lines []line) bool {
	minutes := map[int]bool{}
	for _, l := range lines {
		if t, ok := l.bucket.(time.Time); ok && !isInfinite(t) {
			minutes[t.UTC().Minute()] = true
		}
	}
	return len(minutes) > 1
}

func (ev *evaluation) readingFeatures(r reading, rt route) map[string]bool {
	m, shifted, fn := r.metric, r.isShifted(), ""
	if r.window != nil {
		fn = r.window.function
	}
	return map[string]bool{
		"expression":                           m.column() == nil,
		"anchor's filter":                      m.anchor.filters != nil,
		"metric's filter, joined":              slices.ContainsFunc(rt.filters, func(path []string) bool { return len(path) > 0 }),
		"joined time column":                   len(rt.timePath) > 0,
		"time in the stored zone":              rt.time != nil && rt.time.column.storedIn != nil && rt.time.column.storedIn.String() != ev.zone.String(),
		"inferred time column":                 rt.time != nil && m.time == nil && ev.timeDimension == "",
		"split, left one value":                !all(m.splits, func(f field) bool { return slices.Contains(ev.groups, f) }),
		"split snapshot":                       m.per != nil && m.splits != nil,
		"snapshot, last":                       m.per != nil && !m.first,
		"snapshot, first":                      m.per != nil && m.first,
		"snapshot in a window":                 m.per != nil && !r.plain(),
		"prior":                                shifted,
		"prior with no grain":                  shifted && ev.grain == "",
		"prior of part of a month, to its end": r.back.months > 0 && ev.grain == "" && ev.days.start.Day() != 1 && ev.days.end.Day() == 1 && !ev.days.end.Equal(dusk),
		"window over infinite times":           fn != "" && ev.world.endless,
		"prior of a window":                    shifted && fn != "",
		"running":                              fn == "running" && r.window.unit == "",
		"running within a unit":                fn == "running" && r.window.unit != "",
		"trailing":                             fn == "trailing",
		"window with no grain":                 fn != "" && ev.grain == "",
		"window of distinct count":             fn != "" && m.distinct,
		"total":                                r.total && len(ev.groups) > 0,
		"total of a window":                    r.total && len(ev.groups) > 0 && !r.plain(),
	}
}

func joinFeatures(h hop) map[string]bool {
	j, to, far := h.join, h.far(), h.farKeys()
	t, repeats := to.table, false
	for i, r := range t.rows {
		repeats = repeats || slices.ContainsFunc(t.rows[:i], func(o row) bool { return slices.EqualFunc(o.values(far), r.values(far), equal) })
	}
	return map[string]bool{
		"join to one":                 !repeats,
		"join to many":                repeats,
		"join wrongly declared":       repeats && h.isToOne(),
		"join of two collations":      slices.ContainsFunc(j.to, func(c *column) bool { return c.collation() != j.from[slices.Index(j.to, c)].collation() }),
		"join of citext":              slices.ContainsFunc(j.to, func(c *column) bool { return c.sqlType == citext && j.from[slices.Index(j.to, c)].sqlType == citext }),
		"join of char(n) and varchar": slices.ContainsFunc(j.to, func(c *column) bool { return c.isPadded() != j.from[slices.Index(j.to, c)].isPadded() }),
		"join on two columns":         len(far) > 1,
		"join to itself":              j.source == j.target,
		"join to a junction":          len(t.key) == 2 && len(far) == 1 && t.key[0].sqlType != "smallint",
		"join to a view":              t.form == view,
		"join to an inheritance":      t.form == inherited,
		"join to an empty table":      len(t.rows) == 0,
		"join to filtered entity":     to.filters != nil,
	}
}
