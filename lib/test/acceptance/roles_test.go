package acceptance

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/audit"
	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/serve/viewlink"
	"sb/lib/store"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// Workspace 1 has the people 1 to 6, and workspace 2 the people 7 to 12. Ticket 3 is workspace 1's,
// and was opened by someone of workspace 2.
const helpDesk = `
CREATE TABLE plan (id int PRIMARY KEY, tier text);
CREATE TABLE workspace (id int PRIMARY KEY, slug text, plan_id int REFERENCES plan);
CREATE TABLE member (id int PRIMARY KEY, workspace_id int REFERENCES workspace, email text, salary int);
CREATE TABLE ticket (id int PRIMARY KEY, workspace_id int REFERENCES workspace, member_id int REFERENCES member, code text, state text);
CREATE TABLE reply (id int PRIMARY KEY, ticket_id int REFERENCES ticket, minutes int);
CREATE TABLE takeover (id int PRIMARY KEY, plan_id int REFERENCES plan, price int);
COMMENT ON TABLE plan IS 'What a workspace pays for. Each takeover names one.';
INSERT INTO plan VALUES (1, 'free'), (2, 'pro');
INSERT INTO workspace VALUES (1, 'acme', 1), (2, 'globex', 2), (3, 'initech', 2);
INSERT INTO member SELECT i, (i + 5) / 6, i || '@example.com', 1000 * i FROM generate_series(1, 12) i;
INSERT INTO ticket VALUES (1, 1, 1, '10', 'open'), (2, 1, 2, '20', 'closed'), (3, 1, 7, '30', 'open'), (4, 2, 7, 'xy', 'escalated'), (5, NULL, 1, 'xy', 'open');
INSERT INTO reply VALUES (1, 1, 5), (2, 1, 10), (3, 4, 0), (4, NULL, 0);
INSERT INTO takeover VALUES (1, 2, 900);
ANALYZE`

const customerRole = "customer: {rows: {workspace.id: claim.workspace}, shared: [plan], view: [contact]}"

func roles(lines ...string) string { return document("roles:", "  "+strings.Join(lines, "\n  ")) }

// serveHelpDesk serves it with each ticket as its workspace's, whoever opened it.
func serveHelpDesk(t *testing.T, more ...string) (*agenttest.Agent, *pgtest.DB) {
	t.Helper()
	t.Parallel()
	db := database(t, helpDesk)
	a := serveKeys(t, db, "")
	apply(t, a, append(more, join("ticket_to_workspace", "ticket.workspace_id", "workspace.id")+"default: true\n")...)
	return a, db
}

func wantNoText(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if strings.Contains(text, piece) {
			t.Errorf("%q is in %.1500s", piece, text)
		}
	}
}

func TestATenantReadsOnlyTheirRows(t *testing.T) {
	a, _ := serveHelpDesk(t, roles(customerRole))
	acme := a.As(t, "customer", "workspace=1")
	answers(t, acme, []answer{
		{"of the rule's entity", `{"select":["workspace.slug"]}`, "acme"},
		{"two joins away", `{"select":["sum(reply.minutes)","count(reply.*)"]}`, "15|2"},
		{"all that is shared", `{"select":["plan.tier"]}`, "free; pro"},
		{"behind what is shared", `{"from":"plan","let":["plan.n = count(workspace.*)"],"select":["plan.tier","plan.n"]}`, "free|1; pro|0"},
		{"across a key that leads to another's", `{"from":"ticket","select":["ticket.id","member.workspace_id"]}`, "1|1; 2|1; 3|null"},
		{"in a window", `{"select":["ticket.id","count(*) over ()"],"limit":1}`, "1|3"},
		{"in cells", `{"select":["avg(member.salary)"]}`, "3500"},
		{"where another's row would fail a cast", `{"select":["count(ticket.*)"],"where":"ticket.code::int > 10"}`, "2"},
		{"where a pattern would fail on a value that the planner knows", `{"select":["count(ticket.*)"],"where":"ticket.code = '10' or ticket.code like 'x%' || '\\'"}`, "1"},
		{"where it would fail before a join", `{"select":["count(reply.*)"],"where":"sqrt(reply.minutes - 1) > 2"}`, "1"},
	})
	wantRows(t, a.As(t, "customer", "workspace=2", "workspace=3"), `{"select":["workspace.slug"]}`, "globex; initech")
	wantRows(t, a, `{"select":["count(ticket.*)"]}`, "5")

	const samples = `data.columns.#(name=="state").sample_values`
	for claim, states := range map[string]string{"workspace=1": `["open","closed"]`, "workspace=2": `["escalated"]`} {
		described := a.As(t, "customer", claim).Call(t, "describe_table", `{"qualified_name":"ticket"}`)
		wantFields(t, described, samples, states, "data.row_estimate", "")
	}
	wantNoText(t, acme.Call(t, "query", `{"select":["ticket.id"],"where":"ticket.state = 'escalate'"}`).Raw, "escalated")
}

