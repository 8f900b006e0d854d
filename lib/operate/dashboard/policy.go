package dashboard

import (
	"slices"
	"strings"
	"sync"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/store"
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
	byID    map[catalog.ColumnID]*column
	counts  [len(levelNames)]int
	// openTexts begins with the one that is likeliest to be personal.
	openTexts []*column
	Tabs      []tab
}

// A column is one column, stored or computed, under the policy in force.
type column struct {
	ID     catalog.ColumnID
	Column *catalog.Column
	// Computed is nil for a stored column. Table is that of its entity.
	Computed *model.Column
	Table    *catalog.Table
	Tag      catalog.Tag
	Level    level
	// OpenText is set on text that is open only because the tagger found nothing in it.
	OpenText *policy.OpenText

	view *store.View
	text string // for searching

	choicesOnce sync.Once
	choices     []choice
}

func newPolicy(v *store.View) *policyView {
	p := &policyView{Guard: v.Guard, byTable: map[*catalog.Table][]*column{}, byID: map[catalog.ColumnID]*column{}}
	for _, t := range v.Catalog.Tables {
		for _, c := range t.Columns {
			p.add(&column{ID: t.ColumnID(c.Name), Column: c, Table: t, Tag: p.Tag(c), view: v})
		}
	}
	for _, e := range v.Model.Entities.All {
		for _, c := range e.Columns {
			if c.Value != nil {
				id := catalog.ColumnID{Table: e.Name, Column: c.Name}
				p.add(&column{ID: id, Column: c.Column, Computed: c, Table: e.Table, Tag: p.FieldTag(e.Field(c.Column)), view: v})
			}
		}
	}
	slices.SortStableFunc(p.columns, func(a, b *column) int { return int(a.Level - b.Level) })
	for _, o := range p.OpenTexts(v.Catalog.Tables...) {
		c := p.byID[o.ID()]
		c.OpenText, p.openTexts = &o, append(p.openTexts, c)
	}
	p.Tabs = p.listTabs()
	return p
}

func (p *policyView) add(c *column) {
	if c.Tag.Categories&p.Block == 0 {
		c.Level = level(slices.Index(levelNames[:], string(c.Tag.Sensitivity)))
	}
	words := []string{c.ID.Schema + "." + c.ID.Table + "." + c.ID.Column, c.Column.DataType, c.Tag.Categories.String(), c.Tag.Reason, c.Column.Reason, c.Column.Comment}
	if c.Computed != nil {
		words = append(words, c.Computed.Def.Expr)
	}
	c.text = strings.ToLower(strings.Join(words, " "))
	p.columns, p.byTable[c.Table], p.byID[c.ID] = append(p.columns, c), append(p.byTable[c.Table], c), c
	p.counts[c.Level]++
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

// Overridden reports whether the policy has given the column its tag.
func (c *column) Overridden() bool {
	if c.Computed != nil {
		return c.Computed.IsOverridden
	}
	return c.Tag != c.Column.Tag
}

// Allowed says what an agent may do with the column.
func (c *column) Allowed() string { return c.view.Guard.AllowedOf(c.view.Model, c.ID) }
