package suggest

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// How well a time column dates its rows, from the worst.
const (
	unfit      = iota
	someTime   // nothing speaks for or against it
	maybeEvent // an event that some rows have not had
	creation   // when the row was made
	event      // when the thing happened
	eponymous  // named after the thing, or part of its key
)

// isUpkeep reports whether a time says when a row was touched, and not when anything happened.
func isUpkeep(name string) bool {
	return names.IsUpkeep(name) || names.TimePhrase(name).Has(names.Times().Overwritten)
}

func timeRank(n *node, c *catalog.Column) int {
	name := c.Name
	p := names.TimePhrase(n.bare(name))
	core := p.Without(names.Times().Generic, names.Keys().LastWords)
	switch {
	case isUpkeep(name) || p.Has(names.Times().Plans):
		return unfit
	case len(core) == 0, n.isAbout(core), len(core) == 1 && names.Times().Starts[core[0]] && names.Tables().Scheduled[n.one.Last()],
		slices.Contains(n.table.PrimaryKey(), name):
		return eponymous
	case slices.ContainsFunc(core, func(w string) bool { return names.Times().Stages[w] != "" || names.Times().Exits[w] }):
		return unfit
	case core.Has(names.Times().Creation):
		return creation
	case !core.Has(names.Times().Events) && c.Profile != nil && 2*c.Profile.Nulls > c.Profile.Sampled:
		return unfit
	case !core.Has(names.Times().Events):
		return someTime
	case c.Nullable:
		return maybeEvent
	}
	return event
}

// isAbout reports whether the words are the node's noun or its verb: order or ordered.
func (n *node) isAbout(words names.Phrase) bool {
	said := words.Joined()
	return said == n.one.Joined() || slices.ContainsFunc(n.one, func(w string) bool {
		noun := names.Singular(w)
		ending, ok := strings.CutPrefix(said, strings.TrimSuffix(strings.TrimSuffix(noun, "ment"), "e"))
		return ok && (ending == "" || names.Times().VerbEndings[ending]) || w == n.one.Last() && names.Times().Verbs[noun] != "" && strings.HasPrefix(said, names.Times().Verbs[noun])
	})
}

// A clock is the column that dates a node's rows.
type clock struct {
	ref    semantic.Ref
	column *catalog.Column
	rank   int
}

// best keeps the clock of the highest rank. Of two equals it keeps neither, so
// that the agent is asked to choose.
func best(clocks []clock) clock {
	var top clock
	for _, c := range clocks {
		if c.rank > top.rank {
			top = c
		} else if c.rank == top.rank {
			top = clock{rank: top.rank}
		}
	}
	return top
}

func (b *builder) usableTime(t *catalog.Table, c *catalog.Column) bool {
	return c.Class().IsTime() && b.free(t, c, policy.Range)
}

// ownClock looks among a node's columns, and its keys to a calendar table.
func (b *builder) ownClock(n *node) clock {
	var clocks []clock
	for _, c := range n.table.Columns {
		if b.datesRows(n, c) {
			clocks = append(clocks, clock{semantic.Ref{Owner: n.Name, Column: c.Name}, c, timeRank(n, c)})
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
			clocks = append(clocks, clock{l.ref(day.Name), day, timeRank(n, key)})
		}
	}
	return best(clocks)
}

// ref names a column of the link's target, by the join where the entity alone is ambiguous.
func (l *link) ref(column string) semantic.Ref {
	if l.rivals() != nil {
		return semantic.Ref{Owner: l.Name, Column: column}
	}
	return semantic.Ref{Owner: l.to.Name, Column: column}
}

// findDocument returns the link from a line to what it is a line of, such as an
// invoice, or nil if the node's rows are not lines.
func (b *builder) findDocument(n *node) *link {
	_, _, priced := b.priceAndQuantity(n)
	lined := names.Tables().Lines[n.one.Last()] || names.Tables().Lines[n.one.First()] && len(n.one) > 1
	var named, dated []*link
	for _, l := range n.parents {
		if l.to == n || l.role() != nil || l.to.table.People {
			continue
		}
		own := n.one.Without(names.Tables().Lines).Joined()
		if lined && own != "" && strings.HasPrefix(l.to.one.Joined(), own) || priced && strings.HasPrefix(n.one.Joined(), l.to.one.Joined()) && names.Tables().Documents[l.to.subjectWord()] {
			named = append(named, l)
		} else if (lined || priced) && (names.Tables().Documents[l.to.subjectWord()] || b.ownClock(l.to).rank >= event) {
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

// clockOf returns what dates a node's rows. A line takes its document's date
// before that of its own making, so that the totals of the two agree.
func (b *builder) clockOf(n *node) clock {
	own, document := b.ownClock(n), n.document
	if document == nil || own.rank > creation {
		return own
	}
	if c := b.ownClock(document.to); c.column != nil {
		if c.ref.Owner == document.to.Name {
			c.ref = document.ref(c.ref.Column)
		}
		return c
	}
	return own
}
