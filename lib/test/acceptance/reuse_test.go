package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

const manyItems = `CREATE TABLE item (id int PRIMARY KEY, size int); INSERT INTO item SELECT i, i FROM generate_series(1, 2400) i`

func withCursor(request string, page gjson.Result) string {
	return strings.Replace(request, "{", fmt.Sprintf(`{"cursor":%q,`, page.Get("data.cursor").Str), 1)
}

func TestLaterPagesComeFromTheFirstRun(t *testing.T) {
	t.Parallel()
	db := database(t, manyItems)
	a := serveKeys(t, db, metric("bulk", "sum", "item.size"))
	for request, rows := range map[string]int{
		`{"name":"bulk","group_by":["item.id"]}`:                      2400,
		`{"select":["item.id","bulk"],"offset":150}`:                  2250,
		`{"select":["item.id","item.size"],"limit":2300}`:             2300,
		`{"select":["item.id","item.size"],"order_by":["item.size"]}`: 1000,
	} {
		db.Exec(t, "UPDATE item SET size = id")
		tool, ids := agenttest.ToolOf(request), map[int64]bool{}
		page := a.Call(t, tool, request)
		wantFields(t, page, "status", "partial", "data.computed_at", "")
		for {
			for _, row := range page.Get("data.rows").Array() {
				values := row.Get("@values").Array()
				ids[values[0].Int()] = true
				if values[0].Int() != values[1].Int() {
					t.Fatalf("%s gives the changed row %s", request, row)
				}
			}
			if !page.Get("data.cursor").Exists() {
				break
			}
			db.Exec(t, "UPDATE item SET size = -size")
			a.Call(t, tool, request) // someone else's run of the same query
			page = a.Call(t, tool, withCursor(request, page))
			if !page.Get("data.computed_at").Exists() {
				t.Fatalf("a later page is not dated: %.300s", page)
			}
		}
		if len(ids) != rows || page.Get("data.truncated").Bool() != (rows == 1000) {
			t.Errorf("%s gives %d rows, and ends with %s", request, len(ids), page.Get("notes"))
		}
	}
}

func TestACursorHoldsOnAnotherServerUntilTheRowsChange(t *testing.T) {
	t.Parallel()
	db := database(t, manyItems)
	const request = `{"select":["item.id","sum(item.size)"]}`
	next := withCursor(request, serveKeys(t, db, "").Call(t, "query", request))
	wantFields(t, serveKeys(t, db, "").Call(t, "query", next), "data.rows.0", "[101,101]")

	db.Exec(t, "UPDATE item SET size = 0 WHERE id = 1")
	other := serveKeys(t, db, "")
	failure, replay := wantError(t, other, next, envelope.InvalidArgument)
	wantText(t, failure.Get("error.message").Str, "offset 100")
	wantFields(t, replay, "data.rows.0", "[1,0]")
	wantFields(t, other.Call(t, "query", `{"select":["item.id","sum(item.size)"],"offset":100}`), "data.rows.0", "[101,101]", "data.computed_at", "")
	wantError(t, other, `{"select":["item.id"],"cursor":"next"}`, envelope.InvalidArgument)
}

func TestACursorOutlastsTheLastDigitsOfAFloat(t *testing.T) {
	t.Parallel()
	db := database(t, `CREATE TABLE item (id int PRIMARY KEY, shelf int, mass float8); INSERT INTO item SELECT i, i % 300, sqrt(i) FROM generate_series(1, 9000) i`)
	const request = `{"select":["item.shelf","sum(item.mass)"]}`
	first := serveKeys(t, db, "").Call(t, "query", request)
	db.Exec(t, "WITH gone AS (DELETE FROM item RETURNING *) INSERT INTO item SELECT * FROM gone ORDER BY id DESC")
	other := serveKeys(t, db, "")
	if first.Get("data.rows").Raw == other.Call(t, "query", request).Get("data.rows").Raw {
		t.Fatal("the sums do not depend on the order of the rows")
	}
	wantFields(t, other.Call(t, "query", withCursor(request, first)), "data.rows.0.0", "100")

	const stored = `{"select":["item.id","item.mass"]}`
	next := withCursor(stored, other.Call(t, "query", stored))
	db.Exec(t, "UPDATE item SET mass = mass + 1e-13 WHERE id = 1")
	wantError(t, serveKeys(t, db, ""), next, envelope.InvalidArgument)
}

