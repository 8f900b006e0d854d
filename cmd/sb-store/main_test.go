package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sb/lib/cli"
	"sb/lib/model/defs"
	"sb/lib/test/sbtest"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fromRoot(t *testing.T, path string) string { return read(t, filepath.Join(sbtest.Root(), path)) }

func write(t *testing.T, path, yaml string) {
	t.Helper()
	_ = os.Remove(path) // it may not be there
	if err := (defs.File{Path: path, YAML: yaml}).Create(""); err != nil {
		t.Fatal(err)
	}
}

// run runs a command line with the fixture's stream on stdin. It checks the
// exit status, and that stdout or stderr holds want, and returns stdout.
func run(t *testing.T, line string, code int, want string) string {
	t.Helper()
	var out, errOut strings.Builder
	std := cli.Streams{In: strings.NewReader(fromRoot(t, "testdata/stores/shop.jsonl")), Out: &out, Err: &errOut}
	got := command.Execute(t.Context(), std, strings.Fields(line)[1:])
	if all := out.String() + errOut.String(); got != code || !strings.Contains(all, want) {
		t.Errorf("%s: exit %d, want %d and %q in:\n%s", line, got, code, want, all)
	}
	return out.String()
}

// enterShop moves to a new folder that has a loaded store, and definitions that
// are not applied yet.
func enterShop(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "schemabrain/shop.yaml", fromRoot(t, "testdata/stores/shop.yaml"))
	run(t, "sb-store", 0, "loaded 3 tables and 17 columns")
}

func blocks(t *testing.T, page, language string) []string {
	var found []string
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(fromRoot(t, page), -1) {
		found = append(found, m[1])
	}
	if found == nil {
		t.Fatalf("%s has no %s block", page, language)
	}
	return found
}

func TestManual(t *testing.T) {
	enterShop(t)
	for _, session := range strings.Split(strings.Join(blocks(t, "docs/sb-store.md", "console"), ""), "$ ")[1:] {
		line, want, _ := strings.Cut(session, "\n")
		if got := filepath.ToSlash(run(t, line, 0, "")); got != want {
			t.Errorf("%s printed\n%s\nand the manual has\n%s", line, got, want)
		}
	}
	if page := read(t, "dictionary.html"); !strings.Contains(page, "<td>In euros, with tax.</td>") {
		t.Errorf("got the page\n%s", page)
	}
}

func TestReferenceApplies(t *testing.T) {
	enterShop(t)
	write(t, "all.yaml", strings.Join(blocks(t, "docs/definitions.md", "yaml"), "---\n"))
	run(t, "sb-store apply all.yaml --url-env DATABASE_URL", 0, "added metric revenue_growth")
}

func TestQuietAndEmpty(t *testing.T) {
	enterShop(t)
	sbtest.Check(t, os.Mkdir("empty", 0o700))
	run(t, "sb-store apply empty", 2, "no definitions")
	run(t, "sb-store vectors", 0, "vectors of 0 tables")
	for _, args := range []string{"", "apply", "apply", "apply --allow-empty empty", "vectors"} {
		var said strings.Builder
		std := cli.Streams{In: strings.NewReader(fromRoot(t, "testdata/stores/shop.jsonl")), Out: &said, Err: &said}
		if code := command.Execute(t.Context(), std, strings.Fields(args+" --quiet")); code != 0 || said.Len() > 0 {
			t.Errorf("sb-store %s --quiet: exit %d and %q", args, code, &said)
		}
	}
}

