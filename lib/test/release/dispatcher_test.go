package release

import (
	"bufio"
	"net/http"
	"net/http/cookiejar"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sb/lib/operate/demo"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const index = "schemabrain index --url-env DATABASE_URL --no-enrich"

func demoProject(t *testing.T, bin string) (*Project, *pgtest.DB) {
	db := pgtest.New(t)
	db.Exec(t, demo.SQL)
	return NewProject(t, bin, db.URL), db
}

// checkServes asks a server for the revenue over MCP, and Postgres too.
func checkServes(t *testing.T, p *Project, db *pgtest.DB, server string) {
	t.Helper()
	p.Run(server+` <<'END'
{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"get_metric","arguments":{"name":"total_revenue"}}}
END`, 0, `[{"total_revenue":`+db.Rows(t, "SELECT sum(invoice_total_cents) FROM invoices")[0][0]+`}]`)
}

type step struct {
	script string
	code   int
	want   string
}

func play(p *Project, steps []step) {
	p.t.Helper()
	for _, s := range steps {
		p.Run(s.script, s.code, s.want)
	}
}

func TestSchemaBrainsCommandLines(t *testing.T) {
	p, db := demoProject(t, Bin(t))
	p.Run(index+" && schemabrain apply --url-env DATABASE_URL", 0, "added metric total_revenue")
	checkServes(t, p, db, "schemabrain serve --url-env DATABASE_URL --statement-timeout-ms 0 --no-events")
	play(p, []step{
		{"schemabrain diff --url-env DATABASE_URL", 0, "agree"},
		{"sed s/total_revenue/billed/ schemabrain/metrics/total_revenue.yaml > schemabrain/metrics/billed.yaml; schemabrain diff", 1, "billed"},
		{"schemabrain metrics apply ./schemabrain/metrics/ --url-env DATABASE_URL", 0, "added metric billed"},
		{"schemabrain entities apply schemabrain/entities/*.yaml; schemabrain joins apply schemabrain/joins", 0, "nothing to change"},
		{"schemabrain metrics apply nowhere.yaml", 1, "nowhere.yaml"},
		{"echo 'version: 1' > bad.yaml; schemabrain metrics apply bad.yaml", 1, "bad.yaml"},
		{"schemabrain metrics apply --url-env DATABASE_URL", 2, "needs an argument"},
		{"schemabrain -v entities list", 0, "workspace"},
		{"schemabrain joins list --url-env=DATABASE_URL", 0, "invoice_workspace"},
		{"schemabrain metrics list", 0, "billed"},
		{"schemabrain metrics show billed", 0, "name: billed"},
		{"schemabrain inspect nothing", 1, "nothing"},
		{"schemabrain joins export invoice_workspace --out one.yaml && cat one.yaml", 0, "name: invoice_workspace"},
		{"schemabrain metrics show invoice_workspace", 1, `no "metrics/invoice_workspace"`},
		{"schemabrain joins export-all --dir out", 0, "invoice_workspace.yaml"},
		{"schemabrain policy apply; schemabrain policy tag list", 0, "password_hash"},
		{"schemabrain docs --format html --out d.html; cat d.html", 0, "billed"},
		{"schemabrain check --url-env DATABASE_URL --json", 0, `"drifts"`},
		{"schemabrain doctor --verify --url-env DATABASE_URL", 0, "verify_get_metric"},
		{"schemabrain tail --since 1h --no-follow --json --events-path e.jsonl", 0, `"get_metric"`},
		{"schemabrain audit list --tool get_metric --status success --limit 1", 0, "get_metric"},
		{"schemabrain audit verify --full", 0, "intact"},
		{"schemabrain audit verify --store-path none.db", 2, "none.db"},
		{"schemabrain init --url-env DATABASE_URL --host manual --no-embed -y --store-path new.db", 0, "mcpServers"},
		{"schemabrain index --url-env DATABASE_URL --dry-run --max-cost 0.25", 0, "$0.25"},
		{`schemabrain index "$DATABASE_URL" --no-embed -q`, 0, "loaded 12 tables"},
		{"schemabrain index --url-env UNSET", 2, "UNSET is not set"},
		{`schemabrain index --url-env DATABASE_URL --source "$DATABASE_URL"`, 2, "once"},
		{"schemabrain index --store-path --no-enrich", 2, "needs a value"},
		{"schemabrain index --no-pii-classify", 2, "refused"},
		{"schemabrain serve --no-audit", 2, "--no-audit"},
		{"schemabrain mine-queries", 2, "run: schemabrain index"},
		{"schemabrain policy tag clear a.b.c", 2, "sb-store policy unset"},
		{"schemabrain", 2, "Examples:"},
		{"schemabrain metrics suggest --help", 0, "Examples:"},
		{`ln -s "$(command -v schemabrain)" link; PATH=/usr/bin:/bin ./link -V`, 0, "schemabrain "},
	})
	db.Exec(t, "ALTER TABLE invoices DROP invoice_total_cents CASCADE")
	p.Run("schemabrain check --url-env DATABASE_URL", 1, "measure_column_missing")
}

func TestArgumentsStayWhole(t *testing.T) {
	p, _ := demoProject(t, Bin(t))
	play(p, []step{
		{"touch api_x; schemabrain index --no-enrich --store-path 'a  *.db' --exclude 'api_*'; ls", 0, "loaded 11 tables"},
		{"schemabrain entities suggest --apply --out-dir 'b  [c]*' --store-path='a  *.db'", 0, "added entity invoice"},
		{"schemabrain entities apply 'b  [c]*' --store-path 'a  *.db'; test -f 'a  *.db'", 0, "nothing to change"},
	})
}

func TestDotEnvFillsOnlyWhatIsUnset(t *testing.T) {
	p, _ := demoProject(t, Bin(t))
	const fromFile = " > .env; schemabrain index --url-env SHOP --no-enrich --no-embed"
	play(p, []step{
		{`printf '# SHOP=no\nX=$(touch ran)\nSHOP=%s # ours\nMY_SHOP=no' "$DATABASE_URL"` + fromFile + "; test ! -e ran", 0, "loaded"},
		{`printf '\357\273\277export SHOP = "%s"\r\n' "$DATABASE_URL"` + fromFile, 0, "loaded"},
		{`printf "SHOP='%s'\r\n" "$DATABASE_URL" | iconv -t UTF-16` + fromFile, 0, "loaded"},
		{`export SHOP=$DATABASE_URL; echo SHOP=no` + fromFile, 0, "loaded"},
	})
}

func TestThePolicyInTheWorkingFolderCounts(t *testing.T) {
	p, _ := demoProject(t, Bin(t))
	p.Run(`mkdir far; export SB_STORE_PATH=far/s.db; `+index+`
		printf 'version: 1\nblock: [contact]\n' > schemabrain/pii_policy.yaml; schemabrain policy show`, 0, "contact, credential")
}

func TestSuggestAppliesOnlyItsKind(t *testing.T) {
	p, _ := demoProject(t, Bin(t))
	p.Run("rm -r schemabrain/*/; "+index, 0, "loaded")
	p.Run("schemabrain entities suggest --dry-run --top-k 3; test ! -e schemabrain/entities", 0, "name: invoice")
	if out := p.Run("schemabrain entities suggest --apply --url-env DATABASE_URL", 0, "added entity invoice"); strings.Contains(out, "policy") {
		t.Errorf("the policy file was applied too:\n%s", out)
	}
}

func TestSuggestEachKindInTurn(t *testing.T) {
	for name, draft := range map[string]string{
		"applied at once": "schemabrain $kind suggest --apply",
		"a folder each":   "schemabrain $kind suggest --out-dir $kind; schemabrain $kind apply $kind",
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := demoProject(t, Bin(t))
			inTurn := "for kind in entities joins metrics; do " + draft + "; done"
			play(p, []step{
				{"rm -r schemabrain; " + index + "; " + inTurn, 0, "added metric revenue"},
				{`sb-mcp call get_metric '{"name":"revenue","group_by":["workspace.id"]}'`, 0, `"success"`},
			})
			p.Run(inTurn, 0, "changed entity subscription_item") // which can now be dated along its join
			if out := p.Run(inTurn, 0, "nothing to change"); out != "" {
				t.Errorf("a second round changed:\n%s", out)
			}
		})
	}
}

