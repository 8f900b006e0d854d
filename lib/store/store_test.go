package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/model/defs"
	"sb/lib/policy"
	"sb/lib/serve/envelope"
	"sb/lib/test/sbtest"
)

const fixtures = "../../testdata/stores/"

var (
	email    = catalog.ColumnID{Schema: "public", Table: "customers", Column: "email"}
	password = catalog.ColumnID{Schema: "public", Table: "customers", Column: "password_hash"}
	note     = catalog.ColumnID{Schema: "public", Table: "orders", Column: "note"}
	total    = catalog.ColumnID{Schema: "public", Table: "orders", Column: "total"}
)

func shopStream() string { return string(sbtest.Must(os.ReadFile(fixtures + "shop.jsonl"))) }

// shop returns the fixture's catalog, with pairs of old and new text replaced.
func shop(pairs ...string) *catalog.Catalog {
	return sbtest.Must(catalog.Read(strings.NewReader(strings.NewReplacer(pairs...).Replace(shopStream()))))
}

// newShop returns a store with the fixture's catalog and definitions.
func newShop(t testing.TB) *Store {
	s := sbtest.Must(Create(filepath.Join(t.TempDir(), "s.db")))
	t.Cleanup(func() { s.Close() })
	sbtest.Must(s.Load(t.Context(), shop()))
	sbtest.Must(s.Apply(t.Context(), sbtest.Must(defs.Read(fixtures+"shop.yaml")), ApplyOptions{Caller: "ada"}))
	return s
}

func setOf(t *testing.T, yaml string) *defs.Set {
	dir := t.TempDir()
	if err := (defs.File{Path: "f.yaml", YAML: "version: 1\n" + yaml}).Create(dir); err != nil {
		t.Fatal(err)
	}
	return sbtest.Must(defs.Read(dir))
}

func auditRows(t *testing.T, s *Store) []audit.Row {
	return sbtest.Must(sbtest.Must(audit.NewReader(s.db)).After(t.Context(), 0, 1000))
}

func dump(t *testing.T, s *Store) string {
	var b strings.Builder
	if err := s.Dump(t.Context(), &b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func wantWarning(t *testing.T, warnings []string, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(warnings, "\n"), want) {
		t.Errorf("got the warnings %q, want one with %q", warnings, want)
	}
}

func TestEmptyStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.db")
	if _, err := Open(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing store gave %v", err)
	}
	s := sbtest.Must(Create(path))
	defer s.Close()
	if snap := sbtest.Must(s.Snapshot(t.Context())); snap.Catalog != nil || snap.Definitions == nil {
		t.Errorf("got %+v", snap)
	}
	if _, err := s.Apply(t.Context(), setOf(t, "block: []"), ApplyOptions{}); !errors.Is(err, ErrNoCatalog) {
		t.Errorf("an apply before any load gave %v", err)
	}
}

