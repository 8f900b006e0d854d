package tagger

import (
	"slices"

	"sb/lib/catalog"
)

// inherit carries each tag on to the columns that show the same values, until
// nothing changes. Tags only tighten, so it ends even where keys form a ring.
func inherit(cat *catalog.Catalog) {
	heirs := cat.Heirs()
	names := map[*catalog.Column]catalog.ColumnID{}
	var queue []*catalog.Column
	for _, t := range cat.Tables {
		for _, c := range t.Columns {
			if heirs[c] != nil {
				names[c] = t.ColumnID(c.Name)
				queue = append(queue, c)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		source := queue[0]
		for _, heir := range heirs[source] {
			if tag := source.Tag; !heir.Covers(tag) {
				tag.Reason = "it can show " + names[source].String()
				heir.Tag = heir.Join(tag)
				queue = append(queue, heir)
			}
		}
	}
}

// inheritFromOutside tags the columns that show one of a table which the catalog
// leaves out. Its comment, type and sample might have made it anything, so it is
// pii, in the categories of its names. Only a surrogate key can be told without them.
func (v *vocabulary) inheritFromOutside(cat *catalog.Catalog, read func(string) phrase) {
	named := map[catalog.ColumnID]*column{}
	show := func(id catalog.ColumnID, heir *catalog.Column, copied bool) {
		if heir == nil || cat.Column(id) != nil {
			return
		}
		source := named[id]
		if source == nil {
			source = v.judgeByNames(id, read)
			named[id] = source
		}
		class := heir.Class()
		if copied && (class == catalog.Integer || class == catalog.UUID) && source.namedAsKey() && source.namedForTable() {
			return
		}
		reason := "it can show " + id.String() + ", which is not indexed"
		heir.Tag = heir.Join(catalog.Tag{Sensitivity: catalog.PII, Categories: source.Categories, Reason: reason})
	}
	for _, t := range cat.Tables {
		for _, c := range t.Columns {
			if l := c.Lineage; l != nil && l.Derivation != catalog.Counted {
				for _, id := range l.Sources {
					show(id, c, l.Derivation == catalog.Copied)
				}
			}
		}
		for _, k := range t.ForeignKeys {
			for i, name := range k.Columns {
				show(k.Target.ColumnID(k.TargetColumns[i]), t.Column(name), true)
			}
		}
	}
}

// judgeByNames takes the column for text, which rules nothing out.
func (v *vocabulary) judgeByNames(id catalog.ColumnID, read func(string) phrase) *column {
	alone := &catalog.Table{Relation: id.Relation(), Columns: []*catalog.Column{{Name: id.Column, DataType: "text"}}}
	c := v.newTable(alone, read).columns[0]
	c.Tag = c.judge()
	return c
}

// freeLists loosens the confidential columns of each list that is reached only
// by confidential keys. Those keys bring in the small-group rule, which on the
// list itself would count its own rows and drop every group.
func freeLists(cat *catalog.Catalog, lists []*catalog.Table) {
	guarded := map[catalog.Relation]bool{}
	for _, t := range cat.Tables {
		for _, k := range t.ForeignKeys {
			sofar, seen := guarded[k.Target]
			key := t.Column(k.Columns[0])
			guarded[k.Target] = (sofar || !seen) && key != nil && key.Sensitivity == catalog.Confidential
		}
	}
	for _, t := range lists {
		for _, c := range t.Columns {
			if guarded[t.Relation] && c.Sensitivity == catalog.Confidential {
				c.Sensitivity, c.Reason = catalog.Internal, c.Reason+", but the table only lists the choices"
			}
		}
	}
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
				return t.People && showsEachRow(view, t) && reachesAll(t, reads)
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
func reachesAll(from *catalog.Table, tables []*catalog.Table) bool {
	reached := []*catalog.Table{from}
	for i := 0; i < len(reached); i++ {
		for _, t := range tables {
			leads := func(k catalog.ForeignKey) bool { return k.Target == t.Relation }
			if !slices.Contains(reached, t) && slices.ContainsFunc(reached[i].ForeignKeys, leads) {
				reached = append(reached, t)
			}
		}
	}
	return len(reached) == len(tables)
}