func TestAClaimThatWillNotDoGivesNothing(t *testing.T) {
	a, _ := serveHelpDesk(t, roles(customerRole))
	for _, claims := range [][]string{nil, {"other=1"}, {"workspace=one"}, {"workspace=1", "workspace=1 or true"}} {
		for tool, arguments := range map[string]string{"list_entities": "{}", "query": `{"select":["plan.tier"]}`} {
			wantFields(t, a.As(t, "customer", claims...).Call(t, tool, arguments), "error.kind", string(envelope.PolicyBlocked), "data", "")
		}
	}
	wantFields(t, a.As(t, "nobody").Call(t, "list_entities", "{}"), "error.kind", string(envelope.PolicyBlocked))
}

func TestWhatARoleMayNotReachDoesNotExist(t *testing.T) {
	a, _ := serveHelpDesk(t, roles("support: {entities: [plan, reply, ticket]}"),
		entity("plan", "plan", "id", "columns: {bids: {expr: count(takeover.*)}}"),
		metric("wanted_plans", "count", "plan.id", "where: exists(takeover)"), metric("plans", "count", "plan.id"))
	support := a.As(t, "support")
	wantFields(t, support.Call(t, "list_entities", "{}"), "data.#.name", `["plan","reply","ticket"]`)
	wantFields(t, support.Call(t, "list_metrics", "{}"), "data.#.name", `["plans"]`)
	wantFields(t, support.Call(t, "list_joins", "{}"), "data.#.name", `["reply_to_ticket"]`)
	described := support.Call(t, "describe_table", `{"qualified_name":"plan"}`)
	wantFields(t, described, "data.description", "")
	wantFields(t, support.Call(t, "describe_entity", `{"name":"plan"}`), "data.columns.#.name", `["id","tier"]`)
	wantNoText(t, support.Call(t, "find_relevant_tables", `{"query":"takeover price"}`).Get("data").Raw, "takeover")

	for _, request := range []string{`{"select":["count(%s.*)"]}`, `{"select":["plan.id"],"where":"exists(%s)"}`, `{"name":"plans","group_by":["%s.id"]}`} {
		ask := func(name string) string {
			arguments := fmt.Sprintf(request, name)
			return strings.ReplaceAll(support.Call(t, agenttest.ToolOf(arguments), arguments).Raw, name, "NAME")
		}
		if hidden, unknown := ask("takeover"), ask("takeovex"); hidden != unknown {
			t.Errorf("a hidden name gets\n%s\nand an unknown one\n%s", hidden, unknown)
		}
	}
}

func TestARoleAddsToThePolicy(t *testing.T) {
	a, _ := serveHelpDesk(t, roles("support: {lookup: [contact]}", "finance: {allow: [financial]}", "intern: {block: [contact]}"))
	const byAddress, bestPaid, addresses = `{"select":["member.id"],"where":"member.email = '2@example.com'"}`, `{"select":["max(member.salary)"]}`, `{"select":["count(member.email)"]}`
	wantRows(t, a.As(t, "support"), byAddress, "2")
	wantRefused(t, a.As(t, "support"), bestPaid)
	wantRows(t, a.As(t, "finance"), bestPaid, "12000")
	wantRefused(t, a.As(t, "finance"), byAddress)
	wantRefused(t, a.As(t, "intern"), addresses)

	wantRows(t, a.As(t, "support"), addresses, "12")
	writePolicyFile(t, a, roles("support: {block: [contact], allow: [financial]}"))
	wantRefused(t, a.As(t, "support"), addresses, bestPaid) // only the block counts before it is applied
}

func TestALinkOpensUnderTheRoleOfWhoeverLooks(t *testing.T) {
	a, _ := serveHelpDesk(t, roles(customerRole, "support: {view: [contact]}", "analyst: {}"))
	refusal := a.As(t, "customer", "workspace=1").Call(t, "query", `{"select":["member.email"],"order_by":["member.id desc"],"limit":1}`)
	viewing := tools.Viewing{Link: sbtest.Must(viewlink.Parse(refusal.Get("error.recovery.view").Str)), MaxRows: 10}
	for _, c := range []struct {
		viewer *agenttest.Agent
		rows   string
	}{
		{a.As(t, "customer", "workspace=1"), `[["6@example.com"]]`},
		{a.As(t, "support"), `[["12@example.com"]]`},
		{a.As(t, "customer", "workspace=2"), ""},
		{a.As(t, "analyst"), ""},
	} {
		shown, _ := a.Server.View(c.viewer.Context(t), viewing)
		wantFields(t, gjson.Parse(quote(shown)), "rows", c.rows)
	}
}

