package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

// market has items, which reach a nation by their maker and, further, by their sale's buyer.
func market(t *testing.T) *agenttest.Agent {
	t.Helper()
	t.Parallel()
	return serveKeys(t, database(t, testdata(t, "market.sql")),
		metric("paid_freight", "sum", "sale.freight", "where: status = 'paid'")+metric("buyers", "count", "buyer.id")+metric("sales", "count", "sale.id", "time_dimension: placed_at"))
}

func TestMistakesAreMended(t *testing.T) {
	a := market(t)
	for _, c := range []struct {
		request       string
		kind          envelope.Kind
		message, rows string
	}{
		{`{"select":["sum(sale.frieght)"]}`, envelope.UnknownName, `In select[0], at character 5, "sale.frieght"`, "[[21]]"},
		{`{"select":["count(sales.*)"],"where":"sales.freight > 5"}`, envelope.UnknownName, "sale", "[[2]]"},
		{`{"select":["paid_frieght"]}`, envelope.UnknownMetric, "paid_freight", "[[14]]"},
		{`{"select":["sale.id"],"where":"sale.status = \"open\""}`, envelope.UnknownName, "single quotes", "[[2]]"},
		{`{"select":["sum(sale.freight) as freight"],"then":[{"select":["frieght * 2"]}]}`, envelope.UnknownName, "the stage before has no column", "[[42]]"},
		{`{"select":["count(sale.*)"],"group_by":["sale.status"]}`, envelope.InvalidArgument, "group_by", `[["open",1],["paid",2]]`},
		{`{"select":["buyer.id","sales"],"where":"sales > 1"}`, envelope.InvalidArgument, "use having", "[[1,2]]"},
		{`{"select":["count(*)"],"from":"public.sale"}`, envelope.UnknownName, "sale", "[[3]]"},
		{`{"name":"buyers","filters":[{"column":"sales","op":"gte","value":2}]}`, envelope.InvalidArgument, "not each buyer", "[[1]]"},
	} {
		failure, replay := wantError(t, a, c.request, c.kind)
		wantText(t, failure.Get("error.message").Str, c.message)
		wantFields(t, replay, "data.rows", c.rows)
	}
}

func TestMistakesShowOurWay(t *testing.T) {
	a := market(t)
	for request, piece := range map[string]string{
		`{"select":["sale.id"],"where":"sale.buyer_id in (select id from buyer)"}`: "there are no subqueries",
		`{"select":["count(*)"],"from":"sale join buyer on buyer_id = buyer.id"}`:  "JOIN",
		`{"select":["select count(*) from sale"]}`:                                 "no SQL statement",
		`{"select":["sale.id"],"where":"sum(item.quantity) > 1"}`:                  "use having",
		`{"select":["sale.freight as cost"],"where":"cost > 1"}`:                   "a column of the result",
		`{"select":["pg_sleep(1)"],"from":"sale"}`:                                 "pg_sleep",
		`{"select":["sale.freight + sum(item.quantity)"]}`:                         "has no one value in a group",
		`{"select":["sum(item.quantity)","sum(sale.freight)","count(*)"]}`:         "from",
		`{"select":["sum(buyer.id * maker.id)"]}`:                                  "to-one",
		`{"from":"nation","select":["buyer.id","maker.id"]}`:                       "would pair them all up",
		`{"let":["sale.all = sum(freight)"],"select":["sale.all"]}`:                "over ()",
		`{"select":["sale.id"],"where":"sale.status ~ '('"}`:                       "regular expression is not valid",
		`{"select":["sale.status::int"]}`:                                          "Guard it with case",
		`{"select":["year(sale.placed_at)"]}`:                                      "extract(year from x)",
		`{"select":["sale.freight -- less tax"]}`:                                  "no comment",
	} {
		failure, _ := wantError(t, a, request, envelope.InvalidArgument)
		wantText(t, failure.Get("error.message").Str, piece)
	}
}

