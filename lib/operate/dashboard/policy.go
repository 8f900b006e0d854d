package dashboard

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/policy"
)

// A level is a column's sensitivity, or blocked, which outranks them all.
type level int

const (
	blocked level = iota
	personal
	confidential
	internal
	public
)

var levelNames = [...]string{"blocked", string(catalog.PII), string(catalog.Confidential), string(catalog.Internal), string(catalog.Public)}

func (l level) String() string { return levelNames[l] }

// A policyView is the guard with its verdict on every column.
type policyView struct {
	*policy.Guard
	columns []*column // the strictest first, then as in the catalog
	byTable map[*catalog.Table][]*column
	counts  [len(levelNames)]int
}

// A column is one column under the policy in force.
type column struct {
	Column *catalog.Column
	Table  *catalog.Table
	Level  level

	categories catalog.Categories
	guard      *policy.Guard
	text       string // for searching
}

func newPolicy(cat *catalog.Catalog, guard *policy.Guard) *policyView {
	p := &policyView{Guard: guard, byTable: make(map[*catalog.Table][]*column, len(cat.Tables))}
	var byLevel [len(levelNames)][]*column
	for _, t := range cat.Tables {
		columns := make([]*column, len(t.Columns))
		for i, c := range t.Columns {
			tag, l := guard.Tag(c), blocked
			if guard.Decide(c, policy.Describe) != policy.Deny {
				l = level(slices.Index(levelNames[:], string(tag.Sensitivity)))
			}
			columns[i] = &column{c, t, l, tag.Categories, guard, strings.ToLower(t.Schema + "." + t.Name + "." + c.Name)}
			byLevel[l] = append(byLevel[l], columns[i])
			p.counts[l]++
		}
		p.byTable[t] = columns
	}
	p.columns = slices.Concat(byLevel[:]...)
	return p
}

// Levels counts the columns of each level.
func (p *policyView) Levels() []share {
	shares := make([]share, len(levelNames))
	for l, name := range levelNames {
		shares[l] = share{Name: name, Count: p.counts[l]}
	}
	return layOutShares(shares)
}

// strictest returns the level of the table's most guarded column.
func (p *policyView) strictest(t *catalog.Table) level {
	l := public
	for _, c := range p.byTable[t] {
		l = min(l, c.Level)
	}
	return l
}

// Tag returns the tag in force.
func (c *column) Tag() catalog.Tag { return c.guard.Tag(c.Column) }

// Overridden reports whether the policy has changed the tagger's tag.
func (c *column) Overridden() bool { return c.Tag() != c.Column.Tag }

// Allowed says what an agent may do with the column.
func (c *column) Allowed() string { return c.guard.Allowed(c.Column) }

// Free reports whether the column may be put to every use.
func (c *column) Free() bool { return c.guard.Decide(c.Column, policy.Show) == policy.Allow }

// Override returns the YAML that frees the column or, if it is free, withholds it.
func (c *column) Override() string {
	opposite := catalog.Public
	if c.Free() {
		opposite = catalog.PII
	}
	return "column_overrides:\n  " + policy.OverrideLine(c.Table.ColumnID(c.Column.Name), opposite, 0)
}

// NeedsForce reports whether [column.Override] takes the column out of the floor.
func (c *column) NeedsForce() bool { return c.Column.Categories&catalog.Floor != 0 }
