package suggest

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// How well a time column dates its rows, from the worst.
const (
	rankUnfit         = iota
	rankNeutral       // nothing speaks for or against it
	rankOptionalEvent // an event that some rows have not had
	rankCreation      // when the row was made
	rankEvent         // when the thing happened
	rankNamedForRow   // named after the thing, or part of its key
)

// isUpkeep reports whether a time says when a row was touched, and not when anything happened.
func isUpkeep(name string) bool {
	return names.IsUpkeep(name) || names.TimePhrase(name).Has(names.Times().Overwritten)
}

func timeRank(n *node, c *catalog.Column) int {
	times := names.Times()
	name := c.Name
	p := names.TimePhrase(n.withoutPrefix(name))
	core := p.Without(times.Generic, names.Keys().LastWords)
	switch {
	case isUpkeep(name) || p.Has(times.Plans):
		return rankUnfit
	case len(core) == 0, n.isAbout(core), len(core) == 1 && times.Starts[core[0]] && names.Tables().Scheduled[n.one.Last()],
		slices.Contains(n.table.PrimaryKey(), name):
		return rankNamedForRow
	case len(core) > 1 && core.Without(names.Periods().Lengths).Snake() == "end": // month_end
		return rankNeutral
	case slices.ContainsFunc(core, func(w string) bool { return times.LaterStages[w] || times.Exits[w] }):
		return rankUnfit
	case core.Has(times.Creation):
		return rankCreation
	case !core.Has(times.Events) && c.Profile != nil && 2*c.Profile.Nulls > c.Profile.Sampled:
		return rankUnfit
	case !core.Has(times.Events):
		return rankNeutral
	case c.Nullable:
		return rankOptionalEvent
	}
	return rankEvent
}

// isAbout reports whether the words are the node's noun or its verb: order or ordered.
func (n *node) isAbout(words names.Phrase) bool {
	said := words.Joined()
	return said == n.one.Joined() || slices.ContainsFunc(n.one, func(w string) bool {
		noun := names.Singular(w)
		ending, ok := strings.CutPrefix(said, strings.TrimSuffix(strings.TrimSuffix(noun, "ment"), "e"))
		verb := names.Times().Verbs[noun]
		return ok && (ending == "" || names.Times().VerbEndings[ending]) || w == n.one.Last() && verb != "" && strings.HasPrefix(said, verb)
	})
}

// A timeColumn is the column that dates a node's rows.
type timeColumn struct {
	ref    semantic.Ref
	column *catalog.Column
	rank   int
	// name is what the node would call it.
	name string
}

// bestTimeColumn returns the candidate of the highest rank. If two tie, it returns
// no column, so that the agent is asked to choose.
func bestTimeColumn(candidates []timeColumn) timeColumn {
	var top timeColumn
	for _, c := range candidates {
		if c.rank > top.rank {
			top = c
		} else if c.rank == top.rank {
			top = timeColumn{rank: top.rank}
		}
	}
	return top
}

func (b *builder) usableTime(t *catalog.Table, c *catalog.Column) bool {
	return c.Class().IsTime() && b.mayUse(t, c, policy.Range)
}

// ownTimeColumn looks among a node's columns, and its keys to a calendar table, unless its entity
// declares one.
func (b *builder) ownTimeColumn(n *node) timeColumn {
	if n.Time != "" {
		c := cmp.Or(n.table.MatchColumn(n.Time), &catalog.Column{Name: n.Time}) // it may be computed
		return timeColumn{semantic.Ref{Owner: n.Name, Column: c.Name}, c, rankNamedForRow, c.Name}
	}
	var candidates []timeColumn
	for _, c := range n.table.Columns {
		if b.datesRows(n, c) {
			candidates = append(candidates, timeColumn{semantic.Ref{Owner: n.Name, Column: c.Name}, c, timeRank(n, c), c.Name})
		}
	}
	for _, l := range n.parents {
		if len(l.to.one) != 1 || !names.Tables().Calendars[l.to.one[0]] || len(l.On) != 1 || l.to == n {
			continue
		}
		key := l.from.table.MatchColumn(l.On[0].Source)
		i := slices.IndexFunc(l.to.table.Columns, func(c *catalog.Column) bool { return b.usableTime(l.to.table, c) })
		if i >= 0 && key != nil && !key.Class().IsTime() {
			day := l.to.table.Columns[i]
			candidates = append(candidates, timeColumn{l.ref(day.Name), day, timeRank(n, key), names.KeyStem(n.withoutPrefix(key.Name)).Then("date").Snake()})
		}
	}
	return bestTimeColumn(candidates)
}

// ref names a column of the link's target. It uses the join's name if several joins
// lead to that entity.
func (l *link) ref(column string) semantic.Ref {
	if l.parallelLinks() != nil {
		return semantic.Ref{Owner: l.Name, Column: column}
	}
	return semantic.Ref{Owner: l.to.Name, Column: column}
}

// findDocument returns the link from a line to what it is a line of, such as an
// invoice, or nil if the node's rows are not lines.
func (b *builder) findDocument(n *node) *link {
	tables := names.Tables()
	unitPrice, _ := b.priceAndQuantity(n)
	priced := unitPrice != nil
	lined := tables.Lines[n.one.Last()] || tables.Lines[n.one.First()] && len(n.one) > 1
	var named, dated []*link
	for _, l := range n.parents {
		if l.to == n || l.role() != nil || l.to.table.People {
			continue
		}
		own := n.one.Without(tables.Lines).Joined()
		parent, isDocument := l.to.one.Joined(), tables.Documents[l.to.mainNoun()]
		if lined && own != "" && strings.HasPrefix(parent, own) || priced && isDocument && strings.HasPrefix(n.one.Joined(), parent) {
			named = append(named, l)
		} else if (lined || priced) && (isDocument || b.ownTimeColumn(l.to).rank >= rankEvent) {
			dated = append(dated, l)
		}
	}
	if named == nil {
		named = dated
	}
	if len(named) != 1 {
		return nil
	}
	return named[0]
}

// timeColumnOf returns what dates a node's rows. An invoice's line is dated by the
// invoice, and not by its own created_at, so that the totals of the two agree.
func (b *builder) timeColumnOf(n *node) timeColumn {
	own, document := b.ownTimeColumn(n), n.document
	if document == nil || own.rank > rankCreation {
		return own
	}
	if c := b.ownTimeColumn(document.to); c.column != nil {
		if c.ref.Owner == document.to.Name {
			c.ref, c.name = document.ref(c.ref.Column), document.to.words(c.name).Snake()
		}
		return c
	}
	return own
}