func TestNotesOnWhatMayHaveBeenMeant(t *testing.T) {
	a := market(t)
	const gaps = `"time_grain":"month","then":[{"select":["avg(n)"]}]`
	for _, c := range []struct{ request, note, amended string }{
		{`{"select":["nation.code","sum(item.quantity)"]}`, "nation is reached from maker", `{"select":["nation.code","sum(item.quantity)"],"via":["maker_to_nation"]}`},
		{`{"select":["sum(item.quantity)"],"time_grain":"year"}`, "taken from sale.placed_at", `{"select":["sum(item.quantity)"],"time_grain":"year","time_dimension":"sale.placed_at"}`},
		{`{"from":"item","select":["avg(sale.freight)"]}`, "counts each sale once, not once for each item", `{"select":["avg(sale.freight)"]}`},
		{`{"select":["sum(case when item.quantity > 0 then sale.freight end)"]}`, "once for each row that shares it", `{"select":["sum(item.quantity * sale.freight)"]}`},
		{`{"select":["buyers"],"where":"buyer.segment <> 'home'"}`, "whose buyer.segment is NULL", `{"select":["buyers"],"where":"buyer.segment is distinct from 'home'"}`},
		{`{"select":["buyers"],"where":"sale.freight <> 5"}`, "not exists(sale where", `{"from":"buyer","select":["buyers"],"where":"not exists(sale where freight = 5)"}`},
		{`{"select":["sum(sale.freight)"]}`, "The metric paid_freight sums sale.freight", `{"select":["sum(sale.freight)"],"where":"sale.status = 'open'"}`},
		{`{"select":["sales as n"],` + gaps + `}`, "set fill", `{"select":["sales as n"],"fill":true,` + gaps + `}`},
		{`{"select":["item.maker_id","sales as n"],"then":[{"select":["sum(n)"]}]}`, "may count twice", `{"select":["sale.status","sales as n"],"then":[{"select":["sum(n)"]}]}`},
		{`{"select":["sales"],"where":"sale.status = 'Paid'"}`, "matches no row", `{"select":["sales"],"where":"sale.status = 'paid'"}`},
		{`{"select":["maker.id"],"where":"maker.trade like '%retail%'"}`, "another case", `{"select":["maker.id"],"where":"maker.trade ilike '%retail%'"}`},
	} {
		wantText(t, a.Call(t, "query", c.request).Get("[notes,error]").Raw, c.note)
		wantFields(t, a.Call(t, "query", c.amended), "status", "success", "notes.#", "0")
	}
	near := a.Call(t, "get_metric", filtered("sales", "maker.trade", "contains", `"retail"`))
	wantText(t, near.Get("data.near_values").Raw, `"Retail"`)
}

func TestLittleStandsBesideTheRows(t *testing.T) {
	a := market(t)
	const mostBytes = 500 // under 150 tokens of JSON
	for _, request := range []string{
		`{"select":["sale.status","paid_freight"]}`,
		`{"select":["nation.code","sum(item.quantity)"],"time_grain":"month","time_dimension":"sale.placed_at"}`,
		`{"select":["buyer.id","buyer.segment"],"limit":5}`,
	} {
		env := a.Call(t, "query", request)
		if beside := len(env.Raw) - len(env.Get("data.rows").Raw) - len(env.Get("data.columns.#.name").Raw); beside > mostBytes || !env.Get("data.rows.0").Exists() {
			t.Errorf("%d bytes stand beside the rows in %s", beside, env.Raw)
		}
	}
}

func TestLongAnswersComeInPages(t *testing.T) {
	a := market(t)
	var ids []string
	for pages := 0; len(ids) < 30; pages++ {
		env := a.Call(t, "query", fmt.Sprintf(`{"select":["buyer.id","lpad('', 1000, 'é')"],"offset":%d}`, len(ids)))
		ids = append(ids, agenttest.Strings(env.Get("data.rows.#.0"))...)
		if cut := len(ids) < 30; len(env.Raw) > 18_000 || pages > 5 || cut != (env.Get("status").Str == "partial") || cut != env.Get("data.truncated").Bool() {
			t.Fatalf("page %d has %d bytes, and is %s", pages, len(env.Raw), env.Get("[status,notes,error]"))
		}
	}
	if got := "[" + strings.Join(ids, ",") + "]"; got != items(30, "#") {
		t.Errorf("the pages hold %s", got)
	}
	wantFields(t, a.Call(t, "query", `{"select":["buyer.id"],"limit":3}`), "status", "success", "data.row_count", "3")
}

