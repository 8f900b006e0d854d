package tagger

import (
	"slices"

	"sb/lib/index/shape"
)

// namesFirms reports whether the sample leaves no doubt that a table of
// customers or the like is one of firms.
func (t *table) namesFirms(v *vocabulary) bool {
	const fewest = 5
	needed := 0.98
	if t.topics.hasAny(v.trade) {
		needed = 0.6
	}
	return t.owner.hasAny(v.person) && !t.topics.hasAny(v.dossier) && !t.marksSomeAsPersonal() && slices.ContainsFunc(t.columns, func(c *column) bool {
		if c.name.last().text != "name" || !c.addsNoMeaning(c.name[:len(c.name)-1]) || c.name.any(filler) || c.Profile.Filled() < fewest {
			return false
		}
		_, person := c.Profile.Shapes[shape.PersonName]
		return !person && c.Profile.Shapes[shape.FirmName] >= needed
	})
}

// marksSomeAsPersonal reports whether a column says that some of the accounts are
// one person's: is_personal, or a type that can be PERSONAL.
func (t *table) marksSomeAsPersonal() bool {
	isPersonal := func(label string) bool { return slices.Contains(shape.Of(label), shape.PersonalKind) }
	return slices.ContainsFunc(t.columns, func(c *column) bool {
		name := c.name
		switch {
		case c.form == flagForm || c.namedAsKey():
			return name.has(c.solo) && (c.form == flagForm && len(name) <= 3 && !name.last().is(c.content) || name[0].text == "personal")
		case !name.last().is(c.classifier) || name.last().text == "name":
			return false
		case c.Profile != nil && c.form != enumForm:
			_, seen := c.Profile.Shapes[shape.PersonalKind]
			return seen
		}
		return slices.ContainsFunc(c.EnumLabels, isPersonal)
	})
}

// isPlaceOfBusiness reports whether a part of an address, after these words, is
// nobody's home: schools.address_line_1, supplier_city, job_locations.postcode.
func (c *column) isPlaceOfBusiness(before phrase) bool {
	if before.has(c.home) {
		return false
	}
	owner := c.dropAddressWords(before)
	if len(owner) == 0 || len(owner) == 1 && c.standsForTable(owner[0]) {
		owner = c.dropAddressWords(c.table.name)
		if c.table.People || c.table.topics.hasAny(c.personalAccount) {
			return false
		}
	}
	// Where someone works is theirs, and a customer's job may be at their home.
	someones := c.table.People || c.table.topics.hasAny(c.dossier) || slices.ContainsFunc(c.table.columns, func(key *column) bool {
		return key.name.has(c.buyer)
	})
	return owner.last().is(c.premises) || owner.last().is(c.business) && !someones
}

func (v *vocabulary) dropAddressWords(p phrase) phrase {
	isPart := func(w *word) bool {
		return w.is(v.address) || w.role&(wrapper|filler) != 0 || slices.ContainsFunc(w.terms, func(t term) bool { return t.rule.Address })
	}
	for len(p) > 0 && !p.last().is(v.premises.with(v.business)) && isPart(p.last()) {
		p = p[:len(p)-1]
	}
	return p
}

// isBusinessAddress reports whether the column is named as a part of such an address.
func (c *column) isBusinessAddress() bool {
	for start, w := range c.name {
		if slices.ContainsFunc(w.terms, func(t term) bool { return t.rule.Address && c.name[start:].hasPrefix(t.words) }) {
			return c.isPlaceOfBusiness(c.name[:start])
		}
	}
	return false
}
