package doctor

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

const tiersYAML = "{version: 1, name: tier, binding: {single_table: public.tiers}, identity: id}"

// reload stores the catalog again, with a change to each table.
func reload(t *testing.T, agent *agenttest.Agent, change func(*catalog.Table)) {
	t.Helper()
	cat := sbtest.Must(agent.Server.Store.Snapshot(t.Context())).Catalog
	for _, table := range cat.Tables {
		change(table)
	}
	sbtest.Must(agent.Server.Store.Load(t.Context(), cat))
}

func wantErrorKind(t *testing.T, agent *agenttest.Agent, column, want string) {
	t.Helper()
	if env := agent.Call(t, "query", `{"select":["`+column+`"]}`); env.Get("error.kind").Str != want {
		t.Errorf("%s gave %.400s, want the error %q", column, env, want)
	}
}

func TestReplacementsFailWhereAnEntityIsOnThem(t *testing.T) {
	db, _, opts := openShop(t, "")
	db.Exec(t, "ALTER TABLE users DROP ref, ADD ref text; CREATE TABLE fresh AS SELECT true AS flag, * FROM orders; DROP TABLE orders; ALTER TABLE fresh RENAME TO orders")
	got := drifts(t, opts)
	for _, want := range []string{"fail public.users column_replaced", "fail public.orders table_replaced"} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
}

func TestAViewThatWasLockedWhenIndexedIsNotServed(t *testing.T) {
	_, agent, opts := openShop(t, "")
	sbtest.Check(t, agent.Apply(t, tiersYAML))
	reload(t, agent, func(table *catalog.Table) { table.DefinitionHash = "" })
	wantErrorKind(t, agent, "tier.tier", "schema_drift")
	if got := drifts(t, opts); !slices.Equal(got, []string{"fail public.tiers view_changed"}) {
		t.Error(got)
	}
}

func TestAnEarlierCatalogIsCheckedByWhatItHolds(t *testing.T) {
	db, agent, opts := openShop(t, "")
	sbtest.Check(t, agent.Apply(t, tiersYAML))
	check(t, opts, "store_layouts", Pass, "")
	query := sha256.Sum256([]byte(db.Rows(t, "SET search_path = pg_catalog; SELECT pg_get_viewdef('public.tiers'::regclass, true)")[0][0]))
	reload(t, agent, func(table *catalog.Table) {
		table.Instance = catalog.Instance{}
		for _, c := range table.Columns {
			c.Number = 0
		}
		if table.IsView() {
			table.DefinitionHash = fmt.Sprintf("%x", query[:16])
		}
	})
	check(t, opts, "store_layouts", Warn, "an earlier version")
	db.Exec(t, "ALTER TABLE users ADD colour text")
	wantErrorKind(t, agent, "tier.tier", "")
	if got := drifts(t, opts); got != nil {
		t.Error(got)
	}

	db.Exec(t, "CREATE OR REPLACE VIEW tiers AS SELECT id, ref AS tier, true AS anonymous FROM users")
	wantErrorKind(t, agent, "tier.tier", "schema_drift")
	wantErrorKind(t, agent, "user.ref", "")
	db.Exec(t, "ALTER TABLE users DROP ref CASCADE; ALTER TABLE users RENAME email TO ref")
	wantErrorKind(t, agent, "user.ref", "schema_drift")
}

func TestAMaskedColumnIsNamedUntilThePolicySettlesIt(t *testing.T) {
	db, agent, opts := openShop(t, "")
	db.Exec(t, "UPDATE users SET ref = email WHERE id = 7")
	check(t, opts, "store_masked_values", Pass, "")
	agent.Rows(t, `{"select":["user.ref"]}`)
	found := check(t, opts, "store_masked_values", Warn, "public.users.ref")

	for line := range strings.Lines(found.Fix.Value) {
		_, arguments, _ := strings.Cut(line, ": sb-store ")
		out, err := exec.CommandContext(t.Context(), filepath.Join(sbtest.BinDir(t), "sb-store"), strings.Fields(arguments)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
		check(t, opts, "store_masked_values", Pass, "")
	}
}

func TestAgentsDriftErrorsAreToldUntilTheNextIndex(t *testing.T) {
	db, agent, opts := openShop(t, "")
	db.Exec(t, "ALTER TABLE users DROP ref")
	wantErrorKind(t, agent, "user.ref", "schema_drift")
	check(t, opts, "store_drift_errors", Warn, "user (1 call)")
	agent.Reindex(t)
	check(t, opts, "store_drift_errors", Pass, "")
}
