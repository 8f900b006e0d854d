package tagger

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// findParents gives each key the table that it points to. Many schemas declare no foreign keys,
// so failing one it goes by the name: visit_id and first_visit_id point to visits.
func findParents(tables []*table) {
	type place struct{ schema, noun string }
	byName, byNoun := map[catalog.Relation]*table{}, map[place]*table{}
	for _, t := range tables {
		byName[t.Relation] = t
		for _, at := range []place{{t.Schema, t.name.String()}, {"", t.name.String()}} {
			if other := byNoun[at]; other == nil || len(t.Name) < len(other.Name) { // visits, and not visits_old
				byNoun[at] = t
			}
		}
	}
	for _, t := range tables {
		for _, c := range t.columns {
			c.target = byName[c.targetName()]
			c.parent = c.target
			if c.targetName() != (catalog.Relation{}) || !c.endsAsKey() || c.namedForTable() {
				continue
			}
			for noun := c.name[:len(c.name)-1]; len(noun) > 0 && c.parent == nil; noun = noun[1:] {
				c.parent = cmp.Or(byNoun[place{t.Schema, noun.String()}], byNoun[place{"", noun.String()}])
			}
		}
	}
}

// guardLinks guards the keys that would tell whose a row is by way of another table, where its own
// key to the person is guarded: lab_results.visit_id, and invoices.lab_result_id.
func guardLinks(tables []*table) {
	open := findOpenlyOwned(tables)
	for _, t := range tables {
		for _, c := range t.columns {
			var tag catalog.Tag
			switch {
			case c.parent == nil || c.parent.People || c.Lineage != nil:
				continue
			case t.hidden.Sensitivity != "" && open[c.parent]:
				tag = t.hidden
			case c.parent.hidden.Sensitivity != "" && open[t]:
				tag = c.parent.hidden
			default:
				continue
			}
			tag.Reason = "it leads to the person whom the row is about, and " + tag.Reason
			c.Tag = c.Join(tag)
			c.Member = c.Sensitivity == catalog.Confidential
		}
	}
}

// findOpenlyOwned returns the tables from whose rows open keys lead to the person whom they are about.
func findOpenlyOwned(tables []*table) map[*table]bool {
	open := map[*table]bool{}
	leads := func(c *column) bool {
		return c.Sensitivity != catalog.Confidential && !c.NamesActor() && (c.PersonKey || open[c.parent])
	}
	for grew := true; grew; {
		grew = false
		for _, t := range tables {
			if !open[t] && t.hidden.Sensitivity == "" && (t.People || slices.ContainsFunc(t.columns, leads)) {
				open[t], grew = true, true
			}
		}
	}
	return open
}

// byCalendarKey judges a key to a calendar as the date that it stands for: birth_date_key.
func (c *column) byCalendarKey() catalog.Tag {
	if len(c.name) < 2 || !c.endsAsKey() {
		return catalog.Tag{}
	}
	date := *c
	date.name, date.form = c.name[:len(c.name)-1], timeForm
	if date.name.last().text != "date" && (c.parent == nil || !names.Tables().Calendars[c.parent.name.last().text]) {
		return catalog.Tag{}
	}
	if tag := date.byOwnName().Join(date.byTimeOfFact()); tag.Sensitivity.AtLeast(catalog.Confidential) {
		return tag
	}
	return catalog.Tag{}
}
