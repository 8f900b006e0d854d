package suggest

import (
	"regexp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

var (
	timeWords = text.SetOf("at on date day time datetime timestamp ts dt utc of fecha datum data")
	// latestWords, like those of [catalog.IsUpkeep], mark a time that is overwritten.
	latestWords = text.SetOf("last latest current removed")
	// aheadWords mark a plan, a deadline or a birth.
	aheadWords = text.SetOf("expires expire expiry expiration expired due next until to planned maturity expected required birth dob born")
	// exitWords mark an end that most rows have not met.
	exitWords  = text.SetOf("death dth deceased died cancelled canceled terminated termination deactivated discontinued revoked")
	eventWords = text.SetOf(`occurred happened event transaction txn placed ordered order issued issue posted booked booking recorded
		measured observed logged sale sold purchase purchased hire hired joined join signup signed registered registration
		snapshot as period month week business effective start started starts begin opened submitted disbursed originated`)
	creationWords = text.SetOf("created create creation crtd inserted added erstellt creado creacion criado")
	// endWords mark a later stage in a row's life, and name it.
	endWords = map[string]string{
		"end": "end", "ended": "end", "ends": "end", "finished": "finish", "completed": "complete", "closed": "close",
		"resolved": "resolve", "return": "return", "returned": "return", "shipped": "ship", "ship": "ship",
		"delivered": "deliver", "delivery": "deliver", "merged": "merge", "discharge": "discharge", "discharged": "discharge",
	}
	startWords    = text.SetOf("start started starts begin strt")
	lineWords     = text.SetOf("line ln item detail dtl position linea ligne detalle")
	calendarWords = text.SetOf("date day calendar time")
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

// timePhrase also splits the names of times that have no separator: orderdate.
func timePhrase(name string) phrase {
	p := phraseOf(name)
	if m := gluedTime.FindStringSubmatch(p.last()); m != nil && !timeWords[p.last()] && !catalog.IsUpkeep(p.last()) {
		return append(p[:len(p)-1], m[1]+m[3], m[2]+m[4])
	}
	return p
}

var gluedTime = regexp.MustCompile(`^(.{3,}?)(date|datetime|timestamp|time|datum)$|^(.{3,}ed)(at|on)$`)

// isUpkeep reports whether a time says when a row was touched, and not when anything happened.
func isUpkeep(name string) bool { return catalog.IsUpkeep(name) || timePhrase(name).has(latestWords) }

// scheduled things happen when they start, however long before they were entered.
var scheduled = text.SetOf("appointment meeting event shift visit lesson session encounter call trip ride match game")

func timeRank(n *node, c *catalog.Column) int {
	name := c.Name
	p := timePhrase(n.bare(name))
	core := p.without(timeWords).without(keyWords)
	switch {
	case isUpkeep(name) || p.has(aheadWords):
		return unfit
	case len(core) == 0, n.isAbout(core), len(core) == 1 && startWords[core[0]] && scheduled[n.one.last()],
		slices.Contains(n.table.PrimaryKey(), name):
		return eponymous
	case slices.ContainsFunc(core, func(w string) bool { return endWords[w] != "" || exitWords[w] }):
		return unfit
	case core.has(creationWords):
		return creation
	case !core.has(eventWords) && c.Profile != nil && 2*c.Profile.Nulls > c.Profile.Sampled:
		return unfit
	case !core.has(eventWords):
		return someTime
	case c.Nullable:
		return maybeEvent
	}
	return event
}

// verbs gives what happens to a thing, where the words differ.
var verbs = map[string]string{"payment": "paid", "sale": "sold", "employee": "hire", "staff": "hire", "order": "placed", "invoice": "issue"}

// isAbout reports whether the words are the node's noun or its verb: order or ordered.
func (n *node) isAbout(words phrase) bool {
	said := words.glued()
	return said == n.one.glued() || slices.ContainsFunc(n.one, func(w string) bool {
		noun := singular(w)
		ending, ok := strings.CutPrefix(said, strings.TrimSuffix(strings.TrimSuffix(noun, "ment"), "e"))
		return ok && (ending == "" || verbEndings[ending]) || w == n.one.last() && verbs[noun] != "" && strings.HasPrefix(said, verbs[noun])
	})
}

var verbEndings = text.SetOf("e ed ped ted ment")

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
		if len(l.to.one) != 1 || !calendarWords[l.to.one[0]] || len(l.On) != 1 || l.to == n {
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
	lined := lineWords[n.one.last()] || lineWords[n.one.first()] && len(n.one) > 1
	var named, dated []*link
	for _, l := range n.parents {
		if l.to == n || l.role() != nil || l.to.table.People {
			continue
		}
		own := n.one.without(lineWords).glued()
		if lined && own != "" && strings.HasPrefix(l.to.one.glued(), own) || priced && strings.HasPrefix(n.one.glued(), l.to.one.glued()) && documents[l.to.subjectWord()] {
			named = append(named, l)
		} else if (lined || priced) && (documents[l.to.subjectWord()] || b.ownClock(l.to).rank >= event) {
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

var documents = text.SetOf("order invoice bill receipt sale purchase cart basket quote shipment transaction")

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
