package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
)

var header = []string{"source", "table", "column", "type", "source_label", "category", "evidence", "category_from", "doubtful"}

// apiTypes gives the Postgres type for each that the files spell otherwise. A
// column with no type is text, which rules nothing out.
var apiTypes = map[string]string{"string": "text", "float": "double precision", "datetime": "timestamp"}

// readSamples makes a catalog of a file's columns. It holds only their tables,
// names and types.
func readSamples(path string) (*catalog.Catalog, []sample, error) {
	rows, err := readRows(path)
	if err != nil {
		return nil, nil, err
	}
	cat := new(catalog.Catalog)
	tables := map[[2]string]*catalog.Table{}
	var samples []sample
	for i, row := range rows {
		key := [2]string{row[0], row[1]}
		if tables[key] == nil {
			// The schema tells tables of one name apart, and hints at nothing.
			tables[key] = &catalog.Table{Relation: catalog.Relation{Schema: fmt.Sprint(i), Name: row[1]}, Type: catalog.PlainTable}
			cat.Tables = append(cat.Tables, tables[key])
		}
		dataType, array := strings.CutSuffix(row[3], "[]")
		column := &catalog.Column{Name: row[2], DataType: cmp.Or(apiTypes[dataType], dataType, "text"), Array: array}
		tables[key].Columns = append(tables[key].Columns, column)
		s := sample{table: row[1], column: column, doubtful: row[8] == "yes"}
		if row[5] != "none" {
			if s.label, err = catalog.ParseCategories(row[5]); err != nil {
				return nil, nil, fmt.Errorf("line %d: %w", i+2, err)
			}
		}
		samples = append(samples, s)
	}
	return cat, samples, nil
}

func readRows(path string) ([][]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := csv.NewReader(text.NewReader(f))
	r.Comma, r.LazyQuotes = '\t', true
	rows, err := r.ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 || !slices.Equal(rows[0], header) {
		return nil, errors.New("the first line should name the fields " + strings.Join(header, ", "))
	}
	return rows[1:], nil
}
