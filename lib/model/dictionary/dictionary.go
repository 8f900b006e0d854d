// Package dictionary writes a data dictionary: a database's metrics, entities,
// joins and tables as one document for people to read. It holds names, types,
// descriptions and tags, and no default or statistic. Begin with [New].
package dictionary

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/policy"
)

// A Dictionary is plain text in parts, which each format escapes as it writes.
type Dictionary struct {
	Title, Summary string
	Sections       []Section
}

// A Section is a heading with a paragraph, a grid and further sections, any of
// which may be empty.
type Section struct {
	// ID is unique, and made of ASCII letters, digits and hyphens.
	ID, Title, Text string
	Grid
	Sections []Section
}

// A Grid is rows of cells under a header.
type Grid struct {
	Header []string
	Rows   [][]string
}

// New describes a database under the policy in force.
func New(m *model.Model, guard *policy.Guard) *Dictionary {
	cat, defs := m.Catalog, m.Def
	tables := Section{ID: "tables", Title: "Tables"}
	for i, t := range cat.Tables {
		tables.Sections = append(tables.Sections, Section{
			ID:    "table-" + strconv.Itoa(i+1),
			Title: OneLine(t.String()),
			Text:  OneLine(aboutTable(t)),
			Grid:  columns(t, guard),
		})
	}
	sections := []Section{
		{ID: "metrics", Title: "Metrics", Grid: Metrics(defs.Metrics)},
		{ID: "entities", Title: "Entities", Grid: Entities(defs.Entities)},
		{ID: "columns", Title: "Defined columns", Grid: DefinedColumns(m, guard, m.Entities.All...)},
		{ID: "joins", Title: "Joins", Grid: Joins(defs.Joins)},
		{ID: "examples", Title: "Examples", Grid: Examples(defs.Examples)},
		{ID: "calendar", Title: "Calendar", Grid: Calendar(defs.Calendar)},
		tables,
	}
	rules := "Blocked categories: " + strings.Join(guard.Block.Names(), ", ") + "."
	if guard.DeclaredOnly {
		rules += " Agents may ask only for the declared metrics."
	}
	return &Dictionary{
		Title:    "Data dictionary of " + cat.Source.Database,
		Summary:  text.Count(len(cat.Tables), "table") + " and " + text.Count(len(defs.Metrics), "metric") + ". " + rules,
		Sections: slices.DeleteFunc(sections, func(s Section) bool { return s.Rows == nil && s.Sections == nil }),
	}
}

// Tables gives each table a row, which ends with its description.
func Tables(tables []*catalog.Table) Grid {
	g := Grid{Header: []string{"Table", "Type", "Columns", "Description"}}
	for _, t := range tables {
		g.Rows = append(g.Rows, []string{t.String(), string(t.Type), strconv.Itoa(len(t.Columns)), cmp.Or(t.Comment, t.Description)})
	}
	return g
}

func aboutTable(t *catalog.Table) string {
	kind := "Type: " + strings.ReplaceAll(string(t.Type), "_", " ") + "."
	if t.RowSecurity {
		kind += " Row security applies."
	}
	return join(" ", kind, cmp.Or(t.Comment, t.Description))
}

func columns(t *catalog.Table, guard *policy.Guard) Grid {
	keys := map[string]string{}
	for _, name := range t.PrimaryKey() {
		keys[name] = "primary key"
	}
	for _, k := range t.ForeignKeys {
		for i, name := range k.Columns {
			keys[name] = join(", ", keys[name], "→ "+k.Target.ColumnID(k.TargetColumns[i]).String())
		}
	}
	g := Grid{Header: []string{"Column", "Type", "Key", "Sensitivity", "Agents may use it for", "Description"}}
	for _, c := range t.Columns {
		dataType, tag := c.DataType, guard.Tag(c)
		if !c.Nullable {
			dataType += " not null"
		}
		sensitivity := join(": ", string(tag.Sensitivity), strings.Join(tag.Categories.Names(), ", "))
		description := ""
		if guard.Decide(c, policy.Describe) != policy.Deny {
			description = cmp.Or(c.Comment, c.Description)
		}
		g.Rows = append(g.Rows, []string{c.Name, dataType, keys[c.Name], sensitivity, guard.Allowed(c), description})
	}
	return g
}

func names(columns []string) string {
	spelled := make([]string, len(columns))
	for i, c := range columns {
		spelled[i] = catalog.Spell(c)
	}
	return strings.Join(spelled, ", ")
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}
