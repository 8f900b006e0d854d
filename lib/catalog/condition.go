package catalog

import "slices"

// A Condition is a column that has a say in which rows a view holds.
type Condition struct {
	ColumnID
	By Choice `json:"by"`
}

// A Choice says what a condition asks of its column.
type Choice string

// The choices, from the most to the least revealing.
const (
	ByValue    Choice = "value"    // any test of its value, or the order before a LIMIT
	ByPresence Choice = "presence" // whether it is set, or is found in another column
	ByKey      Choice = "key"      // a plain join
	ByOrder    Choice = "order"    // only which rows come first
	ByLookup   Choice = "lookup"   // a join by a foreign key that only adds columns, as their lineage says
)

// LeftOutColumn returns what the table knows of a column that is not indexed, or nil.
func (t *Table) LeftOutColumn(id ColumnID) *Column {
	if i := slices.IndexFunc(t.LeftOut, func(l *Table) bool { return l.Relation == id.Relation() }); i >= 0 {
		return t.LeftOut[i].Column(id.Column)
	}
	return nil
}
