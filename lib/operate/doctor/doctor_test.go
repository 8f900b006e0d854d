package doctor

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/store"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const shop = `
CREATE TYPE state AS ENUM ('open', 'paid');
CREATE TABLE users (id int PRIMARY KEY, email text, tier text, ref text);
CREATE TABLE orders (id int PRIMARY KEY, user_id int REFERENCES users, total numeric NOT NULL, state state, placed timestamp, units int);
CREATE VIEW tiers AS SELECT id, tier, email IS NULL AS anonymous FROM users;
INSERT INTO users SELECT n, n || '@example.com', 'basic', 'r' FROM generate_series(1, 40) n;`

const shopYAML = `
{version: 1, name: user, binding: {single_table: public.users}, identity: id}
---
{version: 1, name: order, binding: {single_table: public.orders}, identity: id}
---
{version: 1, name: buyer, source_entity: order, target_entity: user, "on": [{source: user_id, target: id}]}
---
{version: 1, name: revenue, entity: order, measure: {agg: sum, column: total}, time_dimension: order.placed, time_grains: [day],
 filters: [{column: order.state, op: eq, value: paid}]}
`

// openShop returns a database, and the options for a store that is in step with it.
func openShop(t *testing.T, sql string) (*pgtest.DB, *agenttest.Agent, Options) {
	t.Helper()
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "CODEX_HOME", "GEMINI_CLI_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, t.TempDir())
	}
	db := pgtest.New(t)
	db.Exec(t, shop+sql)
	agent := agenttest.New(t, db, shopYAML)
	return db, agent, Options{StorePath: agent.StorePath, Connection: db.URL}
}

func drifts(t *testing.T, opts Options) (lines []string) {
	t.Helper()
	report, err := RunDrift(t.Context(), opts)
	sbtest.Check(t, err)
	for _, c := range report.Drifts {
		lines = append(lines, fmt.Sprint(c.Outcome, " ", c.DefName, " ", c.Kind))
		if c.Detail == "" || c.Fix == "" {
			t.Errorf("%+v lacks its detail or its fix", c)
		}
	}
	return lines
}

func check(t *testing.T, opts Options, name string, want Outcome, mention string) Check {
	t.Helper()
	report, err := Run(t.Context(), opts)
	sbtest.Check(t, err)
	i := slices.IndexFunc(report.Checks, func(c Check) bool { return c.Name == name })
	if i < 0 {
		t.Fatalf("no check %s in %+v", name, report.Checks)
	}
	c := report.Checks[i]
	if c.Outcome != want || !strings.Contains(c.Message, mention) || (c.Fix.Value == "") != (want == Pass) {
		t.Errorf("got %+v, want %s with %q", c, want, mention)
	}
	return c
}

func TestDrift(t *testing.T) {
	for change, want := range map[string][]string{
		"ALTER TABLE users ADD colour text, ALTER ref TYPE varchar(9); CREATE TABLE sizes (id int)": nil,
		"DROP TABLE orders": {"fail order table_missing", "fail revenue table_missing"},
		"ALTER TABLE orders DROP total, DROP placed, DROP user_id, DROP units": {
			"fail buyer join_column_missing", "fail revenue measure_column_missing", "fail revenue time_dimension_column_missing",
			"warn public.orders.units column_missing"},
		"ALTER TABLE orders RENAME id TO number":                             {"fail order identity_column_missing", "fail revenue definition_broken"},
		"ALTER TABLE orders ALTER placed TYPE timestamptz":                   {"fail revenue type_mismatch"},
		"ALTER TABLE orders ALTER units TYPE numeric":                        {"fail public.orders.units type_mismatch"},
		"ALTER TABLE orders ALTER total TYPE text":                           {"fail revenue type_mismatch"},
		"ALTER TABLE orders ALTER id TYPE bigint, ALTER total DROP NOT NULL": {"warn order type_mismatch", "warn revenue nullability_change"},
		"ALTER TYPE state ADD VALUE 'void'":                                  {"warn public.orders.state enum_changed"},
		"ALTER TABLE users DROP CONSTRAINT users_pkey CASCADE":               {"fail user key_lost", "fail buyer key_lost", "warn public.orders key_lost"},
		"ALTER INDEX users_pkey RENAME TO users_key":                         {"fail buyer key_lost"},
		"CREATE TABLE old_users () INHERITS (users)":                         {"fail user key_lost", "fail buyer key_lost", "warn public.old_users table_added"},
		"ALTER TABLE users ADD ssn text":                                     {"warn public.users.ssn column_added"},
		"UPDATE users SET ref = email":                                       {"warn public.users.ref tag_tightened"},
		"CREATE OR REPLACE VIEW tiers AS SELECT id, email AS tier, true AS anonymous FROM users": {
			"warn public.tiers view_changed", "warn public.tiers.tier tag_tightened"},
	} {
		t.Run(change, func(t *testing.T) {
			db, _, opts := openShop(t, "")
			db.Exec(t, change)
			if diff := cmp.Diff(want, drifts(t, opts)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOnlyTablesInScopeAreNew(t *testing.T) {
	db, _, opts := openShop(t, "")
	db.Exec(t, "CREATE TABLE cards (card_number text); CREATE TABLE staff (ssn text)")
	s, err := store.Open(opts.StorePath)
	sbtest.Check(t, err)
	defer s.Close()
	for scope, want := range map[*catalog.Scope][]string{nil: nil, {Exclude: []string{"card*"}}: {"warn public.staff table_added"}} {
		snapshot, err := s.Snapshot(t.Context())
		sbtest.Check(t, err)
		snapshot.Catalog.Source.Scope = scope
		_, err = s.Load(t.Context(), snapshot.Catalog)
		sbtest.Check(t, err)
		if got := drifts(t, opts); !slices.Equal(got, want) {
			t.Errorf("with the scope %+v: got %q, want %q", scope, got, want)
		}
	}
}

func TestALockIsNoDrift(t *testing.T) {
	db, _, opts := openShop(t, "")
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = db.Server.Exec(t.Context(), db.Name, "LOCK users, tiers; SELECT pg_sleep(60)") // it is cancelled
	}()
	const holder = "FROM pg_locks WHERE relation = 'tiers'::regclass AND mode = 'AccessExclusiveLock'"
	for db.Rows(t, "SELECT "+holder) == nil {
		t.Log("waiting for the lock")
	}
	if got := drifts(t, opts); got != nil {
		t.Error(got)
	}
	check(t, opts, "drift_unread", Warn, "public.users was not sampled, since it was locked")
	db.Exec(t, "SELECT pg_cancel_backend(pid) "+holder)
	<-done
}

func TestStoredDrift(t *testing.T) {
	db, agent, opts := openShop(t, "")
	sbtest.Check(t, agent.Apply(t, "{version: 1, block: [], column_overrides: {public.users.ref: {sensitivity: public}}}"))
	db.Exec(t, "ALTER TABLE orders DROP total; UPDATE users SET ref = '4242 4242 4242 4242'")
	if got := drifts(t, opts); !slices.Contains(got, "warn public.users.ref tag_tightened") {
		t.Errorf("an override hid card numbers: %q", got)
	}
	agent.Reindex(t)
	dir := filepath.Dir(store.PolicyPath(opts.StorePath))
	sbtest.Check(t, os.Mkdir(dir, 0o700))
	sbtest.Check(t, os.WriteFile(filepath.Join(dir, "all.yaml"), []byte(strings.NewReplacer("buyer", "payer", "[day]", "[week]").Replace(shopYAML)), 0o600))
	want := []string{"fail revenue measure_column_missing", "warn pii_policy.yaml override_held_back",
		"warn payer only_on_disk", "warn revenue file_differs", "warn buyer only_in_store", "warn pii_policy.yaml only_in_store"}
	if diff := cmp.Diff(want, drifts(t, opts)); diff != "" {
		t.Error(diff)
	}
}

func TestWriteGrants(t *testing.T) {
	db, _, opts := openShop(t, "REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE SEQUENCE numbers;")
	for i, c := range [][2]string{
		{"GRANT SELECT ON users TO ME", ""},
		{"ALTER ROLE ME SUPERUSER", "is a superuser"},
		{"ALTER ROLE ME CREATEROLE", "can create roles"},
		{"ALTER TABLE orders OWNER TO ME; REVOKE ALL ON orders FROM ME", "owns public.orders"},
		{"GRANT TRUNCATE ON users TO ME", "can write to public.users"},
		{"GRANT UPDATE (tier) ON users TO ME", "can write to public.users"},
		{"CREATE ROLE ME_group; GRANT DELETE ON tiers TO ME_group; GRANT ME_group TO ME", "can write to public.tiers"},
		{"CREATE ROLE ME_group; GRANT INSERT ON users TO ME_group; ALTER ROLE ME NOINHERIT; GRANT ME_group TO ME", "can write to public.users"},
		{"CREATE ROLE ME_group SUPERUSER; GRANT ME_group TO ME", "can become the superuser"},
		{"GRANT pg_write_all_data TO ME", "is a member of pg_write_all_data"},
		{"GRANT USAGE ON numbers TO ME", "can advance public.numbers"},
		{"GRANT CREATE ON SCHEMA public TO ME", "can create objects in public"},
		{"GRANT CREATE ON DATABASE " + db.Name + " TO ME", "can create schemas"},
	} {
		role := fmt.Sprintf("%s_%d", db.Name, i)
		opts.Connection = db.Role(t, role)
		db.Exec(t, strings.ReplaceAll(c[0], "ME", role))
		want := Warn
		if c[1] == "" {
			want = Pass
		}
		check(t, opts, "source_session_read_only", want, c[1])
	}
}

// sqlOf returns the lines of a fix that follow its sentence.
func sqlOf(c Check) string {
	_, sql, _ := strings.Cut(c.Fix.Value, "\n")
	return sql
}

func TestTheSQLOfEachFixWorks(t *testing.T) {
	const odd = "\"it's \"\"odd\"\"\\\n; x\""
	db, _, opts := openShop(t, "CREATE SCHEMA "+odd+"; CREATE TABLE "+odd+"."+odd+" (a int); GRANT UPDATE (a) ON "+odd+"."+odd+" TO PUBLIC;")
	sql := sqlOf(check(t, opts, "source_session_read_only", Warn, "superuser"))
	db.Psql(t, sql)
	opts.Connection = db.Role(t, strings.Fields(sql)[2])
	check(t, opts, "source_session_read_only", Warn, "can write to")
	_, revokes, _ := strings.Cut(sql, "relies on them:")
	db.Exec(t, strings.ReplaceAll(revokes, "-- ", ""))
	db.Exec(t, "CREATE TABLE later (a int); SET ROLE "+strings.Fields(sql)[2]+"; TABLE later; TABLE "+odd+"."+odd)
	check(t, opts, "source_session_read_only", Pass, "")
	check(t, opts, "source_select", Pass, "")
	check(t, opts, "source_limits", Pass, "")

	opts.Connection = db.Role(t, "Narrow "+db.Name)
	db.Exec(t, `GRANT SELECT (id) ON users, orders TO "Narrow `+db.Name+`"; ALTER TABLE users ENABLE ROW LEVEL SECURITY`)
	for _, c := range []struct {
		name    string
		outcome Outcome
		mention string
	}{
		{"source_select", Fail, "need of public.orders"},
		{"source_limits", Warn, "connections or the temporary files"},
		{"source_view_owners", Warn, "public.tiers shows every row of public.users"},
		{"source_row_security", Warn, "public.users"},
		{"source_pg_stat_statements", Warn, "not installed"},
		{"source_pg_stat_statements", Warn, "hidden"},
	} {
		db.Exec(t, sqlOf(check(t, opts, c.name, c.outcome, c.mention)))
	}
	for _, name := range []string{"source_select", "source_limits", "source_view_owners", "source_row_security", "source_pg_stat_statements"} {
		check(t, opts, name, Pass, "")
	}
}

func TestNoLimitIsAdvisedForAnApplicationsRole(t *testing.T) {
	db, _, opts := openShop(t, "")
	opts.Connection = db.Role(t, db.Name+"_app")
	db.Exec(t, "GRANT INSERT ON orders TO "+db.Name+"_app")
	if fix := check(t, opts, "source_limits", Warn, "connections").Fix.Value; strings.Contains(fix, "ALTER ROLE") {
		t.Errorf("the fix is %s", fix)
	}
}

func TestAnotherDatabase(t *testing.T) {
	_, _, opts := openShop(t, "")
	check(t, opts, "source_database", Pass, "")
	staging := pgtest.New(t)
	staging.Exec(t, shop)
	opts.Connection = staging.URL
	_, named, _ := strings.Cut(check(t, opts, "source_database", Fail, staging.Name).Fix.Value, "--expect-database ")
	if got := drifts(t, opts); len(got) != 1 || !strings.HasSuffix(got[0], "database_changed") {
		t.Errorf("the drift is %q", got)
	}
	sbtest.Check(t, opts.ExpectedDatabase.Set(named))
	check(t, opts, "source_database", Pass, named)
	if got := drifts(t, opts); got != nil {
		t.Errorf("with the flag, the drift is %q", got)
	}
}

func TestViewsThatReadAsTheirOwner(t *testing.T) {
	db, agent, opts := openShop(t, "")
	owner := db.Name + "_owner"
	db.Role(t, owner)
	db.Exec(t, "ALTER TABLE users ENABLE ROW LEVEL SECURITY; GRANT SELECT ON users TO "+owner+"; ALTER VIEW tiers OWNER TO "+owner+`;
		CREATE MATERIALIZED VIEW kept AS TABLE tiers`)
	agent.Reindex(t)
	fix := check(t, opts, "source_view_owners", Warn, "public.tiers shows the rows of public.users that its owner may see")
	check(t, opts, "source_row_security", Pass, "")
	db.Exec(t, sqlOf(fix))
	check(t, opts, "source_view_owners", Pass, "")
}

func TestStoreChecks(t *testing.T) {
	_, _, opts := openShop(t, "")
	opts.Connection = ""
	check(t, opts, "source_reachable", Warn, "no connection string")
	check(t, opts, "store_audit_log", Pass, "")

	file, err := sql.Open("sqlite", opts.StorePath)
	sbtest.Check(t, err)
	defer file.Close()
	_, err = file.Exec("UPDATE state SET loaded_at = '2020-01-01T00:00:00Z'; DROP TRIGGER mcp_audit_no_delete")
	sbtest.Check(t, err)
	check(t, opts, "store_freshness", Warn, "days ago")
	if c := check(t, opts, "store_audit_log", Fail, "tampered"); !strings.Contains(c.Fix.Value, "keep this file") {
		t.Errorf("the fix is %q", c.Fix.Value)
	}
	sbtest.Check(t, os.Chmod(opts.StorePath, 0o644))
	check(t, opts, "store_mode", Warn, "0644")

	policy := store.PolicyPath(opts.StorePath)
	sbtest.Check(t, os.Mkdir(filepath.Dir(policy), 0o700))
	sbtest.Check(t, os.WriteFile(policy, []byte("version: 1\nblock: [helth]\n"), 0o600))
	check(t, opts, "store_policy", Fail, "pii_policy.yaml:2")
	check(t, Options{StorePath: policy}, "store_schema_version", Fail, "not a store")
	check(t, Options{StorePath: policy + ".db", ModelDir: t.TempDir()}, "search_model", Warn, "keywords")
}

func TestDamageInOldRowsOfTheLog(t *testing.T) {
	_, agent, opts := openShop(t, "")
	const mark = "a row that is to be damaged"
	for range 50 {
		entry := audit.Entry{Tool: "query", Status: envelope.Success, SQL: strings.Repeat(mark, 30)}
		sbtest.Check(t, agent.Server.Store.Log().Append(t.Context(), entry))
	}
	whole := filepath.Join(t.TempDir(), "whole.db")
	sbtest.Check(t, agent.Server.Store.Backup(t.Context(), whole))
	check(t, Options{StorePath: whole}, "store_pages", Pass, "")

	const page = 4096
	content := sbtest.Must(os.ReadFile(whole))
	clear(content[bytes.Index(content, []byte(mark))/page*page:][:page])
	opts.StorePath = whole + "-damaged"
	sbtest.Check(t, os.WriteFile(opts.StorePath, content, 0o600))
	check(t, opts, "store_pages", Fail, "is damaged")
}

func TestHostChecks(t *testing.T) {
	_, _, opts := openShop(t, "")
	opts.Connection = ""
	check(t, opts, "host_config_present", Warn, "no known host")
	home, _ := os.UserHomeDir()
	self, _ := os.Executable()
	path := filepath.Join(home, ".cursor", "mcp.json")
	sbtest.Check(t, os.Mkdir(filepath.Dir(path), 0o700))
	good := fmt.Sprintf(`{"mcpServers": {"schemabrain": {"command": %q, "args": ["--store-path", %q, "--url-env=U"], "env": {"U": "postgres://u:p@h/d"}}}}`, self, opts.StorePath)
	for _, c := range []struct {
		old, edit, name string
		outcome         Outcome
		mention         string
	}{
		{"", "", "host_config_store_path", Pass, "this store"},
		{"", "", "host_config_uses_url_env", Pass, "supplies U"},
		{"", "", "host_config_password", Warn, "other users"},
		{self, self + ".gone", "host_config_command", Fail, "no such program"},
		{opts.StorePath, "schemabrain.db", "host_config_store_path", Fail, "relative"},
		{opts.StorePath, opts.StorePath + ".gone", "host_config_store_path", Fail, "not there"},
		{opts.StorePath, self, "host_config_store_path", Warn, "another store"},
		{`{"U"`, `{"V"`, "host_config_uses_url_env", Fail, "does not supply U"},
		{`"env":`, "\n\"env\"", "host_config_present", Fail, "line 2"},
	} {
		sbtest.Check(t, os.WriteFile(path, []byte(strings.Replace(good, c.old, c.edit, 1)), 0o644))
		check(t, opts, c.name, c.outcome, c.mention)
	}
}

func TestDriftBeneathExpressions(t *testing.T) {
	for change, want := range map[string][]string{
		"DROP units":                      {"fail order defined_column_missing", "fail bulk definition_broken"},
		"ALTER units TYPE numeric":        {"fail order type_mismatch", "fail bulk type_mismatch"},
		"DROP currency":                   {"fail order defined_column_missing", "fail revenue definition_broken"},
		"ALTER currency TYPE int USING 0": {"fail order type_mismatch"},
		"ALTER region TYPE int USING 0":   {"fail regional type_mismatch"},
		"DROP fee":                        {"fail order defined_column_missing"},
		"ADD is_bulk boolean":             {"fail order definition_broken"},
		"DROP closed":                     {"fail open time_dimension_column_missing"},
		"ALTER closed TYPE timestamp":     {"fail open type_mismatch"},
		"DROP kind":                       {"fail buyer definition_broken"},
		"ALTER kind TYPE int USING 0":     {"fail buyer type_mismatch"},
		"RENAME weight TO grams":          {"fail heaviest measure_column_missing"},
	} {
		t.Run(change, func(t *testing.T) {
			db, agent, opts := openShop(t, "ALTER TABLE orders ADD currency text, ADD fee int, ADD closed date, ADD kind text, ADD weight int, ADD region text")
			sbtest.Check(t, agent.Apply(t, `
{version: 1, name: order, binding: {single_table: orders}, identity: id, columns: {is_bulk: {expr: units > 9}, total: {split_by: currency}, fee: {unit: cents}}}
--- {version: 1, name: buyer, source_entity: order, target_entity: user, on: {source: user_id, target: id}, where: kind = 'user'}
--- {version: 1, name: bulk, entity: order, measure: {agg: count, column: id}, where: is_bulk}
--- {version: 1, name: open, entity: order, measure: {agg: count, column: id}, active: {from: placed, to: closed}}
--- {version: 1, name: regional, entity: order, measure: {agg: count, column: id}, split_by: [region]}
--- {version: 1, name: heaviest, formula: max(order.weight)}`))
			db.Exec(t, "ALTER TABLE orders "+change)
			if diff := cmp.Diff(want, drifts(t, opts)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTypesInAClosedSchema(t *testing.T) {
	db, agent, opts := openShop(t, `
		CREATE SCHEMA extensions; CREATE EXTENSION citext SCHEMA extensions; CREATE SCHEMA kinds; CREATE TYPE kinds.size AS ENUM ('small');
		ALTER TABLE orders ADD label extensions.citext, ADD size kinds.size;`)
	roleSQL := sqlOf(check(t, opts, "source_session_read_only", Warn, "superuser"))
	for _, schema := range []string{"extensions", "kinds"} {
		if !strings.Contains(roleSQL, `GRANT USAGE ON SCHEMA "`+schema+`"`) {
			t.Errorf("the role may not use %s:\n%s", schema, roleSQL)
		}
	}
	opts.Connection = db.Role(t, db.Name+"_reader")
	db.Exec(t, "GRANT SELECT ON orders TO "+db.Name+"_reader")
	reader := agenttest.New(t, db, shopYAML, func(o *serve.Options) { o.Connection = opts.Connection })
	const compares = `{"select":["count(order.*)"],"where":"order.label = 'x' and order.size = 'small'"}`
	if kind := reader.Call(t, "query", compares).Get("error.kind").Str; kind != "permission_denied" {
		t.Errorf("before the grant the error is %q", kind)
	}
	check(t, opts, "source_types", Warn, "public.orders.label (citext), public.orders.size (size)")
	sbtest.Check(t, agent.Apply(t, "{version: 1, name: labelled, formula: count(order.*), where: label = 'x'}"))
	db.Exec(t, sqlOf(check(t, opts, "source_types", Fail, "citext")))
	check(t, opts, "source_types", Pass, "")
	if rows := reader.Rows(t, compares); !slices.Equal(rows, []string{"0"}) {
		t.Errorf("after the grant the rows are %v", rows)
	}
}
