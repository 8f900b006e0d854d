package tagger

import (
	"slices"

	"sb/lib/catalog"
)

// A hit is a term found at name[start:end].
type hit struct {
	term
	start, end int
}

// byName judges the column as if it had that name. In English the last noun
// says what a thing is, so the last term wins, and the longest of those that
// end together: address_city is a city, and ip_address is no street.
func (c *column) byName(name phrase, evidence string) catalog.Tag {
	return c.byHits(name, c.hits(name), evidence)
}

func (c *column) byHits(name phrase, hits []hit, evidence string) (tag catalog.Tag) {
	var fallback catalog.Tag
	for len(hits) > 0 {
		best := hits[0]
		var found catalog.Tag
		for _, h := range hits {
			if h.start == best.start && h.end == best.end && c.canHold(name, h) {
				found = found.Join(h.rule.because(evidence))
			}
		}
		for _, h := range hits {
			// Sharing a word does not hide the floor: national_insurance_number.
			if found.Categories != 0 && h.start < best.start && h.end > best.start && h.rule.Tag.Categories&catalog.Floor != 0 && c.canHold(name, h) {
				found = h.rule.because(evidence)
			}
		}
		if best.place == atEnd || len(best.words.trim(wrapper)) == 0 {
			fallback = fallback.Join(found) // ssn_of_patient and ssn_last4 are both an SSN
		} else {
			tag = tag.Join(found)
			if found.Categories != 0 || found.Sensitivity == catalog.Public {
				break // after free text it goes on, since earlier words may add a category: medical_notes
			}
		}
		hits = slices.DeleteFunc(hits, func(h hit) bool { return h.start >= best.start })
	}
	if tag.Categories != 0 && tag.Sensitivity.AtLeast(catalog.Confidential) {
		return tag
	}
	return tag.Join(fallback)
}

