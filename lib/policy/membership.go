package policy

import (
	"cmp"

	"sb/lib/catalog"
)

// A membership is a column that makes it personal to be among a table's rows.
type membership struct {
	catalog.ColumnID
	column *catalog.Column
	// blocked is set when the rows may not be used even by cells.
	blocked bool
	// ordersOnly is set when it decides no more than which rows come first.
	ordersOnly bool
}

// facts are the categories that say something of a person, and not only who they are.
const facts = catalog.Behavioral | catalog.Biometric | catalog.DemographicProtected | catalog.Financial | catalog.Genetic | catalog.Health

// memberships returns those of a view's conditions that are personal, and the
// names in a table such as cancer_registry. Its keys guard themselves.
func (g *Guard) memberships(cat *catalog.Catalog, t *catalog.Table) []membership {
	var all []membership
	add := func(cond catalog.Condition, column *catalog.Column) {
		tag, blocked := g.Tag(column), g.Blocked(column) != 0
		read := cond.By != catalog.ByPresence // anyone may ask whether a pii column is set
		sensitivity := g.sensitivity(column)
		tells := sensitivity == catalog.Confidential || sensitivity == catalog.PII && tag.Categories&facts != 0 && (read || column.Member)
		if (tells || blocked && cond.By == catalog.ByValue) && (cond.By != catalog.ByKey || column.Member) {
			all = append(all, membership{cond.ColumnID, column, blocked, cond.By == catalog.ByOrder})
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
