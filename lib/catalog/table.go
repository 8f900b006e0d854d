package catalog

import (
	"slices"
	"strings"
)

// TableType tells apart the kinds of relation that can be read.
type TableType string

// The table types.
const (
	PlainTable       TableType = "table"
	PartitionedTable TableType = "partitioned_table"
	ForeignTable     TableType = "foreign_table"
	View             TableType = "view"
	MaterializedView TableType = "materialized_view"
)

// A Table is anything that can stand in a FROM clause. Partitions are folded
// into their parent.
type Table struct {
	Relation
	Type    TableType `json:"type"`
	Comment string    `json:"comment,omitempty"`
	Instance
	// RowEstimate is the planner's figure, 0 when it has none.
	RowEstimate int64 `json:"row_estimate,omitempty"`
	// Unreadable is set when the indexing role may select no column.
	Unreadable  bool `json:"unreadable,omitempty"`
	RowSecurity bool `json:"row_security,omitempty"`
	// SampledWhole is set when the profiles cover every row.
	SampledWhole bool `json:"sampled_whole,omitempty"`
	// OfExtension is set on a left-out table that is an extension's own, and so
	// can never be indexed.
	OfExtension bool `json:"of_extension,omitempty"`
	// Distribution is nil unless Citus holds the rows, or some that a view reads.
	Distribution *Distribution `json:"distribution,omitempty"`
	// HasChildren is set on an inheritance parent, whose keys do not cover
	// the rows of its children.
	HasChildren bool         `json:"has_children,omitempty"`
	UniqueKeys  []UniqueKey  `json:"unique_keys,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`

	// Reads lists the relations that a view selects from directly.
	Reads []Relation `json:"reads,omitempty"`
	// Conditions lists the columns that choose a view's rows, at any depth.
	Conditions []Condition `json:"conditions,omitempty"`
	// Joins are the pairs of columns that a view's own query equates.
	Joins [][2]ColumnID `json:"joins,omitempty"`
	// LeftOut holds the tables that a view draws on and that are not indexed,
	// each with only the columns drawn on.
	LeftOut []*Table `json:"left_out,omitempty"`
	// Beneath holds the tables and views that a view reads and that are not indexed, at any
	// depth short of an indexed view. A view among them has no columns.
	Beneath []Layout `json:"beneath,omitempty"`
	// DefinitionHash changes when a view's query does. The query itself can
	// hold row values, and is never kept.
	DefinitionHash string `json:"definition_hash,omitempty"`

	// People is set by sb-tag when each row is a person.
	People bool `json:"describes_people,omitempty"`
	// Description is written by sb-describe, and DescribedFrom is the hash of
	// the metadata that it was given.
	Description   string `json:"description,omitempty"`
	DescribedFrom string `json:"described_from,omitempty"`
	// Vector is written by sb-embed: one signed byte for each dimension.
	// EmbeddedFrom is the hash of the text that it encodes.
	Vector       []byte `json:"vector,omitempty"`
	EmbeddedFrom string `json:"embedded_from,omitempty"`

	Columns []*Column `json:"columns"`

	extra extra
}

// A UniqueKey is a valid, non-partial unique index on plain columns.
type UniqueKey struct {
	// Index is the name of the index, which is in the table's schema.
	Index   string   `json:"index"`
	Columns []string `json:"columns"`
	Primary bool     `json:"primary,omitempty"`
}

// A Uniqueness claims that no two rows of a table agree on the columns.
type Uniqueness struct {
	Table   Relation
	Columns []string
}

// Equal reports whether two claims are the same.
func (u Uniqueness) Equal(v Uniqueness) bool {
	return u.Table == v.Table && slices.Equal(u.Columns, v.Columns)
}

// A ForeignKey pairs Columns with TargetColumns, in order.
type ForeignKey struct {
	Name          string   `json:"name"`
	Columns       []string `json:"columns"`
	Target        Relation `json:"target"`
	TargetColumns []string `json:"target_columns"`
	// Inferred is set on a key that no constraint declares. No stream has one: see [Catalog.WithForeignKeys].
	Inferred bool `json:"-"`
}

// IsView reports whether the table's rows come from a query.
func (t *Table) IsView() bool { return t.Type == View || t.Type == MaterializedView }

// Rows returns how many rows the table has, as far as its estimate and its sample tell.
func (t *Table) Rows() int64 {
	if len(t.Columns) > 0 && t.Columns[0].Profile != nil {
		return max(t.RowEstimate, int64(t.Columns[0].Profile.Sampled))
	}
	return t.RowEstimate
}

// Column returns the column of exactly that name, or nil.
func (t *Table) Column(name string) *Column {
	for _, c := range t.Columns {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// HasColumns reports whether the table has a column of each name.
func (t *Table) HasColumns(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return t.Column(name) == nil })
}

// MatchColumn is like Column, but accepts another letter case where only one
// column fits.
func (t *Table) MatchColumn(name string) *Column {
	if c := t.Column(name); c != nil {
		return c
	}
	var found *Column
	for _, c := range t.Columns {
		if strings.EqualFold(c.Name, name) {
			if found != nil {
				return nil
			}
			found = c
		}
	}
	return found
}

// PrimaryKey returns the columns of the primary key, or nil.
func (t *Table) PrimaryKey() []string {
	for _, k := range t.UniqueKeys {
		if k.Primary {
			return k.Columns
		}
	}
	return nil
}

// UniqueOn returns a key which proves that no two rows agree on all the given
// columns, NULLs aside. It returns nil when nothing proves that.
func (t *Table) UniqueOn(columns []string) *UniqueKey {
	if t.HasChildren {
		return nil
	}
	outside := func(c string) bool { return !slices.Contains(columns, c) }
	for i, k := range t.UniqueKeys {
		if !slices.ContainsFunc(k.Columns, outside) {
			return &t.UniqueKeys[i]
		}
	}
	return nil
}
