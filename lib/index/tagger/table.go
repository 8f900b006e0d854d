package tagger

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// A table is a catalog's table with what its names say of it.
type table struct {
	*catalog.Table
	name    phrase // without the words that say nothing of its rows
	columns []*column
	// owner is whose a bare column such as "name" is. topics is all that the
	// table's name and columns speak of.
	owner, topics subjects
	// prefix is the word that most of its columns begin with, if any: emp, c.
	prefix string
	// hasContact holds each x for which there is a column such as x_email.
	hasContact map[string]bool
	record     *record
	// hidden is the tag that keeps secret whose each row is, if one does.
	hidden catalog.Tag
	// neighbours holds the names of all the tables, as phrases.
	neighbours map[string]bool
}

// newTable reads the names of a table, and decides whether its rows are persons.
func (v *vocabulary) newTable(cat *catalog.Table, neighbours map[string]bool, read func(string) phrase) *table {
	t := &table{Table: cat, name: read(cat.Name).trim(tableWord), hasContact: map[string]bool{}, neighbours: neighbours}
	if len(t.name) == 0 || names.Phrase(names.Words(cat.Name)).Last() == "lists" { // mailing_lists, unlike customer_list
		t.name = read(cat.Name)
	}
	t.topics = v.topicsOf(read(cat.Name)).with(t.name.subjects()).with(read(cat.Schema).subjects())
	for _, col := range cat.Columns {
		t.columns = append(t.columns, v.newColumn(t, col, read(col.Name)))
	}
	t.prefix = t.findPrefix()
	var own subjects // shown by columns with no qualifier
	for _, c := range t.columns {
		for _, name := range []phrase{c.name, c.name.trim(wrapper)} {
			own = own.with(t.readClues(v, name))
		}
	}
	for _, k := range cat.ForeignKeys { // a key to patients is a patient_id, whatever its name
		if target := read(k.Target.Name).trim(tableWord).last(); target.is(v.person) {
			t.readClues(v, append(phrase{target}, read("id")...))
		}
	}
	t.People, t.owner = false, t.name.last().subjects
	switch named := t.namesPeople() || !t.owner.hasAny(v.thing) && own.hasAny(v.reachable) && own.hasAny(v.password); {
	case !named && t.namesFirms(v):
		t.owner = v.firm
	case own.hasAny(v.thing) && !named:
		t.owner = v.thing
	case t.owner.hasAny(v.program) && t.name[:len(t.name)-1].has(v.software) && !named:
		t.owner = cmp.Or(own.among(v.reachable), v.thing) // api_clients, queue_workers
	case t.owner.hasAny(v.person):
		t.People = named || t.hasRowPerPerson(read(cat.Name), own.hasAny(v.reachable))
	case named && !t.owner.hasAny(v.deal):
		t.People, t.owner = true, v.person
	case !t.owner.hasAny(v.impersonal):
		t.owner = t.owner.with(own.among(v.reachable))
	}
	if own.hasAny(v.upload) && !t.owner.hasAny(v.someone.with(v.firm)) {
		t.owner = t.owner.with(v.upload)
	}
	if t.name.last().is(v.tenant) && t.marksSomeAsPersonal() {
		t.topics = t.topics.with(v.personalAccount)
	}
	return t
}

// topicsOf returns the subjects that words of a table's name show only together.
func (v *vocabulary) topicsOf(name phrase) (topics subjects) {
	for i, w := range name {
		for _, clue := range v.tableClues[w] {
			if name[i:].hasPrefix(clue.words) {
				topics = topics.with(clue.subjects)
			}
		}
	}
	return topics
}

// findPrefix returns the abbreviation that begins most of the columns' names.
func (t *table) findPrefix() string {
	const longest, fewest = 4, 3
	counts := map[string]int{}
	for _, c := range t.columns {
		if len(c.name) < 2 {
			continue
		}
		w := c.name[0]
		if w.role != 0 || w.subjects != noSubjects || w.terms != nil || len(w.text) > longest && w.text != t.name.last().text {
			continue
		}
		counts[w.text]++
		if counts[w.text] >= fewest && 2*counts[w.text] > len(t.columns) {
			return w.text
		}
	}
	return ""
}

// readClues notes what a column's name shows of the table, and returns the
// subjects that it shows with no qualifier.
func (t *table) readClues(v *vocabulary, name phrase) (own subjects) {
	for _, clue := range v.clues[name.last()] {
		start := len(name) - len(clue.words)
		if start < 0 || !name[start:].hasPrefix(clue.words) {
			continue
		}
		t.topics = t.topics.with(clue.subjects)
		if noun := name[:start].trim(filler | wrapper).last(); noun == noWord || noun.text == t.prefix {
			own = own.with(clue.subjects)
		} else if clue.subjects == v.reachable {
			t.hasContact[noun.text] = true
		}
	}
	return own
}

// namesPeople reports whether each row has a first name or a birth date of its own.
func (t *table) namesPeople() bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool {
		name := c.name.trim(wrapper)
		if len(name) > 1 && name[0].text == t.prefix {
			name = name[1:]
		}
		return slices.ContainsFunc(c.personal, func(p phrase) bool { return slices.Equal(p, name) })
	})
}

// hasRecurringKey reports whether the table has a key to a person that may recur, and
// whose noun is the given one.
func (t *table) hasRecurringKey(noun func(*word) bool) bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool {
		return len(c.name) == 2 && c.namedAsKey() && noun(c.name[0]) && t.UniqueOn([]string{c.Name}) == nil
	})
}

// hasRowPerPerson reports whether a table that is named for people has a row for
// each, unlike project_members or student_records.
func (t *table) hasRowPerPerson(fullName phrase, reachable bool) bool {
	head := t.name.last()
	// With no key declared, employees.employee_id is taken for one.
	qualified := len(fullName) > 1 && (fullName.last() != head || fullName[0].role&tableWord == 0)
	if qualified && t.hasRecurringKey(func(w *word) bool { return slices.Contains(t.name, w) && w.is(head.subjects) }) {
		return false
	}
	return reachable || !t.hasRecurringKey(func(w *word) bool { return w != head && (w.text == "user" || w.text == "person") })
}

// isChoiceList reports whether the table holds no one's data, but only the choices
// for a column elsewhere: the genders, the drugs.
func (t *table) isChoiceList(v *vocabulary) bool {
	return len(t.ForeignKeys) == 0 && len(t.record.persons) == 0 && !t.topics.hasAny(v.person.with(v.authored)) &&
		!slices.ContainsFunc(t.columns, func(c *column) bool { return c.Sensitivity == catalog.PII && c.Categories&^catalog.Health != 0 })
}
