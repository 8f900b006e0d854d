package suggest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/query/sql"
	"sb/lib/source"
)

// The bounds of checking one guess.
const (
	sampleRows   = 5000
	sampleValues = 200
	// maxScanned is the most rows of a target that has no index on the key.
	maxScanned = 100_000
	// minMatch is the percentage of values that must be found. Without a
	// constraint, a true reference still has a few orphans.
	minMatch = 90
)

var checkLimits = source.Limits{Timeout: 2 * time.Second, LockTimeout: 200 * time.Millisecond}

// A checkResult is what became of checking one guess.
type checkResult struct {
	tried, found int
	// obstacle says why no value was tried.
	obstacle string
}

func (v checkResult) fails() bool { return v.found*100 < v.tried*minMatch }

func (v checkResult) String() string {
	if v.tried == 0 {
		return "Unchecked: " + cmp.Or(v.obstacle, "no database was at hand") + "."
	}
	return "Checked on a sample: " + v.rate() + "."
}

func (v checkResult) rate() string {
	return fmt.Sprintf("%d of %s found a row (%d%%)", v.found, text.Count(v.tried, "distinct value"), v.found*100/v.tried)
}

// FindJoins asks the database about the joins that no foreign key declares, for
// the draft that is then made with these options.
func (o *Options) FindJoins(ctx context.Context, db *source.DB, cat *catalog.Catalog) error {
	d := Fill(cat, *o)
	err := d.CheckGuesses(ctx, db, cat)
	o.checked = map[string]checkResult{}
	for j, result := range d.checkResults {
		o.checked[j.Name] = result
	}
	return err
}

// Evidence says in one line what speaks for one of the guesses, and what against.
func (d *Draft) Evidence(guess *semantic.Join) string {
	return joinPresent(" ", d.Comments[defs.ID{Kind: defs.Join, Name: guess.Name}], d.checkResults[guess].String())
}

// CheckGuesses tries each guess on a bounded sample of rows, and reads back
// only counts. It drops those that fail; the files of the rest give the rate
// of matches, or say why there is none. After an error none is dropped.
func (d *Draft) CheckGuesses(ctx context.Context, db *source.DB, cat *catalog.Catalog) error {
	entities := entitiesByName(cmp.Or(d.existing, new(semantic.Definitions)).Entities, d.Definitions.Entities)
	results := map[*semantic.Join]checkResult{}
	var asked []*semantic.Join
	var statements []source.Statement
	for _, j := range d.Guesses {
		if result, ok := d.checked[j.Name]; ok {
			results[j] = result
			continue
		}
		sql, obstacle := checkSQL(entities.table(cat, j.Source), entities.table(cat, j.Target), j)
		results[j] = checkResult{obstacle: obstacle}
		if obstacle == "" {
			asked, statements = append(asked, j), append(statements, source.Statement{SQL: sql})
		}
	}
	if len(statements) > 0 {
		err := db.ReadEach(ctx, checkLimits, statements, func(i int, rows [][]*string, err *source.Error) {
			results[asked[i]] = readCheckResult(rows, err)
		})
		if err != nil {
			return fmt.Errorf("checking guessed joins: %w", source.Explain(err))
		}
	}
	d.checkResults = results
	d.Guesses = slices.DeleteFunc(d.Guesses, func(j *semantic.Join) bool {
		v := results[j]
		if v.fails() {
			d.Skipped = append(d.Skipped, Skip{"guessed " + defs.ID{Kind: defs.Join, Name: j.Name}.String(), "only " + v.rate()})
		}
		return v.fails()
	})
	return nil
}

func readCheckResult(rows [][]*string, err *source.Error) checkResult {
	if err != nil {
		return checkResult{obstacle: strings.TrimSuffix(err.Error(), ".")}
	}
	v := checkResult{obstacle: "the sampled rows had no value to try"}
	v.tried, _ = strconv.Atoi(*rows[0][0]) // a count is a number, and never NULL
	v.found, _ = strconv.Atoi(*rows[0][1])
	return v
}

// checkSQL returns a query for how many sampled keys there are and how many
// the target has, or else why that cannot be asked cheaply.
func checkSQL(from, to *catalog.Table, j *semantic.Join) (query, obstacle string) {
	stored := func(t *catalog.Table) bool {
		return t != nil && t.Type != catalog.View && t.Type != catalog.ForeignTable
	}
	switch {
	case !stored(from) || !stored(to):
		return "", "views and foreign tables are not sampled"
	case to.RowSecurity:
		return "", "row security may hide the rows that match"
	case to.UniqueOn(targetColumns(j)) == nil && to.RowEstimate > maxScanned:
		return "", "the target is large, and has no unique index on the key"
	}
	var columns, present, equal []string
	var keys []model.KeyPair
	for _, k := range j.On {
		a, b := from.MatchColumn(k.Source), to.MatchColumn(k.Target)
		if a == nil || b == nil {
			return "", "a column is not in the catalog"
		}
		name := catalog.Quote(a.Name)
		columns, present = append(columns, name), append(present, name+" IS NOT NULL")
		keys = append(keys, model.KeyPair{From: a, To: b})
	}
	for _, k := range model.Collate(from, to, keys, j.Cardinality) {
		equal = append(equal, sql.KeyEquality(k, "sample", "target"))
	}
	rows, list := from.SQL(), strings.Join(columns, ", ")
	if from.RowEstimate > 2*sampleRows { // the first rows are the oldest, and may be unlike the rest
		rows += fmt.Sprintf(" TABLESAMPLE SYSTEM (%g) REPEATABLE (0)", 100*sampleRows/float64(from.RowEstimate))
	}
	return fmt.Sprintf(`SELECT count(*), count(*) FILTER (WHERE EXISTS (SELECT FROM %s AS target WHERE %s))
FROM (SELECT DISTINCT %s FROM (SELECT %[3]s FROM %s LIMIT %d) AS pages WHERE %s LIMIT %d) AS sample`,
		to.SQL(), strings.Join(equal, " AND "), list, rows, sampleRows, strings.Join(present, " AND "), sampleValues), ""
}
