package infer

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/index/tagger"
)

// holdBackPersonal holds the joins that would open more than a foreign key in their place.
// The tagger goes by foreign keys to tell whose record a row is, and has not seen these. So
// the catalog is tagged again as if they were declared. Where a column then comes out stricter,
// the joins that tie its rows to persons wait until the policy says what the column is.
func (f *finder) holdBackPersonal() {
	settled, keys := f.settled(), map[catalog.Relation][]catalog.ForeignKey{}
	if settled == nil {
		return
	}
	for _, p := range settled {
		keys[p.From.Relation] = append(keys[p.From.Relation], ForeignKey(p.To, p.On))
	}
	before, after := retagged(f.cat), retagged(f.cat.WithForeignKeys(keys))
	for _, p := range settled {
		was, now := before.Table(p.From.Relation), after.Table(p.From.Relation)
		for i, c := range p.From.Columns {
			tag := now.Columns[i].Tag
			if was.Columns[i].Covers(tag) {
				tag = c.Tag
			}
			if k := slices.Index(p.sources(), c.Name); k >= 0 { // an override of a key holds for its foreign keys too
				if key := p.To.Column(p.On[k].Target); !key.Covers(f.guard.Tag(key)) {
					tag = tag.Join(f.guard.Tag(key))
				}
			}
			isStricter := tag.Sensitivity.AtLeast(catalog.Confidential) && !c.Covers(tag) && !f.guard.Tag(c).Covers(tag)
			if isStricter && !f.guard.IsOpened(c) && (slices.Contains(p.sources(), c.Name) || leadsToPeople(after, p.To.Relation)) {
				p.Verdict = Held
				p.Doubt = fmt.Sprintf("It shows that %s is %s: say so in the policy first.", p.From.ColumnID(c.Name), tag.Sensitivity)
			}
		}
	}
}

func leadsToPeople(cat *catalog.Catalog, from catalog.Relation) bool {
	for v := range cat.WalkForeignKeys(cat.Table(from), func(*catalog.Table) bool { return true }) {
		if v.Node.People {
			return true
		}
	}
	return false
}

// retagged returns a copy of the catalog's tables, as this version tags them.
func retagged(cat *catalog.Catalog) *catalog.Catalog {
	copied := &catalog.Catalog{Source: cat.Source}
	for _, t := range cat.Tables {
		table, _ := catalog.UnmarshalTable(t.AppendRecord(nil)) // it was read or made as a record
		copied.Tables = append(copied.Tables, table)
	}
	tagger.Tag(copied)
	return copied
}
