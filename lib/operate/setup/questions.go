package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/query/request"
)

// A question is something to ask an agent, with the call that answers it.
type question struct {
	text string
	call request.GetMetric
}

// A form makes questions of one kind about a metric, the best first.
type form func(mt *model.Metric, guard *policy.Guard) []question

const (
	wantedQuestions = 3
	// triedMetrics bounds the search in a large catalog.
	triedMetrics = 50
)

// propose returns questions that compile, of different forms and about
// different metrics as far as there are any. It asks about a calendar or a
// lookup table only if nothing else can be asked.
func propose(m *model.Model, guard *policy.Guard) []question {
	compiler := query.Compiler{Model: m, Guard: guard}
	if chosen := choose(compiler, slices.DeleteFunc(ranked(m), isOfReferenceTable)); chosen != nil {
		return chosen
	}
	return choose(compiler, ranked(m))
}

func choose(compiler query.Compiler, metrics []*model.Metric) (chosen []question) {
	metrics = metrics[:min(len(metrics), triedMetrics)]
	usable := func(q question) bool {
		_, err := compiler.Compile(q.call)
		return err == nil && !slices.ContainsFunc(chosen, func(c question) bool { return c.text == q.text })
	}
	for _, ask := range []form{byMonth, bySlice, leader, total, total, total} {
		for i, mt := range metrics {
			questions := ask(mt, compiler.Guard)
			if j := slices.IndexFunc(questions, usable); j >= 0 {
				chosen, metrics = append(chosen, questions[j]), append(slices.Delete(metrics, i, i+1), mt)
				break
			}
		}
		if len(chosen) == wantedQuestions {
			break
		}
	}
	return chosen
}

// ranked returns the working metrics, beginning with those that a person is
// likeliest to ask about: those that someone wrote, then amounts and counts
// over time, on tables with many rows.
func ranked(m *model.Model) []*model.Metric {
	metrics := slices.DeleteFunc(slices.Clone(m.Metrics.All), func(mt *model.Metric) bool {
		return mt.Broken() != nil || mt.Anchor == nil || mt.Anchor.Table.Unreadable
	})
	appeal := func(mt *model.Metric) (n int) {
		sums := mt.Def.Measure.Agg == semantic.Sum
		for _, has := range []bool{
			rows(mt.Anchor.Table) > 0, !isOfReferenceTable(mt), mt.Def.Origin != semantic.Suggested,
			!mt.Anchor.Table.IsView(), mt.Time != nil, sums || mt.Def.Measure.Agg == semantic.Count,
			sums && mt.Measure.Type().Class != catalog.Integer, len(mt.Anchor.Key()) == 1,
		} {
			n *= 2
			if has {
				n++
			}
		}
		return n
	}
	appeals := make(map[*model.Metric]int, len(metrics))
	for _, mt := range metrics {
		appeals[mt] = appeal(mt)
	}
	slices.SortStableFunc(metrics, func(a, b *model.Metric) int {
		return cmp.Or(appeals[b]-appeals[a], larger(a.Anchor.Table, b.Anchor.Table), len(b.Anchor.Hops)-len(a.Anchor.Hops))
	})
	return metrics
}

// maxLookupRows is the size up to which a table that others refer to is a list of kinds.
const maxLookupRows = 30

// isOfReferenceTable reports whether a metric is of a calendar, or counts a lookup
// table. A lookup table holds no people and belongs to nothing, and is undated or
// a short list.
func isOfReferenceTable(mt *model.Metric) bool {
	e := mt.Anchor
	belongs := len(e.Table.ForeignKeys) > 0 || slices.ContainsFunc(e.Hops, func(h *model.Hop) bool { return h.ToOne })
	lookup := !e.Table.People && !belongs && (mt.Time == nil || len(e.Hops) > 0 && rows(e.Table) <= maxLookupRows)
	ofTime := mt.Time != nil && slices.Equal(e.Identity, []*catalog.Column{mt.Time.Column})
	return isCalendar(e.Table) || mt.Def.Measure.Agg == semantic.Count && (lookup || ofTime)
}

