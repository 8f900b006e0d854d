package catalog

// A Layout is what tells a relation from another that has taken its name, and each of its
// columns from another that has taken the column's.
type Layout struct {
	Relation
	// OID and DefinitionHash are as in [Table].
	OID            uint32 `json:"oid,omitempty"`
	DefinitionHash string `json:"definition_hash,omitempty"`
	// Columns are in the table's order.
	Columns []NumberedColumn `json:"columns,omitempty"`
}

// A NumberedColumn is a column's name and its [Column.Number].
type NumberedColumn struct {
	Name   string `json:"name"`
	Number int    `json:"number"`
}

// Layout returns the table's layout as it was indexed.
func (t *Table) Layout() Layout {
	l := Layout{t.Relation, t.OID, t.DefinitionHash, make([]NumberedColumn, len(t.Columns))}
	for i, c := range t.Columns {
		l.Columns[i] = NumberedColumn{c.Name, c.Number}
	}
	return l
}