func TestCommittedStore(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.db")
	if err := os.WriteFile(path, sbtest.Must(os.ReadFile(fixtures+"v1.db")), 0o600); err != nil {
		t.Fatal(err)
	}
	s := sbtest.Must(Open(path))
	defer s.Close()
	if dump(t, s) != shopStream() {
		t.Error("the stream is not the one that was loaded")
	}
	if changes := sbtest.Must(sbtest.Must(s.Snapshot(t.Context())).Diff(sbtest.Must(defs.Read(fixtures + "shop.yaml")))); changes != nil {
		t.Errorf("the definitions differ: %v", changes)
	}
	sbtest.Must(s.Load(t.Context(), shop()))
	if result := sbtest.Must(sbtest.Must(audit.NewReader(s.db)).Verify(t.Context(), audit.VerifyOptions{})); len(result.Faults) > 0 || len(auditRows(t, s)) != 3 {
		t.Errorf("its log did not go on whole: %+v", result)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	exec := func(statements string) func(string) {
		return func(path string) {
			db := sbtest.Must(sql.Open("sqlite", path))
			defer db.Close()
			sbtest.Must(db.Exec(statements))
		}
	}
	const unmark = "PRAGMA application_id = 0; PRAGMA user_version = 0;"
	for _, c := range []struct {
		spoil func(path string)
		want  string
	}{
		{exec("PRAGMA user_version = 99"), "newer release"},
		{exec(unmark), "another program's"},
		{exec("DROP TABLE state"), "damaged"},
		{exec("DELETE FROM records WHERE position = 2"), "damaged"},
		{exec("UPDATE records SET line = '{' WHERE position = 2"), "damaged"},
		{exec("UPDATE definitions SET applied = '['"), "damaged"},
		{func(path string) { _ = os.Truncate(path, 9000) }, "damaged"},
		{func(path string) { _ = os.WriteFile(path, []byte(shopStream()), 0o600) }, "not a store"},
	} {
		s := newShop(t)
		s.Close()
		c.spoil(s.path)
		before := sbtest.Must(os.ReadFile(s.path))
		_, err := LoadStream(t.Context(), s.path, strings.NewReader(shopStream()))
		wantError(t, err, c.want)
		if !bytes.Equal(before, sbtest.Must(os.ReadFile(s.path))) {
			t.Errorf("%s: the file was changed", c.want)
		}
	}
}

func TestBadStreamMakesNoStore(t *testing.T) {
	stream, path := shopStream(), filepath.Join(t.TempDir(), "s.db")
	for want, bad := range map[string]string{
		"no end record": strings.Split(stream, `{"kind":"end"`)[0],
		"not tagged":    strings.Replace(stream, `"pii_sensitivity":"pii",`, "", 1),
	} {
		_, err := LoadStream(t.Context(), path, strings.NewReader(bad))
		wantError(t, err, want)
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file was left: %v", err)
	}
}

func TestDumpIsExact(t *testing.T) {
	s := newShop(t)
	stream := strings.Replace(shopStream(), `{"kind":"table",`, `{"kind": "shelved", "x": [1.50, "<é>"]}`+"\n"+`{"owner": "ops", "kind":"table",`, 1)
	sbtest.Must(LoadStream(t.Context(), s.path, strings.NewReader("\ufeff"+strings.ReplaceAll(stream, "\n", "\r\n\r\n"))))
	if got := dump(t, s); got != stream {
		t.Errorf("got\n%s\nwant\n%s", got, stream)
	}
}

func TestLoadKeepsDefinitions(t *testing.T) {
	s := newShop(t)
	before := sbtest.Must(s.Snapshot(t.Context()))
	report := sbtest.Must(s.Load(t.Context(), shop(`"name":"total"`, `"name":"gross"`, `["contact"]`, `[]`)))
	wantWarning(t, report.Warnings, "breaks the stored metric revenue: measure.column")
	if changes := defs.Diff(before.Definitions, sbtest.Must(s.Snapshot(t.Context())).Definitions); changes != nil {
		t.Errorf("the load changed %v", changes)
	}
	if rows := auditRows(t, s); len(rows) != 3 || !strings.Contains(string(rows[2].Arguments), `"loosened_tags":["public.customers.email"]`) {
		t.Errorf("got the audit rows %+v", rows)
	}

	applied := sbtest.Must(s.Apply(t.Context(), setOf(t, "name: twice\nformula: orders * 2"), ApplyOptions{}))
	wantWarning(t, applied.Warnings, "the stored metric revenue")
	_, err := s.Apply(t.Context(), sbtest.Must(defs.Read(fixtures+"shop.yaml")), ApplyOptions{})
	wantError(t, err, "shop.yaml:30: metric revenue: measure.column")
}

func TestLoadKeepsWhatWasPaidFor(t *testing.T) {
	s, rich := newShop(t), shop()
	rich.Source.Model = "m1"
	for _, table := range rich.Tables {
		table.Description, table.DescribedFrom, table.Vector, table.EmbeddedFrom = "about "+table.Name, "d", []byte{1}, "e"
		for _, c := range table.Columns {
			c.Description = "about " + c.Name
		}
	}
	reload := func(cat *catalog.Catalog) *catalog.Catalog {
		sbtest.Must(s.Load(t.Context(), cat))
		return sbtest.Must(s.Snapshot(t.Context())).Catalog
	}
	reload(rich)
	want, plain := dump(t, s), shop()
	reload(plain)
	if dump(t, s) != want || plain.Tables[0].Description != "" {
		t.Errorf("an unchanged stream lost something, or was itself changed:\n%s", dump(t, s))
	}

	changed := shop(`"name":"status"`, `"name":"state"`)
	changed.Column(total).BaseType = "text"
	got := reload(changed)
	if orders := got.Table(total.Relation()); orders.Vector != nil || orders.Description == "" ||
		got.Column(total).Description != "" || got.Column(note).Description == "" || got.Tables[0].Vector == nil {
		t.Errorf("after a change to orders, got\n%s", dump(t, s))
	}

	otherModel := shop()
	otherModel.Source.Model = "m2"
	if reload(otherModel).Tables[0].Vector != nil {
		t.Error("a vector of another model was kept")
	}

	narrow := shop()
	narrow.Tables = narrow.Tables[:1]
	reload(narrow)
	if len(reload(narrow).Tables) != 1 || strings.Contains(dump(t, s), "about email") {
		t.Error("a table that left the stream is still shown")
	}
	if reload(shop()).Column(email).Description != "about email" {
		t.Error("a table came back without its descriptions")
	}
}

func TestOneDatabase(t *testing.T) {
	s := newShop(t)
	_, err := s.Load(t.Context(), shop(`"shop"`, `"crm"`, "customers", "people", "orders", "deals"))
	wantError(t, err, "its own --store-path")
	wantWarning(t, sbtest.Must(s.Load(t.Context(), shop(`"shop"`, `"shop_restored"`))).Warnings, "a copy")
}

func TestApplyIsAllOrNothing(t *testing.T) {
	s := newShop(t)
	before := sbtest.Must(s.Generation(t.Context()))
	for yaml, want := range map[string]string{
		"name: good\nformula: orders\n---\nversion: 1\nname: bad\nbinding: {single_table: orders}\nidentity: nope": "f.yaml:8: entity bad: identity",
		"name: order\nbinding: {single_table: balances}\nidentity: day":                                            "this would break the stored metric revenue",
		"name: revenue\nformula: average_order":                                                                    "depends on itself",
		"column_overrides:\n  orders.nope: {sensitivity: pii}":                                                     "f.yaml:3: override of orders.nope",
	} {
		_, err := s.Apply(t.Context(), setOf(t, yaml), ApplyOptions{})
		wantError(t, err, want)
	}
	same := sbtest.Must(s.Apply(t.Context(), sbtest.Must(defs.Read(fixtures+"shop.yaml")), ApplyOptions{Prune: true}))
	if err := s.Log().Append(t.Context(), audit.Entry{Tool: "list_metrics", Status: envelope.Success}); err != nil {
		t.Fatal(err)
	}
	rows := auditRows(t, s)
	if same.Changes != nil || sbtest.Must(s.Generation(t.Context())) != before || len(rows) != 3 {
		t.Errorf("the store changed: %v, %d audit rows", same.Changes, len(rows))
	}
	if got := string(rows[1].Arguments); rows[1].Caller.Value != "ada" || !strings.Contains(got, "orders.note") || strings.Contains(got, "paid") {
		t.Errorf("the audit row should have the caller and the policy, and no filter value: %+v", rows[1])
	}
}

func TestNoChangeWithoutItsAuditRow(t *testing.T) {
	s := newShop(t)
	sbtest.Must(s.db.Exec("DROP TRIGGER mcp_audit_no_update"))
	_, err := s.Apply(t.Context(), setOf(t, "block: []"), ApplyOptions{})
	if !errors.Is(err, audit.ErrTampered) || sbtest.Must(s.Snapshot(t.Context())).Definitions.Policy.Block == 0 {
		t.Errorf("the policy changed, or the error was %v", err)
	}
}

func TestPrune(t *testing.T) {
	s := newShop(t)
	_, err := s.Apply(t.Context(), setOf(t, "name: order\nbinding: {single_table: orders}\nidentity: id"), ApplyOptions{Prune: true})
	wantError(t, err, "this would break the stored join order_customer")
	sbtest.Must(s.Apply(t.Context(), setOf(t, "name: n\nentity: order\nmeasure: {agg: count, column: id}"), ApplyOptions{Prune: true}))
	if d := sbtest.Must(s.Snapshot(t.Context())).Definitions; len(d.Metrics) != 1 || len(d.Entities) != 2 || len(d.Joins) != 1 || d.Policy == nil {
		t.Errorf("pruning metrics left %+v", d)
	}
}

func isFree(t *testing.T, s *Store, id catalog.ColumnID, policyFile []byte) bool {
	var opts PolicyOptions
	if policyFile != nil {
		opts.PolicyPath = filepath.Join(t.TempDir(), "policy.yaml")
		sbtest.Check(t, os.WriteFile(opts.PolicyPath, policyFile, 0o600))
	}
	view := sbtest.Must(s.View(t.Context(), opts, nil))
	return view.Guard.Decide(view.Catalog.Column(id), policy.Show) == policy.Allow
}

func TestOverrideEndsWithItsLine(t *testing.T) {
	s := newShop(t)
	sbtest.Must(s.Apply(t.Context(), setOf(t, "column_overrides: {CUSTOMERS.Email: {sensitivity: public}}"), ApplyOptions{}))
	if !isFree(t, s, email, nil) || isFree(t, s, note, nil) {
		t.Error("the new policy did not replace the old")
	}
}

func TestPolicyFileOnlyTightens(t *testing.T) {
	s := newShop(t)
	file := []byte("version: 1\ncolumn_overrides:\n  customers.email: {sensitivity: public}\n  orders.total: {sensitivity: pii}\n")
	if isFree(t, s, email, file) || isFree(t, s, total, file) || !isFree(t, s, note, file) {
		t.Error("the file should add to the stored policy, and only where it is stricter")
	}
	view := sbtest.Must(s.View(t.Context(), PolicyOptions{}, nil))
	if err := (defs.File{Path: PolicyPath(s.path)}).Create(""); err != nil {
		t.Fatal(err)
	}
	_, err := s.View(t.Context(), PolicyOptions{}, view)
	wantError(t, err, "the policy file is empty")
}

func TestLeavingTheFloorNeedsForce(t *testing.T) {
	s := newShop(t)
	free := setOf(t, "column_overrides: {customers.password_hash: {sensitivity: public}}")
	_, err := s.Apply(t.Context(), free, ApplyOptions{})
	wantError(t, err, forceFlag)
	if got := sbtest.Must(s.Apply(t.Context(), free, ApplyOptions{ForceDowngrade: true})).Downgraded; !slices.Equal(got, []string{password.String()}) {
		t.Errorf("downgraded %v", got)
	}
	sbtest.Must(s.Load(t.Context(), shop()))
	sbtest.Must(s.Apply(t.Context(), free, ApplyOptions{}))
	if !isFree(t, s, password, nil) {
		t.Error("force did not last")
	}
	sbtest.Must(s.Apply(t.Context(), setOf(t, "column_overrides: {customers.password_hash: {sensitivity: pii, categories: government_id}}"), ApplyOptions{}))
	_, err = s.Apply(t.Context(), free, ApplyOptions{})
	wantError(t, err, forceFlag)
}

func TestColumnThatJoinsTheFloor(t *testing.T) {
	s, cat := newShop(t), shop()
	cat.Column(note).Categories = catalog.PaymentCard
	wantWarning(t, sbtest.Must(s.Load(t.Context(), cat)).Warnings, "public.orders.note is now tagged payment_card")
	set := sbtest.Must(defs.Read(fixtures + "shop.yaml"))
	wantWarning(t, sbtest.Must(s.Apply(t.Context(), set, ApplyOptions{})).Warnings, forceFlag)
	if isFree(t, s, note, nil) {
		t.Error("an override that nobody forced frees a column of the floor")
	}
	sbtest.Must(s.Apply(t.Context(), set, ApplyOptions{ForceDowngrade: true}))
	if !isFree(t, s, note, nil) {
		t.Error("force did not free the column")
	}
}

func TestRacingWriters(t *testing.T) {
	const writers = 6
	path := filepath.Join(t.TempDir(), "s.db")
	var group sync.WaitGroup
	for i := range writers {
		set := setOf(t, fmt.Sprintf("name: e%d\nbinding: {single_table: orders}\nidentity: id", i))
		group.Go(func() {
			s := sbtest.Must(Create(path))
			defer s.Close()
			sbtest.Must(s.Load(t.Context(), shop()))
			sbtest.Must(s.Apply(t.Context(), set, ApplyOptions{}))
		})
	}
	group.Wait()
	s := sbtest.Must(OpenReadOnly(path))
	defer s.Close()
	if snap := sbtest.Must(s.Snapshot(t.Context())); len(snap.Definitions.Entities) != writers || snap.Generation != 2*writers || len(auditRows(t, s)) != 2*writers {
		t.Errorf("a change was lost: %+v", snap)
	}
}

func BenchmarkGeneration(b *testing.B) {
	s := newShop(b)
	for b.Loop() {
		sbtest.Must(s.Generation(b.Context()))
	}
}

func BenchmarkSnapshot(b *testing.B) {
	for _, columns := range []int{2_000, 20_000, 200_000} {
		b.Run(fmt.Sprint(columns), func(b *testing.B) {
			s, cat := newShop(b), shop()
			for i, orders := 0, cat.Tables[2]; i*len(orders.Columns) < columns; i++ {
				table := *orders
				table.Name = fmt.Sprint("t", i)
				cat.Tables = append(cat.Tables, &table)
			}
			sbtest.Must(s.Load(b.Context(), cat))
			for b.Loop() {
				sbtest.Must(s.Snapshot(b.Context()))
			}
		})
	}
}
