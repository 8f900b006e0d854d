package policy

import (
	"cmp"

	"sb/lib/catalog"
	"sb/lib/model"
)

// A membership is a column that makes it personal to be among a table's rows.
type membership struct {
	catalog.ColumnID
	column *catalog.Column
	// blocked is set when the rows may not be used even by cells.
	blocked bool
	// ordersOnly is set when it decides no more than which rows come first.
	ordersOnly bool
	// isKey is set when the view joins by it.
	isKey bool
}

// memberships returns those of a view's conditions that are personal, and the
// names in a table such as cancer_registry. Its keys guard themselves.
func (g *Guard) memberships(cat *catalog.Catalog, t *catalog.Table) []membership {
	var all []membership
	add := func(cond catalog.Condition, column *catalog.Column) {
		if g.tells(column, cond.By) {
			all = append(all, membership{cond.ColumnID, column, g.Blocked(column) != 0, cond.By == catalog.ByOrder, cond.By == catalog.ByKey || cond.By == catalog.ByLookup})
		}
	}
	for _, cond := range t.Conditions {
		if column := cmp.Or(cat.Column(cond.ColumnID), t.LeftOutColumn(cond.ColumnID)); column != nil {
			add(cond, column)
		}
	}
	for _, column := range t.Columns {
		if column.Member && column.Sensitivity == catalog.PII {
			add(catalog.Condition{ColumnID: t.ColumnID(column.Name), By: catalog.ByPresence}, column)
		}
	}
	return all
}

// tells reports whether what a view asks of a column tells a fact about a person. A join by a key
// counts as it does in a call: the row that it finds gives the key's value away.
func (g *Guard) tells(column *catalog.Column, by catalog.Choice) bool {
	sensitivity := g.sensitivity(column)
	isFact := sensitivity == catalog.PII && g.Tag(column).Categories&catalog.Facts != 0
	isAsTagged := g.Tag(column) == column.Tag && column.Reason != model.OverrideReason && !column.TagKept
	switch {
	case by == catalog.ByLookup && isAsTagged && !column.Member: // the tagger has guarded the columns that it finds
		return false
	case sensitivity == catalog.Confidential, isFact && column.Member:
		return true
	case by == catalog.ByKey, by == catalog.ByLookup:
		return g.equalityTells(column)
	case by == catalog.ByPresence: // anyone may ask whether a pii column is set
		return false
	}
	return isFact || by == catalog.ByValue && g.Blocked(column) != 0
}
