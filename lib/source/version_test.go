package source

import (
	"fmt"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/test/pgtest"
)

func TestWhatAVersionCovers(t *testing.T) {
	pg := pgtest.New(t)
	pg.Exec(t, `
		CREATE TABLE sale (id int, at timestamptz, note text);
		CREATE UNLOGGED TABLE scratch (id int);
		CREATE SEQUENCE counter;
		CREATE FOREIGN DATA WRAPPER nowhere; CREATE SERVER far FOREIGN DATA WRAPPER nowhere;
		CREATE TABLE split (id int) PARTITION BY LIST (id);
		CREATE FOREIGN TABLE split_far PARTITION OF split DEFAULT SERVER far;
		CREATE TABLE recent (at timestamptz); CREATE POLICY p ON recent USING (at > now() - interval '1 day');
		CREATE TABLE own (owner name); CREATE POLICY p ON own USING (owner = current_user);
		CREATE VIEW ticking AS SELECT clock_timestamp();
		CREATE MATERIALIZED VIEW frozen AS SELECT now();
		CREATE FUNCTION twice(int) RETURNS int IMMUTABLE RETURN $1 * 2;
		CREATE FUNCTION plus_now(int, int) RETURNS int STABLE RETURN $1 + extract(second FROM now());
		CREATE AGGREGATE ticks(int) (sfunc = plus_now, stype = int);
		CREATE FUNCTION age_of(timestamptz) RETURNS interval STABLE RETURN now() - $1`)
	db, views := open(t, pg.URL), 0
	for query, want := range map[string]bool{
		`SELECT twice(id), count(*), rank() OVER (), 'now()' AS ":relid 1259" FROM sale GROUP BY 1`:                      true,
		`SELECT date_trunc('month', at), at::date AS day, at + '1 day' AS next, to_char(at, 'YY'), note || id FROM sale`: true,
		`SELECT current_date - note::date FROM sale`:                                                                     true,
		`SELECT FROM frozen, own`:       true,
		`SELECT now()`:                  false,
		`SELECT current_timestamp`:      false,
		`SELECT localtime`:              false,
		`SELECT 'now'::text::timestamp`: false,
		`SELECT ticks(id) FROM sale`:    false,
		`SELECT FROM xmltable('/a' PASSING '<a>now</a>' COLUMNS t timestamptz PATH '.')`: false,
		`SELECT random()`: false,
		`SELECT current_setting('application_name')`: false,
		`SELECT age_of(at) FROM sale`:                false,
		`SELECT FROM sale TABLESAMPLE SYSTEM (1)`:    false,
		`SELECT WHERE EXISTS (SELECT FROM ticking)`:  false,
		`SELECT last_value FROM counter`:             false,
		`SELECT reltuples FROM pg_class`:             false,
		`SELECT FROM scratch`:                        false,
		`SELECT FROM split`:                          false,
		`SELECT FROM recent`:                         false,
	} {
		views++
		view := &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: fmt.Sprint("view", views)}}
		pg.Exec(t, "CREATE VIEW "+view.Name+" AS "+query)
		if _, got, err := db.Version(t.Context(), 0, []*catalog.Table{view}); err != nil || got != want {
			t.Errorf("%s: %v, %v", query, got, err)
		}
	}
}

func TestADateInAnotherZoneLastsAQuarterOfAnHour(t *testing.T) {
	before, after := Version{"same", "18:15"}, Version{"same", "18:30"}
	if !before.IsSame(after, false) || before.IsSame(after, true) || !before.IsSame(before, true) || (Version{}).IsSame(Version{}, false) {
		t.Error("the versions compare wrongly")
	}
}

func TestAVersionIsOfOneZoneAndDateOrder(t *testing.T) {
	pg := pgtest.Server(t, "autovacuum=off") // so that nothing else commits
	commitsUnder := func(options string) string {
		t.Setenv("PGOPTIONS", options)
		v, _, err := open(t, pg.URL).Version(t.Context(), 0, nil)
		if err != nil {
			t.Fatal(err)
		}
		return v.commits[:strings.LastIndexByte(v.commits, ' ')] // less the date, which may turn
	}
	const tokyo = "-c timezone=Asia/Tokyo"
	first := commitsUnder(tokyo)
	for options, same := range map[string]bool{tokyo: true, "-c timezone=Asia/Seoul": false, tokyo + " -c datestyle=YMD": false} {
		if got := commitsUnder(options); (got == first) != same {
			t.Errorf("%s gives %q, after %q", options, got, first)
		}
	}
}