func TestEditingAnExport(t *testing.T) {
	enterShop(t)
	run(t, "sb-store diff", 1, "+ metric revenue: only on disk")
	run(t, "sb-store apply", 0, "added policy")
	run(t, "sb-store export", 0, "nothing to write")
	run(t, "sb-store export --dir out", 0, "revenue.yaml")
	run(t, "sb-store diff out", 0, "agree")

	write(t, "out/pii_policy.yaml", "version: 1\nblock: [health]\n")
	run(t, "sb-store diff out", 1, "~ policy: differs\n    - column_overrides:\n    -   public.orders.note: {sensitivity: public}\n")
	run(t, "sb-store export --dir out", 2, "another version of the stored policy")
	run(t, "sb-store export policy --out out/pii_policy.yaml", 2, "would be overwritten")

	for _, path := range []string{"out/pii_policy.yaml", "out/joins/order_customer.yaml", "out/metrics/average_order.yaml"} {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	run(t, "sb-store diff out --json", 1, `{"action":"removed","kind":"policy"`)
	run(t, "sb-store apply out", 0, "the stored overrides stay in force")
	if got := run(t, "sb-store apply --prune out", 0, ""); got != "removed metric average_order\n" {
		t.Errorf("pruned %s", got)
	}
	run(t, "sb-store apply --prune out/metrics/orders.yaml", 2, "still on disk")
	run(t, "sb-store apply --prune out/joins", 0, "removed join order_customer")
}

func TestPolicyInForce(t *testing.T) {
	enterShop(t)
	const country = `"column":"country","pii_sensitivity":"internal","pii_categories":["location"],"pii_reason":"its name","blocked":`
	run(t, "sb-store policy --json", 0, country+"false")
	run(t, "sb-store policy --json --pii-block location", 0, country+"true")
	write(t, "schemabrain/pii_policy.yaml", "version: 1\nblock: [location]\n")
	run(t, "sb-store policy --json", 0, country+"true")
	write(t, "schemabrain/pii_policy.yaml", "version: 1\nblock: [location, helth]\n")
	run(t, "sb-store policy", 1, "pii_policy.yaml:2")

	write(t, "free.yaml", "version: 1\ncolumn_overrides: {customers.password_hash: {sensitivity: public}}\n")
	run(t, "sb-store apply free.yaml", 1, "--force-catastrophic-downgrade")
	run(t, "sb-store apply free.yaml --force-catastrophic-downgrade", 0, "forced public.customers.password_hash out of the floor")
}

func TestFailures(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "")
	write(t, "bad.yaml", "version: 1\nname: m\nentity: order\nmeasure: {agg: sum, column: totl}\ntime_dimension: order.status\n")
	write(t, "drafts/suggested/m.yaml", "version: 1\nname: m\nformula: orders\n")
	run(t, "sb-store apply bad.yaml", 1, "2 faults, so nothing was applied\n  bad.yaml:4: metric m: measure.column")
	run(t, "sb-store apply drafts", 2, "no definitions in drafts")
	run(t, "sb-store apply nowhere", 2, "no file or folder nowhere")
	run(t, "sb-store export revenu", 1, "did you mean revenue?")
	run(t, "sb-store policy nope", 1, "no table nope")
	run(t, "sb-store policy --policy-path nope.yaml", 2, "cannot read the policy")
	run(t, "sb-store list things", 2, "try: sb-store list metrics")
	run(t, "sb-store docs --format pdf", 2, "markdown or html")
	run(t, "sb-store docs --out schemabrain.db", 2, "names the store")
	needed := map[string]string{"token": " list", "backup": " copy.db"}
	for _, sub := range command.Subcommands {
		run(t, "sb-store "+sub.Name+needed[sub.Name]+" --store-path missing.db", 2, "no store at missing.db")
	}
	if got := run(t, "sb-store dump", 0, ""); got != fromRoot(t, "testdata/stores/shop.jsonl") {
		t.Errorf("the store now holds\n%s", got)
	}
}

