package tagger

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// markPersonKeys marks the columns that hold a person's key: by a foreign key,
// or else by their name.
func (t *table) markPersonKeys(cat *catalog.Catalog) {
	for _, c := range t.columns {
		noun := c.name[:max(len(c.name)-1, 0)].last()
		c.PersonKey = c.endsAsKey() && (noun.is(c.person) || t.People && len(c.name) == 1) ||
			t.People && slices.Equal(t.PrimaryKey(), []string{c.Name})
		if target := cat.Table(c.targetName()); target != nil {
			c.PersonKey = target.People || t.People && t.UniqueOn([]string{c.Name}) != nil
		}
	}
}

// markMembers guards the people in a table whose name says something
// confidential of them, such as cancer_registry. Their keys take that tag. Their
// names, which are pii already, take its categories.
func (t *table) markMembers(cat *catalog.Catalog) {
	tag := t.membership()
	for _, cond := range t.Conditions {
		if c := cat.Column(cond.ColumnID); c != nil && cond.By == catalog.ByValue && c.Covers(tag) {
			tag = catalog.Tag{} // the condition guards the view, and an override of it should free the view
		}
	}
	for _, c := range t.columns {
		identifies := c.Sensitivity == catalog.PII && c.Categories&(catalog.Contact|catalog.OnlineIdentifier) != 0 && c.form == textForm
		c.Member = tag.Sensitivity != "" && (c.PersonKey || identifies) && !c.NamesActor()
		if c.Member {
			c.Tag = c.Join(tag)
		} else if tag := c.byAttendant(); tag.Sensitivity != "" {
			c.Tag, t.hidden = c.Join(tag), tag
		}
	}
	if len(t.record.persons) > 0 {
		t.hidden = t.hidden.Join(tag)
	}
}

// byAttendant guards the key to a patient or a defendant, where the row also names
// who attends to them. The doctor's key stays open, so that visits can be counted
// by doctor. With both keys open, one patient could be seen to visit an oncologist.
func (c *column) byAttendant() catalog.Tag {
	if !c.PersonKey || c.table.People {
		return catalog.Tag{}
	}
	for _, r := range c.records {
		attends := func(other *column) bool {
			return other.PersonKey && !other.keyNoun().hasAny(r.in) && !slices.Contains(names.Words(other.Name), "by") // created_by
		}
		if r.holds&keyForm != 0 && c.keyNoun().hasAny(r.in) && slices.ContainsFunc(c.table.columns, attends) {
			return r.because("whom the person meets is part of")
		}
	}
	return catalog.Tag{}
}

// membership is the tag of the fact that the table is named for. That one is
// paid is no secret, though the amount is. Nor is it one that a list of veterans
// holds veterans, where they are not singled out from others, as in veteran_employees.
func (t *table) membership() (tag catalog.Tag) {
	if len(t.columns) == 0 || t.name.has(t.columns[0].pay) {
		return tag
	}
	c := t.columns[0]
	for _, h := range c.hits(t.name) {
		if c.isPersonsNoun(h) && !t.name[:h.start].has(c.person) && !t.name[h.end:].has(c.person) {
			continue
		}
		if h.rule.Fact && h.place == anywhere && h.rule.Tag.Sensitivity.AtLeast(catalog.Confidential) {
			tag = tag.Join(h.rule.because("being in this table tells of"))
			tag.Sensitivity = catalog.Confidential
		}
	}
	return tag
}
