package acceptance

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/operate/postgres"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// The names are not masked on the way out, so only the check of what a query reads keeps them in.
const (
	replacedTables = `
CREATE TABLE things (id int PRIMARY KEY, gone int, label text, full_name text, size int, state varchar(9));
ALTER TABLE things DROP gone;
INSERT INTO things SELECT n, 'box', 'Ada Marker', n, 'new' FROM generate_series(1, 20) n;
CREATE TABLE tags (id int PRIMARY KEY, label text);
INSERT INTO tags SELECT n, 'box' FROM generate_series(1, 20) n;
CREATE TABLE callers (id int PRIMARY KEY, label text);
INSERT INTO callers SELECT n, 'Ada Marker ' || n || '@example.com' FROM generate_series(1, 20) n;
CREATE SCHEMA staging;
CREATE TABLE staging.parts (LIKE things);
INSERT INTO staging.parts TABLE things;
CREATE FUNCTION size_name(size int) RETURNS text LANGUAGE sql AS $$SELECT 'box'$$;`
	replacedViews = `
CREATE VIEW plain AS SELECT id, label FROM things WHERE state IN ('new', 'used') UNION ALL SELECT 0, 'box' WHERE false;
CREATE VIEW above AS SELECT id, label FROM plain;
CREATE VIEW staging.hidden AS WITH source AS (SELECT * FROM staging.parts) SELECT id, label FROM source;
CREATE VIEW over_hidden AS SELECT id, label FROM staging.hidden;
CREATE MATERIALIZED VIEW kept AS SELECT id, label FROM plain;
CREATE VIEW calling AS SELECT id, size_name(size) AS label FROM things;`
	dropViews = "DROP VIEW plain, staging.hidden, calling CASCADE;"
)

var replacedNames = strings.Fields("things tags plain above over_hidden kept calling")

func serveReplaceable(t *testing.T) (*agenttest.Agent, *pgtest.DB) {
	t.Helper()
	db := database(t, replacedTables+replacedViews)
	a := agenttest.New(t, db, "")
	a.Reindex(t, "public")
	documents := []string{policy("", "public.over_hidden.label: {sensitivity: public}")} // its source has no sample
	for _, name := range replacedNames {
		documents = append(documents, entity(name, name, "id"))
	}
	apply(t, a, documents...)
	return a, db
}

func labelsOf(name string) string {
	return `{"select":["` + name + `.label","count(` + name + `.id)"]}`
}

// wantDrift checks that the labels of those entities are refused by each tool, and that all the
// others are served.
func wantDrift(t *testing.T, a *agenttest.Agent, drifted string) {
	t.Helper()
	for _, name := range replacedNames {
		if !strings.Contains(" "+drifted+" ", " "+name+" ") {
			wantRows(t, a, labelsOf(name), "box|20")
			continue
		}
		wantMessage(t, a, labelsOf(name), envelope.SchemaDrift, "public."+name, "index the database again")
		wantMessage(t, a, `{"select":["count(`+name+`.id)"],"where":"`+name+`.label = 'Ada'"}`, envelope.SchemaDrift)
		wantMessage(t, a, `{"select":["max(`+name+`.label::int)"]}`, envelope.SchemaDrift)
		for _, env := range []gjson.Result{
			a.Call(t, "describe_entity", `{"name":"`+name+`"}`),
			a.Call(t, "describe_table", `{"qualified_name":"`+name+`"}`),
			a.Call(t, "describe_column", `{"qualified_name":"public.`+name+`.label"}`),
		} {
			wantText(t, env.Get("notes").Raw, "schema_drift", "index the database again")
			if strings.Contains(env.Raw, "Marker") || strings.Contains(env.Raw, "staging") {
				t.Errorf("too much came out: %s", env.Raw)
			}
		}
	}
}

