package exchange

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
)

const (
	fillsPerWorld    = 3
	questionsPerFill = 12
	// draws is how often rows or a question are drawn in search of a hard case.
	draws = 20
)

func TestAnswersAreThoseOfTheNaiveTable(t *testing.T) {
	required := slices.Concat(slices.Collect(maps.Keys(table{}.cases(nil, 0))), slices.Collect(maps.Keys(new(question{subject: new(subject)}).cases(answer{}))))
	eachWorld(t, required, func(t *testing.T, w *world, seen *tally) {
		agent, db := w.serve(t, w.dml(asStored), w.chance(30))
		met := novelty{}
		for range fillsPerWorld {
			w.fillWithNewCases(met)
			db.Exec(t, w.dml(asStored))
			for _, s := range w.subjects {
				for _, table := range s.tables() {
					table.checkPeople(t, w.ask(t, agent, w.wholeOf(table), seen), w.minPeople)
					seen.note(table.cases(table.cells(w.minPeople), w.minPeople))
					seen.add("tables", 1)
				}
			}
			for range questionsPerFill {
				w.ask(t, agent, w.questionWithNewCases(met), seen)
			}
		}
	})
}

// A novelty holds the cases that a world has had. Drawing until there is a new one lets a short run have the rare ones.
type novelty map[string]bool

// add takes in the cases that hold, and reports whether any is new.
func (n novelty) add(cases map[string]bool) bool {
	before := len(n)
	for name, holds := range cases {
		if holds {
			n[name] = true
		}
	}
	return len(n) > before
}

func (w *world) fillWithNewCases(met novelty) {
	for range draws {
		w.fill()
		isNew := false
		for _, s := range w.subjects {
			for _, t := range s.tables() {
				isNew = met.add(t.cases(t.cells(w.minPeople), w.minPeople)) || isNew
			}
		}
		if isNew {
			return
		}
	}
}

func (w *world) questionWithNewCases(met novelty) (q *question) {
	for range draws {
		q = w.newQuestion()
		if met.add(q.cases(q.answer(w.minPeople))) {
			break
		}
	}
	return q
}

// ask compares the product's answer to a question with the naive one, and returns the product's rows.
func (w *world) ask(t *testing.T, agent *agenttest.Agent, q *question, seen *tally) []*line {
	t.Helper()
	call, want := q.call(w.dice), q.answer(w.minPeople)
	reply := agent.Call(t, call.tool, call.arguments)
	got := q.linesOf(reply)
	const format = "%v, with the rows %v"
	if got, want := fmt.Sprintf(format, reply.Get("status"), got), fmt.Sprintf(format, want.status(call.tool), want.lines); got != want {
		t.Errorf("%s\n got %s\nwant %s\nbreakdown %v, split %v, %d people\n%s", call, got, want,
			each(q.breakdown, func(f *field) string { return f.text }), q.split != nil, w.minPeople, reply.Get("error.message"))
	}
	seen.note(q.cases(want))
	seen.add(call.tool, 1)
	return got
}

func (q *question) linesOf(reply gjson.Result) []*line {
	keys := len(q.keys())
	if q.restaged {
		keys = 1
	}
	return each(reply.Get("data.rows").Array(), func(row gjson.Result) *line {
		var values []string
		for _, v := range row.ForEach {
			switch v.Type {
			case gjson.String:
				day, _, _ := strings.Cut(v.Str, "T00:00:00")
				values = append(values, day)
			case gjson.Number:
				values = append(values, spellNumber(v.Num))
			default:
				values = append(values, v.Raw)
			}
		}
		return &line{values[:keys], values[keys:]}
	})
}

// checkPeople fails unless each line of the whole table, as the product gave it, rests on enough
// people. It asks nothing of how cells are pooled: the pool is all the rows that no other line has.
func (t table) checkPeople(tb testing.TB, lines []*line, minPeople int) {
	tb.Helper()
	behind := map[*line][]*row{}
	for _, rows := range groupBy(t.included(), t.fields()) {
		keys := valuesOf(rows[0], t.fields())
		at := slices.IndexFunc(lines, func(l *line) bool { return slices.Equal(l.keys, keys) })
		if at < 0 {
			at = slices.IndexFunc(lines, func(l *line) bool { return l.isPool() && slices.Equal(l.keys[:len(t.splits)], keys[:len(t.splits)]) })
		}
		if at >= 0 {
			behind[lines[at]] = append(behind[lines[at]], rows...)
		}
	}
	for _, l := range lines {
		if n := t.headcount(behind[l]); n < minPeople && l.values[0] != null {
			tb.Errorf("in the table of %v, %v rests on %d people, of %d", each(t.fields(), func(f *field) string { return f.text }), l, n, minPeople)
		}
	}
}

