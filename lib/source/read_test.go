package source

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
	"sb/lib/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func open(t testing.TB, conn string) *DB {
	t.Helper()
	db, err := Open(conn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

func spell(rows [][]*string) string {
	var cells []string
	for _, row := range rows {
		for _, cell := range row {
			if cell == nil {
				cell = new("NULL")
			}
			cells = append(cells, *cell)
		}
	}
	return strings.Join(cells, "|")
}

func expect(t testing.TB, db *DB, q Query, want string) *Result {
	t.Helper()
	result, err := db.Read(t.Context(), q)
	if err != nil {
		t.Fatalf("%s: %v", q.SQL, Explain(err))
	}
	if got := spell(result.Rows); got != want {
		t.Errorf("%s = %s, want %s", q.SQL, got, want)
	}
	return result
}

func expectError(t testing.TB, db *DB, q Query, want envelope.Kind) Error {
	t.Helper()
	_, err := db.Read(t.Context(), q)
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Kind != want {
		t.Fatalf("%s: got %#v, want %s", q.SQL, err, want)
	}
	return *e
}

// await polls until sql, run by the superuser, gives want.
func await(t testing.TB, pg *pgtest.DB, sql, want string) {
	t.Helper()
	for start := time.Now(); pg.Rows(t, sql)[0][0] != want; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 10*time.Second {
			t.Fatalf("%s never gave %s", sql, want)
		}
	}
}

const sleepers = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"

func TestValuesKeepOnlyTheRolesZoneAndDateOrder(t *testing.T) {
	pg := pgtest.New(t)
	for _, setting := range []string{"timezone = 'Asia/Tokyo'", "datestyle = 'German, DMY'", "intervalstyle = sql_standard",
		"extra_float_digits = -10", "bytea_output = escape", "client_encoding = latin1"} {
		pg.Exec(t, "ALTER DATABASE "+pg.Name+" SET "+setting)
	}
	expect(t, open(t, pg.URL), Query{
		SQL:    `SELECT $1::timestamptz, date '01/02/2026', interval '1 day 2 hours', 0.1::float8 + 0.2, 'é'::bytea, NULL, $2, $3::text[]; `,
		Params: []string{"2026-01-31 23:30", "", Array([]string{`a"\,`, "NULL"})},
	}, `2026-01-31 23:30:00+09|2026-02-01|P1DT2H|0.30000000000000004|\xc3a9|NULL||{"a\"\\,","NULL"}`)
}

func TestOnlyTheDefaultCostOfWorkersIsLowered(t *testing.T) {
	pg := pgtest.New(t)
	db, q := open(t, pg.URL), Query{SQL: "SELECT current_setting('parallel_tuple_cost')", SuitsWorkers: true}
	expect(t, db, q, "0.01")
	expect(t, db, Query{SQL: q.SQL}, "0.1")
	pg.Exec(t, "ALTER DATABASE "+pg.Name+" SET parallel_tuple_cost = 5")
	expect(t, db, q, "5")
}

func TestFailuresHaveKindsAndNoValues(t *testing.T) {
	pg := pgtest.New(t)
	url := pg.Role(t, "analyst")
	pg.Exec(t, `CREATE TABLE t AS SELECT 1 AS n, 'marker' AS s; CREATE TABLE secret (); GRANT ALL ON t TO analyst`)
	db := open(t, url)
	for _, test := range []struct {
		Query
		kind  envelope.Kind
		param int
	}{
		{Query{SQL: "SELECT s::int FROM t"}, envelope.InvalidArgument, 0},
		{Query{SQL: "SELECT FROM t WHERE s = $1 AND n = $2", Params: []string{"a", "marker"}}, envelope.InvalidArgument, 2},
		{Query{SQL: "SELECT FROM t WHERE s = $1", Params: []string{"marker\x00"}}, envelope.InvalidArgument, 1},
		{Query{SQL: "SELECT marker FROM t"}, envelope.SchemaDrift, 0},
		{Query{SQL: "SELECT FROM marker"}, envelope.SchemaDrift, 0},
		{Query{SQL: "SELECT sum(s) FROM t"}, envelope.SchemaDrift, 0},
		{Query{SQL: "SELECT FROM secret"}, envelope.PermissionDenied, 0},
		{Query{SQL: "DELETE FROM t"}, envelope.PermissionDenied, 0},
		{Query{SQL: "COMMIT; DELETE FROM t"}, envelope.InternalError, 0},
		{Query{SQL: "SELECT pg_sleep(60)", Timeout: 20 * time.Millisecond}, envelope.QueryTimeout, 0},
		{Query{SQL: "SELECT repeat('x', 1 << 20) FROM generate_series(1, 1000)"}, envelope.InvalidArgument, 0},
		{Query{SQL: "SELECT repeat('x', 65 << 20)"}, envelope.InvalidArgument, 0},
	} {
		e := expectError(t, db, test.Query, test.kind)
		if e.Param != test.param || strings.Contains(fmt.Sprintf("%#v", e), "marker") {
			t.Errorf("%s: %#v", test.SQL, e)
		}
		expect(t, db, Query{SQL: "SELECT n FROM t"}, "1")
	}
}

func tagged(name string, kind catalog.TableType) Tagged {
	tables := []*catalog.Table{{Relation: catalog.Relation{Schema: "public", Name: name}, Type: kind}}
	return Tagged{Catalog: &catalog.Catalog{Tables: tables}, Tables: tables}
}