func TestWhatTakesATaggedNameIsNotRead(t *testing.T) {
	const onThings = "things plain above kept"
	swapColumns := func(table string) string {
		return strings.ReplaceAll("ALTER TABLE T RENAME label TO x; ALTER TABLE T RENAME full_name TO label; ALTER TABLE T RENAME x TO full_name;", " T ", " "+table+" ")
	}
	rebuildThings := "CREATE TABLE fresh (LIKE things INCLUDING ALL); INSERT INTO fresh TABLE things; DROP TABLE things CASCADE; ALTER TABLE fresh RENAME TO things;"
	for _, c := range []struct{ behaviour, change, drifted string }{
		{"a view is replaced", "CREATE OR REPLACE VIEW plain AS SELECT id, full_name AS label FROM things; REFRESH MATERIALIZED VIEW kept", "plain above kept"},
		{"a view that is not indexed is replaced", "CREATE OR REPLACE VIEW staging.hidden AS SELECT id, full_name AS label FROM staging.parts", "over_hidden"},
		{"a materialized view is made anew", "DROP MATERIALIZED VIEW kept; CREATE MATERIALIZED VIEW kept AS SELECT id, full_name AS label FROM things", "kept"},
		{"a view's function is replaced", "CREATE OR REPLACE FUNCTION size_name(size int) RETURNS text LANGUAGE sql AS 'SELECT min(full_name) FROM things'", "calling"},
		{"a table becomes a view", "DROP TABLE tags; CREATE VIEW tags AS SELECT id, full_name AS label FROM things", "tags"},
		{"a view becomes a table", "DROP VIEW above; CREATE TABLE above AS SELECT id, full_name AS label FROM things", "above"},
		{"columns exchange names beneath the same views", dropViews + swapColumns("things") + replacedViews, onThings},
		{"the same in a table that is not indexed", dropViews + swapColumns("staging.parts") + replacedViews, "over_hidden"},
		{"the same in a rebuilt table", dropViews + rebuildThings + swapColumns("things") + replacedViews, onThings + " calling"},
		{"a column is renamed onto a dropped one", dropViews + "ALTER TABLE things DROP label; ALTER TABLE things RENAME full_name TO label;" + replacedViews, onThings},
		{"the same before the table is rebuilt",
			dropViews + "ALTER TABLE things DROP label; ALTER TABLE things RENAME full_name TO label;" + rebuildThings + replacedViews, onThings + " calling"},
		{"the last column is dropped and added again", "ALTER TABLE tags DROP label; ALTER TABLE tags ADD label text DEFAULT 'Ada Marker'", "tags"},
		{"a table with other columns takes the name", "DROP TABLE tags; CREATE TABLE tags AS SELECT id, size, full_name AS label FROM things", "tags"},
		{"two tables with the same columns exchange names", "ALTER TABLE tags RENAME TO x; ALTER TABLE callers RENAME TO tags; ALTER TABLE x RENAME TO callers", "tags"},

		{"a migration adds, widens, renames and drops other columns",
			"ALTER TABLE things ADD colour text; ALTER TABLE tags ALTER id TYPE bigint, ALTER label TYPE varchar(80); ALTER TABLE things RENAME full_name TO owner", ""},
		{"tables and views are rebuilt alike", dropViews + rebuildThings + replacedViews, ""},
		{"a rebuilt view's star takes in a new column", dropViews + "ALTER TABLE staging.parts ADD email text;" + replacedViews, ""},
		{"a rebuilt table gains a column and loses another", dropViews + rebuildThings + "ALTER TABLE things ADD colour text, DROP full_name;" + replacedViews, ""},
	} {
		t.Run(c.behaviour, func(t *testing.T) {
			t.Parallel()
			a, db := serveReplaceable(t)
			db.Exec(t, c.change)
			wantDrift(t, a, c.drifted)
		})
	}
}

func TestDriftIsOnlyOfTheColumnsThatAreRead(t *testing.T) {
	t.Parallel()
	a, db := serveReplaceable(t)
	db.Exec(t, "ALTER TABLE tags DROP label; ALTER TABLE tags ADD label text DEFAULT 'crate'")
	wantRows(t, a, `{"select":["max(tags.id)"]}`, "20")
	wantDrift(t, a, "tags")
	a.Reindex(t)
	wantRows(t, a, labelsOf("tags"), "crate|20")

	db.Exec(t, dropViews+"ALTER TABLE things ALTER size TYPE text USING full_name")
	wantMessage(t, a, `{"select":["things.size"]}`, envelope.SchemaDrift, "public.things.size has another type")
	wantRows(t, a, labelsOf("things"), "box|20")
}