// hits returns the terms in the name whose rules hold for its subject: last
// first, then longest first.
func (c *column) hits(name phrase) (hits []hit) {
	for start, w := range name {
		for _, t := range w.terms {
			if h := (hit{t, start, start + len(t.words)}); name[start:].hasPrefix(t.words) && c.isWellPlaced(name, h) && c.matchesSubject(name, h) {
				hits = append(hits, h)
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int {
		if a.end != b.end {
			return b.end - a.end
		}
		return a.start - b.start
	})
	return hits
}

// isWellPlaced reports whether the words around a term leave it the thing named.
func (c *column) isWellPlaced(name phrase, h hit) bool {
	harmless := about | kind
	if h.rule.Fact {
		harmless = about
	}
	if h.place == alone && !c.addsNoMeaning(name[:h.start]) || h.place == atEnd && h.end < len(name) {
		return false
	}
	// A number in phone_calls is no phone number, though text there might be.
	mustLead := h.place != anywhere || c.form == numberForm && !h.rule.Fact
	if h.rule.Tag.Categories&catalog.Floor != 0 && h.end < len(name) && name.trim(wrapper).last().is(c.unblocked) {
		return false // social_security_contribution
	}
	for _, w := range name[h.end:] {
		if w.role&flag != 0 && !h.rule.Fact && w != name.last() {
			return false // phone_can_receive_texts
		}
		if w.role&stop != 0 && w != name.last() && w.role&about == 0 && name.last().role&(about|kind) == 0 {
			break // notes_from_visit are notes
		}
		same := w.role&(wrapper|filler) != 0 || h.rule.Fact && w.role&kind != 0
		same = same || w.text == "id" && h.rule.Tag.Categories&catalog.GovernmentID != 0 && c.form == textForm && !c.isReference()
		whose := h.place != alone && w.is(c.someone)
		if !same && (w.role&harmless != 0 || mustLead && !whose) {
			return false
		}
	}
	return true
}

// addsNoMeaning reports whether the words before a term leave it as if it stood
// alone: they are fillers, the table's own noun, or the prefix of its columns.
func (c *column) addsNoMeaning(before phrase) bool {
	before = before.trim(wrapper | filler)
	return len(before) == 0 || len(before) == 1 && c.standsForTable(before[0])
}

// standsForTable reports whether a word only stands for the table, as in clients.client_name.
// A deal's noun says more: orders.order_state is no part of the order's address.
func (c *column) standsForTable(w *word) bool {
	return w.text == c.table.prefix || w.text == c.table.name.last().text && !w.is(c.deal)
}

// matchesSubject reports whether the term speaks of what its rule asks for.
func (c *column) matchesSubject(name phrase, h hit) bool {
	before := name[:h.start]
	for name[h.start].is(c.area) && before.trim(filler).last().is(c.area) {
		before = before[:len(before)-1] // county_district is either, and not a county's district
	}
	r, owner := h.rule, c.owner(before, name[h.end:])
	if r.Address && c.isPlaceOfBusiness(before) || r.Qualified && c.addsNoMeaning(before) || r.Vague && before.trim(filler).last().is(c.numbered) {
		return false
	}
	topics := c.table.topics.with(name[:h.start].subjects())
	return (r.of == noSubjects || r.of.hasAny(owner)) && !r.unless.hasAny(owner) &&
		(r.in == noSubjects || r.in.hasAny(topics)) && !r.outside.hasAny(topics)
}

// owner says whose a term is: that of the noun before it (customer_name) or
// after it (name_of_customer), or else its table's.
func (c *column) owner(before, after phrase) subjects {
	if whose := after.subjects().among(c.someone); whose != noSubjects {
		return whose
	}
	switch noun := before.trim(wrapper | filler).last(); {
	case noun == noWord, c.standsForTable(noun) && (noun.subjects != noSubjects || noun.text == c.table.prefix):
		return c.table.owner
	case noun.subjects == noSubjects && noun.role&(about|kind) == 0 && (c.table.People || c.table.hasContact[noun.text]):
		return c.reachable // an unknown noun, but likely a person
	default:
		return noun.subjects
	}
}

// canHold reports whether the column can hold what the term names.
func (c *column) canHold(name phrase, h hit) bool {
	r := h.rule
	flagged := h.start > 0 && (name[:h.start].any(flag) || name[0].role&verb != 0 && (c.form != textForm || h.place == atEnd) || c.isCount())
	switch {
	case r.holds&c.form == 0, flagged && !r.Fact && r.Tag.Categories != 0: // not_hired_reason is still text
		return false
	case r.Reference && c.isReference():
		return false
	case r.Fact && c.namedAsKey() && c.isPersonsNoun(h): // veteran_id
		return false
	case r.Tag.Categories&catalog.Floor != 0 && c.hasFractions():
		return false
	}
	return !r.Unsure || !c.holdsCodes()
}

// isPersonsNoun reports whether a term is also what some people are called.
func (v *vocabulary) isPersonsNoun(h hit) bool { return len(h.words) == 1 && h.words[0].is(v.person) }

// byOwnName reads the column's name as English, and failing that with its first
// word last, as the Romance languages have it: numero_de_compte, date_of_hire.
func (c *column) byOwnName() catalog.Tag {
	const evidence = "the name means"
	tag := c.byName(c.name, evidence)
	if tag.Sensitivity != "" || len(c.name) < 2 || c.name[0].role&leading == 0 || c.isCount() || c.namedAsKey() {
		return tag
	}
	rest := slices.DeleteFunc(slices.Clone(c.name[1:]), func(w *word) bool { return w.text == "of" })
	return c.byName(append(rest, c.name[0]), evidence)
}

// byTimeOfFact guards when something confidential befell a person, which also
// tells that it did: diagnosed_at, last_arrest_date. A table that is named for the
// fact guards its people, and leaves its times open.
func (c *column) byTimeOfFact() (tag catalog.Tag) {
	if c.form != timeForm || len(c.table.record.persons) == 0 || c.name.has(c.rewritten) {
		return tag
	}
	for start, w := range c.name {
		for _, t := range w.terms {
			fact := t.rule.Fact && t.place == anywhere && t.rule.Tag.Sensitivity.AtLeast(catalog.Confidential) && t.rule.Tag.Categories != catalog.Financial
			if fact && c.name[start:].hasPrefix(t.words) && c.matchesSubject(c.name, hit{t, start, start + len(t.words)}) {
				tag = tag.Join(t.rule.because("the name gives the time of"))
			}
		}
	}
	if !c.table.People && c.table.membership().Covers(tag) {
		return catalog.Tag{}
	}
	return tag
}

// byJargon judges a word that the vocabulary lacks by the record that it stands
// in: no list could hold all that a clinic measures of a patient.
func (c *column) byJargon() (tag catalog.Tag) {
	name := c.name.trim(wrapper | measure)
	noun := name.last()
	known := noun.role != 0 || noun.subjects != noSubjects && len(noun.text) > 2 // two letters can stand for anything
	if noun == noWord || known || c.name.any(about|verb) || c.isReference() {
		return tag
	}
	for _, r := range c.jargon {
		if r.in.hasAny(c.table.topics.with(name.subjects())) && !r.unless.hasAny(c.table.owner) && r.holds&c.form != 0 && (!r.Varied || c.isVariedFigure()) {
			tag = tag.Join(r.because("it is an unknown term in"))
		}
	}
	return tag
}

// byTable judges a column whose own name says nothing: salaries.amount, or
// medications.name.
func (c *column) byTable() catalog.Tag {
	head := c.table.name.last()
	if len(c.name.trim(generic|naming)) > 0 || head == noWord || head.is(c.someone) {
		return catalog.Tag{}
	}
	name := slices.Concat(c.table.name, c.name)
	if c.name.hasPrefix(phrase{head}) { // api_keys.key
		name = slices.Concat(c.table.name, c.name[1:])
	}
	tag := c.byName(name, "with its table, the name means")
	if tag.Categories == 0 || c.name.any(naming) && tag.Sensitivity != catalog.Confidential {
		return catalog.Tag{}
	}
	if c.name.any(naming) && !c.table.topics.hasAny(c.authored) {
		tag.Sensitivity = catalog.Internal // a list of the choices
	}
	return tag
}
