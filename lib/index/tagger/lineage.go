package tagger

import (
	"slices"

	"sb/lib/catalog"
)

// loosenChoiceLists loosens the confidential columns of each list that is reached only
// by confidential keys. Those keys call for cells, which on the
// list itself would count its own rows and drop every group.
func (v *vocabulary) loosenChoiceLists(tables []*table) {
	guarded := map[*table]bool{}
	for _, t := range tables {
		for _, key := range t.columns {
			if sofar, seen := guarded[key.parent]; key.parent != nil && key.Lineage == nil {
				guarded[key.parent] = (sofar || !seen) && key.Sensitivity == catalog.Confidential
			}
		}
	}
	for _, t := range tables {
		if !guarded[t] || !t.isChoiceList(v) {
			continue
		}
		for _, c := range t.Columns {
			if c.Sensitivity == catalog.Confidential {
				c.Sensitivity, c.Reason = catalog.Internal, c.Reason+", but the table only lists the choices"
			}
		}
	}
}

// guardLookups gives the tag of a guarded key to each column that a view looks up by it: the name
// of a visit's diagnosis shows its diagnosis_id. It reports whether that changed any.
func guardLookups(cat *catalog.Catalog) (changed bool) {
	for _, t := range cat.Tables {
		for _, c := range t.Columns {
			if c.Lineage == nil {
				continue
			}
			for _, id := range c.Lineage.Through {
				if key := cat.Column(id); guardsLookup(key) && (!c.Covers(key.Tag) || key.TellsFact && !c.TellsFact) {
					c.Tag = c.Join(catalog.Tag{Sensitivity: key.Sensitivity, Categories: key.Categories, Reason: "it is looked up by " + id.String()})
					c.TellsFact, changed = c.TellsFact || key.TellsFact, true
				}
			}
		}
	}
	return changed
}

// guardsLookup reports whether what is found by a key, which may be nil, tells a fact about a person.
// A key that names a member guards the whole view instead.
func guardsLookup(key *catalog.Column) bool {
	return key != nil && !key.Member && (key.Sensitivity == catalog.Confidential || key.TellsFact)
}

// findPeopleInViews decides, for each view that reads a table of people,
// whether its own rows are persons. Other views stand as their names left them.
func findPeopleInViews(cat *catalog.Catalog) {
	done := map[*catalog.Table]bool{}
	var decide func(*catalog.Table)
	decide = func(view *catalog.Table) {
		if done[view] {
			return
		}
		done[view] = true
		var reads []*catalog.Table
		for _, r := range view.Reads {
			if t := cat.Table(r); t != nil {
				decide(t)
				reads = append(reads, t)
			}
		}
		if len(reads) > 0 {
			view.People = slices.ContainsFunc(reads, func(t *catalog.Table) bool {
				return t.People && showsEachRow(view, t) && reachesAll(cat, t, reads)
			})
		}
	}
	for _, t := range cat.Tables {
		decide(t)
	}
}

// showsEachRow reports whether the view copies a column that tells the people
// apart, which a view of totals does not.
func showsEachRow(view, people *catalog.Table) bool {
	return slices.ContainsFunc(view.Columns, func(c *catalog.Column) bool {
		return c.Lineage != nil && c.Lineage.Derivation == catalog.Copied && slices.ContainsFunc(c.Lineage.Sources, func(id catalog.ColumnID) bool {
			source := people.Column(id.Column)
			return id.Relation() == people.Relation && source != nil &&
				(source.Sensitivity == catalog.PII || source.Name == "id" || people.UniqueOn([]string{source.Name}) != nil)
		})
	})
}

// reachesAll reports whether foreign keys lead from one table to all the
// others, so that joining them repeats none of its rows.
func reachesAll(cat *catalog.Catalog, from *catalog.Table, tables []*catalog.Table) bool {
	reached := 0
	for range cat.WalkForeignKeys(from, func(t *catalog.Table) bool { return slices.Contains(tables, t) }) {
		reached++
	}
	return reached == len(tables)
}