func TestRowsNeedOneDeclaredPath(t *testing.T) {
	a, _ := serveHelpDesk(t)
	for _, c := range []struct{ behaviour, documents, fault string }{
		{"two paths", join("ticket_to_workspace", "ticket.workspace_id", "workspace.id") + roles(customerRole), "role customer: rows.workspace.id: ticket reaches workspace.id in more than one way"},
		{"an unknown entity", roles("support: {entities: [tickt]}"), "ticket"},
		{"an unknown column", roles("customer: {rows: {workspace.uid: claim.workspace}}"), "uid"},
		{"an entity with no path", roles("customer: {entities: [takeover], rows: {workspace.id: claim.workspace}}"), "cannot reach takeover"},
		{"sharing what has a path", roles("customer: {rows: {workspace.id: claim.workspace}, shared: [reply]}"), "cannot be shared"},
	} {
		t.Run(c.behaviour, func(t *testing.T) { wantText(t, fmt.Sprint(a.Apply(t, c.documents)), c.fault) })
	}

	apply(t, a, roles(customerRole), join("reply_to_ticket", "reply.ticket_id", "ticket.id")+"inference_method: name_match\n")
	wantFields(t, a.As(t, "customer", "workspace=1").Call(t, "list_entities", "{}"), "data.#.name", `["member","plan","ticket","workspace"]`)
}

func TestRowsHoldThroughWhatIsHidden(t *testing.T) {
	a, db := serveHelpDesk(t, roles("customer: {entities: [reply], rows: {workspace.slug: claim.workspace}}"))
	acme := a.As(t, "customer", "workspace=acme")
	const request = `{"select":["count(reply.*)"],"explain":true}`
	wantRows(t, acme, `{"select":["count(reply.*)"]}`, "2")
	wantNoText(t, acme.Call(t, "query", request).Raw, "ticket", "workspace", "acme")

	db.Exec(t, "ALTER TABLE ticket DROP workspace_id")
	for range 2 { // before and after the store knows of it
		failure := acme.Call(t, "query", `{"select":["count(reply.*)"]}`)
		wantFields(t, failure, "status", "error")
		wantNoText(t, failure.Raw, "ticket", "workspace")
		a.Reindex(t)
	}
}

func TestTheLogNamesTheTenant(t *testing.T) {
	a, _ := serveHelpDesk(t, roles(customerRole, "support: {}"))
	for _, caller := range [][]string{{"customer", "workspace=2", "workspace=1", "other=x"}, {"customer", "workspace=12"}, {"support", "workspace=1"}} {
		a.As(t, caller[0], caller[1:]...).Call(t, "query", `{"select":["ticket.id"]}`)
	}
	rows := sbtest.Must(a.Server.Log.List(t.Context(), audit.Filter{Caller: "[workspace=1]", Limit: 9}))
	wantFields(t, gjson.Parse(quote(rows)), "#.role", `["customer"]`, "#.tenant", `["[workspace=1] [workspace=2]"]`)
}

func TestAHiddenNameIsHiddenInAnyForm(t *testing.T) {
	t.Parallel()
	const shown = "A service has a service_bill_id. Its bill is due."
	a := serveKeys(t, database(t, `
CREATE TABLE service_bill (id int PRIMARY KEY);
CREATE TABLE "請求" (id int PRIMARY KEY);
CREATE TABLE service (id int PRIMARY KEY, service_bill_id int);
COMMENT ON TABLE service IS 'Each Service Bill covers several. See ServiceBills. Or servicebill. Or SERVICE-BILLS. Or the service
bill''s lines. Or old_service_bills_2020. Or Sérvice  bill. これは請求の表. `+shown+`'`), "")
	apply(t, a, roles("support: {entities: [service]}"))
	wantFields(t, a.As(t, "support").Call(t, "describe_table", `{"qualified_name":"service"}`), "data.description", shown)
}

func TestPlainComparisonsPassTheFence(t *testing.T) {
	a, _ := serveHelpDesk(t, roles(customerRole))
	acme := a.As(t, "customer", "workspace=1")
	view := sbtest.Must(a.Server.Store.View(t.Context(), store.PolicyOptions{}, nil))
	view = view.ForRole(view.Definitions.Policy.Role("customer"))
	compiler := sbtest.Must((&query.Compiler{Model: view.Model, Guard: view.Guard}).ForTenant(func(string) []string { return []string{"1"} }))
	for _, c := range []struct {
		where, rows string
		passes      bool
	}{
		{"ticket.id = 2", "1", true},
		{"ticket.id in (2, 4)", "1", true},
		{"ticket.state = 'open'", "2", true},
		{"ticket.id > 1", "2", true},
		{"member.id = 2", "1", true},
		{"member.id = 7", "0", true},
		{"ticket.state = 'open' and member.id is null", "1", false},
		{"ticket.id = 2 or ticket.code = '10'", "2", false},
		{"ticket.code::int = 20", "1", false},
		{"ticket.code like '2%'", "1", false},
	} {
		call := fmt.Sprintf(`{"select":["count(ticket.*)"],"where":%q}`, c.where)
		wantRows(t, acme, call, c.rows)
		sql := sbtest.Must(compiler.CompileJSON([]byte(call))).SQL()
		if passes := regexp.MustCompile(`\n +AND .*\n +OFFSET 0`).MatchString(sql); passes != c.passes {
			t.Errorf("%s passes: %v, want %v\n%s", c.where, passes, c.passes, sql)
		}
	}
}
