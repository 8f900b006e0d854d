package acceptance

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// indexAs runs the pipeline into the agent's store with a connection and flags of
// the test's own, and returns what the stages told the operator.
func indexAs(t *testing.T, a *agenttest.Agent, url string, flags ...string) (notes string) {
	t.Helper()
	stream := ""
	for _, args := range [][]string{append([]string{"sb-introspect"}, flags...), {"sb-tag"}, {"sb-store", "--store-path", a.StorePath}} {
		got := sbtest.Run(t, sbtest.Cmd{Args: args, Stdin: stream, Env: []string{"DATABASE_URL=" + url}})
		if got.Code != 0 {
			t.Fatalf("%s: %s", args[0], got.Stderr)
		}
		stream, notes = got.Stdout, notes+got.Stderr
	}
	return notes
}

// wantStoredTags checks, for each tag, the columns of the schema public that are listed after it.
func wantStoredTags(t *testing.T, a *agenttest.Agent, want map[string]string) {
	t.Helper()
	cat := catalogOf(t, a)
	for tag, names := range want {
		for name := range strings.FieldsSeq(names) {
			table, column, _ := strings.Cut(name, ".")
			c := cat.Column(catalog.ColumnID{Schema: "public", Table: table, Column: column})
			if c == nil {
				t.Fatalf("there is no %s", name)
			}
			if got := strings.TrimSpace(string(c.Sensitivity) + " " + c.Categories.String()); got != tag {
				t.Errorf("%s is %s (%s), want %s", name, got, c.Reason, tag)
			}
		}
	}
}

// wantWithheld checks that a column of the entity of that table's name can be
// neither listed nor sampled.
func wantWithheld(t *testing.T, a *agenttest.Agent, names ...string) {
	t.Helper()
	for _, name := range names {
		wantMessage(t, a, `{"select":[`+quote(name)+`]}`, envelope.PIIBlocked)
		table, column, _ := strings.Cut(name, ".")
		described := a.Call(t, "describe_table", `{"qualified_name":"public.`+table+`"}`).Get(`data.columns.#(name==` + quote(column) + `)`)
		if !described.Exists() || len(described.Get("sample_values").Array()) > 0 {
			t.Errorf("%s is described as %s", name, described.Raw)
		}
	}
}

func entitiesOf(tables ...string) (yaml string) {
	for _, table := range tables {
		yaml += entity(table, table, "id")
	}
	return yaml
}

// whileLocked runs f while another session holds the tables' exclusive lock.
func whileLocked(t *testing.T, db *pgtest.DB, tables string, f func()) {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), db.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if err := conn.Exec(t.Context(), "BEGIN; LOCK "+tables).Close(); err != nil {
		t.Fatal(err)
	}
	f()
	if err := conn.Exec(t.Context(), "ROLLBACK").Close(); err != nil {
		t.Fatal(err)
	}
}

const parcels = `
	CREATE TABLE parcels (id int PRIMARY KEY, ref2 text, lane text, status text, weight int);
	INSERT INTO parcels SELECT n, 'p' || n || '@example.com', 'L' || n % 2, 'sent', n FROM generate_series(1, 40) n;`

func TestALockedTableLetsNothingOut(t *testing.T) {
	t.Parallel()
	db := database(t, parcels+`CREATE VIEW shown AS SELECT id, ref2 AS status FROM parcels; CREATE TABLE fresh (id int PRIMARY KEY, ref2 text)`)
	a := agenttest.New(t, db, entitiesOf("parcels", "shown"))
	db.Exec(t, "CREATE TABLE late AS TABLE parcels")
	whileLocked(t, db, "parcels, late", func() {
		wantText(t, indexAs(t, a, db.URL), "locked", "stricter tags are kept")
		indexAs(t, a, db.URL)
	})
	wantStoredTags(t, a, map[string]string{
		"pii contact": "parcels.ref2 shown.status",
		"pii":         "parcels.lane late.ref2 late.lane",
		"public":      "parcels.status parcels.weight late.status fresh.ref2",
	})
	wantWithheld(t, a, "parcels.ref2", "parcels.lane", "shown.status")

	a.Reindex(t)
	wantStoredTags(t, a, map[string]string{"pii contact": "parcels.ref2 late.ref2", "public": "parcels.lane late.lane"})
}

