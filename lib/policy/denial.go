package policy

import (
	"fmt"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
)

// A Denial is the policy's refusal of a call. Its message is for the agent: it holds
// names, and no values.
type Denial struct {
	Message    string
	Categories catalog.Categories
	// Column is the one at fault, if there is one.
	Column catalog.ColumnID
}

func (d *Denial) Error() string { return d.Message }

var deniedUses = map[Use]string{
	Describe: "used", Join: "used as a key", Count: "counted", TestNull: "filtered on",
	Equal: "filtered with eq", Match: "filtered with ne, in or not_in", Range: "filtered by a range or by part of its text",
	Group: "grouped by", Sum: "summed or averaged", Pick: "returned as a min, max or percentile", Show: "shown",
}

// Denial says why a field may not be put to a use, and what would allow it.
func (g *Guard) Denial(cat *catalog.Catalog, f *model.Field, use Use) *Denial {
	d := &Denial{fmt.Sprintf("%s cannot be %s. %s", f.Ref, deniedUses[use], g.explainTag(f.Entity.Table, f.Column, Describe)), g.Blocked(f.Column), f.Entity.Table.ColumnID(f.Column.Name)}
	if d.Categories == 0 {
		d.Categories = g.Tag(f.Column).Categories
	}
	table, key := f.Entity.Table, f.Entity.Key()
	if use == Group && table.People && len(key) == 1 && g.Decide(key[0], use) == Allow && g.memberships(cat, table) == nil {
		d.Message += fmt.Sprintf(" To rank people without naming them, group by %s.", semantic.Ref{Owner: f.Ref.Owner, Column: key[0].Name})
	}
	return d
}

// explainTag is like [Guard.Explain], and adds the tagger's reason where the column's
// name does not show it.
func (g *Guard) explainTag(t *catalog.Table, c *catalog.Column, use Use) string {
	why := g.Explain(t, c, use)
	if tag := g.Tag(c); tag == c.Tag && (c.Member || t.LeftOut != nil) {
		why += " The reason for its tag: " + tag.Reason + "."
	}
	return why
}

// explain says why a use is restricted, and what the operator can do.
func (c *checker) explain(u columnUse) string {
	if u.membership == nil {
		return c.explainTag(u.scan.Entity.Table, u.column, u.use)
	}
	why := fmt.Sprintf("Being among those rows tells of %s. ", u.membership.ColumnID)
	if u.column.Member {
		why = fmt.Sprintf("%s says who is among those rows, and %s. ", u.membership.ColumnID, u.column.Reason)
	}
	if table := c.model.Catalog.Table(u.membership.Relation()); table != nil {
		return why + c.Explain(table, u.column, u.use)
	}
	return why + fmt.Sprintf("It is %s (%s). Only the operator can change that, by indexing its table and overriding it.", u.column.Sensitivity, u.column.Categories)
}
