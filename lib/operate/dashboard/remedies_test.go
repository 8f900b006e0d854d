package dashboard

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sb/lib/audit"
	"sb/lib/model/defs"
	server "sb/lib/serve"
	"sb/lib/store"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

const firmSQL = `
CREATE TABLE customers (id int PRIMARY KEY, email text, country text, password_hash text, birth_date date, gender text, salary int);
CREATE TABLE products (id int PRIMARY KEY, category text);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, payer_id int REFERENCES customers, product_id int REFERENCES products,
  total int, tax int, status text, placed_at timestamptz, shipped_at timestamptz, "it's notes" text);
INSERT INTO customers SELECT i, i || '@example.com', (ARRAY['FR', 'JP'])[1 + i % 2], 'x', '1990-01-01', (ARRAY['f', 'm'])[1 + i / 11], 1000 * i FROM generate_series(1, 20) i;
INSERT INTO products VALUES (1, 'desk'), (2, 'kitchen');
INSERT INTO orders SELECT i, 1 + i % 20, 1 + i % 7, 1 + i % 2, 7 * i, i, (ARRAY['paid', 'open', 'void'])[1 + i % 3],
  '2026-01-01Z'::timestamptz + i * interval '2 days', '2026-01-09Z'::timestamptz + i * interval '2 days', 'Please ring twice before you leave it at the door' FROM generate_series(1, 60) i`

// firmFiles has a file for each definition.
var firmFiles = map[string]string{
	"entities/customer.yaml": `{version: 1, name: customer, binding: {single_table: customers}, identity: id, columns: {domain: {expr: "split_part(email, '@', 2)"}}}`,
	"entities/product.yaml":  `{version: 1, name: product, binding: {single_table: products}, identity: id}`,
	"sales/orders.yaml":      `{version: 1, name: order, description: A sale., binding: {single_table: orders}, identity: id}`,
	"joins/buyer.yaml":       `{version: 1, name: buyer, source_entity: order, target_entity: customer, on: [{source: customer_id, target: id}]}`,
	"joins/payer.yaml":       `{version: 1, name: payer, source_entity: order, target_entity: customer, on: [{source: payer_id, target: id}]}`,
	"metrics/revenue.yaml":   `{version: 1, name: revenue, entity: order, measure: {agg: sum, column: total}}`,
}

// A firm is a project with an agent and a dashboard.
type firm struct {
	site
	agent *agenttest.Agent
}

func newFirm(t *testing.T, inPostgres bool) firm {
	db := pgtest.New(t)
	db.Exec(t, firmSQL)
	var log audit.Location
	if inPostgres {
		t.Setenv("LOG_URL", pgtest.New(t).URL)
		log.URLEnv = "LOG_URL"
		_, _, err := log.Setup(t.Context(), audit.Roles{})
		sbtest.Check(t, err)
	}
	agent := agenttest.New(t, db, "", func(o *server.Options) { o.Audit = log })
	dir := store.DefinitionsDir(agent.StorePath)
	for path, yaml := range firmFiles {
		sbtest.Check(t, defs.File{Path: path, YAML: yaml}.Create(dir))
	}
	agent.ApplyFolder(t, dir)
	return firm{serve(t, Options{StorePath: agent.StorePath, Audit: log}), agent}
}

// ask makes the calls in turn, so many times over.
func (f firm) ask(times int, calls ...string) {
	for range times {
		for _, call := range calls {
			f.status(call)
		}
	}
}

func (f firm) status(call string) string {
	return f.agent.Call(f.t, agenttest.ToolOf(call), call).Get("status").Str
}

func (f firm) run(command string) string {
	f.t.Helper()
	got := paste(f.t, command)
	if got.Code != 0 {
		f.t.Fatalf("%s: %+v", command, got)
	}
	return got.Stdout
}

func (f firm) audit(args string) string {
	command := "sb-audit " + args + " --store-path " + f.opts.StorePath
	if f.opts.Audit.InPostgres() {
		command += " " + f.logFlags()
	}
	return f.run(command)
}

func (f firm) answers(calls ...string) {
	f.t.Helper()
	for _, call := range calls {
		if status := f.status(call); status == "refused" || status == "error" {
			f.t.Errorf("%s: %s", call, f.agent.Call(f.t, agenttest.ToolOf(call), call).Get("error"))
		}
	}
}

