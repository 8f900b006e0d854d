// Package catalog describes a Postgres database without holding any of its
// rows, and reads and writes that description as the JSON Lines stream that
// the pipeline's stages pass along. Begin with [Catalog], [Read] and
// [Catalog.Write].
package catalog

import (
	"slices"
	"strings"
	"sync"
)

// A Catalog is one whole stream. Stages fill in its tables and columns; the
// list of tables must not change after the first lookup.
type Catalog struct {
	Source  Source
	Tables  []*Table
	Queries []*Query

	foreign  [][]byte // records of kinds that this version does not know
	endExtra extra

	indexOnce sync.Once
	byName    map[Relation]*Table
}

// Source says which database a stream describes. It names no host, port or
// role, so a store follows its database to a standby, a pooler or a new address.
type Source struct {
	Database      string `json:"database"`
	ServerVersion int    `json:"server_version,omitempty"` // as server_version_num
	// Citus is the version of that extension, if the database has it. Any table may then
	// have been distributed since it was indexed.
	Citus string `json:"citus,omitempty"`
	// SystemID is as in [DatabaseID].
	SystemID string `json:"system_identifier,omitempty"`
	// Model names the encoder that made the tables' vectors, if any.
	Model string `json:"embedding_model,omitempty"`
	// Scope is nil when the stream does not say what was asked for.
	Scope *Scope `json:"scope,omitempty"`

	extra extra
}

// A Scope is the part of a database that the operator chose to index, as globs.
// The zero value is all of it.
type Scope struct {
	Schemas []string `json:"schemas,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// NoSample is set when no rows were to be read.
	NoSample bool `json:"no_sample,omitempty"`
}

// A Query is a read that the database has been seen to run, stripped of
// literals and comments.
type Query struct {
	SQL     string     `json:"sql_text"`
	Calls   int64      `json:"observation_count"`
	Tables  []Relation `json:"tables"`
	Columns []ColumnID `json:"columns,omitempty"`
	// Joins are the pairs of columns that the query equates.
	Joins [][2]ColumnID `json:"joins,omitempty"`
	Tag

	extra extra
}

// Table returns the table of exactly that name, or nil.
func (c *Catalog) Table(r Relation) *Table {
	c.indexOnce.Do(func() {
		c.byName = make(map[Relation]*Table, len(c.Tables))
		for _, t := range c.Tables {
			c.byName[t.Relation] = t
		}
	})
	return c.byName[r]
}

// Column returns the column of exactly that name, or nil.
func (c *Catalog) Column(id ColumnID) *Column {
	if t := c.Table(id.Relation()); t != nil {
		return t.Column(id.Column)
	}
	return nil
}

// Match returns the tables that a person may mean by r, whose schema may be
// empty. Exact spellings hide those in another letter case.
func (c *Catalog) Match(r Relation) []*Table {
	if t := c.Table(r); t != nil {
		return []*Table{t}
	}
	var exact, folded []*Table
	for _, t := range c.Tables {
		switch {
		case r.Schema == "" && t.Name == r.Name:
			exact = append(exact, t)
		case strings.EqualFold(t.Name, r.Name) && (r.Schema == "" || strings.EqualFold(t.Schema, r.Schema)):
			folded = append(folded, t)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return folded
}

// Untagged returns the first column that sb-tag has not judged.
func (c *Catalog) Untagged() (ColumnID, bool) {
	for _, t := range c.Tables {
		if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Sensitivity == "" }); i >= 0 {
			return t.ColumnID(t.Columns[i].Name), true
		}
	}
	return ColumnID{}, false
}