func TestARetypedColumnIsNotRead(t *testing.T) {
	t.Parallel()
	changes := []struct {
		from, to string
		drifts   bool
	}{
		{"timestamp", "timestamptz", true}, {"timestamptz", "timestamp", true}, {"date", "timestamptz", true},
		{"timestamp", "instant", true}, {"wall_clock", "instant", true}, {"instant", "timestamp", true},
		{"numeric", "money", true}, {"numeric", "float8", true}, {"int", "numeric", true}, {"text", "size", true}, {"size", "text", true},
		{"timestamp", "wall_clock", false}, {"instant", "timestamptz(3)", false}, {"int", "bigint", false},
		{"size", "size", false}, {"money", "price", false}, {"int[]", "numbers", false}, {"citext", "citext", false},
	}
	sql := `CREATE EXTENSION citext; CREATE TYPE size AS ENUM ('small'); CREATE DOMAIN wall_clock AS timestamp; CREATE DOMAIN price AS money;
		CREATE DOMAIN zoned AS timestamptz; CREATE DOMAIN instant AS zoned; CREATE DOMAIN numbers AS int[]; CREATE TABLE things (id int PRIMARY KEY);`
	alter := ""
	for i, c := range changes {
		sql += fmt.Sprintf("ALTER TABLE things ADD c%d %s;", i, c.from)
		alter += fmt.Sprintf("ALTER TABLE things ALTER c%d TYPE %s USING NULL;", i, c.to)
	}
	db := database(t, sql)
	a := agenttest.New(t, db, "")
	a.OpenAll(t, entity("thing", "things", "id"))
	db.Exec(t, alter)
	for i, c := range changes {
		env := a.Call(t, "query", fmt.Sprintf(`{"select":["count(thing.c%d)"]}`, i))
		if strings.Contains(env.Get("error.message").Str, "another type") != c.drifts || env.Get("data.rows").Exists() == c.drifts {
			t.Errorf("from %s to %s: %s", c.from, c.to, env)
		}
	}
}

func TestAStoreServesARestoredDumpAndItsOriginal(t *testing.T) {
	t.Parallel()
	_, original := serveReplaceable(t)
	dump, err := postgres.Client(t.Context(), "pg_dump")
	sbtest.Need(t, "pg_dump", err)
	script, err := exec.CommandContext(t.Context(), dump, "--dbname", original.URL).Output()
	sbtest.Check(t, err)
	restored := pgtest.New(t)
	restored.Psql(t, string(script))

	for _, pair := range [][2]*pgtest.DB{{original, restored}, {restored, original}} {
		var documents string
		for _, name := range replacedNames {
			documents += entity(name, name, "id")
		}
		wantDrift(t, agenttest.New(t, pair[0], documents, func(o *serve.Options) { o.Connection, o.ExpectedDatabase.Name = pair[1].URL, pair[1].Name }), "")
	}
}

// A change that commits while a query waits for its lock is one that the query reads.
func TestAViewReplacedWhileAQueryWaitsIsNotRead(t *testing.T) {
	t.Parallel()
	a, db := serveReplaceable(t)
	replaced := make(chan error)
	go func() {
		replaced <- db.Server.Exec(t.Context(), db.Name, `CREATE OR REPLACE VIEW plain AS SELECT id, full_name AS label FROM things;
			DO $$ BEGIN
				WHILE NOT EXISTS (SELECT FROM pg_locks WHERE relation = 'plain'::regclass AND NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))) LOOP
					PERFORM pg_sleep(0.01);
				END LOOP;
			END $$`)
	}()
	for db.Rows(t, `SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
		WHERE datname = current_database() AND relation = 'plain'::regclass AND mode = 'AccessExclusiveLock'`) == nil {
		t.Log("waiting for the lock")
	}
	wantMessage(t, a, labelsOf("above"), envelope.SchemaDrift, "index the database again")
	sbtest.Check(t, <-replaced)
}

func TestCellsAndOpenedExpressionsAreCheckedToo(t *testing.T) {
	t.Parallel()
	db := database(t, `CREATE TABLE employees (id int PRIMARY KEY, department text, email text, full_name text, salary int);
INSERT INTO employees SELECT n, 'Sales', n || '@example.com', 'Ada Marker', 100 FROM generate_series(1, 10) n`)
	a := agenttest.New(t, db, entity("employee", "employees", "id", `columns: {mailbox: {expr: "'all@' || split_part(email, '@', 2)"}}`)+
		document("block: []", "breakdowns: {employee: [department]}", "column_overrides: {employee.mailbox: {sensitivity: public}}"))
	const pay, mailbox = `{"select":["employee.department","avg(employee.salary)"]}`, `{"select":["max(employee.mailbox)"]}`
	db.Exec(t, "UPDATE employees SET department = 'sales@example.com'")
	wantRows(t, a, pay, "[email]|100")
	wantRows(t, a, mailbox, "all@example.com")

	db.Exec(t, "ALTER TABLE employees DROP department; ALTER TABLE employees RENAME full_name TO department")
	wantMessage(t, a, `{"select":["avg(employee.salary)"]}`, envelope.SchemaDrift, "public.employees.department")
	db.Exec(t, "ALTER TABLE employees DROP email, ADD email text")
	wantMessage(t, a, mailbox, envelope.SchemaDrift, "public.employees.email")
}
