package source

import (
	"testing"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
	"sb/lib/test/pgtest"
)

var countPrepared = Query{SQL: "SELECT count(*) FROM pg_prepared_statements"}

// makeBusy runs a query until its connection may prepare statements.
func makeBusy(t *testing.T, db *DB, q Query, want string) {
	t.Helper()
	for range 2 * prepareAfter {
		expect(t, db, q, want)
	}
}

func TestPreparedChecksSeeChanges(t *testing.T) {
	pg := pgtest.New(t)
	db := open(t, pg.Role(t, "analyst"))
	const create = "CREATE TABLE t (id int CONSTRAINT key PRIMARY KEY); INSERT INTO t VALUES (1); CREATE VIEW v AS TABLE t; GRANT SELECT ON t, v TO analyst;"
	pg.Exec(t, create)
	ofTable := Query{SQL: "SELECT count(*) FROM t", Tagged: tagged("t", catalog.PlainTable), Indexes: []catalog.Uniqueness{uniqueID("t")}}
	ofView := Query{SQL: "SELECT count(*) FROM v", Tagged: tagged("v", catalog.View)}
	expect(t, db, countPrepared, "0")
	makeBusy(t, db, ofTable, "1")
	makeBusy(t, db, ofView, "1")
	expect(t, db, countPrepared, "7") // the settings, the kind of plan, and five checks

	pg.Exec(t, "DROP TABLE t CASCADE;"+create+"ALTER TABLE t ENABLE ROW LEVEL SECURITY; ALTER VIEW v OWNER TO analyst")
	if !expect(t, db, ofTable, "0").RowSecurity || !expect(t, db, ofView, "0").RowSecurity {
		t.Error("the new table's row security was missed")
	}
	pg.Exec(t, "ALTER TABLE t DROP CONSTRAINT key")
	expectError(t, db, ofTable, envelope.SchemaDrift)
}

func TestACallersQueryIsPlannedForItsParameters(t *testing.T) {
	db := open(t, pgtest.New(t).URL)
	const mode = "current_setting('plan_cache_mode')"
	makeBusy(t, db, Query{SQL: "SELECT " + mode, Checks: []Statement{{SQL: "SELECT WHERE " + mode + " <> 'auto'"}}}, "auto")
}

func TestLostStatementsFailNoRead(t *testing.T) {
	pg := pgtest.New(t)
	pg.Exec(t, "CREATE FUNCTION forget() RETURNS int LANGUAGE plpgsql AS 'BEGIN DEALLOCATE ALL; RETURN 1; END'")
	db := open(t, pg.URL)
	makeBusy(t, db, one, "1")
	makeBusy(t, db, Query{SQL: "SELECT forget()"}, "1")
	makeBusy(t, db, countPrepared, "0")
}