func TestEveryRefusalsCommandWorksAsGiven(t *testing.T) {
	for _, inPostgres := range []bool{false, true} {
		t.Run(fmt.Sprint("in Postgres: ", inPostgres), func(t *testing.T) {
			f := newFirm(t, inPostgres)
			calls := []string{
				`{"name": "revenue", "group_by": ["order.\"it's notes\""]}`,
				`{"select": ["customer.domain", "count(*)"]}`,
				`{"select": ["customer.password_hash"]}`,
				`{"select": ["max(customer.salary)"]}`,
				`{"select": ["customer.birth_date", "count(*)"]}`,
			}
			f.ask(3, calls[0])
			f.ask(1, calls...)
			f.shows("refusals", `of the last 8 refusals public.orders."it's notes" pii`, "4 calls", "holds no credential data")
			f.shows("refusals?q=orders.%22it%27s+notes%22", "of the last 4 refusals", "!salary")
			commands, printed := f.commands("refusals"), f.audit("refusals")
			for _, want := range []string{"customer.domain internal", "birth_date confidential", "password_hash public --unblock credential"} {
				if !strings.Contains(strings.Join(commands, "\n"), want) {
					t.Errorf("no command has %q: %q", want, commands)
				}
			}
			for _, command := range commands {
				if !strings.Contains(printed, command) {
					t.Errorf("sb-audit does not give %s:\n%s", command, printed)
				}
				f.run(command)
			}
			f.answers(calls...)
			f.shows("refusals", "no longer stops these calls", "!sb-store")
			if f.status(`{"select": ["customer.email"]}`) != "refused" {
				t.Error("the address was opened with its domain")
			}
		})
	}
}

// toldLine finds a line of YAML in a refusal's words, and the key that it goes under.
var toldLine = regexp.MustCompile("`([^`]+)`(?: under (\\w+))?")

func TestEveryLineThatAgentsAreToldWorksAsGiven(t *testing.T) {
	f := newFirm(t, false)
	for column, call := range map[string]string{
		"customers.salary": `{"select": ["customer.country", "avg(customer.salary)"]}`,
		"customers.email":  `{"select": ["customer.id"], "where": "customer.email = '1@example.com'"}`,
	} {
		sbtest.Check(t, f.agent.Apply(t, "version: 1\nblock: []"))
		f.ask(1, call)
		lines := toldLine.FindAllStringSubmatch(f.text("refusals?q="+column), -1)
		if lines == nil {
			t.Errorf("%s has no line of YAML", column)
		}
		for _, m := range lines {
			if m[2] != "" {
				m[1] = m[2] + ":\n  " + m[1]
			}
			sbtest.Check(t, f.agent.Apply(t, "version: 1\nblock: []\n"+m[1]))
			f.answers(call)
		}
	}
}

func TestNoCommandIsGivenThatWouldNotHelp(t *testing.T) {
	f := newFirm(t, false)
	sbtest.Check(t, f.agent.Apply(t, "version: 1\nroles: {intern: {block: [contact]}}"))
	f.agent.As(t, "intern").Call(t, "query", `{"select": ["count(customer.email)"]}`)
	f.shows("refusals", "public.customers.email", "No change of its tag", "!sb-store")
}

var suggestionCard = regexp.MustCompile(`(?s)<div class="steps">.*?<code>(.*?)</code>.*?<pre class="yaml">(.*?)</pre>\s*<pre class="command">(.*?)</pre>`)

// needs are calls that agents repeat. Each call that fails is followed by its retry.
var needs = []string{
	`{"select": ["sum(order.total - order.tax) as net_sales"], "where": "order.status = 'paid' and order.placed_at >= '2026-02-01'"}`,
	`{"from": "order", "select": ["product_id", "SUM(total-tax) net_sales"], "where": "status='paid'"}`,
	`{"from": "order", "select": ["count(*) as n", "sum(tax) as levy", "levy / n as levy_per_order"], "where": "status = 'paid' or tax > 50"}`,
	`{"formulas": [{"name": "growth", "formula": "revenue / prior(revenue) - 1"}], "time_grain": "month", "time_dimension": "order.placed_at"}`,
	`{"let": ["product.big = id > 1"], "select": ["product.big", "count(product.*) as products"]}`,
	`{"select": ["case when order.total < 100 then 'small' else 'large' end as size", "revenue"]}`,
	`{"select": ["sum(order.total)"]}`,
	`{"name": "gmv"}`, `{"name": "revenue"}`,
	`{"name": "void_orders"}`, `{"select": ["count(order.id)"], "where": "order.status = 'void'"}`,
	`{"name": "revenue", "filters": [{"column": "order.state", "op": "eq", "value": "paid"}]}`, `{"name": "revenue", "filters": [{"column": "order.status", "op": "eq", "value": "paid"}]}`,
	`{"name": "revenue", "group_by": ["customer.country"]}`, `{"name": "revenue", "group_by": ["customer.country"], "via": ["buyer"]}`,
	`{"name": "revenue", "time_grain": "month"}`, `{"name": "revenue", "time_grain": "month", "time_dimension": "order.placed_at"}`,
	`{"name": "revenue", "group_by": ["product.category"]}`,
	`{"select": ["round(avg(order.total * 0.8 + -1), 2) as usual_margin", "percentile(order.total, 0.9) as large_total", "count(*) filter (where total between 10 and 99.5) as small_orders"]}`,
}

