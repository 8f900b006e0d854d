package query

import (
	"cmp"
	"fmt"

	"sb/lib/catalog"
)

// A chooser is a column that makes it personal to be among a table's rows.
type chooser struct {
	catalog.ColumnID
	column *catalog.Column
	// blocked is set when the rows may not be used even in large groups.
	blocked bool
	// ordersOnly is set when it decides no more than which rows come first.
	ordersOnly bool
}

// facts are the categories that say something of a person, and not only who they are.
const facts = catalog.Behavioral | catalog.Biometric | catalog.DemographicProtected | catalog.Financial | catalog.Genetic | catalog.Health

// choosers returns those of a view's conditions that are personal, and the
// names in a table such as cancer_registry. Its keys guard themselves.
func (c *Compiler) choosers(t *catalog.Table) []chooser {
	var all []chooser
	add := func(cond catalog.Condition, column *catalog.Column) {
		tag, blocked := c.Guard.Tag(column), c.Guard.Blocked(column) != 0
		read := cond.By != catalog.ByPresence // anyone may ask whether a pii column is set
		tells := tag.Sensitivity == catalog.Confidential || tag.Sensitivity == catalog.PII && tag.Categories&facts != 0 && (read || column.Member)
		if (tells || blocked && cond.By == catalog.ByValue) && (cond.By != catalog.ByKey || column.Member) {
			all = append(all, chooser{cond.ColumnID, column, blocked, cond.By == catalog.ByOrder})
		}
	}
	for _, cond := range t.Conditions {
		if column := cmp.Or(c.Model.Catalog.Column(cond.ColumnID), t.LeftOutColumn(cond.ColumnID)); column != nil {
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

// explain says why a use is restricted, and what the operator can do.
func (p *Plan) explain(t touch) string {
	if t.chooses == nil {
		why := p.Guard.Explain(t.Entity.Table, t.Column, t.use)
		if tag := p.Guard.Tag(t.Column); tag == t.Column.Tag && (t.Column.Member || t.Entity.Table.LeftOut != nil) {
			why += " The reason for its tag: " + tag.Reason + "."
		}
		return why
	}
	why := fmt.Sprintf("Being among those rows tells of %s. ", t.chooses.ColumnID)
	if t.Column.Member {
		why = fmt.Sprintf("%s says who is among those rows, and %s. ", t.chooses.ColumnID, t.Column.Reason)
	}
	if table := p.Model.Catalog.Table(t.chooses.Relation()); table != nil {
		return why + p.Guard.Explain(table, t.Column, t.use)
	}
	return why + fmt.Sprintf("It is %s (%s). Only the operator can change that, by indexing its table and overriding it.", t.Column.Sensitivity, t.Column.Categories)
}