func TestABadByteCostsOnlyItsOwnColumn(t *testing.T) {
	t.Parallel()
	host := pgtest.New(t)
	db := &pgtest.DB{Name: host.Name + "_ascii", URL: host.Server.URL(host.Name + "_ascii"), Server: host.Server}
	host.Exec(t, "CREATE DATABASE "+db.Name+" ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0")
	t.Cleanup(func() { host.Exec(t, "DROP DATABASE "+db.Name+" WITH (FORCE)") })
	db.Exec(t, parcels+`ALTER TABLE parcels ADD aux text DEFAULT 'x'; UPDATE parcels SET aux = 'caf' || chr(233) WHERE id = 7`)
	a := agenttest.New(t, db, entitiesOf("parcels"))
	wantText(t, a.Log(), "tables with a column that has no profile", "public.parcels")
	wantStoredTags(t, a, map[string]string{"pii contact": "parcels.ref2", "pii": "parcels.aux", "public": "parcels.lane"})
	wantWithheld(t, a, "parcels.ref2", "parcels.aux")
}

func TestTextThatWasNotReadIsWithheld(t *testing.T) {
	t.Parallel()
	db := database(t, parcels+`
		CREATE TABLE fresh (id int PRIMARY KEY, ref2 text);
		CREATE FOREIGN DATA WRAPPER broken; CREATE SERVER far FOREIGN DATA WRAPPER broken;
		CREATE FOREIGN TABLE remote (ref2 text, currency text) SERVER far`)
	a := agenttest.New(t, db, entitiesOf("parcels"))
	wantStoredTags(t, a, map[string]string{"pii": "remote.ref2", "public": "remote.currency fresh.ref2"})

	db.Exec(t, `CREATE TABLE shut AS TABLE parcels; CREATE TABLE part AS TABLE parcels; CREATE TABLE rowless AS TABLE parcels;
		ALTER TABLE rowless ENABLE ROW LEVEL SECURITY; GRANT SELECT ON rowless TO PUBLIC; GRANT SELECT (lane) ON part TO PUBLIC`)
	indexAs(t, a, db.Role(t, "partial_reader"))
	wantStoredTags(t, a, map[string]string{"pii": "shut.ref2 part.ref2 rowless.ref2", "public": "shut.status part.lane fresh.ref2"})

	indexAs(t, a, db.URL, "--no-sample")
	wantStoredTags(t, a, map[string]string{"pii contact": "parcels.ref2", "pii": "shut.ref2 part.lane", "public": "shut.status fresh.ref2"})
	wantWithheld(t, a, "parcels.ref2", "parcels.lane")
}

func TestOnlyEvidenceLoosensATag(t *testing.T) {
	t.Parallel()
	db := database(t, parcels+`
		CREATE SCHEMA raw; CREATE TABLE raw.parcels AS SELECT id, ref2 AS status FROM parcels; CREATE VIEW mart AS TABLE raw.parcels;
		CREATE TABLE emptied AS TABLE parcels; CREATE TABLE cleaned AS TABLE parcels;
		CREATE TABLE rare AS SELECT n AS id, CASE n WHEN 1 THEN 'ann@example.com' ELSE 'none' END AS ref2 FROM generate_series(1, 200) n`)
	a := agenttest.New(t, db, "")
	db.Exec(t, `TRUNCATE emptied; UPDATE cleaned SET ref2 = 'none';
		UPDATE rare SET ref2 = 'none'; INSERT INTO rare SELECT n, 'none' FROM generate_series(201, 1000) n`)
	for range 2 {
		a.Reindex(t, "public")
		wantStoredTags(t, a, map[string]string{"pii contact": "emptied.ref2 rare.ref2 mart.status", "public": "cleaned.ref2"})
	}
	db.Exec(t, "INSERT INTO emptied TABLE cleaned; UPDATE raw.parcels SET status = 'sent'")
	a.Reindex(t, "*")
	wantStoredTags(t, a, map[string]string{"public": "emptied.ref2 mart.status"})
}

func TestAViewOfWhatIsNotInTheCatalog(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `
		CREATE SCHEMA _timescaledb_internal;
		CREATE TABLE _timescaledb_internal._materialized_hypertable_2 AS
			SELECT n AS id, date '2026-01-01' AS bucket, 'p' || n || '@example.com' AS label, 50000.0 + n AS total, 1 AS row_count, 'paid' AS status
			FROM generate_series(1, 8) n;
		CREATE VIEW monthly AS TABLE _timescaledb_internal._materialized_hypertable_2;
		CREATE VIEW running AS SELECT pid AS id, application_name AS ref, backend_start FROM pg_stat_activity`), entitiesOf("monthly", "running"))
	wantWithheld(t, a, "monthly.label", "monthly.total", "running.ref")
	wantRows(t, a, `{"select":["monthly.bucket","monthly.status","sum(monthly.row_count) as n"]}`, "2026-01-01|paid|8")
}
