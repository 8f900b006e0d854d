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
	call request.Query
}

// A figure is what a question is about: a metric, or the number of an entity's rows.
type figure struct {
	// words name it in a question, and item selects it under its name.
	words, item, name string
	entity            *model.Entity
	// metric is nil for a count of rows.
	metric *model.Metric
}

func (f figure) isDated() bool {
	return f.entity.Def.Time != "" || f.metric != nil && (f.metric.Time != nil || f.metric.Def.Active != nil)
}

func (f figure) query(groups ...string) request.Query {
	return request.Query{Stage: request.Stage{Select: append(groups, f.item)}}
}

// A form makes questions of one kind about a figure, the best first.
type form func(f figure, guard *policy.Guard) []question

const (
	wantedQuestions = 3
	// triedFigures bounds the search in a large catalog.
	triedFigures = 50
)

// propose returns questions that compile, of different forms and about
// different figures as far as there are any. It asks about a calendar or a
// lookup table only if nothing else can be asked.
func propose(m *model.Model, guard *policy.Guard) []question {
	compiler := query.Compiler{Model: m, Guard: guard}
	if chosen := choose(compiler, slices.DeleteFunc(ranked(m), isOfReferenceTable)); chosen != nil {
		return chosen
	}
	return choose(compiler, ranked(m))
}

func choose(compiler query.Compiler, figures []figure) (chosen []question) {
	figures = figures[:min(len(figures), triedFigures)]
	usable := func(q question) bool {
		_, err := compiler.Compile(q.call)
		return err == nil && !slices.ContainsFunc(chosen, func(c question) bool { return c.text == q.text })
	}
	for _, ask := range []form{byMonth, bySlice, leader, total, total, total} {
		for i, f := range figures {
			questions := ask(f, compiler.Guard)
			if j := slices.IndexFunc(questions, usable); j >= 0 {
				chosen, figures = append(chosen, questions[j]), append(slices.Delete(figures, i, i+1), f)
				break
			}
		}
		if len(chosen) == wantedQuestions {
			break
		}
	}
	return chosen
}

// ranked returns the working metrics and the counts, beginning with those that a person is
// likeliest to ask about: metrics that someone wrote, then sums, over time, on tables with many rows.
func ranked(m *model.Model) (figures []figure) {
	for _, mt := range m.Metrics.All {
		if mt.Broken() == nil && mt.Anchor != nil && !mt.Anchor.Table.Unreadable {
			figures = append(figures, figure{words(mt.Name), mt.Name, mt.Name, mt.Anchor, mt})
		}
	}
	for _, e := range m.Entities.All {
		if many := names.PhraseOf(names.Singular(words(e.Name))).Plural(); e.Broken() == nil && !e.Table.Unreadable {
			figures = append(figures, figure{"number of " + many.String(), "count(" + catalog.Spell(e.Name) + ".*) as n", "n", e, nil})
		}
	}
	appeals := make(map[figure]int, len(figures))
	for _, f := range figures {
		isMetric := f.metric != nil
		for _, has := range []bool{
			f.entity.Table.Rows() > 0, !isOfReferenceTable(f), isMetric && f.metric.Def.Origin != semantic.Suggested,
			!f.entity.Table.IsView(), f.isDated(), isMetric && f.metric.Def.Measure.Agg == semantic.Sum, len(f.entity.Key()) == 1,
		} {
			appeals[f] *= 2
			if has {
				appeals[f]++
			}
		}
	}
	slices.SortStableFunc(figures, func(a, b figure) int {
		return cmp.Or(appeals[b]-appeals[a], larger(a.entity.Table, b.entity.Table), len(b.entity.Hops)-len(a.entity.Hops))
	})
	return figures
}

// maxLookupRows is the size up to which a table that others refer to is a list of kinds.
const maxLookupRows = 30

// isOfReferenceTable reports whether a figure is of a calendar, or counts a lookup
// table. A lookup table holds no people and belongs to nothing, and is undated or
// a short list.
func isOfReferenceTable(f figure) bool {
	e := f.entity
	belongs := len(e.Table.ForeignKeys) > 0 || slices.ContainsFunc(e.Hops, func(h *model.Hop) bool { return h.ToOne })
	lookup := !e.Table.People && !belongs && (!f.isDated() || len(e.Hops) > 0 && e.Table.Rows() <= maxLookupRows)
	ofTime := len(e.Identity) == 1 && e.Identity[0].Class().IsTime()
	return isCalendar(e.Table) || (f.metric == nil || f.metric.Def.Measure.Agg == semantic.Count) && (lookup || ofTime)
}

func isCalendar(t *catalog.Table) bool {
	name := names.Words(t.Name)
	return slices.Contains(name, "spine") || !slices.ContainsFunc(name, func(w string) bool { return !names.Tables().CalendarWords[names.Singular(w)] })
}

func words(name string) string {
	return cmp.Or(strings.Join(slices.DeleteFunc(names.Words(name), names.Tables().Unspoken.Has), " "), name)
}

func total(f figure, _ *policy.Guard) []question {
	return []question{{fmt.Sprintf("What is the %s?", f.words), f.query()}}
}

func byMonth(f figure, _ *policy.Guard) []question {
	if !f.isDated() {
		return nil
	}
	call := f.query()
	call.TimeGrain = string(semantic.Month)
	return []question{{fmt.Sprintf("What was the %s in each month?", f.words), call}}
}

// bySlice groups by a column with a few values, such as a status.
func bySlice(f figure, guard *policy.Guard) (questions []question) {
	for _, g := range groupings(f, guard) {
		p := g.column.Profile
		few := p != nil && p.Distinct > 1 && p.Distinct <= 30 && 2*p.Distinct <= p.Sampled-p.Nulls
		if few || p == nil && (g.column.Class() == catalog.Enum || g.noun("status", "state", "type", "kind", "category")) {
			questions = append(questions, question{fmt.Sprintf("How does the %s split by %s?", f.words, g.label()), f.query(g.ref())})
		}
	}
	return questions
}

// leader ranks the related things that have a name.
func leader(f figure, guard *policy.Guard) (questions []question) {
	for _, g := range groupings(f, guard) {
		p := g.column.Profile
		unique := p == nil || 10*p.Distinct >= 9*p.Sampled
		if g.entity != f.entity && !g.entity.Table.People && unique && g.noun("name", "title") {
			call := f.query(g.ref())
			call.OrderBy, call.Limit = []string{f.name + " desc"}, new(1)
			questions = append(questions, question{fmt.Sprintf("Which %s has the highest %s?", words(g.entity.Name), f.words), call})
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
func groupings(f figure, guard *policy.Guard) (found []grouping) {
	for v := range f.entity.Walk(func(from *model.Visit, hop *model.Hop) bool {
		goesOn := from.Depth == 0 || from.Depth < maxHops && !from.Node.Table.People // nobody asks about a customer's manager's city
		return goesOn && hop.ToOne && hop.To.Table != nil && !hop.To.Table.Unreadable && !isCalendar(hop.To.Table)
	}) {
		e := v.Node
		for _, c := range e.Table.Columns {
			filtered := f.metric != nil && slices.ContainsFunc(f.metric.Filters, func(own model.Filter) bool { return own.Column == c })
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
