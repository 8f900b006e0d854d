package tagger

import (
	"slices"

	"sb/lib/catalog"
)

// A record says whom each row of a table is about, and what it speaks of.
type record struct {
	// persons holds the subjects of each kind of person. With none, the table is
	// nobody's record.
	persons []subjects
	topics  subjects
}

// findRecords gives each table its record. It takes after those of the tables
// that it points to: a line of a claim is about the claim's patient.
func (v *vocabulary) findRecords(tables []*table) {
	findParents(tables)
	var find func(*table)
	find = func(t *table) {
		if t.record != nil {
			return
		}
		t.record = &record{topics: t.topics}
		for _, c := range t.columns {
			if c.keyNoun().hasAny(c.person) && !c.NamesActor() {
				t.record.add(c.keyNoun())
			}
		}
		if t.People { // one column of pay does not make a list of staff a payroll
			t.record.topics = t.name.subjects()
			t.record.add(t.name.last().subjects)
			return
		}
		nameless := len(t.record.persons) == 0
		for _, c := range t.columns {
			if c.parent == nil || c.parent.People {
				continue
			}
			find(c.parent)
			if len(c.parent.record.persons) > 0 {
				t.record.topics = t.record.topics.with(c.parent.record.topics.among(v.inherited))
			}
			if nameless {
				t.record.add(c.parent.record.persons...)
			}
		}
	}
	for _, t := range tables {
		find(t)
		if len(t.record.persons) > 0 && t.record.topics.hasAny(v.bank) && !t.People {
			t.topics = t.topics.with(v.means) // so that the daily balances of someone's account are theirs
		}
	}
}

func (r *record) add(persons ...subjects) {
	for _, p := range persons {
		if !slices.Contains(r.persons, p) {
			r.persons = append(r.persons, p)
		}
	}
}

// fits reports whether the record is of the kind that the rule is for. A
// contract between an employee and a customer is not one of employment.
func (r *record) fits(rule *rule) bool {
	other := func(p subjects) bool { return rule.of != noSubjects && !rule.of.hasAny(p) }
	return rule.in.hasAny(r.topics) && !slices.ContainsFunc(r.persons, other)
}

// targetName names the table that the column is a foreign key to, if any.
func (c *column) targetName() catalog.Relation {
	for _, k := range c.table.ForeignKeys {
		if k.Columns[len(k.Columns)-1] == c.Name {
			return k.Target
		}
	}
	return catalog.Relation{}
}

// keyNoun says what a key stands for, by its target and by its name.
func (c *column) keyNoun() (noun subjects) {
	if c.endsAsKey() || len(c.name) == 2 && c.name[1].text == "number" { // emp_no
		noun = c.name[:len(c.name)-1].last().subjects
	}
	if c.target != nil && c.target.People {
		noun = noun.with(c.person).with(c.target.name.last().subjects)
	}
	return noun
}

// byRecord judges a column by the record of a person that it stands in. There
// even a plain word tells: a patient's "reason", a payslip's "total". So all is
// guarded but what any table might keep.
func (c *column) byRecord() (tag catalog.Tag) {
	if len(c.table.record.persons) == 0 || c.linksRecord() || c.isBookkeeping() {
		return tag
	}
	form, noun := c.form, c.name.trim(wrapper|filler).last().subjects
	if c.endsAsKey() || c.target != nil {
		form, noun = keyForm, c.keyNoun()
	}
	for _, r := range c.records {
		if c.table.record.fits(r) && r.holds&form != 0 && !r.unless.hasAny(noun) {
			tag = tag.Join(r.because("it is part of"))
		}
	}
	return tag
}

// linksRecord reports whether the column is the key of its own row, of a person
// or of another record. A key to a list of choices stands for a fact instead.
func (c *column) linksRecord() bool {
	if c.target != nil {
		return len(c.target.record.persons) > 0 || c.NamesActor()
	}
	if c.parent != nil && len(c.parent.record.persons) > 0 {
		return true
	}
	own := c.endsAsKey() && c.namedForTable() || slices.Equal(c.table.PrimaryKey(), []string{c.Name})
	return own || c.keyNoun().hasAny(c.person) || c.endsAsKey() && c.NamesActor()
}

// isBookkeeping reports whether the name speaks only of the row itself: is_active,
// visit_status, order_id. One other word is enough to spoil that: visit_type.
func (c *column) isBookkeeping() (routine bool) {
	name := c.name
	if c.endsAsKey() {
		name = name[:len(name)-1]
	}
	if name.last().text == "date" { // kept as text, or as a key to a calendar
		return true
	}
	for _, w := range name {
		switch {
		case w.is(c.bookkeeping), w.is(c.deal) && c.endsAsKey():
			routine = true
		case w.role&(wrapper|filler|about|flag|verb|stop) == 0 && !w.is(c.person) && !w.is(c.deal) && !c.standsForTable(w):
			return false
		}
	}
	return routine
}
