package suggest

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/policy"
)

// An anchor is a node with what its facts and its metrics share. Most of that takes a look at
// every column, so it is found once.
type anchor struct {
	*builder
	*node
	time   timeColumn
	period *catalog.Column // from [anchor.periodKey]
	span   *span
	// statuses are the columns by which some rows may not count.
	statuses []*catalog.Column
	// hasQuantity is set if a column says how many things a row is of.
	hasQuantity bool
	figures     []*figure
}

// addFactsAndMetrics says what is true of each new entity's columns, and then drafts the few
// metrics that a business would name, or that an agent could not write for itself.
func (b *builder) addFactsAndMetrics() {
	anchors := b.anchors()
	for _, a := range anchors {
		if a.isDrafted {
			a.addFacts()
		}
	}
	b.dropBrokenFacts()
	var proposals []proposal
	for _, a := range anchors {
		proposals = append(proposals, a.propose()...)
	}
	b.addMetrics(proposals)
}

func (b *builder) anchors() (anchors []*anchor) {
	for _, n := range b.nodes {
		if b.past.withoutJoins { // nothing may rest on a join that will not be written
			n.parents = slices.DeleteFunc(n.parents, func(l *link) bool { return !slices.Contains(b.existing.Joins, l.Join) })
		}
		n.document = b.findDocument(n)
		if n.document != nil {
			n.document.to.lines = n
		}
	}
	for _, n := range b.nodes {
		n.splitColumns = b.findSplitColumns(n)
	}
	for _, n := range b.nodes {
		anchors = append(anchors, b.newAnchor(n))
	}
	return anchors
}

func (b *builder) newAnchor(n *node) *anchor {
	a := &anchor{builder: b, node: n, time: b.timeColumnOf(n)}
	a.period, a.span = a.periodKey(), a.findSpan()
	for _, c := range n.table.Columns {
		a.hasQuantity = a.hasQuantity || a.quantityOf(c) == itemCount
		if a.isStatus(c) {
			a.statuses = append(a.statuses, c)
		}
	}
	for _, c := range n.table.Columns {
		if f := a.judge(c); f != nil {
			a.figures = append(a.figures, f)
		}
	}
	return a
}

// isStatus reports whether a column may mark rows as cancelled, failed or inactive.
func (a *anchor) isStatus(c *catalog.Column) bool {
	p := a.words(c.Name).Without(names.Rows().FlagWords)
	p = slices.DeleteFunc(p, func(word string) bool { return slices.Contains(a.one, word) })
	isNamedSo := p.Has(names.Rows().Statuses) || p.Snake() == "state" && c.Categories == 0
	return len(p) <= 2 && isNamedSo && a.quantityOf(c) == notQuantity && a.mayUse(a.table, c, policy.Equal)
}

// nameWords is the entity's name as words, to build on.
func (a *anchor) nameWords() names.Phrase { return strings.Split(a.Name, "_") }

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