func TestExpressionsCannotGetAtGuardedColumns(t *testing.T) {
	a := market(t)
	for _, column := range []string{"email", "password", "salary"} {
		for _, request := range []string{
			`{"select":["buyer.X"]}`,
			`{"select":["length(buyer.X::text)"]}`,
			`{"select":["buyer.id"],"order_by":["buyer.X"]}`,
			`{"select":["buyer.id"],"where":"buyer.X::text like '1%'"}`,
			`{"select":["buyer.id","rank() over (order by buyer.X)"]}`,
			`{"select":["first(buyer.id order by buyer.X)"]}`,
			`{"select":["string_agg(buyer.X::text, ',')"]}`,
			`{"select":["count(buyer.*) filter (where left(buyer.X::text, 1) = '1')"]}`,
			`{"let":["buyer.y = buyer.X"],"select":["buyer.y"]}`,
			`{"let":["nation.y = max(buyer.X)"],"select":["nation.y"]}`,
			`{"select":["sale.id"],"where":"exists(buyer where buyer.X::text > '2')"}`,
			`{"select":["buyer.id","buyer.X as y"],"then":[{"select":["id"],"where":"y::text > '2'"}]}`,
		} {
			wantRefused(t, a, strings.ReplaceAll(request, "X", column))
		}
	}
	all := a.Call(t, "query", `{"select":["buyer.*"],"limit":1}`)
	wantFields(t, all, "data.columns.#.name", `["id","nation_id","segment"]`)
	wantText(t, all.Get("notes").Raw, "may not be shown")
}

func TestHabitsOfSQLGetNoWrongNumber(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, `
		CREATE TABLE shipper (id int PRIMARY KEY, opened_on date);
		CREATE TABLE load (id int PRIMARY KEY, shipper_id int REFERENCES shipper, done_at timestamp);
		CREATE TABLE yard (port text, day date, boxes int, PRIMARY KEY (port, day));
		INSERT INTO shipper VALUES (1, '2024-01-01'), (2, '2024-01-01');
		INSERT INTO load VALUES (1, 1, '2026-01-05 12:00'), (2, NULL, NULL);
		INSERT INTO yard VALUES ('A', '2026-01-31', 5), ('A', '2026-02-28', 7)`),
		metric("stock", "sum", "yard.boxes", "snapshot: {take: last, per: [port]}")+"---\n{version: 1, name: calendar, time_zone: America/New_York, stored_time_zone: UTC}\n")

	wantRows(t, a, `{"select":["load.done_at at time zone 'UTC' at time zone 'Asia/Tokyo'"],"where":"load.id = 1"}`, "2026-01-05T21:00:00")
	for _, request := range []string{`{"select":["stock"],"where":"yard.day = '2026-01-31'"}`, `{"select":["yard.day","stock"]}`} {
		failure, _ := wantError(t, a, request, envelope.InvalidArgument)
		wantText(t, failure.Get("error.message").Str, "Use time_range")
	}
	wantText(t, a.Call(t, "get_metric", `{"name":"stock","group_by":["yard.day"]}`).Get("notes").Raw, "only pick among its last rows")
	for request, note := range map[string]string{
		`{"from":"load","select":["count(distinct shipper.id)"]}`:                      "even one with no load",
		`{"from":"load","select":["count(distinct shipper.id)"],"time_grain":"month"}`: "goes by shipper.opened_on, not by the time of load",
		`{"from":"shipper","select":["id","count(load.*)"]}`:                           "each load that has no shipper",
	} {
		wantText(t, a.Call(t, "query", request).Get("notes").Raw, note)
	}
}

func TestMetricsThatDifferOnlyInCaseStayApart(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, `CREATE TABLE item (id int PRIMARY KEY); INSERT INTO item VALUES (3), (4)`), `
--- {version: 1, name: Size, entity: item, measure: {agg: count, column: id}}
--- {version: 1, name: size, entity: item, measure: {agg: sum, column: id}}`)
	wantRows(t, a, `{"metrics":["Size","size"]}`, "2|7")
	wantRows(t, a, `{"select":["size","Size * 10 as tens"]}`, "7|20")
}

func TestAJoinHidesAnEntityInAnotherCase(t *testing.T) {
	t.Parallel()
	db := database(t, `CREATE TABLE box (id int PRIMARY KEY); CREATE TABLE lid (id int PRIMARY KEY, box_id int);
		INSERT INTO box VALUES (1), (2); INSERT INTO lid VALUES (7, 2)`)
	a := agenttest.New(t, db, `{version: 1, name: Box, binding: {single_table: box}, identity: id}
--- {version: 1, name: lid, binding: {single_table: lid}, identity: id}
--- {version: 1, name: box, source_entity: Box, target_entity: lid, on: [{source: id, target: box_id}]}`)
	wantRows(t, a, `{"from":"Box","select":["id"],"where":"exists(box as other where other.id > 1)"}`, "2")
	wantRows(t, a, `{"let":["Box.n = count(box.*)"],"select":["sum(Box.n)"]}`, "1")
}
