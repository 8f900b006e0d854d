package tagger

import (
	"slices"

	"sb/lib/catalog/names"
)

// isCount tells num_cards and number_of_staff from num_card and numero_de_cpf.
func (c *column) isCount() bool {
	if len(c.name) < 2 || c.name[0].text != "number" {
		return false
	}
	words := names.Phrase(names.Words(c.Name))
	return c.singular(words.Last()) != words.Last() || slices.Contains(words, "of")
}

// isTally reports whether the column counts people, and so says nothing of any
// one: staff_female_count, number_of_veterans. In a table of people it counts
// someone's own, such as their disabled children.
func (c *column) isTally() bool {
	name := c.name
	if c.form&(numberForm|textForm) == 0 || len(name) < 2 || c.table.People || c.table.topics.hasAny(c.dossier.with(c.chart)) {
		return false
	}
	if name.has(c.money.with(c.pay).with(c.relative)) || c.form == textForm && name.last().text != "count" {
		return false
	}
	leads := name[0].is(c.tally) || c.isCount()
	if name.has(c.person) {
		return name.last().is(c.tally) || name.last().text == "total" || (leads || name[0].text == "total") && name.last().is(c.person)
	}
	// With no word for whom it counts, the row must be nobody's.
	return leads && len(c.table.record.persons) == 0 && !c.table.topics.hasAny(c.measured)
}
