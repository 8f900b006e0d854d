package dashboard

import (
	"math/bits"
	"slices"

	"sb/lib/catalog"
)

const matrixRows = 15

// A matrixRow counts a table's columns in each category, and last those that
// are guarded without one, such as free text.
type matrixRow struct {
	Table *catalog.Table
	Cells []matrixCell
}

type matrixCell struct {
	Category string
	Count    int
	// Level is the strictest of those counted.
	Level level
}

// uncategorised stands for no category in the matrix and its filter.
const uncategorised = "other"

var matrixHeader = append(catalog.AllCategories.Names(), uncategorised)

// kinds returns the column's places in matrixHeader, as bits.
func (c *column) kinds() uint {
	if c.Tag.Categories == 0 && c.Level != public {
		return 1 << (len(matrixHeader) - 1)
	}
	return uint(c.Tag.Categories)
}

// A tab is one of the page's lists of columns.
type tab struct {
	Name, Title, About string
	columns            []*column
}

func (t tab) Count() int { return len(t.columns) }

func (p *policyView) listTabs() []tab {
	return []tab{
		{"", "Tagged", "Search, or choose a table, to see public ones too", keep(p.columns, func(c *column) bool { return c.kinds() != 0 || c.Overridden() })},
		{"open", "Open text", "The tagger found nothing in these. The likeliest to be personal come first", p.openTexts},
		{"overridden", "Overridden", "The policy has given these their tags", keep(p.columns, (*column).Overridden)},
		{"computed", "Computed", "Each is as guarded as its parts, unless it is overridden", keep(p.columns, func(c *column) bool { return c.Computed != nil })},
	}
}

type piiData struct {
	Tab                           tab
	Policy                        *policyView
	Query, Table, Level, Category string
	Categories                    []string
	Matrix                        paged[matrixRow]
	Columns                       paged[*column]
}

func piiPage(r *request) (any, error) {
	data := piiData{
		Policy: r.Policy, Categories: matrixHeader,
		Query: r.param("q"), Table: r.query.Get("table"), Level: r.param("level"), Category: r.param("category"),
	}
	columns, err := data.choose(r)
	if err != nil {
		return nil, err
	}
	data.Columns = paginate(r, "columns", columns, pageRows)
	if data.Tab.Name != "" {
		return data, nil
	}
	tables := paginate(r, "tables", taggedTables(columns), matrixRows)
	data.Matrix = paged[matrixRow]{tables.pager, tabulate(tables.Rows, columns)}
	return data, nil
}

// choose returns the columns of the tab that pass the filters. The first tab also has the public
// ones, if they are asked for by a search, a table or a level.
func (d *piiData) choose(r *request) ([]*column, error) {
	wantLevel, wantKind := slices.Index(levelNames[:], d.Level), slices.Index(matrixHeader, d.Category)
	wantTab := slices.IndexFunc(d.Policy.Tabs, func(t tab) bool { return t.Name == r.param("show") })
	if wantLevel < 0 && d.Level != "" || wantKind < 0 && d.Category != "" || wantTab < 0 {
		return nil, badRequest("Choose a list, a tag and a category from those on the page.")
	}
	d.Tab = d.Policy.Tabs[wantTab]
	columns := d.Tab.columns
	var table *catalog.Table
	if d.Table != "" {
		relation, _ := catalog.ParseRelation(d.Table)
		table = r.Catalog.Table(relation)
	}
	switch {
	case d.Table != "" && table == nil:
		return nil, notFound("The catalog has no such table.")
	case wantTab == 0 && table != nil:
		columns = d.Policy.byTable[table]
	case wantTab == 0 && (d.Query != "" || d.Level != ""):
		columns = d.Policy.columns
	}
	words := r.search()
	return keep(columns, func(c *column) bool {
		return (table == nil || c.Table == table) && (wantLevel < 0 || c.Level == level(wantLevel)) &&
			(wantKind < 0 || c.kinds()>>wantKind&1 != 0) && words.matches(c.text)
	}), nil
}

// taggedTables returns the tables of the tagged columns, in the order of those.
func taggedTables(columns []*column) (tables []*catalog.Table) {
	seen := map[*catalog.Table]bool{}
	for _, c := range columns {
		if c.kinds() != 0 && !seen[c.Table] {
			seen[c.Table], tables = true, append(tables, c.Table)
		}
	}
	return tables
}

func tabulate(tables []*catalog.Table, columns []*column) []matrixRow {
	rows := make([]matrixRow, len(tables))
	for i, t := range tables {
		rows[i].Table = t
		for _, name := range matrixHeader {
			rows[i].Cells = append(rows[i].Cells, matrixCell{Category: name, Level: public})
		}
	}
	for _, c := range columns {
		row := slices.Index(tables, c.Table)
		for kinds := c.kinds(); row >= 0 && kinds != 0; kinds &= kinds - 1 {
			cell := &rows[row].Cells[bits.TrailingZeros(kinds)]
			cell.Count, cell.Level = cell.Count+1, min(cell.Level, c.Level)
		}
	}
	return rows
}