func TestARunEndsWhereItWouldNotBeKept(t *testing.T) {
	t.Parallel()
	db := database(t, manyItems)
	a := serveKeys(t, db, "")
	const request = `{"from":"item","select":["id","size","lpad('a', 1000) || lpad('b', 1000) || lpad('c', 1000) || lpad('d', 1000) as wide"],"limit":2400}`
	page, rows := a.Call(t, "query", request), 0
	db.Exec(t, "UPDATE item SET size = 0")
	for ; page.Get("data.cursor").Exists(); page = a.Call(t, "query", withCursor(request, page)) {
		wantFields(t, page, "data.rows.0.1", fmt.Sprint(rows+1))
		rows += int(page.Get("data.row_count").Int())
	}
	rows += int(page.Get("data.row_count").Int())
	wantFields(t, page, "status", "partial", "data.offset", fmt.Sprint(rows))
	wantText(t, page.Get("notes").Raw, fmt.Sprintf("offset %d and limit %d", rows, 2400-rows))
}

func TestMaxAgeGivesAnOlderAnswerWithItsTime(t *testing.T) {
	t.Parallel()
	db := database(t, manyItems)
	a := serveKeys(t, db, document("max_age: 1h"))
	const request = `{"select":["count(item.*)"]}`
	wantFields(t, a.Call(t, "query", request), "data.rows", "[[2400]]", "data.computed_at", "")
	db.Exec(t, "DELETE FROM item")
	again := a.Call(t, "query", request)
	wantFields(t, again, "data.rows", "[[2400]]")
	wantText(t, again.Raw, `"computed_at":"20`, "may have changed")

	apply(t, a, document("max_age: 1ns"))
	wantRows(t, a, request, "0")
	if err := a.Apply(t, document("max_age: 5")); err == nil || !strings.Contains(err.Error(), "such as 90s") {
		t.Errorf("a max_age with no unit gives %v", err)
	}
}

func TestTheTimeOfDayIsNeverReused(t *testing.T) {
	t.Parallel()
	db := pgtest.Server(t, "autovacuum=off") // so that nothing else commits
	db.Exec(t, "CREATE TABLE item (id int PRIMARY KEY, label text, opens timetz, during tstzrange, visits timestamp[]); INSERT INTO item VALUES (1, 'now')")
	a := serveKeys(t, db, "")
	for _, value := range []string{"now()", "item.label::timestamp", "item.label::time", "'now'::time", "'now_'::time", "coalesce(item.opens, 'NOW')", "coalesce(item.during, '[now,)')", "coalesce(item.visits, '{now}')"} {
		request := `{"select":["item.id","` + value + `"]}`
		first := a.Rows(t, request)[0]
		sbtest.Eventually(t, value+" to move", func() bool { return a.Rows(t, request)[0] != first })
	}
}

func TestNoResultCrossesToAnotherRoleOrTenant(t *testing.T) {
	a, _ := serveHelpDesk(t, document("max_age: 1h", "roles:", "  "+customerRole, "  support: {allow: [contact]}", "  guest: {}"))
	const request = `{"select":["count(ticket.*)"]}`
	for range 2 {
		wantRows(t, a.As(t, "customer", "workspace=1"), request, "3")
		wantRows(t, a.As(t, "customer", "workspace=2"), request, "1")
		wantRows(t, a.As(t, "support"), request, "5")
	}
	wantFields(t, a.As(t, "guest").Call(t, "query", request), "data.rows", "[[5]]", "data.computed_at", "")
	for _, tenant := range []string{"workspace=1", "workspace=2"} { // the time would tell when the other had asked
		wantFields(t, a.As(t, "customer", tenant).Call(t, "query", `{"select":["count(plan.*)"]}`), "status", "success", "data.computed_at", "")
	}
}

func TestACursorIsNoWayIntoAnotherTenantsRows(t *testing.T) {
	t.Parallel()
	db := database(t, manyItems+"; UPDATE item SET size = id % 2")
	a := agenttest.New(t, db, entity("item", "public.item", "id")+roles("customer: {rows: {item.size: claim.size}}"))
	const request = `{"select":["item.id"]}`
	next := withCursor(request, a.As(t, "customer", "size=1").Call(t, "query", request))
	wantFields(t, a.As(t, "customer", "size=1").Call(t, "query", next), "data.rows.0", "[201]")
	wantError(t, a.As(t, "customer", "size=0"), next, envelope.InvalidArgument)
}