func TestImportDBT(t *testing.T) {
	db := pgtest.New(t)
	db.Load(t, filepath.Join(sbtest.Root(), "testdata", "dbt", "warehouse.sql"))
	const importDBT = `schemabrain import dbt "$CHECKOUT/testdata/dbt/manifest.json" --url-env DATABASE_URL`
	play(NewProject(t, Bin(t), db.URL), []step{
		{"rm -r schemabrain; " + index, 0, "loaded"},
		{"schemabrain import dbt nowhere.json", 1, "nowhere.json"},
		{importDBT + " --dry-run; test ! -e schemabrain", 0, "origin: dbt_import"},
		{importDBT + `; test -z "$(schemabrain metrics list --json)"`, 0, "added join"},
		{importDBT + " --include-metrics", 0, "added metric"},
	})
}

func TestDashboard(t *testing.T) {
	bin := Bin(t)
	p, _ := demoProject(t, bin)
	p.Run(index, 0, "loaded")
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "schemabrain"), "dashboard", "--port", "0", "--no-open")
	cmd.Dir, cmd.Env = p.Dir, p.Env
	link := startAndReadLine(t, cmd)
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by then
	jar, _ := cookiejar.New(nil)
	page, err := (&http.Client{Jar: jar}).Get(link)
	if err != nil {
		t.Fatal(err)
	}
	defer page.Body.Close()
	if page.StatusCode != http.StatusOK {
		t.Errorf("%s: %s", link, page.Status)
	}
}

func startAndReadLine(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(line)
}
