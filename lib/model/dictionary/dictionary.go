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
	"sb/lib/model/semantic"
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
func New(cat *catalog.Catalog, defs *semantic.Definitions, guard *policy.Guard) *Dictionary {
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
		{ID: "joins", Title: "Joins", Grid: Joins(defs.Joins)},
		tables,
	}
	return &Dictionary{
		Title: "Data dictionary of " + cat.Source.Database,
		Summary: text.Count(len(cat.Tables), "table") + " and " + text.Count(len(defs.Metrics), "metric") +
			". Blocked categories: " + strings.Join(guard.Block.Names(), ", ") + ".",
		Sections: slices.DeleteFunc(sections, func(s Section) bool { return s.Rows == nil && s.Sections == nil }),
	}
}

// Entities gives each entity a row, which ends with its description.
func Entities(entities []*semantic.Entity) Grid {
	g := Grid{Header: []string{"Entity", "Table", "Identity", "Filters", "Description"}}
	for _, e := range entities {
		g.Rows = append(g.Rows, []string{e.Name, e.Table.String(), names(e.Identity), filters(e.Filters), e.Description})
	}
	return g
}

// Joins gives each join a row, which ends with its description.
func Joins(joins []*semantic.Join) Grid {
	g := Grid{Header: []string{"Join", "On", "Cardinality", "Description"}}
	for _, j := range joins {
		var on []string
		for _, k := range j.On {
			on = append(on, semantic.Ref{Owner: j.Source, Column: k.Source}.String()+" = "+semantic.Ref{Owner: j.Target, Column: k.Target}.String())
		}
		cardinality := string(j.Cardinality)
		if j.Default {
			cardinality = join(", ", cardinality, "default")
		}
		g.Rows = append(g.Rows, []string{j.Name, strings.Join(on, " and "), cardinality, j.Description})
	}
	return g
}

// Metrics gives each metric a row, which ends with its description.
func Metrics(metrics []*semantic.Metric) Grid {
	g := Grid{Header: []string{"Metric", "Entity", "Value", "Time", "Description"}}
	for _, m := range metrics {
		time := ""
		if m.TimeDimension != (semantic.Ref{}) {
			time = m.TimeDimension.String()
		}
		if len(m.TimeGrains) > 0 {
			time += ", by " + string(m.TimeGrains[0]) + " or longer"
		}
		g.Rows = append(g.Rows, []string{m.Name, m.Entity, value(m), time, m.Description})
	}
	return g
}

// Tables gives each table a row, which ends with its description.
func Tables(tables []*catalog.Table) Grid {
	g := Grid{Header: []string{"Table", "Type", "Columns", "Description"}}
	for _, t := range tables {
		g.Rows = append(g.Rows, []string{t.String(), string(t.Type), strconv.Itoa(len(t.Columns)), cmp.Or(t.Comment, t.Description)})
	}
	return g
}

func value(m *semantic.Metric) string {
	if m.Formula != "" {
		return m.Formula
	}
	operand := cmp.Or(m.Measure.Expression, catalog.Spell(m.Measure.Column))
	if m.Measure.Agg == semantic.Percentile {
		operand += ", " + strconv.FormatFloat(m.Measure.Percentile, 'f', -1, 64)
	}
	value := string(m.Measure.Agg) + "(" + operand + ")"
	if s := m.Snapshot; s != nil {
		row := " of the last row"
		if s.First {
			row = " of the first row"
		}
		value += join(" per ", row, names(s.Per))
	}
	return join(", split by ", join(" where ", value, filters(m.Filters)), strings.Join(semantic.Spell(m.SplitBy), ", "))
}

func filters(list []semantic.Filter) string {
	var tests []string
	for _, f := range list {
		values := strings.Join(f.Values, ", ")
		if f.Op.TakesList() {
			values = "(" + values + ")"
		}
		tests = append(tests, join(" ", f.Column.String(), string(f.Op), values))
	}
	return strings.Join(tests, " and ")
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
