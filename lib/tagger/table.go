package tagger

import (
	"slices"

	"sb/lib/catalog"
)

// A table is a catalog's table with what its names say of it.
type table struct {
	*catalog.Table
	name    phrase // without the words that say nothing of its rows
	columns []*column
	// owner is whose a bare column such as "name" is. topics is all that the
	// table's name and columns speak of.
	owner, topics subjects
}

// newTable reads the names of a table, and decides whether its rows are persons.
func (v *vocabulary) newTable(cat *catalog.Table, read func(string) phrase) *table {
	t := &table{Table: cat, name: read(cat.Name).trim(tableWord)}
	var own subjects // shown by columns with no qualifier
	for _, col := range cat.Columns {
		c := v.newColumn(t, col, read(col.Name))
		t.columns = append(t.columns, c)
		for _, clue := range v.clues[c.name.last()] {
			if start := len(c.name) - len(clue.words); start >= 0 && c.name[start:].hasPrefix(clue.words) {
				t.topics |= clue.subjects
				if len(c.name[:start].trim(filler|wrapper)) == 0 {
					own |= clue.subjects
				}
			}
		}
	}
	head := t.name.last().subjects
	t.topics |= t.name.subjects()
	if cat.Schema != "public" {
		t.topics |= read(cat.Schema).subjects()
	}
	t.owner = head
	switch named := t.namesPeople(); {
	case head&v.person != 0:
		t.People = named || own&v.reachable != 0 || !t.linksPeople(v)
	case named && head&v.deal == 0:
		t.People, t.owner = true, v.person
	default:
		t.People = false
		if head&(v.thing|v.firm|v.area) == 0 {
			t.owner |= own & v.reachable
		}
	}
	return t
}

// namesPeople reports whether each row has a first name or a birth date of its own.
func (t *table) namesPeople() bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool {
		name := c.name.trim(wrapper)
		return slices.ContainsFunc(c.personal, func(p phrase) bool { return slices.Equal(p, name) })
	})
}

// linksPeople reports whether the table only ties people, who are kept
// elsewhere, to something else, as project_members does.
func (t *table) linksPeople(v *vocabulary) bool {
	return slices.ContainsFunc(t.columns, func(c *column) bool {
		if len(c.name) != 2 || !c.namedAsKey() || t.UniqueOn([]string{c.Name}) != nil {
			return false
		}
		who := c.name[0]
		if who == t.name.last() { // with no key declared, employees.employee_id is taken for one
			return len(t.name) > 1 && t.name[len(t.name)-2].role&tableWord == 0 || t.PrimaryKey() != nil
		}
		return who.text == "user" || who.text == "person" || who.subjects&v.person != 0 && slices.Contains(t.name, who)
	})
}
