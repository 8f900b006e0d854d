package answers_test

import (
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/audit"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/store"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

func (s *shop) expect(got reply, status int, path, want string) {
	s.t.Helper()
	if got.status != status || got.get(path) != want {
		s.t.Errorf("%s is %s, want %d and %s: %.1500v", path, got.get(path), status, want, got)
	}
}

func TestWhichCallsGetALink(t *testing.T) {
	s := newShop(t)
	// A link on a refusal needs no database, so it tells nothing of the data.
	away := agenttest.New(t, s.db, shopYAML, func(o *serve.Options) { o.Connection = "" })
	for arguments, want := range map[string]string{
		bestCustomers: "give them the link",
		`{"select":["customer.id"],"where":"customer.email like 'nobody%'"}`:                     "give them the link",
		`{"select":["customer.password_hash"]}`:                                                  "",
		`{"select":["customer.full_name","length(customer.password_hash)"]}`:                     "password_hash",
		`{"name":"revenue","group_by":["customer.full_name","customer.password_hash"]}`:          "password_hash",
		`{"name":"revenue","group_by":["customer.full_name"],"order_by":[{"column":"revenoo"}]}`: "revenoo",
	} {
		env := away.Call(t, agenttest.ToolOf(arguments), arguments)
		linked := regexp.MustCompile(`^http://127\.0\.0\.1:\d+/\w{20}$`).MatchString(env.Get("error.recovery.view").Str)
		if env.Get("status").Str != "refused" || linked != (want == "give them the link") || !strings.Contains(env.Get("error.message").Str, want) {
			t.Errorf("%s: %s", arguments, env)
		}
	}
	for _, arguments := range []string{`{"select":["order.nope"]}`, `{"name":"revenue","filters":[{"column":"order.status","op":"eq","value":"` + strings.Repeat("x", 70_000) + `"}]}`} {
		if env := s.Call(t, agenttest.ToolOf(arguments), arguments); strings.Contains(env.Raw, `"view"`) || s.lastRows(1)[0].SealedCall != nil {
			t.Errorf("%.50s has a link: %.500s", arguments, env)
		}
	}
	offer := string(envelope.Marshal(s.Server.Offer(t.Context())))
	if !strings.Contains(offer, "recovery.view") || strings.Contains(offer, "sb-mcp") {
		t.Errorf("the agent is told %s", offer)
	}
}

func TestARepeatedCallGetsTheSameAnswerWithALinkOfItsOwn(t *testing.T) {
	s := newShop(t)
	view, links, answers := s.viewer(), map[string]bool{}, map[string]bool{}
	for range 5 {
		env := s.Call(t, "get_metric", `{"name":"revenue"}`)
		link := env.Get("data.view").Str
		links[link], answers[strings.Replace(env.Raw, link, "", 1)] = true, true
		s.expect(view(link), http.StatusOK, "rows.#", "1")
	}
	if len(links) != 5 || len(answers) != 1 {
		t.Errorf("five calls got the links %v and the answers %v", links, answers)
	}
}

func TestThePageWarnsOfNamesakes(t *testing.T) {
	s := newShop(t)
	view := s.viewer()
	for arguments, want := range map[string]bool{bestCustomers: true, `{"name":"revenue","group_by":["customer.id","customer.full_name"]}`: false} {
		if notes := view(s.link(arguments)).get("notes"); strings.Contains(notes, "share a name") != want {
			t.Errorf("%s has the notes %s", arguments, notes)
		}
	}
}

func TestThePageTellsOfAValueThatTheAgentMisspelt(t *testing.T) {
	s := newShop(t)
	const name = "Ann Zed12"
	arguments := `{"from":"customer","select":["count(*)"],"where":"customer.full_name = '` + strings.ToLower(name) + `'"}`
	if notes := s.viewer()(s.link(arguments)).get("notes"); !strings.Contains(notes, name) || strings.Contains(notes, "data.") {
		t.Errorf("the notes are %s", notes)
	}
}

func TestViewingsAreLoggedAndTheStoreHoldsNoName(t *testing.T) {
	s := newShop(t)
	view, best, orders := s.viewer(), s.link(bestCustomers), s.link(ordersOfEmail)
	s.expect(view(best), http.StatusOK, "[private,rows.0]", `[true,["Ann Zed20",2005]]`)
	s.expect(view(orders), http.StatusOK, "rows.#.0", "[4,5,6]")
	view(orders, "format", "csv")

	rows := s.lastRows(4)
	asked := rows[3]
	for i, caller := range []string{"browser, as CSV", "browser"} {
		r := rows[i]
		if r.Tool != "view" || r.Caller.Value != caller || r.Person.Value != audit.LocalUser() || r.LinkID != asked.LinkID || r.SealedCall != nil ||
			*r.Rows != 3 || r.Arguments != asked.Arguments || !slices.Contains(r.Columns, "public.customers.email") || r.Categories != "contact" {
			t.Errorf("the call is logged as\n%+v\nand its viewing as\n%+v", asked, r)
		}
	}
	// Another process reads the files, since closing one here would drop SQLite's locks.
	files := sbtest.Run(t, sbtest.Cmd{Args: []string{sbtest.Program(t, "cat"), s.StorePath, s.StorePath + "-wal"}}).Stdout
	for secret, kept := range map[string]bool{"Ann Zed": false, "zed3@": false, path.Base(best): false, path.Base(orders): false, asked.LinkID.Value: true} {
		if strings.Contains(files, secret) != kept {
			t.Errorf("the store holds %q: %v", secret, !kept)
		}
	}
}

func TestThePersonSeesConfidentialRows(t *testing.T) {
	s := newShop(t)
	view := s.viewer()
	s.expect(view(s.link(`{"select":["customer.salary"],"where":"customer.id = 3"}`)), http.StatusOK, "[private,rows]", `[true,[[3000]]]`)
	s.expect(view(s.link(`{"select":["max(customer.salary)"]}`)), http.StatusOK, "[private,rows]", `[true,[[20000]]]`)
	s.expect(view(s.link(`{"select":["avg(customer.salary)"]}`)), http.StatusOK, "[private,rows,notes]", `[false,[[10500]],[]]`)
}

func TestALinkLastsSevenDays(t *testing.T) {
	s := newShop(t)
	view, link := s.viewer(), s.link(bestCustomers)
	id := s.lastRows(1)[0].ID
	view(link) // which does not prolong it
	age := func(d time.Duration) {
		s.tamper("UPDATE mcp_audit SET occurred_at = ? WHERE id <= ?", time.Now().Add(-d).UTC().Format("2006-01-02T15:04:05.000000Z"), id)
	}
	age(7*24*time.Hour - time.Hour)
	s.expect(view(link), http.StatusOK, "rows.#", "10")
	age(7*24*time.Hour + time.Second)
	for _, got := range []reply{view(link), s.post("open", "link", link), view("4fQ9zKp2LmXw7TbR1cVd"), view("short")} {
		s.expect(got, http.StatusNotFound, "title", "This link has expired, or is not known here")
	}
}

func TestThePolicyAtViewingTimeHolds(t *testing.T) {
	s := newShop(t)
	view, best, open := s.viewer(), s.link(bestCustomers), s.link(`{"name":"revenue"}`)
	file := store.PolicyPath(s.StorePath)
	sbtest.Check(t, os.MkdirAll(filepath.Dir(file), 0o700))
	for _, c := range []struct {
		policy     string
		best, open int
	}{
		{"block: [contact]", http.StatusForbidden, http.StatusOK},
		{"block: [contcat]", http.StatusForbidden, http.StatusForbidden},
		{"block: []", http.StatusOK, http.StatusOK},
	} {
		sbtest.Check(t, os.WriteFile(file, []byte("version: 1\n"+c.policy), 0o600))
		for _, format := range []string{"", "csv"} {
			got := view(best, "format", format)
			refused := s.lastRows(1)[0].Status == envelope.Refused
			if got.status != c.best || strings.Contains(got.body, "Zed") == refused || refused != (c.best == http.StatusForbidden) || view(open).status != c.open {
				t.Errorf("under %s: %+v", c.policy, got)
			}
		}
	}
}

func TestNoRowNoAnswer(t *testing.T) {
	s := newShop(t)
	view, first, second := s.viewer(), s.link(bestCustomers), s.link(ordersOfEmail)
	rows := s.lastRows(2)
	view(first)
	s.tamper("UPDATE mcp_audit SET sealed_call = ? WHERE id = ?", rows[1].SealedCall, rows[0].ID)
	s.expect(view(second), http.StatusServiceUnavailable, "rows", "")
	s.tamper("UPDATE mcp_audit SET sealed_call = ?, source_connection_id = 'other' WHERE id = ?", rows[0].SealedCall, rows[0].ID)
	if got := view(second); !strings.Contains(got.get("text"), "the database other") {
		t.Errorf("another database's link gave %+v", got)
	}
	s.tamper("UPDATE mcp_audit SET caller_id = 'x' WHERE id = ?", s.lastRows(1)[0].ID)
	if got := view(first); !strings.Contains(got.get("text"), "audit log") || strings.Contains(got.body, "Zed") {
		t.Errorf("with a log that takes no rows: %+v", got)
	}
}

func TestRowLimits(t *testing.T) {
	s := newShop(t)
	view := s.viewer()
	const shape = "[rows.#,limited,cut]"
	s.expect(view(s.link(`{"select":["order.id"]}`)), http.StatusOK, shape, "[210,false,false]")
	s.expect(view(s.link(`{"select":["order.id"],"offset":200}`)), http.StatusOK, shape, "[10,true,false]")
	best, ticks := s.link(bestCustomers), s.link(`{"select":["tick.id"]}`)
	s.expect(view(best), http.StatusOK, shape, "[10,true,false]")
	s.expect(view(best, "rows", "all"), http.StatusOK, shape, "[20,false,false]")
	s.expect(view(ticks), http.StatusOK, shape, "[10000,false,true]")
	if got := view(ticks, "format", "csv"); strings.Count(got.body, "\r\n") != 1+10_001 || got.header.Get("Sb-Cut") != "" {
		t.Errorf("the CSV is %.100v", got)
	}
}

func TestQuestionsAndCharts(t *testing.T) {
	s := newShop(t)
	view := s.viewer()
	for _, c := range []struct{ call, title, details, headings, chart string }{
		{
			bestCustomers, "Revenue by customer full name: top 10", "Revenue: All orders with tax.",
			"Customer full name, Revenue", `["bars",[1],[0]]`,
		},
		{
			ordersOfEmail, "Orders where customer email is “zed3@example.com”", "",
			"ID, Placed at, Status, Total", `[]`,
		},
		{
			`{"name":"revenue","time_grain":"month","group_by":["customer.segment"],"time_range":{"start":"2025-01-01"},"time_zone":"Asia/Tokyo",
			"filters":[{"column":"order.status","op":"ne","value":"void"}],"order_by":[{"column":"group_col_0","direction":"desc"}]}`,
			"Revenue by month and customer segment where order status is not “void”",
			"Sorted by: Customer segment (descending); Period: From 2025-01-01; Time zone: Asia/Tokyo; Revenue: All orders with tax.; Dated by: Order placed at",
			"Month, Customer segment, Revenue", `["line",[2],[1]]`,
		},
		{
			`{"select":["date_trunc('month', order.placed_at)","count(*)"]}`, "Number of orders by month of order placed at", "",
			"Month of order placed at, Number of orders", `["line",[1],[]]`,
		},
		{
			`{"select":["order.placed_at::date as day","sum(order.total)"],"order_by":["2 desc"],"limit":3}`, "Sum of order total by day: top 3", "Day: Date of order placed at",
			"Day, Sum of order total", `["bars",[1],[0]]`,
		},
		{
			`{"let":["customer.spend = sum(order.total)"],"select":["customer.id","customer.email","customer.spend"],"order_by":["spend desc"],"limit":5}`,
			"Customers: top 5 by spend", "Customer spend: Sum of order total",
			"ID, Email, Spend", `["bars",[2],[1]]`,
		},
		{
			`{"select":["customer.id","count(order.*) as orders"],"having":"orders > 2","then":[{"select":["avg(orders)","max(orders)"]}]}`,
			"Average orders and highest orders", "Step 1: Orders by customer ID where orders is over 2; Orders: Number of orders",
			"Average orders, Highest orders", `["tiles",[0,1],[]]`,
		},
	} {
		got := view(s.link(c.call))
		var details []string
		for _, d := range gjson.Get(got.body, "question.[details,terms].@flatten").Array() {
			details = append(details, d.Get("label").Str+": "+d.Get("text").Str)
		}
		headings := strings.Join(agenttest.Strings(gjson.Get(got.body, "columns.#.heading")), ", ")
		have := []string{got.get("question.title"), strings.Join(details, "; "), headings, got.get("[chart.kind,chart.figures,chart.labels]")}
		if want := []string{c.title, c.details, c.headings, c.chart}; !slices.Equal(have, want) {
			t.Errorf("%s\n got %q\nwant %q", c.call, have, want)
		}
	}
}
