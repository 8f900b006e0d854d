package serve_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/audit"
	"sb/lib/model/defs"
	"sb/lib/serve/tools"
	"sb/lib/store"
	"sb/lib/store/sqlite"
	"sb/lib/test/agenttest"
	"sb/lib/test/oidctest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A rig is a store and its database, ready to be served by the real binary.
type rig struct {
	db    *pgtest.DB
	store string
	env   []string
}

func newRig(t *testing.T) rig {
	t.Helper()
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, `CREATE TABLE shops (id int PRIMARY KEY, region text, api_key text);
		CREATE TABLE sales (id int PRIMARY KEY, shop_id int REFERENCES shops, cents bigint);
		CREATE VIEW slow AS SELECT 1 AS id FROM pg_sleep(600);
		INSERT INTO shops VALUES (1, 'Île <&>', 'k'); INSERT INTO sales VALUES (1, 1, 9007199254740993)`)
	a := agenttest.New(t, db, `
{version: 1, name: shop, binding: {single_table: public.shops}, identity: id}
--- {version: 1, name: sale, binding: {single_table: public.sales}, identity: id}
--- {version: 1, name: slow, binding: {single_table: public.slow}, identity: id}
--- {version: 1, name: sale_shop, source_entity: sale, target_entity: shop, on: [{source: shop_id, target: id}]}
--- {version: 1, name: takings, entity: sale, measure: {agg: sum, column: cents}}
--- {version: 1, name: sleepy, entity: slow, measure: {agg: count, column: id}}
--- {version: 1, roles: {analyst: {members: ["group:data"]}}}`)
	return rig{db, a.StorePath, []string{"DATABASE_URL=" + db.URL, "SB_STORE_PATH=" + a.StorePath}}
}

// expectRows checks that the chain is intact, and has a row for each of n calls.
func (r rig) expectRows(t *testing.T, n int) {
	t.Helper()
	db, err := sqlite.OpenReadOnly(r.store)
	sbtest.Check(t, err)
	defer db.Close()
	log, err := audit.NewReader(db)
	sbtest.Check(t, err)
	result, err := log.Verify(t.Context(), audit.VerifyOptions{})
	sbtest.Check(t, err)
	const loadAndApply = 2
	if got := result.Head.Rows - loadAndApply; got != int64(n) || !result.Intact() {
		t.Errorf("the log has %d rows for %d calls, and the faults %v", got, n, result.Faults)
	}
}

func expectClean(t *testing.T, got sbtest.Result) {
	t.Helper()
	if got != (sbtest.Result{}) {
		t.Errorf("the server ended with %+v", got)
	}
}

// everyTool has a call of each tool in the order of tools/list, then a refusal.
const everyTool = `[
["find_relevant_tables",{"query":"sales"}], ["find_relevant_entities",{"query":"takings"}],
["describe_table",{"qualified_name":"public.shops"}], ["describe_column",{"qualified_name":"public.shops.region"}],
["get_example_queries",{"qualified_name":"public.sales"}], ["suggest_joins",{"tables":["public.sales","public.shops"]}],
["list_entities",{}], ["list_metrics",{}], ["list_joins",{}], ["describe_entity",{"name":"shop"}],
["resolve_join",{"entity_a":"shop","entity_b":"sale"}], ["get_metric",{"name":"takings","group_by":["shop.region"]}],
["query",{"select":["shop.region","count(sale.*)"]}], ["get_metric",{"name":"takings","group_by":["shop.api_key"]}]]`

// Each client runs over stdio, and then over HTTP from the 401 through the provider to its answers.
func TestOfficialClients(t *testing.T) {
	clients := filepath.Join(sbtest.Root(), "testdata", "clients")
	python := filepath.Join(sbtest.Root(), ".tools", "python", "bin", "python")
	for name, c := range map[string]struct {
		needs   string
		command []string
	}{
		"Python":            {python, []string{python, "client.py", "auto"}},
		"Python, handshake": {python, []string{python, "client.py", "legacy"}},
		"TypeScript":        {filepath.Join(clients, "node_modules"), []string{"node", "client.mjs"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := os.Stat(c.needs)
			sbtest.Need(t, "a client that make test installs", err)
			c.command[0] = sbtest.Program(t, c.command[0])
			r := newRig(t)
			provider := oidctest.New(t)
			provider.SignIn(oidctest.Claims{"sub": "kim", "groups": []string{"data"}})
			remote := agenttest.Listen(t, r.env, "--oidc-issuer", provider.URL, "--scopes", "sb:read")
			for _, server := range []string{sbtest.Bin(t, "sb-mcp"), remote.URL + "/mcp"} {
				expectEveryTool(t, sbtest.Run(t, sbtest.Cmd{Args: append(c.command, everyTool, server), Env: r.env, Dir: clients}))
			}
			r.expectRows(t, 2*14)
		})
	}
}

// expectEveryTool checks what a client has printed.
func expectEveryTool(t *testing.T, got sbtest.Result) {
	t.Helper()
	var lines []gjson.Result
	for line := range strings.Lines(got.Stdout) {
		lines = append(lines, gjson.Parse(line))
	}
	if got.Code != 0 || len(lines) != 15 {
		t.Fatalf("exit status %d after %d lines: %s", got.Code, len(lines), got.Stderr)
	}
	if called := agenttest.Strings(gjson.Get(everyTool, "#.0")); !slices.Equal(agenttest.Strings(lines[0]), called[:13]) {
		t.Errorf("the client lists %s", lines[0])
	}
	for i, result := range lines[1:] {
		env, text := result.Get("structuredContent"), gjson.Parse(result.Get("content.0.text").Str)
		if result.Get("isError").Bool() || env.Get("error").IsObject() != (i == 13) || fmt.Sprint(env.Value()) != fmt.Sprint(text.Value()) {
			t.Errorf("call %d: %s", i, result)
		}
	}
	if row := lines[12].Get("structuredContent.data.rows.0"); row.Get("takings").Str != "9007199254740993" || row.Get("group_col_0").Str != "Île <&>" {
		t.Errorf("the client got the row %s", row)
	}
}

const newMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

func TestRevisionsWithAHandshake(t *testing.T) {
	r := newRig(t)
	for asked, want := range map[string]string{"2024-11-05": "2024-11-05", "2025-03-26": "2025-03-26", "2025-06-18": "2025-06-18", "2025-11-25": "2025-11-25", "1999-01-01": "2025-11-25"} {
		s := agenttest.Start(t, r.env)
		hello := s.Request(t, "initialize", `{"protocolVersion":"`+asked+`","capabilities":{},"clientInfo":{"name":"host","version":"1"}}`).Get("result")
		if hello.Get("protocolVersion").Str != want || hello.Get("serverInfo.name").Str != "schemabrain" || hello.Get("instructions").Str != tools.NewOffer(false, true).Instructions {
			t.Errorf("%s: %s", asked, hello)
		}
		list := s.Request(t, "tools/list", "{}")
		if len(list.Raw) >= 12_000 || list.Get("result.tools.#(annotations.readOnlyHint==true)#|#").Int() != 13 ||
			list.Get("result.tools.#(annotations.openWorldHint==false)#|#").Int() != 13 {
			t.Errorf("%s: tools/list has %d bytes: %s", asked, len(list.Raw), list)
		}
		if env := s.Call(t, "list_metrics", "{}"); env.Get("status").Str != "success" || !s.Request(t, "ping", "{}").Get("result").Exists() {
			t.Errorf("%s: %s", asked, env)
		}
		expectClean(t, s.Close())
	}
	r.expectRows(t, 5)
}

var namesQuery = regexp.MustCompile(`(?i)\bquery\b[^"]`) // and not a search's argument

func TestDeclaredMetricsOnly(t *testing.T) {
	r := newRig(t)
	sbtest.Check(t, defs.File{Path: store.PolicyPath(r.store), YAML: "version: 1\nad_hoc: false\n"}.Create(""))
	// With a store to be made, the handshake comes before there is a catalog.
	for _, args := range [][]string{nil, {"--index", "--store-path", filepath.Join(filepath.Dir(r.store), "new.db")}} {
		s := agenttest.Start(t, r.env, args...)
		hello := s.Request(t, "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"host","version":"1"}}`)
		list := s.Request(t, "tools/list", "{}")
		if !strings.Contains(hello.Raw, "get_metric") || namesQuery.MatchString(hello.Raw+list.Raw) || list.Get("result.tools.#").Int() != 12 {
			t.Errorf("%v: %s\n%s", args, hello, list)
		}
	}
	s := agenttest.Start(t, r.env)
	if got := s.Request(t, "server/discover", "{"+newMeta+"}").Get("result.instructions").Str; got != tools.NewOffer(true, true).Instructions {
		t.Errorf("server/discover gives the instructions %q", got)
	}
	sbtest.Check(t, os.Remove(store.PolicyPath(r.store)))
	if got := s.Request(t, "tools/list", "{"+newMeta+"}").Get("result.tools.12.name").Str; got != "query" {
		t.Errorf("with the file gone, the last tool is %q", got)
	}
}

func TestRevisionWithNoHandshake(t *testing.T) {
	r := newRig(t)
	s := agenttest.Start(t, r.env)
	for _, c := range [][4]string{
		{"tools/call", `"name":"list_metrics"`, "[result,error.@keys]", `[["code","message"]]`},
		{"no/such", newMeta, "error.code", "-32601"},
		{"server/discover", newMeta, `result.[resultType,supportedVersions.0,capabilities.@keys]`, `["complete","2026-07-28",["tools"]]`},
		{"tools/list", newMeta, `result.[resultType,tools.#,ttlMs,cacheScope]`, `["complete",13,0,"private"]`},
		{"tools/call", newMeta + `,"name":"list_metrics"`, "result.[resultType,structuredContent.status]", `["complete","success"]`},
		{"tools/call", newMeta + `,"name":"any"`, "result.[resultType,isError]", `["complete",true]`},
		{"tools/call", strings.Replace(newMeta, "2026", "2099", 1) + `,"name":"list_metrics"`, "error.code", "-32022"},
	} {
		if got := s.Request(t, c[0], "{"+c[1]+"}"); got.Get(c[2]).Raw != c[3] {
			t.Errorf("%s %s: %s is %s in %.500s", c[0], c[1], c[2], got.Get(c[2]), got)
		}
	}
	s.Send(t, `{"jsonrpc":"2.0","id":"s","method":"subscriptions/listen","params":{`+newMeta+`,"notifications":{"toolsListChanged":true}}}`)
	if got := s.Close(); got.Code != 0 {
		t.Errorf("with a subscription open, the server ended with %+v", got)
	}
	r.expectRows(t, 4)
}

func TestFourServersLeaveOneChain(t *testing.T) {
	r := newRig(t)
	var sessions []*agenttest.Session
	for range 4 {
		sessions = append(sessions, agenttest.Stdio(t, r.env))
	}
	for id := range 25 {
		for _, s := range sessions {
			s.Send(t, callLine(100+id, "get_metric", `{"name":"takings"}`))
		}
	}
	for _, s := range sessions {
		if got := s.Close(); got.Code != 0 || strings.Count(got.Stdout, `"status":"success"`) != 25 {
			t.Errorf("%+v", got)
		}
	}
	r.expectRows(t, 100)
}
