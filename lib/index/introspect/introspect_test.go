package introspect

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sb/lib/catalog"
	"sb/lib/source"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A result is a catalog as a later stage would read it.
type result struct {
	*catalog.Catalog
	t      *testing.T
	stream string
	notes  string
}

func open(t *testing.T, url string) *source.DB {
	t.Helper()
	db, err := source.Open(url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

func index(t *testing.T, url string, opts Options) result {
	t.Helper()
	r := result{t: t}
	opts.Note = func(note string) { r.notes += note + "\n" }
	c, err := Run(t.Context(), open(t, url), opts)
	if err != nil {
		t.Fatal(err)
	}
	var stream bytes.Buffer
	if err := c.Write(&stream); err != nil {
		t.Fatal(err)
	}
	r.stream = stream.String()
	if r.Catalog, err = catalog.Read(&stream); err != nil {
		t.Fatal(err)
	}
	return r
}

func build(t *testing.T, sql string) *pgtest.DB {
	t.Helper()
	t.Parallel()
	pg := pgtest.New(t)
	pg.Exec(t, sql)
	return pg
}

func (r result) table(name string) *catalog.Table {
	r.t.Helper()
	found := r.Match(catalog.Relation{Name: name})
	if len(found) != 1 {
		r.t.Fatalf("%d tables are named %s", len(found), name)
	}
	return found[0]
}

func (r result) column(name string) *catalog.Column {
	r.t.Helper()
	table, column, _ := strings.Cut(name, ".")
	return r.table(table).Column(column)
}

func (r result) names() string {
	var names []string
	for _, t := range r.Tables {
		names = append(names, t.String())
	}
	return strings.Join(names, " ")
}

func (r result) lineage(name string) string {
	l := r.column(name).Lineage
	s := string(l.Derivation)
	for _, id := range l.Sources {
		s += " " + id.Table + "." + id.Column
	}
	return s
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestTablesAndTypes(t *testing.T) {
	pg := build(t, `
		CREATE EXTENSION pg_stat_statements; CREATE SCHEMA "Odd schema";
		CREATE TYPE mood AS ENUM ('So so', 'glad');
		CREATE DOMAIN short AS varchar(40); CREATE DOMAIN email AS short; CREATE DOMAIN moods AS mood[];
		CREATE TABLE "Odd schema"."a ""b""" (gone int, "x.y" email NOT NULL, m moods, r tstzrange, e email[], j json, p point);
		ALTER TABLE "Odd schema"."a ""b""" DROP gone, ENABLE ROW LEVEL SECURITY;
		INSERT INTO "Odd schema"."a ""b""" VALUES ('x', '{glad}', 'empty', '{x}', '{}', '1,2');
		CREATE TABLE bare (); CREATE TABLE child () INHERITS (bare); INSERT INTO bare DEFAULT VALUES;
		CREATE MATERIALIZED VIEW later AS SELECT 1 AS n WITH NO DATA; COMMENT ON MATERIALIZED VIEW later IS 'Soon';
		CREATE FOREIGN DATA WRAPPER broken; CREATE SERVER far FOREIGN DATA WRAPPER broken; CREATE FOREIGN TABLE remote (n int) SERVER far`)
	r := index(t, pg.URL, Options{})
	equal(t, r.names(), `"Odd schema"."a ""b""" public.bare public.child public.later public.remote`)
	equal(t, r.notes, "")
	odd := r.table(`a "b"`)
	var got []string
	for _, c := range odd.Columns {
		got = append(got, fmt.Sprintln(c.Name, c.DataType, c.TypeSchema, c.BaseType, c.Array, c.Domain, c.EnumLabels, c.Nullable, c.Profile.Sampled))
	}
	equal(t, got, []string{
		"x.y public.email  varchar false email [] false 1\n",
		"m public.moods public mood true moods [So so glad] true 1\n",
		"r tstzrange  tstzrange false  [] true 1\n",
		"e public.email[]  varchar true email [] true 1\n",
		"j json  json false  [] true 1\n",
		"p point  point false  [] true 1\n",
	})
	equal(t, []any{odd.RowSecurity, r.table("bare").HasChildren, r.table("later").Comment, r.table("remote").Type},
		[]any{true, true, "Soon", catalog.ForeignTable})
}

func TestKeys(t *testing.T) {
	pg := build(t, `
		CREATE TABLE a (x int, y int, z text, PRIMARY KEY (y, x));
		CREATE UNIQUE INDEX covering ON a (z) INCLUDE (x); CREATE UNIQUE INDEX partial ON a (x) WHERE y > 0;
		CREATE UNIQUE INDEX expression ON a (x, lower(z)); CREATE UNIQUE INDEX invalid ON a (y);
		UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'invalid'::regclass;
		CREATE TABLE b (id int PRIMARY KEY, ax int, ay int, FOREIGN KEY (ay, ax) REFERENCES a) PARTITION BY HASH (id);
		CREATE TABLE b0 PARTITION OF b FOR VALUES WITH (MODULUS 2, REMAINDER 0);
		CREATE TABLE b1 PARTITION OF b FOR VALUES WITH (MODULUS 2, REMAINDER 1);
		CREATE TABLE other (id int PRIMARY KEY);
		CREATE TABLE c (kind int, b int, owner int) PARTITION BY LIST (kind);
		CREATE TABLE c1 (owner int REFERENCES b, b int REFERENCES b, kind int); ALTER TABLE c ATTACH PARTITION c1 FOR VALUES IN (1);
		CREATE TABLE c2 (kind int, b int REFERENCES b, owner int REFERENCES other); ALTER TABLE c ATTACH PARTITION c2 FOR VALUES IN (2)`)
	r := index(t, pg.Role(t, "stranger"), Options{NoSample: true})
	equal(t, r.names(), "public.a public.b public.c public.other")
	equal(t, fmt.Sprint(r.table("a").UniqueKeys), "[{a_pkey [y x] true} {covering [z] false}]")
	equal(t, fmt.Sprint(r.table("b").ForeignKeys, r.table("b").HasChildren), "[{b_ay_ax_fkey [ay ax] public.a [y x] false}] false")
	equal(t, fmt.Sprint(r.table("c").ForeignKeys), "[{c_b_fkey [b] public.b [id] false}]")
	equal(t, len(index(t, pg.URL, Options{Exclude: []string{"b"}}).table("c").ForeignKeys), 0)
}

func TestPatterns(t *testing.T) {
	pg := build(t, `CREATE SCHEMA "Sales"; CREATE TABLE "Sales"."Deal" (); CREATE TABLE "Sales".deal_old (); CREATE TABLE t ()`)
	equal(t, index(t, pg.URL, Options{Schemas: []string{"sal*"}, Exclude: []string{"*_old"}}).names(), "Sales.Deal")
	r := index(t, pg.URL, Options{Exclude: []string{`"Sales".*`, "typo"}})
	equal(t, r.names(), "public.t")
	equal(t, strings.Contains(r.notes, `"typo"`), true)
	if _, err := Run(t.Context(), open(t, pg.URL), Options{Schemas: []string{"public", "typo"}}); err == nil {
		t.Error("a schema that matches nothing was accepted")
	}
}

func TestNoValueEntersTheStream(t *testing.T) {
	pg := build(t, `
		CREATE TYPE mood AS ENUM ('So so');
		CREATE TABLE t (
			id serial, m mood DEFAULT 'So so', state text DEFAULT 'on_hold', j jsonb DEFAULT '{}', n numeric DEFAULT -1250.5,
			d date DEFAULT '2020-01-31', token text DEFAULT substr(md5('Marker'), 1, 8), pin text DEFAULT 771177,
			card bigint DEFAULT 4111111111111111, doc jsonb DEFAULT '{"k": "Marker"}', list text[] DEFAULT '{Marker}',
			twice text GENERATED ALWAYS AS (state || 'Marker' || pin) STORED, CHECK (state <> 'Marker'));
		INSERT INTO t (token) VALUES ('Marker');
		COMMENT ON TABLE t IS 'Ask Marker@example.com'; COMMENT ON COLUMN t.n IS 'As 4111 1111 1111 1111';
		CREATE VIEW v AS SELECT 'Marker' AS x FROM t WHERE token = 'Marker'`)
	r := index(t, pg.URL, Options{})
	var defaults []string
	for _, c := range r.table("t").Columns {
		defaults = append(defaults, c.Default)
	}
	equal(t, defaults, []string{"nextval('public.t_id_seq'::regclass)", "'So so'::public.mood", "'on_hold'::text", "'{}'::jsonb",
		"'-1250.5'::numeric", "'2020-01-31'::date", "substr(md5('…'::text), 1, 8)", "'…'", "'…'::bigint", "'…'::jsonb", "'…'::text[]", ""})
	equal(t, r.lineage("t.twice"), "computed t.state t.pin")
	for _, marker := range []string{"Marker", "4111", "771177"} {
		if strings.Contains(r.stream, marker) {
			t.Errorf("%s is in %s", marker, r.stream)
		}
	}
}

func TestViews(t *testing.T) {
	pg := build(t, `
		CREATE SCHEMA hidden;
		CREATE TABLE u (id int, email text); CREATE TABLE o (uid int) PARTITION BY LIST (uid); CREATE TABLE o1 PARTITION OF o DEFAULT;
		CREATE FUNCTION shout(s text) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN upper(s); END';
		CREATE FUNCTION inner_lookup(int) RETURNS text IMMUTABLE BEGIN ATOMIC SELECT email FROM u WHERE id = $1; END;
		CREATE FUNCTION lookup(int) RETURNS text LANGUAGE sql AS 'SELECT public.inner_lookup($1)';
		CREATE VIEW hidden.inner AS SELECT email AS e, count(id) AS n FROM u GROUP BY 1;
		CREATE VIEW outer_view AS SELECT e AS a, shout(e) AS b, n FROM hidden.inner;
		CREATE VIEW calls AS SELECT uid, lookup(uid) AS who, query_to_xml('TABLE u', true, true, '') AS dump FROM o1;
		CREATE VIEW whole AS SELECT to_jsonb(u) AS doc, 1 / 0 AS never FROM u;
		CREATE VIEW roles AS SELECT rolname, email FROM pg_roles, u; INSERT INTO u VALUES (1, 'x')`)
	r := index(t, pg.URL, Options{Schemas: []string{"public"}})
	for column, want := range map[string]string{
		"outer_view.a": "copied u.email",
		"outer_view.b": "computed u.email",
		"outer_view.n": "computed",
		"calls.uid":    "copied o.uid",
		"calls.who":    "untraced o.uid u.id u.email",
		"calls.dump":   "untraced o.uid u.id u.email",
		"whole.doc":    "computed u.id u.email",
		"roles.email":  "untraced u.id u.email",
	} {
		equal(t, column+": "+r.lineage(column), column+": "+want)
	}
	equal(t, fmt.Sprint(r.table("outer_view").Reads, r.table("calls").Reads), "[public.u] [public.o]")
	equal(t, r.column("whole.doc").Profile, nil)

	pg.Exec(t, "CREATE OR REPLACE VIEW whole AS SELECT to_jsonb(u) AS doc, 2 / 0 AS never FROM u")
	after := index(t, pg.URL, Options{NoSample: true})
	equal(t, after.table("calls").DefinitionHash, r.table("calls").DefinitionHash)
	equal(t, after.table("whole").DefinitionHash == r.table("whole").DefinitionHash, false)
}

func TestWideUntracedViewFitsItsRecord(t *testing.T) {
	var columns []string
	for i := range 1500 {
		columns = append(columns, fmt.Sprintf("c%d int", i))
	}
	r := index(t, build(t, "CREATE TABLE t ("+strings.Join(columns, ",")+"); CREATE VIEW v AS SELECT t.* FROM t, pg_roles").URL, Options{})
	last := r.column("v.c1499").Lineage.Sources
	equal(t, []int{len(last), len(r.Column(last[0]).Lineage.Sources)}, []int{1, 1500})
}

func TestProfiles(t *testing.T) {
	pg := build(t, `
		CREATE TABLE small (id bigint PRIMARY KEY, a text, n bigint, j json, l text[], huge text, doc jsonb, b bytea);
		INSERT INTO small VALUES
			(4111111111111111, 'ann@example.com', 4111111111111111, '{"to": "a@example.com"}', '{a@example.com}', repeat('é', 1 << 22),
			 to_jsonb(repeat('x', 1 << 22)), repeat('x', 1 << 22)::bytea),
			(2, 'two words', NULL, NULL, NULL, NULL, NULL, NULL), (3, '', NULL, NULL, NULL, NULL, NULL, NULL), (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
		CREATE TABLE big WITH (autovacuum_enabled = off) AS
			SELECT CASE WHEN i > 50000 THEN i || '@example.com' END AS late FROM generate_series(1, 100000) i`)
	r := index(t, pg.URL, Options{})
	a := r.column("small.a").Profile
	equal(t, []any{a.Sampled, a.Nulls, a.Distinct, a.MeanLength, a.MaxLength, a.MeanWords, a.Shapes["email"]}, []any{4, 1, 3, 12.0, 15, 1.5, 0.5})
	equal(t, r.column("small.id").Profile.Shapes, nil)
	equal(t, r.column("small.huge").Profile.MaxLength, valueLength)
	for column, shape := range map[string]string{"small.n": "card", "small.j": "email", "small.l": "email", "big.late": "email"} {
		equal(t, r.column(column).Profile.Shapes[shape], 1)
	}
	if late := r.column("big.late").Profile; late.Sampled != sampleRows || late.Nulls < 50 || late.Nulls > 250 {
		t.Errorf("the sample is not spread over the table: %+v", late)
	}
	equal(t, index(t, pg.URL, Options{}).stream, r.stream)
	equal(t, strings.Contains(index(t, pg.URL, Options{NoSample: true}).stream, "profile"), false)
}

func TestSampleIsBounded(t *testing.T) {
	// The policy lets every row through, and fails on a scan of them all.
	pg := build(t, `
		CREATE TABLE big WITH (autovacuum_enabled = off) AS SELECT i FROM generate_series(1, 100000) i;
		ALTER TABLE big ENABLE ROW LEVEL SECURITY; GRANT SELECT ON big TO PUBLIC;
		CREATE POLICY counted ON big USING (set_config('test.rows',
			(coalesce(nullif(current_setting('test.rows', true), ''), '0')::int + 1)::text, true)::int::int2 > 0)`)
	r := index(t, pg.Role(t, "sampler"), Options{})
	equal(t, r.notes, "")
	equal(t, r.column("big.i").Profile.Sampled, sampleRows)
}

func TestPartitionsAndGrants(t *testing.T) {
	pg := build(t, `
		CREATE FOREIGN DATA WRAPPER broken; CREATE SERVER far FOREIGN DATA WRAPPER broken;
		CREATE TABLE mixed (k int) PARTITION BY LIST (k); CREATE TABLE near PARTITION OF mixed DEFAULT;
		CREATE FOREIGN TABLE remote PARTITION OF mixed FOR VALUES IN (0) SERVER far;
		CREATE TABLE many (k int) PARTITION BY LIST (k);
		DO $$ BEGIN FOR i IN 1..60 LOOP EXECUTE format('CREATE TABLE many%s PARTITION OF many FOR VALUES IN (%1$s)', i); END LOOP; END $$;
		CREATE TABLE old (k int); CREATE TABLE heir (extra int) INHERITS (old);
		CREATE TABLE some_columns AS SELECT 1 AS open, 2 AS shut; CREATE TABLE secret AS SELECT 1 AS k;
		INSERT INTO mixed VALUES (1); INSERT INTO many VALUES (37); INSERT INTO heir VALUES (1); ANALYZE many;
		GRANT SELECT ON mixed, many, old TO PUBLIC; GRANT SELECT (open) ON some_columns TO PUBLIC`)
	profiled := func(r result) (names []string) {
		for _, table := range r.Tables {
			for _, c := range table.Columns {
				if c.Profile != nil {
					names = append(names, table.Name+"."+c.Name)
				}
			}
		}
		return names
	}
	owner, guest := index(t, pg.URL, Options{}), index(t, pg.Role(t, "guest"), Options{})
	equal(t, profiled(owner), strings.Fields("heir.k heir.extra many.k mixed.k old.k secret.k some_columns.open some_columns.shut"))
	equal(t, profiled(guest), strings.Fields("many.k old.k some_columns.open"))
	equal(t, guest.names(), owner.names())
	equal(t, []any{guest.table("secret").Unreadable, guest.table("some_columns").Unreadable, guest.table("many").RowEstimate}, []any{true, false, int64(1)})
	equal(t, strings.Contains(guest.notes, "public.secret") && strings.Contains(guest.notes, "public.mixed"), true)
}

func TestLockedTableLosesOnlyItsProfile(t *testing.T) {
	pg := build(t, `
		CREATE TABLE busy (id serial PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED); CREATE TABLE calm (id int REFERENCES busy);
		INSERT INTO busy DEFAULT VALUES; INSERT INTO calm VALUES (1);
		CREATE VIEW on_busy AS SELECT id FROM busy; CREATE VIEW on_calm AS SELECT id FROM calm;
		CREATE FUNCTION migrate() RETURNS void LANGUAGE sql AS 'LOCK busy; SELECT pg_sleep(60)'`)
	before := index(t, pg.URL, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go open(t, pg.URL).Read(ctx, source.Query{SQL: "SELECT migrate()"}) //nolint:errcheck // it ends by being cancelled
	for pg.Rows(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")[0][0] == "0" {
		time.Sleep(5 * time.Millisecond)
	}
	r := index(t, pg.URL, Options{})
	for _, c := range before.table("busy").Columns {
		c.Profile, c.Unsampled = nil, catalog.SampleLocked
	}
	before.table("busy").SampledWhole = false
	for _, name := range []string{"busy", "calm", "on_calm"} {
		equal(t, string(r.table(name).AppendRecord(nil)), string(before.table(name).AppendRecord(nil)))
	}
	equal(t, r.lineage("on_busy.id"), "untraced busy.id busy.twice")
	equal(t, strings.Count(r.notes, "locked"), 2)
}

func TestObservedQueries(t *testing.T) {
	const tables = "CREATE TABLE u (id int, email text); CREATE TABLE o (uid int); CREATE TABLE secret (); INSERT INTO u VALUES (1, 'x');"
	pg := build(t, tables+`CREATE SCHEMA "My stats"; CREATE EXTENSION pg_stat_statements SCHEMA "My stats"; GRANT SELECT ON o TO PUBLIC`)
	pgtest.New(t).Psql(t, tables+"SELECT id AS elsewhere FROM u")
	if _, err := open(t, pg.Role(t, "agent")).Read(t.Context(), source.Query{SQL: "SELECT count(*) FROM o"}); err != nil {
		t.Fatal(err)
	}
	pg.Psql(t, `
		SELECT /* Marker */ u.* FROM u JOIN o ON uid = id WHERE email = 'Marker' ORDER BY 1;
		SELECT u.* FROM u JOIN o ON uid = id WHERE email = 'again' ORDER BY 1;
		SELECT count(*) FROM o;
		SELECT id AS "Marker@example.com" FROM u; SELECT FROM u, secret; SELECT 1; SELECT id FROM u FOR UPDATE;
		UPDATE u SET email = 'Marker'; WITH gone AS (DELETE FROM o RETURNING *) SELECT * FROM gone`)
	opts := Options{Exclude: []string{"secret"}}
	index(t, pg.URL, opts)
	var got []string
	for _, q := range index(t, pg.URL, opts).Queries {
		got = append(got, fmt.Sprint(q.SQL, " ", q.Calls, q.Tables, q.Columns, q.Joins))
	}
	equal(t, got, []string{
		"SELECT u.* FROM u JOIN o ON uid = id WHERE email = $1 ORDER BY 1 2 [public.u public.o] [public.u.id public.u.email public.o.uid] [[public.o.uid public.u.id]]",
		"SELECT count(*) FROM o 1 [public.o] [] []",
	})
	equal(t, len(index(t, pg.URL, Options{NoQueries: true}).Queries), 0)
	equal(t, len(index(t, pg.Role(t, "agent"), Options{}).Queries), 0)
}

func TestPagila(t *testing.T) {
	t.Parallel()
	pg := pgtest.New(t)
	pg.Load(t, sbtest.Shared(t, filepath.Join("data", "samples", "pagila.sql.gz")))
	r := index(t, pg.URL, Options{})
	equal(t, r.notes, "")
	var targets []string
	for _, k := range r.table("payment").ForeignKeys {
		targets = append(targets, k.Target.Name)
	}
	equal(t, slices.Sorted(slices.Values(targets)), []string{"customer", "rental", "staff"})
	equal(t, r.lineage("customer_list.name"), "computed customer.first_name customer.last_name")
	equal(t, r.column("customer.email").Profile.Shapes["email"], 1)
}
