package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// addFacts completes a drafted entity with what makes an agent's own aggregates safe.
func (a *anchor) addFacts() {
	a.addTime()
	a.leaveOutDeletedLines()
	for _, f := range a.figures {
		a.addFigure(f)
	}
	a.addJSONKeys()
	if c := a.tally(); c != nil {
		a.describe(fmt.Sprintf("Each row stands for %s of them, so add that up and do not count rows.", catalog.Spell(c.Name)))
	}
	if v := a.versions; v != nil && v.current.Op != "" {
		a.describe("The current ones have " + v.current.Op.Condition(catalog.Spell(v.current.Column.Column), v.current.Values) + ".")
	}
	a.reviewTime()
	a.reviewOpenText()
}

// describe adds a sentence to the entity's description, and note adds a line to the comment that heads its file.
func (a *anchor) describe(sentence string) {
	a.Description = joinPresent(" ", a.Description, sentence)
	a.made[a.id()] = provenance{a.made[a.id()].subject, a.Description}
}

func (n *node) id() defs.ID { return defs.ID{Kind: defs.Entity, Name: n.Name} }

// addTime names the column that dates the rows. One of a document or a calendar becomes a computed column.
func (a *anchor) addTime() {
	t := a.time
	switch {
	case t.column == nil:
	case t.ref.Owner == a.Name:
		a.Time = t.column.Name
	default:
		a.Time = a.freeColumnName(t.name, a.document.nounOr("calendar")+"_"+t.name)
		a.Columns = append(a.Columns, semantic.Column{Name: a.Time, Expr: t.ref.String()})
	}
}

func (l *link) nounOr(other string) string {
	if l == nil {
		return other
	}
	return l.to.mainNoun()
}

// freeColumnName returns the first choice that no column has, stored or computed.
func (n *node) freeColumnName(choices ...string) string {
	taken := namespace{}
	for _, c := range n.table.Columns {
		taken.reserve(c.Name)
	}
	for _, c := range n.Columns {
		taken.reserve(c.Name)
	}
	return taken.take(choices...)
}

// liveDocumentTest returns the condition that a line's document was not deleted, or "" if none can be.
func (a *anchor) liveDocumentTest() string {
	l := a.document
	if l == nil || l.to.deletionColumn() == nil {
		return ""
	}
	test := l.ref(l.On[0].Target).String() + " is not null"
	if l.optional() {
		return catalog.Spell(l.On[0].Source) + " is null or " + test
	}
	return test
}

// leaveOutDeletedLines is needed because an entity's filter hides the deleted document, but not its lines.
func (a *anchor) leaveOutDeletedLines() {
	a.Where = a.liveDocumentTest()
	if a.Where != "" {
		a.Inference = semantic.FromNames
		a.describe(fmt.Sprintf("Those of deleted %s are left out.", a.document.to.many))
	}
}

func (a *anchor) addFigure(f *figure) {
	c := semantic.Column{Name: f.Name, Unit: a.unit(f.Column), SplitBy: f.split.columns}
	advice := cmp.Or(f.noSum, f.split.advice)
	switch {
	case f.noSum != "":
		c.Additive = new(false)
	case f.mayBeLevel:
		advice = "It recurs in each period. If it is a level, like a balance, do not add up periods."
		a.reviewLevel(f)
	}
	if advice != "" {
		c.Description = joinPresent(" ", columnDescription(f.Column), advice)
	}
	if i := slices.IndexFunc(a.Columns, func(said semantic.Column) bool { return said.Name == c.Name }); i >= 0 { // as by dbt
		c.Description, c.Unit, c.Synonyms = cmp.Or(a.Columns[i].Description, c.Description), cmp.Or(a.Columns[i].Unit, c.Unit), a.Columns[i].Synonyms
		a.Columns[i] = c
	} else if c.Unit != "" || c.SplitBy != nil || c.Description != "" {
		a.Columns = append(a.Columns, c)
	}
	a.reviewSplit(f)
	a.reviewHiddenCurrency(f)
}

// tally returns the column that says how many of its things a row stands for, as in checkins(day, count).
func (a *anchor) tally() *figure {
	i := slices.IndexFunc(a.figures, func(f *figure) bool {
		p := slices.DeleteFunc(a.words(f.Name), func(w string) bool { return slices.Contains(a.one, names.Singular(w)) })
		return len(p) == 1 && names.Quantities().Tallies[p[0]] && f.noSum == "" && !f.mayBeLevel && !names.Tables().Lines[a.one.Last()]
	})
	if i < 0 {
		return nil
	}
	return a.figures[i]
}

// dropBrokenFacts takes back what does not bind, as when two paths lead to a currency, so that the
// entity itself is not lost. A figure that cannot be split is then not summed.
func (b *builder) dropBrokenFacts() {
	for again := true; again; {
		again = false
		m := model.New(b.cat, b.served())
		for _, n := range b.nodes {
			if e := m.Entities.Get(n.Name); n.isDrafted && e != nil {
				again = n.dropBrokenFacts(e) || again
			}
		}
	}
}

func (n *node) dropBrokenFacts(bound *model.Entity) (dropped bool) {
	if n.Where != "" && slices.ContainsFunc(bound.Faults, func(f model.Fault) bool { return f.Key == "where" }) {
		n.Where, dropped = "", true
	}
	for _, c := range bound.Columns {
		i := slices.IndexFunc(n.Columns, func(def semantic.Column) bool { return strings.EqualFold(def.Name, c.Def.Name) })
		switch {
		case i < 0 || c.Faults == nil:
			continue
		case n.Columns[i].SplitBy != nil:
			n.Columns[i].Description = unreachableSplit(n.Columns[i].SplitBy[0])
			n.Columns[i].SplitBy, n.Columns[i].Additive = nil, new(false)
		case n.Time == c.Def.Name:
			n.Time = ""
			fallthrough
		default:
			n.Columns = slices.Delete(n.Columns, i, i+1)
		}
		dropped = true
	}
	return dropped
}