func uniqueID(table string) catalog.Uniqueness {
	return catalog.Uniqueness{Table: catalog.Relation{Schema: "public", Name: table}, Columns: []string{"id"}}
}

func TestIndexesMustStillHold(t *testing.T) {
	pg := pgtest.New(t)
	db := open(t, pg.URL)
	q := Query{SQL: "SELECT 1", Indexes: []catalog.Uniqueness{uniqueID("t"), uniqueID("t"), uniqueID("p")}}
	pg.Exec(t, "CREATE TABLE p (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE p1 PARTITION OF p DEFAULT")
	for _, change := range []string{
		`DROP INDEX "Key"`,
		`DROP INDEX "Key"; CREATE INDEX "Key" ON t (id)`,
		`DROP INDEX "Key"; CREATE UNIQUE INDEX "Key" ON t (id) WHERE id > 0`,
		`UPDATE pg_index SET indisvalid = false WHERE indrelid = 't'::regclass`,
		`CREATE TABLE child () INHERITS (t)`,
	} {
		pg.Exec(t, `DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t (id int); CREATE UNIQUE INDEX "Key" ON t (id)`)
		expect(t, db, q, "1")
		pg.Exec(t, change)
		expectError(t, db, q, envelope.SchemaDrift)
	}
}

func TestNotNullMustStillHold(t *testing.T) {
	pg := pgtest.New(t)
	db := open(t, pg.URL)
	q := Query{SQL: "SELECT 1", NotNull: []catalog.ColumnID{{Schema: "public", Table: "t", Column: "id"}}}
	for _, change := range []string{`ALTER TABLE t ALTER id DROP NOT NULL`, `ALTER TABLE t RENAME id TO other`, `CREATE TABLE child () INHERITS (t)`} {
		pg.Exec(t, `DROP TABLE IF EXISTS t CASCADE; CREATE TABLE t (id int NOT NULL)`)
		expect(t, db, q, "1")
		pg.Exec(t, change)
		expectError(t, db, q, envelope.SchemaDrift)
	}
}

func TestSlowQueryBlocksNoOtherAndIsCancelled(t *testing.T) {
	pg := pgtest.New(t)
	checkCancel(t, pg, open(t, pg.URL))
}

func checkCancel(t *testing.T, pg *pgtest.DB, db *DB) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	failed := make(chan error)
	go func() {
		_, err := db.Read(ctx, Query{SQL: "SELECT pg_sleep(60)"})
		failed <- err
	}()
	await(t, pg, sleepers, "1")
	expect(t, db, Query{SQL: "SELECT 1"}, "1")
	cancel()
	if err := <-failed; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	await(t, pg, sleepers, "0")
}

func TestReadEachKeepsFailuresApart(t *testing.T) {
	checkReadEach(t, open(t, pgtest.New(t).URL))
}

func checkReadEach(t *testing.T, db *DB) {
	statements := make([]Statement, batchSize+10)
	for i := range statements {
		statements[i] = Statement{"SELECT $1::int / sign($1 % 7), current_setting('transaction_read_only')", []string{fmt.Sprint(i)}}
	}
	seen := 0
	err := db.ReadEach(t.Context(), Limits{}, statements, func(i int, rows [][]*string, err *Error) {
		if i != seen || (err != nil) != (i%7 == 0) || err == nil && spell(rows) != fmt.Sprint(i, "|on") {
			t.Errorf("statement %d: %s, %v", i, spell(rows), err)
		}
		seen++
	})
	if err != nil || seen != len(statements) {
		t.Errorf("%d outcomes, %v", seen, err)
	}
}

func BenchmarkRead(b *testing.B) {
	pg := pgtest.New(b)
	pg.Exec(b, "CREATE TABLE t (id int PRIMARY KEY); CREATE VIEW v AS TABLE t")
	db := open(b, pg.URL)
	const sql = "SELECT count(*) FROM t"
	for name, q := range map[string]Query{
		"plain":   {SQL: sql, Timeout: time.Minute},
		"catalog": {SQL: sql, Timeout: time.Minute, Tagged: Tagged{Catalog: new(catalog.Catalog)}},
		"table":   {SQL: sql, Timeout: time.Minute, Tagged: tagged("t", catalog.PlainTable)},
		"view":    {SQL: sql, Timeout: time.Minute, Tagged: tagged("v", catalog.View)},
		"indexes": {SQL: sql, Timeout: time.Minute, Indexes: []catalog.Uniqueness{uniqueID("t")}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				expect(b, db, q, "0")
			}
		})
	}
}

func TestAChangeOfTheRolesSettingsHoldsAtOnce(t *testing.T) {
	pg := pgtest.New(t)
	db := open(t, pg.Role(t, "clerk"))
	for i, owner := range []string{"DATABASE " + pg.Name, "ROLE clerk", "ROLE clerk", "ROLE clerk IN DATABASE " + pg.Name} {
		want := fmt.Sprint("outlet ", i)
		pg.Exec(t, fmt.Sprintf("ALTER %s SET app.outlet = '%s'", owner, want))
		for range prepareAfter + 1 {
			got, err := db.Read(t.Context(), Query{SQL: "SELECT current_setting('app.outlet')"})
			if err != nil || *got.Rows[0][0] != want {
				t.Fatalf("after ALTER %s: %v, %v", owner, got, err)
			}
		}
	}
}
