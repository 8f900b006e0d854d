package catalog

// An Instance tells the very relation that was indexed from a copy of it. It is zero in a stream of
// an earlier version.
type Instance struct {
	OID uint32 `json:"oid,omitempty"`
	// CreationXID is the transaction that made a table, and 0 for a view. The tables of a restored
	// dump often have the OIDs that others had in the original.
	CreationXID uint32 `json:"creation_xid,omitempty"`
}

// A Layout is what tells a relation from another that has taken its name, and each of its
// columns from another that has taken the column's.
type Layout struct {
	Relation
	Instance
	// DefinitionHash is as in [Table].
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
	l := Layout{t.Relation, t.Instance, t.DefinitionHash, make([]NumberedColumn, len(t.Columns))}
	for i, c := range t.Columns {
		l.Columns[i] = NumberedColumn{c.Name, c.Number}
	}
	return l
}
