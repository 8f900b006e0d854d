package tagger

import (
	"slices"

	"sb/lib/catalog"
)

// tellsFact reports whether a pii column says something of a person, and not only who or where they are.
func (c *column) tellsFact() bool {
	const identifying = catalog.Contact | catalog.OnlineIdentifier | catalog.Location | catalog.Floor
	if c.Sensitivity != catalog.PII {
		return false
	}
	named := c.byOwnName().Join(c.byCalendarKey())
	isOwnNumber := func(h hit) bool { return h.rule.Identifies }
	switch {
	case c.Class() == catalog.JSON, c.byKeyBeside().Sensitivity == catalog.PII && !c.isNamedAsIdentifier():
		return true
	case named.Categories&identifying != 0, slices.ContainsFunc(c.hits(c.name), isOwnNumber):
		return false
	case named.Sensitivity.AtLeast(catalog.Confidential), c.holdsProse():
		return true
	}
	return c.Categories&identifying == 0 && !c.isReference() && !c.endsAsKey() && !c.differsForEachPerson()
}

// byCodeBeside guards the words for a confidential code of the same row: description beside cpt_code.
func (c *column) byCodeBeside() catalog.Tag {
	if c.table.People || c.form != textForm || c.Lineage != nil || !c.name.last().is(c.caption) {
		return catalog.Tag{}
	}
	stem := c.name[:len(c.name)-1]
	for _, code := range c.table.columns {
		isCode := code.name.last().text == "code" && code.Sensitivity == catalog.Confidential && code.Categories&catalog.Facts != 0
		if isCode && (c.addsNoMeaning(stem) || code.name.hasPrefix(stem)) {
			return catalog.Tag{Sensitivity: catalog.Confidential, Categories: code.Categories, Reason: "it may spell out " + code.Name}
		}
	}
	return catalog.Tag{}
}

// byTagging guards the tag that a row puts on a person, or on a row of any table. Staff make tags up, and
// the next may be a diagnosis.
func (c *column) byTagging() catalog.Tag {
	t, noun := c.table, c.name
	if len(noun) > 1 && (c.endsAsKey() || noun.last().is(c.caption)) {
		noun = noun[:len(noun)-1]
	}
	isTag := noun.last().is(c.tagging) && !slices.Equal(t.PrimaryKey(), []string{c.Name}) || len(c.name) == 1 && c.form == textForm && noun.last().is(c.caption)
	if !isTag || !t.name.has(c.tagging) || c.form&(timeForm|flagForm) != 0 {
		return catalog.Tag{}
	}
	onPerson := func(key *column) bool {
		return key.isPolymorphic() || key.keyNoun().hasAny(c.person) && t.name.has(c.person)
	}
	if !slices.ContainsFunc(t.columns, onPerson) {
		return catalog.Tag{}
	}
	return catalog.Tag{Sensitivity: catalog.Confidential, Categories: catalog.Behavioral, Reason: "it is a tag that may be put on a person"}
}
