package infer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/model/semantic"
)

// The bounds of the search by values alone.
const (
	// searchValues of each column are looked for, from among searchRows.
	searchValues, searchRows = 3, 200
	// searchBatch is the most columns, and the most keys, in one statement.
	searchBatch = 50
	// maxSearched is the most rows of a target that has no index on the key.
	maxSearched = 100_000
)

// A tableColumn is a column with its table.
type tableColumn struct {
	table  *catalog.Table
	column *catalog.Column
}

// proposeByValues looks for a few values of each reference that still has no target in the
// key of every table. It passes over numbers, which would be found everywhere.
func (f *finder) proposeByValues(ctx context.Context) {
	var found []*reference
	var questions []question
	for _, class := range []catalog.Class{catalog.UUID, catalog.Text} {
		columns, keys := f.searchable(class)
		for some := range slices.Chunk(columns, searchBatch) {
			for targets := range slices.Chunk(keys, searchBatch) {
				questions = append(questions, question{sql: searchSQL(some, targets), use: func(rows [][]int) {
					for _, row := range rows {
						found = append(found, f.proposeFound(some[row[0]], targets[row[1]])...)
					}
				}})
			}
		}
	}
	f.ask(ctx, questions)
	f.measure(ctx, found)
}

// proposeFound returns a reference with only what is new, to be measured.
func (f *finder) proposeFound(from, to tableColumn) []*reference {
	basis := fmt.Sprintf("Values of %s are found in %s.", catalog.Spell(from.column.Name), to.table.ColumnID(to.column.Name))
	p := newProposal(from.table, to.table, []semantic.JoinKey{{Source: from.column.Name, Target: to.column.Name}}, joinguess.Faint, basis)
	// Unrelated applications may well make up the same codes.
	if from.column.Class() == catalog.Text && from.table.Schema != to.table.Schema || f.propose(from.column, p) != p {
		return nil
	}
	return []*reference{{proposals: []*proposal{p}}}
}

// searchable returns the columns of a class that may be references and are not explained, and the keys.
func (f *finder) searchable(class catalog.Class) (columns, keys []tableColumn) {
	for _, t := range f.tables {
		for _, c := range t.Columns {
			if c.Class() != class || !f.mayRead(c) || f.obstacle(t) != "" || c.Profile != nil && c.Profile.Filled() == 0 || c.Profile == nil && !t.IsView() {
				continue
			}
			isKey, isOwn := f.names.Key(t) == c.Name, f.names.IsOwn(t, c)
			if isKey && canProbe(t, maxSearched, c.Name) {
				keys = append(keys, tableColumn{t, c})
			}
			r := f.byColumn[c]
			isExplained := isDeclared(t, c.Name) || f.names.TypeColumn(t, c) != nil ||
				r != nil && slices.ContainsFunc(r.proposals, func(p *proposal) bool { return p.Fit.holds() && p.strength > joinguess.Faint })
			if !isKey && !isOwn && !isExplained && (class == catalog.UUID || f.names.MayBeKey(t, c)) {
				columns = append(columns, tableColumn{t, c})
			}
		}
	}
	return columns, keys
}

// searchSQL selects the places in the two lists of each column and key that have values in common.
func searchSQL(columns, keys []tableColumn) string {
	cast := ""
	if columns[0].column.Class() == catalog.Text {
		cast = `::text COLLATE "default"`
	}
	var samples, searches []string
	for i, c := range columns {
		samples = append(samples, fmt.Sprintf("(SELECT DISTINCT %d AS place, %s%s AS value FROM (SELECT %[2]s FROM %[4]s LIMIT %d) AS pages WHERE %[2]s IS NOT NULL LIMIT %[6]d)",
			i, catalog.Quote(c.column.Name), cast, c.table.SQL(), searchRows, searchValues))
	}
	for i, k := range keys {
		searches = append(searches, fmt.Sprintf("SELECT sample.place, %d FROM sample JOIN %s AS target ON target.%s%s = sample.value GROUP BY sample.place",
			i, k.table.SQL(), catalog.Quote(k.column.Name), cast))
	}
	return "WITH sample AS MATERIALIZED (" + strings.Join(samples, "\nUNION ALL ") + ")\n" + strings.Join(searches, "\nUNION ALL ") + " ORDER BY 1, 2"
}
