package infer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sb/lib/catalog"
	"sb/lib/draft/infer"
	"sb/lib/index/introspect"
	"sb/lib/index/tagger"
	"sb/lib/policy"
	"sb/lib/source"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// find fills a database, and returns what is found in it.
func find(t *testing.T, sql string, queries ...*catalog.Query) *infer.Findings {
	t.Helper()
	pg := pgtest.New(t)
	pg.Exec(t, sql+"; ANALYZE")
	db := sbtest.Must(source.Open(pg.URL))
	t.Cleanup(db.Close)
	cat := sbtest.Must(introspect.Run(t.Context(), db, introspect.Options{}))
	cat.Queries = queries
	tagger.Tag(cat)
	return sbtest.Must(infer.Find(t.Context(), db, cat, policy.NewGuard(cat, policy.Rules{})))
}

// describe gives a line for each join that is not refuted, with ? before one that is not settled.
func describe(found *infer.Findings) (lines []string) {
	for _, j := range found.Joins {
		k := infer.ForeignKey(j.To, j.On)
		line := fmt.Sprintf("%s.%s > %s.%s %s", j.From.Relation, strings.Join(k.Columns, ","), j.To.Relation, strings.Join(k.TargetColumns, ","), strings.Join(j.TypeNames, " "))
		if j.Verdict != infer.Refuted {
			lines = append(lines, map[infer.Verdict]string{infer.Open: "? ", infer.Held: "held ", infer.Repeated: "repeated "}[j.Verdict]+strings.TrimSpace(strings.ReplaceAll(line, "public.", "")))
		}
	}
	return lines
}

func expect(t *testing.T, got []string, want []string) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// TestSchemas reads the schemas in testdata. Each begins with a line "-- # title", and its other
// lines that begin with "--" are the joins to be found.
func TestSchemas(t *testing.T) {
	for _, schema := range strings.Split(string(sbtest.Must(os.ReadFile("testdata/schemas.sql"))), "-- # ")[1:] {
		title, sql, _ := strings.Cut(schema, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			var want []string
			for line := range strings.Lines(sql) {
				if join, ok := strings.CutPrefix(line, "-- "); ok {
					want = append(want, strings.TrimSpace(join))
				}
			}
			expect(t, describe(find(t, sql)), want)
		})
	}
}

func TestObservedQueries(t *testing.T) {
	t.Parallel()
	equates := func(calls int64, from, column, to, key string) *catalog.Query {
		return &catalog.Query{Calls: calls, Joins: [][2]catalog.ColumnID{{{Schema: "public", Table: to, Column: key}, {Schema: "public", Table: from, Column: column}}}}
	}
	found := find(t, `
		CREATE TABLE teams AS SELECT n AS id FROM generate_series(1, 50) n;
		CREATE TABLE crests AS SELECT n AS team_id, 'red' AS colour FROM generate_series(1, 50) n;
		CREATE TABLE games AS SELECT n AS id, n % 5 + 1 AS squad, n % 4 + 1 AS round, n % 9 + 1 AS team_id FROM generate_series(1, 40) n`,
		equates(30, "games", "squad", "teams", "id"), equates(1, "games", "round", "teams", "id"),
		equates(30, "games", "id", "teams", "id"), equates(30, "games", "team_id", "crests", "team_id"))
	expect(t, describe(found), []string{"games.squad > teams.id", "? games.round > teams.id", "games.team_id > teams.id", "crests.team_id > teams.id"})
}

func TestUndeclaredKeys(t *testing.T) {
	t.Parallel()
	found := find(t, `
		CREATE TABLE author AS SELECT 'x' AS name, n AS aid FROM generate_series(1, 5) n;
		CREATE TABLE dim_product AS SELECT n % 20 AS product_id, n AS product_key FROM generate_series(1, 40) n;
		CREATE TABLE lines AS SELECT n / 4 AS order_id, n AS product_key, n % 4 AS line_no FROM generate_series(1, 40) n;
		CREATE TABLE tickets AS SELECT n % 2 AS tenant_id, n / 2 AS id FROM generate_series(1, 40) n;
		CREATE TABLE writes AS SELECT n % 5 + 1 AS aid, n AS product_key FROM generate_series(1, 40) n;
		CREATE TABLE late_repeat AS SELECT least(n, 4999) AS id FROM generate_series(1, 5000) n;
		CREATE TABLE with_null AS SELECT nullif(n, 3) AS id FROM generate_series(1, 40) n`)
	var keys []string
	for table, key := range found.Keys {
		keys = append(keys, table.Name+" "+strings.Join(key, ","))
	}
	expect(t, keys, []string{"author aid", "dim_product product_key", "lines order_id,line_no", "tickets tenant_id,id", "writes aid,product_key"})
}

func TestTheLikeliestGuessComesFirst(t *testing.T) {
	t.Parallel()
	found := find(t, `
		CREATE TABLE depots AS SELECT n AS id FROM generate_series(1, 9) n;
		CREATE TABLE a_empty (id int, depot_id int);
		CREATE TABLE b_small AS SELECT n AS id, 1 AS depot_id FROM generate_series(1, 9) n;
		CREATE TABLE c_large AS SELECT n AS id, 1 AS depot_id FROM generate_series(1, 900) n`)
	want := []string{"? c_large.depot_id > depots.id", "? b_small.depot_id > depots.id", "? a_empty.depot_id > depots.id"}
	if got := describe(found); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNoRowIsReadAfterNoSample(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	pg.Exec(t, `CREATE TABLE depots AS SELECT md5(n::text)::uuid AS id FROM generate_series(1, 9) n;
		CREATE TABLE crates AS SELECT id AS depot_id, id AS spare, id AS owner_id, 'Depot' AS owner_type FROM depots`)
	db := sbtest.Must(source.Open(pg.URL))
	cat := sbtest.Must(introspect.Run(t.Context(), db, introspect.Options{NoSample: true}))
	tagger.Tag(cat)
	db.Close() // so any read is an error
	found, err := infer.Find(t.Context(), db, cat, policy.NewGuard(cat, policy.Rules{}))
	sbtest.Check(t, err)
	expect(t, describe(found), []string{"? crates.depot_id > depots.id"})
}
