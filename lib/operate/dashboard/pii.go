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
	if c.categories == 0 && c.Level != public {
		return 1 << (len(matrixHeader) - 1)
	}
	return uint(c.categories)
}

type piiData struct {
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
	tables := paginate(r, "tables", taggedTables(columns), matrixRows)
	data.Matrix = paged[matrixRow]{tables.pager, tabulate(tables.Rows, columns)}
	return data, nil
}

// choose returns the columns that pass the filters. Public ones are left out
// unless they are asked for by name, table or level.
func (d *piiData) choose(r *request) ([]*column, error) {
	wantLevel, wantKind := slices.Index(levelNames[:], d.Level), slices.Index(matrixHeader, d.Category)
	if wantLevel < 0 && d.Level != "" || wantKind < 0 && d.Category != "" {
		return nil, badRequest("Choose a tag and a category from the lists.")
	}
	columns := d.Policy.columns
	if d.Table != "" {
		i := slices.IndexFunc(r.Catalog.Tables, func(t *catalog.Table) bool { return t.String() == d.Table })
		if i < 0 {
			return nil, notFound("The catalog has no such table.")
		}
		columns = d.Policy.byTable[r.Catalog.Tables[i]]
	}
	words, named := r.search(), d.Query != "" || d.Table != "" || d.Level != ""
	return keep(columns, func(c *column) bool {
		return (named || c.kinds() != 0 || c.Overridden()) && (wantLevel < 0 || c.Level == level(wantLevel)) &&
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