func TestApplyReportsAllFaults(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "")
	const count = "measure: {agg: count, column: id}"
	documents := func(bodies ...string) string {
		return "{version: 1, " + strings.Join(bodies, "}\n--- {version: 1, ") + "}\n"
	}
	write(t, "new/a.yaml", documents(
		"name: typo, entity: order, measure: {agg: sum, column: totl}",
		"name: words, entity: order, measure: {agg: sum, column: status}",
		"name: far_typo, entity: order, "+count+", filters: [{column: customer.nope, op: is_null}]",
		"name: sound, formula: orders",
		"name: on_metric, formula: Mended * 2",
		"name: on_entity, entity: buyer, "+count,
		"name: to_entity, source_entity: order, target_entity: buyer, on: [{source: customer_id, target: id}]",
		"name: by_role, entity: order, "+count+", time_dimension: to_entity.deleted_at",
		"name: by_path, entity: order, "+count+", filters: [{column: customer.country, op: is_null}]",
		"name: stray, formula: nothing"))
	for b, want := range map[string][]string{
		documents(
			"name: mended, entity: order, measure: {agg: summ, column: total}",
			"name: buyer, binding: {single_table: customers}",
			"name: order_customer, source_entity: order, target_entity: customer",
			"name: orders, entity: order",
		): {"a.yaml:1", "a.yaml:2", "a.yaml:3", "a.yaml:10", "b.yaml:1", "b.yaml:2", "b.yaml:3", "b.yaml:4"},
		"name: [": {"a.yaml:1", "a.yaml:2", "a.yaml:3", "b.yaml:1"}, // it could define any name
	} {
		write(t, "new/b.yaml", b)
		var errOut strings.Builder
		code := command.Execute(t.Context(), cli.Streams{Out: &errOut, Err: &errOut}, []string{"apply", "new"})
		got := regexp.MustCompile(`\w\.yaml:\d+|would break`).FindAllString(errOut.String(), -1)
		if code != 1 || !slices.Equal(got, want) {
			t.Errorf("exit %d, want 1 and faults at %v in:\n%s", code, want, &errOut)
		}
	}
	write(t, "new/a.yaml", documents("name: sound, formula: orders"))
	write(t, "new/b.yaml", "name: [")
	run(t, "sb-store apply --prune new", 1, "1 fault, so nothing was applied")
	run(t, "sb-store diff", 0, "agree")
}

func TestListTellsOfMetricsThatFail(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "")
	run(t, "sb-store policy set orders.total pii", 0, "refuses every call of the metric revenue")
	run(t, "sb-store list metrics", 0, "refuses every call of the metric average_order")
	if out := run(t, "sb-store list metrics --json", 0, `"column":"total"}}`); strings.Count(out, `"fault":{"error_kind":"pii_blocked"`) != 2 {
		t.Errorf("got %s", out)
	}
}

func TestListBreakdownsAndRoles(t *testing.T) {
	enterShop(t)
	run(t, "sb-store list roles breakdowns", 0, "the store has no breakdowns")
	run(t, "sb-store apply", 0, "")
	write(t, "p.yaml", "{version: 1, breakdowns: {order: [status]}, roles: {help: {entities: [order], lookup: [contact]}}}")
	run(t, "sb-store apply p.yaml", 0, "")
	run(t, "sb-store list roles", 0, "help  -        order     -     lookup contact")
	run(t, "sb-store list breakdowns --json", 0, `{"kind":"breakdown","entity":"order","parts":["status"]}`)
}

func TestPathAndOpenText(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "")
	run(t, "sb-store path order custmer", 1, "did you mean customer")
	run(t, "sb-store path order", 2, "name two entities")
	write(t, "j.yaml", "{version: 1, name: twin, source_entity: order, target_entity: customer, on: [{source: id, target: id}]}")
	run(t, "sb-store apply j.yaml", 0, "")
	if out := run(t, "sb-store path order customer", 1, "in more than one way"); strings.Count(out, "one customer") != 2 {
		t.Errorf("got %s", out)
	}
	run(t, "sb-store policy --open-text --json", 0, `"qualified_name":"public.customers.country"`)
	run(t, "sb-store policy set customers.country internal", 0, "")
	if out := run(t, "sb-store policy --open-text", 0, "EVIDENCE"); strings.Contains(out, "country") {
		t.Errorf("got %s", out)
	}
}
