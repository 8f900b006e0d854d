package policy

import (
	"cmp"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// An OpenText is a column of text that agents may read only because the tagger found nothing in it.
type OpenText struct {
	Table  *catalog.Table
	Column *catalog.Column
	// Weight grows with the variety of its values and with their words, and is doubled in a table of people.
	Weight float64

	// isVaried is set if the values are no short list, and no codes or keys.
	isBesidePeople, isVaried bool
}

// OpenTexts returns those of the tables, from the one that is likeliest to be personal.
func (g *Guard) OpenTexts(tables ...*catalog.Table) (all []OpenText) {
	for _, t := range tables {
		isBesidePeople := t.People || slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool {
			return c.PersonKey && !c.NamesActor() || c.Sensitivity == catalog.PII && c.Categories&catalog.Contact != 0
		})
		for _, c := range t.Columns {
			if c.ElementClass() != catalog.Text || g.Decide(c, Show) != Allow || g.IsOpened(c) {
				continue
			}
			o := OpenText{Table: t, Column: c, isBesidePeople: isBesidePeople}
			if c.Profile.Filled() > 0 && !names.IsKey(c.Name) && !isForeignKey(t, c) {
				o.weigh()
			}
			all = append(all, o)
		}
	}
	slices.SortStableFunc(all, func(a, b OpenText) int {
		return cmp.Or(a.rank()-b.rank(), cmp.Compare(b.Weight, a.Weight), cmp.Compare(b.Table.Rows(), a.Table.Rows()))
	})
	return all
}

func isForeignKey(t *catalog.Table, c *catalog.Column) bool {
	return slices.ContainsFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, c.Name) })
}

func (o *OpenText) weigh() {
	const maxCodeLength, minValues, longestList, maxWords = 4, 20, 50, 4
	p := o.Column.Profile
	variety := float64(p.Distinct) / float64(p.Filled())
	o.isVaried = p.MaxLength > maxCodeLength && (p.MeanWords >= 2 && (variety >= 0.5 || p.Distinct > longestList) || p.Filled() >= minValues && variety >= 0.8)
	o.Weight = variety * min(p.MeanWords, maxWords)
	if o.Table.People {
		o.Weight *= 2
	}
}

func (o OpenText) rank() int {
	switch {
	case o.IsLikely():
		return 0
	case o.isVaried:
		return 1
	}
	return 2
}

// ID names the column.
func (o OpenText) ID() catalog.ColumnID { return o.Table.ColumnID(o.Column.Name) }

// IsLikely reports whether the column is worth a look even in a short review.
func (o OpenText) IsLikely() bool { return o.isBesidePeople && o.isVaried }

// Evidence says in a sentence what its place in the list rests on.
func (o OpenText) Evidence() string {
	values := "no value in the sample"
	if p := o.Column.Profile; p.Filled() > 0 {
		values = fmt.Sprintf("%s in %s, of up to %s", text.Count(p.Distinct, "different value"), text.Count(p.Filled(), "sampled row"), text.Count(p.MaxLength, "character"))
	}
	if o.isBesidePeople {
		return "It is in a table about people, with " + values + "."
	}
	return "It has " + values + "."
}