// cases says which of the hard ones a table has.
func (t table) cases(cells []cell, minPeople int) map[string]bool {
	var groups [][]*row
	if cells != nil {
		groups = groupBy(t.included(), t.fields())
	}
	hasManyRowsOf := func(people int) bool {
		return slices.ContainsFunc(groups, func(rows []*row) bool { return t.headcount(rows) == people && len(t.counting(rows)) > minPeople })
	}
	has := func(holds func(cell) bool) bool { return slices.ContainsFunc(cells, holds) }
	return map[string]bool{
		"table with no rows":                 cells == nil,
		"table with no pool":                 cells != nil && !has(func(c cell) bool { return c.pooled }),
		"cell of 4 people with many rows":    minPeople == 5 && hasManyRowsOf(4),
		"cell of 5 people with many rows":    minPeople == 5 && hasManyRowsOf(5),
		"cell of 69 people with many rows":   minPeople == 70 && hasManyRowsOf(69),
		"cell of 70 people with many rows":   minPeople == 70 && hasManyRowsOf(70),
		"cell of nobody, where one would do": minPeople == 1 && has(func(c cell) bool { return c.pooled }),
		"pool that is large enough":          has(func(c cell) bool { return c.pooled && !c.withheld && c.tookIn == nil }),
		"pool that is withheld":              has(func(c cell) bool { return c.withheld }),
		"pool that takes in a cell":          has(func(c cell) bool { return c.tookIn != nil }),
		"pool with many rows and too few people": has(func(c cell) bool {
			return c.tookIn != nil && len(t.counting(c.rows))-len(t.counting(c.tookIn)) >= minPeople
		}),
		"tie for the smallest cell": has(func(pool cell) bool {
			return pool.tookIn != nil && t.splits == nil && has(func(c cell) bool { return !c.pooled && len(t.counting(c.rows)) == len(t.counting(pool.tookIn)) })
		}),
		"pools of several splits": len(keep(cells, func(c cell) bool { return c.pooled })) > 1,
		"cell that one way to count people finds small": slices.ContainsFunc(groups, func(rows []*row) bool {
			return t.headcount(rows) < minPeople && countPeople(t.counting(rows), t.people[0]) >= minPeople
		}),
	}
}

// cases says which of the hard ones a question is. Only an answer with rows counts.
func (q *question) cases(a answer) map[string]bool {
	has := func(holds func(measure) bool) bool { return a.lines != nil && slices.ContainsFunc(q.measures, holds) }
	return map[string]bool{
		"answer that is whole":      a.lines != nil && !a.incomplete,
		"answer with a pool":        slices.ContainsFunc(a.lines, (*line).isPool),
		"answer with no rows":       a.lines == nil,
		"answer with a condition":   a.lines != nil && q.where != nil,
		"answer by time_grain":      a.lines != nil && q.grain != "",
		"answer within time_range":  a.lines != nil && q.during != nil,
		"answer of a later stage":   a.lines != nil && q.restaged,
		"count of people":           has(func(m measure) bool { return m.aggregate == peopleOf }),
		"scaled amount":             has(func(m measure) bool { return m.aggregate == scaledOf }),
		"open amount by cells":      has(func(m measure) bool { return m.amount != nil && !isConfidential(m.amount) && q.tableOf(m) != nil }),
		"open figure beside cells":  has(func(m measure) bool { return q.tableOf(m) == nil }),
		"figure with a filter":      has(func(m measure) bool { return m.filter != nil }),
		"total":                     has(func(m measure) bool { return m.window == "total" }),
		"prior or running":          has(func(m measure) bool { return reading{measure: m}.looksBack() }),
		"answer of a second entity": a.lines != nil && q.seniors != nil,
	}
}