func isCalendar(t *catalog.Table) bool {
	name := names.Words(t.Name)
	return slices.Contains(name, "spine") || !slices.ContainsFunc(name, func(w string) bool { return !names.Tables().CalendarWords[names.Singular(w)] })
}

func words(name string) string {
	return cmp.Or(strings.Join(slices.DeleteFunc(names.Words(name), names.Tables().Unspoken.Has), " "), name)
}

func total(mt *model.Metric, _ *policy.Guard) []question {
	return []question{{fmt.Sprintf("What is the %s?", words(mt.Name)), request.GetMetric{Name: mt.Name}}}
}

func byMonth(mt *model.Metric, _ *policy.Guard) []question {
	if mt.Time == nil {
		return nil
	}
	return []question{{fmt.Sprintf("What was the %s in each month?", words(mt.Name)), request.GetMetric{Name: mt.Name, Options: request.Options{TimeGrain: string(semantic.Month)}}}}
}

// bySlice groups by a column with a few values, such as a status.
func bySlice(mt *model.Metric, guard *policy.Guard) (questions []question) {
	for _, g := range groupings(mt, guard) {
		p := g.column.Profile
		few := p != nil && p.Distinct > 1 && p.Distinct <= 30 && 2*p.Distinct <= p.Sampled-p.Nulls
		if few || p == nil && (g.column.Class() == catalog.Enum || g.noun("status", "state", "type", "kind", "category")) {
			questions = append(questions, question{
				fmt.Sprintf("How does the %s split by %s?", words(mt.Name), g.label()), request.GetMetric{Name: mt.Name, GroupBy: []string{g.ref()}},
			})
		}
	}
	return questions
}

// leader ranks the related things that have a name.
func leader(mt *model.Metric, guard *policy.Guard) (questions []question) {
	for _, g := range groupings(mt, guard) {
		p := g.column.Profile
		unique := p == nil || 10*p.Distinct >= 9*p.Sampled
		if g.entity != mt.Anchor && !g.entity.Table.People && unique && g.noun("name", "title") {
			questions = append(questions, question{
				fmt.Sprintf("Which %s has the highest %s?", words(g.entity.Name), words(mt.Name)),
				request.GetMetric{Name: mt.Name, GroupBy: []string{g.ref()}, OrderBy: []request.Order{{Column: mt.Name, Direction: "desc"}}, Limit: new(1)},
			})
		}
	}
	return questions
}

// A grouping is a column of words whose values may be shown.
type grouping struct {
	entity *model.Entity
	column *catalog.Column
}

// maxHops is how far from its anchor a question looks for a column.
const maxHops = 3

// groupings returns those of the anchor and of what it belongs to, nearest first.
func groupings(mt *model.Metric, guard *policy.Guard) (found []grouping) {
	for v := range mt.Anchor.Walk(func(from *model.Visit, hop *model.Hop) bool {
		goesOn := from.Depth == 0 || from.Depth < maxHops && !from.Node.Table.People // nobody asks about a customer's manager's city
		return goesOn && hop.ToOne && hop.To.Table != nil && !hop.To.Table.Unreadable && !isCalendar(hop.To.Table)
	}) {
		e := v.Node
		for _, c := range e.Table.Columns {
			filtered := slices.ContainsFunc(mt.Filters, func(f model.Filter) bool { return f.Column == c })
			if class := c.Class(); (class == catalog.Text || class == catalog.Enum) && !filtered && guard.Decide(c, policy.Show) == policy.Allow {
				found = append(found, grouping{e, c})
			}
		}
	}
	return found
}

func (g grouping) ref() string {
	return semantic.Ref{Owner: g.entity.Name, Column: g.column.Name}.String()
}

func (g grouping) label() string {
	entity, column := words(g.entity.Name), words(g.column.Name)
	if strings.HasPrefix(column, entity) {
		return column
	}
	return entity + " " + column
}

// noun reports whether the column is called one of the nouns, alone or after
// its entity's name.
func (g grouping) noun(nouns ...string) bool {
	return slices.Contains(nouns, strings.TrimPrefix(g.label(), words(g.entity.Name)+" "))
}