// meetsNeeds checks that every call is answered, and that each name gives what the agents computed.
func (f firm) meetsNeeds() {
	f.t.Helper()
	f.answers(needs...)
	for declared, computed := range map[string]string{
		`{"name": "net_sales"}`:                                        `{"select": ["sum(order.total - order.tax)"], "where": "order.status = 'paid'"}`,
		`{"name": "levy_per_order"}`:                                   `{"select": ["sum(order.tax) / count(order.*)"], "where": "order.status = 'paid' or order.tax > 50"}`,
		`{"name": "gmv"}`:                                              `{"name": "revenue"}`,
		`{"name": "void_orders"}`:                                      needs[10],
		`{"name": "order_growth", "time_grain": "month"}`:              needs[3],
		`{"select": ["product.product_big", "products"]}`:              needs[4],
		`{"select": ["order.size", "revenue"]}`:                        needs[5],
		`{"metrics": ["usual_margin", "large_total", "small_orders"]}`: needs[18],
		needs[11]: needs[12],
		needs[13]: needs[14],
		needs[15]: needs[16],
	} {
		if got, want := f.agent.Rows(f.t, declared), f.agent.Rows(f.t, computed); !slices.Equal(got, want) {
			f.t.Errorf("%s gives %v, and %s gives %v", declared, got, computed, want)
		}
	}
}

func TestEverySuggestionWorksAsGiven(t *testing.T) {
	f := newFirm(t, false)
	f.ask(3, needs...)
	f.ask(3, `{"name": "churn"}`)
	f.shows("suggestions", "net_sales metric", "6 calls", "asked for gmv, and then for revenue", `There is no metric "churn"`, "!computed sum(order.total) ")
	_, body := f.get("suggestions")
	for _, m := range suggestionCard.FindAllStringSubmatch(body, -1) {
		path := html.UnescapeString(m[1])
		sbtest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		sbtest.Check(t, os.WriteFile(path, []byte(html.UnescapeString(m[2])), 0o600))
		f.run(html.UnescapeString(m[3]))
	}
	f.shows("suggestions", "Nothing to suggest", "churn", "!gmv")
	f.meetsNeeds()
	if changes := f.run("sb-store diff " + store.DefinitionsDir(f.opts.StorePath) + " --store-path " + f.opts.StorePath); strings.Contains(changes, "order") {
		t.Errorf("the folder and the store differ:\n%s", changes)
	}
}

func TestTheShellsSuggestionsApplyTogether(t *testing.T) {
	f := newFirm(t, true)
	f.ask(3, needs...)
	sbtest.Check(t, f.agent.Apply(t, f.audit("suggest")))
	f.meetsNeeds()
}

func TestNoSuggestionHoldsAMaskedOrGrantedValue(t *testing.T) {
	f := newFirm(t, false)
	sbtest.Check(t, f.agent.Apply(t, "version: 1\nlookup: [contact]\nroles: {support: {allow: [contact]}}"))
	calls := []string{
		`{"select": ["count(customer.*) as anns_accounts"], "where": "customer.email = 'ann'"}`,
		`{"select": ["sum(order.tax) filter (where order.status = 'bob@example.com') as bobs_tax"]}`,
		`{"let": ["order.is_bobs = status = 'bob@example.com'"], "select": ["order.is_bobs", "revenue"]}`,
		`{"name": "vip_count"}`, `{"select": ["count(customer.id)"], "where": "customer.email = 'ann'"}`,
	}
	f.answers(calls[:3]...)
	f.ask(3, calls...)
	for range 3 {
		f.agent.As(t, "support").Rows(t, `{"select": ["count(customer.*) filter (where customer.email like 'carol%') as carols"]}`)
	}
	yaml, _, _ := strings.Cut(f.audit("suggest"), "# Repeated failures")
	if !strings.Contains(yaml, "formula: count(customer.") || regexp.MustCompile(`masked|email|ann|bob|carol|vip`).MatchString(yaml) {
		t.Errorf("suggested:\n%s", yaml)
	}
}

func TestASuggestionKeepsWhatItsFileHas(t *testing.T) {
	f := newFirm(t, false)
	path := filepath.Join(store.DefinitionsDir(f.opts.StorePath), "sales/orders.yaml")
	sbtest.Check(t, os.WriteFile(path, []byte("\n"+strings.Replace(firmFiles["sales/orders.yaml"], "A sale", "Not yet applied", 1)), 0o600))
	f.ask(3, needs[5])
	f.shows("suggestions", path, "begins at line 2", "Not yet applied", "size:")
}
