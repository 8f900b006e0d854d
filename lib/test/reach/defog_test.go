package reach

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// TestDefog asks every second of Defog's questions. The calls in testdata name them by their line.
func TestDefog(t *testing.T) {
	t.Parallel()
	questions := lines(t, sbtest.Shared(t, "data/retrieval/defog.jsonl"))
	db := pgtest.New(t)
	db.Load(t, sbtest.Shared(t, "data/retrieval/defog.sql.gz"))
	calls := map[int]string{}
	for _, line := range lines(t, "testdata/defog.jsonl") {
		calls[int(gjson.Get(line, "line").Int())] = withDates(gjson.Get(line, "call").Raw)
	}
	agents := map[string]*agenttest.Agent{}
	misses, asked := map[int]error{}, 0
	for line := 1; line <= len(questions); line += 2 {
		schema, sql := gjson.Get(questions[line-1], "db").Str, gjson.Get(questions[line-1], "sql").Str
		if agents[schema] == nil {
			agents[schema] = serve(t, db, schema, defogDefinitions(t, db, schema)...)
		}
		want := db.Rows(t, fmt.Sprintf("SET search_path = %s; SET IntervalStyle = iso_8601; SET TimeZone = UTC; %s", schema, sql))
		if err := sameRows(t, agents[schema], calls[line], want); err != nil {
			misses[line] = err
		}
		asked++
	}
	for _, line := range slices.Sorted(maps.Keys(misses)) {
		t.Logf("line %d: %s\n%v", line, calls[line], misses[line])
	}
	t.Logf("%d of %d are answered in one call", asked-len(misses), asked)
	if (asked-len(misses))*100 < asked*97 {
		t.Error("that is under 97%")
	}
}

// sameRows compares rows in any order, since most of the questions' SQL leaves it open.
func sameRows(t *testing.T, a *agenttest.Agent, call string, want [][]string) error {
	const digits = 6 // some of the SQL computes in real
	got, err := allRows(t, a, call)
	if err != nil {
		return err
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(normalized(want, digits))), slices.Sorted(slices.Values(normalized(got, digits)))); diff != "" {
		return errors.New("(-SQL +query)\n" + diff)
	}
	return nil
}

func lines(t testing.TB, path string) []string {
	t.Helper()
	return strings.Split(strings.TrimSpace(string(sbtest.Must(os.ReadFile(path)))), "\n")
}

// withDates fills in the days that an agent would work out from today's.
func withDates(call string) string {
	year, month, _ := time.Now().UTC().Date()
	first := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	return strings.NewReplacer(
		"SIX_MONTHS_AGO", first.AddDate(0, -6, 0).Format(time.DateOnly),
		"END_OF_LAST_MONTH", first.AddDate(0, 0, -1).Format(time.DateOnly),
	).Replace(call)
}

// defogDefinitions returns an entity for each table of a schema, and its joins. Few of the tables
// have keys, so all the columns serve as the identity.
func defogDefinitions(t *testing.T, db *pgtest.DB, schema string) (documents []string) {
	for _, table := range db.Rows(t, `SELECT table_name, json_agg(column_name ORDER BY ordinal_position)
		FROM information_schema.columns WHERE table_schema = '`+schema+`' GROUP BY 1`) {
		documents = append(documents, fmt.Sprintf("{version: 1, name: %s, binding: {single_table: %s.%[1]s}, identity: %[3]s}", table[0], schema, table[1]))
	}
	for _, line := range lines(t, "testdata/defog.joins") {
		words := strings.Fields(strings.ReplaceAll(line, ".", " "))
		if words[0] != schema {
			continue
		}
		cardinality := "many_to_one"
		if len(words) > 5 {
			cardinality = "many_to_many"
		}
		documents = append(documents, fmt.Sprintf("{version: 1, name: %s_%[3]s, source_entity: %[1]s, target_entity: %[3]s, on: [{source: %[2]s, target: %[4]s}], cardinality: %s}",
			words[1], words[2], words[3], words[4], cardinality))
	}
	return documents
}
