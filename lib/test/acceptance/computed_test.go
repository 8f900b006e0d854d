package acceptance

import (
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

func TestComputedColumnsOfTheYAML(t *testing.T) {
	a, db := serveFixture(t, "computed")
	const spend = `(SELECT coalesce(sum(total), 0) FROM kept o WHERE o.customer_id = c.id AND status = 'paid')`
	likeSQL(t, a, db, []answer{
		{"of the row", grouped("revenue", "order.size"),
			`SELECT CASE WHEN total < 5000 THEN 'small' ELSE 'large' END, sum(total) FROM kept WHERE status = 'paid' GROUP BY 1 ORDER BY 1`},
		{"in a filter", filtered("revenue", "order.channel", "eq", `"app"`),
			`SELECT sum(total) FROM kept WHERE status = 'paid' AND attributes ->> 'channel' = 'app'`},
		{"as a measure", `{"name":"sales"}`, `SELECT sum(quantity * price) FROM lines`},
		{"NULL where no row is joined", `{"select":["customer.label","count(order.*)"]}`,
			`SELECT CASE WHEN c.id IS NOT NULL THEN coalesce(tier, 'none') END, count(*) FROM kept o LEFT JOIN customers c ON c.id = customer_id GROUP BY 1 ORDER BY 1`},
		{"of a parent", `{"select":["order.tier","sum(line.amount)"]}`,
			`SELECT CASE WHEN c.id IS NOT NULL THEN coalesce(tier, 'none') END, sum(quantity * price)
			 FROM lines LEFT JOIN kept o ON o.id = order_id LEFT JOIN customers c ON c.id = customer_id GROUP BY 1 ORDER BY 1`},
		{"an aggregate is 0 of no rows", `{"select":["order.id","order.items"],"where":"order.id > 95"}`,
			`SELECT id, (SELECT coalesce(sum(quantity), 0) FROM lines WHERE order_id = o.id) FROM kept o WHERE id > 95 ORDER BY 1`},
		{"an aggregate is NULL where no row is joined", `{"from":"order","select":["id","customer.paid_orders"],"where":"id in (1, 13, 17)"}`,
			`SELECT o.id, CASE WHEN c.id IS NOT NULL THEN (SELECT count(*) FROM kept WHERE customer_id = c.id AND status = 'paid') END
			 FROM kept o LEFT JOIN customers c ON c.id = customer_id WHERE o.id IN (1, 13, 17) ORDER BY 1`},
		{"a metric, whatever the call's where", `{"from":"customer","select":["id","spend"],"where":"order.status = 'open'"}`,
			`SELECT id, ` + spend + ` FROM customers c WHERE id IN (SELECT customer_id FROM kept WHERE status = 'open') ORDER BY 1`},
		{"exists", `{"select":["customer.has_large","count(customer.*)"]}`,
			`SELECT EXISTS (SELECT FROM kept WHERE customer_id = c.id AND total >= 5000)::text, count(*) FROM customers c GROUP BY 1 ORDER BY 1`},
		{"a cohort", grouped("revenue", "customer.cohort"),
			`SELECT (SELECT date_trunc('month', min(placed_at), 'UTC')::date FROM kept WHERE customer_id = c.id), sum(total)
			 FROM kept o LEFT JOIN customers c ON c.id = customer_id WHERE status = 'paid' GROUP BY 1 ORDER BY 1`},
		{"a window over the entity's rows", filtered("revenue", "order.number", "eq", "2"),
			`SELECT sum(total) FROM (SELECT *, row_number() OVER (PARTITION BY customer_id ORDER BY placed_at) FROM kept) o WHERE row_number = 2 AND status = 'paid'`},
		{"a window over a metric", `{"select":["customer.id","customer.place"],"where":"customer.tier = 'gold'"}`,
			`SELECT id, rank FROM (SELECT *, rank() OVER (ORDER BY ` + spend + ` DESC) FROM customers c) c WHERE tier = 'gold' ORDER BY 1`},
		{"in a let", `{"let":["customer.large_items = sum(order.items) filter (where order.size = 'large')"],"select":["max(customer.large_items)"]}`,
			`SELECT sum(quantity) FROM lines JOIN kept o ON o.id = order_id JOIN customers c ON c.id = customer_id WHERE total >= 5000 GROUP BY c.id ORDER BY 1 DESC LIMIT 1`},
		{"as the time", `{"name":"revenue","time_grain":"month","time_dimension":"order.due_on"}`,
			`SELECT date_trunc('month', (placed_at AT TIME ZONE 'UTC')::date + 30)::date, sum(total) FROM kept WHERE status = 'paid' GROUP BY 1 ORDER BY 1`},
	})
}

func TestWhereAndTimeOfAnEntity(t *testing.T) {
	a, db := serveFixture(t, "computed")
	const month = `date_trunc('month', placed_at AT TIME ZONE 'UTC')::date`
	likeSQL(t, a, db, []answer{
		{"where reaches a parent", `{"select":["count(order.*)"]}`, `SELECT count(*) FROM kept`},
		{"where holds across a join", `{"from":"customer","select":["id","count(order.*)"],"where":"is_test"}`, `SELECT id, 0 FROM customers WHERE is_test ORDER BY 1`},
		{"where holds in exists", `{"from":"line","select":["count(*)"],"where":"not exists(order)"}`,
			`SELECT count(*) FROM lines WHERE order_id NOT IN (SELECT id FROM kept)`},
		{"time dates a metric", `{"name":"revenue","time_grain":"month"}`, `SELECT ` + month + `, sum(total) FROM kept WHERE status = 'paid' GROUP BY 1 ORDER BY 1`},
		{"time dates a child", `{"select":["sum(line.quantity)"],"time_grain":"month"}`,
			`SELECT ` + month + `, sum(quantity) FROM lines LEFT JOIN kept o ON o.id = order_id GROUP BY 1 ORDER BY 1`},
		{"time dates a formula", `{"formulas":[{"name":"f","formula":"prior(revenue)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-02-28"}}`,
			`SELECT '2026-02-01', sum(total) FROM kept WHERE status = 'paid' AND placed_at < '2026-02-01 00:00Z'`},
	})
	wantFields(t, a.Call(t, "describe_entity", `{"name":"order"}`), `data.columns.#(name=="deleted_at").sample_values`, "", `data.columns.#(name=="status").sample_values.#`, "2")
}

func TestExpressionsInMetrics(t *testing.T) {
	a, db := serveFixture(t, "computed")
	apply(t, a,
		sumOf("gold_sales", "line", "case when customer.tier = 'gold' then quantity * price end"),
		metric("large_orders", "count", "order.id", "where: exists(line where line.quantity = 4) and customer.label <> 'none'"),
		document("name: buyers", "formula: count(distinct order.customer_id)", "time_dimension: created_at", "time_grains: [month]"),
		document("name: per_item", "entity: order", "formula: round(sum(total) / sum(line.quantity), 2)", "where: status = 'paid'"),
		document("name: gold_revenue", "formula: revenue", "where: customer.tier = 'gold'"),
		document("name: by_channel", "formula: count(order.*)", "split_by: [order.channel]"))
	likeSQL(t, a, db, []answer{
		{"a measure reaches to-one", `{"name":"gold_sales"}`,
			`SELECT sum(quantity * price) FROM lines JOIN kept o ON o.id = order_id JOIN customers c ON c.id = customer_id WHERE tier = 'gold'`},
		{"where", `{"name":"large_orders"}`,
			`SELECT count(*) FROM kept o JOIN customers c ON c.id = customer_id WHERE tier IS NOT NULL AND o.id IN (SELECT order_id FROM lines WHERE quantity = 4)`},
		{"a formula has its own time", `{"name":"buyers","time_grain":"month"}`,
			`SELECT date_trunc('month', created_at AT TIME ZONE 'UTC')::date, count(DISTINCT customer_id) FROM kept GROUP BY 1 ORDER BY 1`},
		{"where narrows each aggregate", `{"name":"per_item"}`,
			`SELECT trim_scale(round(sum(total)::numeric / sum((SELECT sum(quantity) FROM lines WHERE order_id = o.id)), 2)) FROM kept o WHERE status = 'paid'`},
		{"where narrows a metric", `{"name":"gold_revenue"}`,
			`SELECT sum(total) FROM kept JOIN customers c ON c.id = customer_id WHERE status = 'paid' AND tier = 'gold'`},
		{"a formula is split", `{"name":"by_channel"}`, `SELECT attributes ->> 'channel', count(*) FROM kept GROUP BY 1 ORDER BY 1`},
	})
	wantError(t, a, `{"name":"buyers","time_grain":"day"}`, envelope.InvalidTimeGrain)
}

func TestDurationsInDefinitions(t *testing.T) {
	a, _ := serveFixture(t, "computed")
	mean := func(name, expression string) string {
		return document("name: "+name, "entity: order", "measure: {agg: avg, expression: "+quote(expression)+"}")
	}
	wantFault(t, a, mean("hours", "(completed_at - placed_at) / 3600"), "definitions.yaml:5: metric hours: measure.expression:", "interval '1 hour'")
	apply(t, a, mean("wait", "completed_at - placed_at"), mean("hours", "(completed_at - placed_at) / interval '1 hour'"),
		document("name: minutes", "formula: wait / interval '1 minute'"), document("name: round_trip", "formula: wait * 2"),
		document("name: seconds", "formula: extract(epoch from max(order.completed_at - order.placed_at))"))
	wantRows(t, a, `{"metrics":["wait","hours","minutes","round_trip","seconds"]}`, "PT2H|2|120|PT4H|7200")
}

func TestFaultsOfComputedColumns(t *testing.T) {
	a, _ := serveFixture(t, "computed")
	// The first of the lines is the third of its file.
	other := func(lines ...string) string { return entity("other", "public.orders", "id", lines...) }
	owner := join("owner", "other.customer_id", "customer.id")
	for _, c := range [][2]string{
		{other("columns:", "  a: {expr: a + 1}"), ":4: entity other: columns.a.expr: it depends on itself"},
		{other("columns:", "  a: {expr: b + 1}", "  b: {expr: a + 1}"), ":5: entity other: columns.b.expr: it depends on itself"},
		{other("columns:", "  a:", "    unit: x", "    expr: totl * 2"), ":6: entity other: columns.a.expr: other has no column totl (did you mean total?)"},
		{other("columns:", "  totl: {unit: x}"), ":4: entity other: columns.totl: public.orders has no column totl (did you mean total?)"},
		{other("columns:", "  total: {expr: id}"), ":4: entity other: columns.total: other has a column total already"},
		{other("columns:", "  total:", "    split_by:", "      - status", "      - curency"), ":7: entity other: columns.total.split_by.1: other has no column curency"},
		{other("columns:", "  a: {expr: sum(total)}"), "add over ()"},
		{other("columns:", "  a: {expr: status + 1}"), ":4: entity other: columns.a.expr:"},
		{other("columns:", "  a: {expr: order.total}") + owner, "one other can have several of order"},
		{other("where: order.total > 0") + owner, ":3: entity other: where: one other can have several of order"},
		{other("where: total"), ":3: entity other: where:"},
		{other("where: n = 1", "columns:", "  n: {expr: row_number() over (order by id)}"), ":3: entity other: where: a window"},
		{other("time: total"), ":3: entity other: time: other.total is integer, not a date or timestamp"},
		{entity("line", "public.lines", "id"), "this would break the stored metric sales: measure.column:"},
		{metric("revenue", "sum", "order.total", "where: customer.spend > 0"), "it depends on itself"},
	} {
		wantFault(t, a, c[0], c[1])
	}
}

func TestComputedColumnIsAsGuardedAsItsParts(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, `
		CREATE TABLE team (id int PRIMARY KEY, title text);
		CREATE TABLE employee (id int PRIMARY KEY, team_id int REFERENCES team, email text, password_hash text, salary int);
		INSERT INTO team VALUES (1, 'large'), (2, 'small');
		INSERT INTO employee SELECT i, 1 + i / 7, i || '@example.com', 'x', 1000 * i FROM generate_series(1, 8) i`), "")
	apply(t, a, entity("employee", "employee", "id", "columns:",
		`  domain: {expr: "split_part(email, '@', 2)"}`,
		`  same: {expr: domain}`,
		`  has_email: {expr: email is not null}`,
		`  locked: {expr: password_hash is null}`,
		`  monthly: {expr: salary / 10}`,
		`  place: {expr: rank() over (order by salary)}`,
	), entity("team", "team", "id", "columns:",
		`  contact: {expr: min(employee.email)}`,
		`  payroll: {expr: sum(employee.salary)}`,
		`  staff: {expr: count(employee.*)}`,
	))
	for _, request := range []string{
		`{"select":["employee.domain"]}`, `{"select":["employee.same","count(employee.*)"]}`, `{"select":["max(employee.domain)"]}`,
		`{"select":["count(employee.*)"],"where":"employee.domain like 'e%'"}`,
		`{"select":["count(employee.locked)"]}`, `{"select":["employee.id","employee.monthly"]}`, `{"select":["max(employee.monthly)"]}`,
		`{"select":["avg(employee.salary * 12)"]}`, `{"select":["count(employee.*)"],"where":"employee.email = 'a' or employee.email = 'b'"}`,
		`{"select":["employee.id","employee.place"]}`, `{"select":["team.contact"]}`, `{"select":["team.title","team.payroll"]}`,
	} {
		wantMessage(t, a, request, envelope.PIIBlocked)
	}
	answers(t, a, []answer{
		{"a count of personal values", `{"select":["count(distinct employee.domain)"]}`, "1"},
		{"a test for NULL", `{"select":["count(employee.*)"],"where":"employee.has_email"}`, "8"},
		{"which may be shown", `{"select":["employee.has_email"],"distinct":true}`, "true"},
		{"a share of an amount, from its cells", `{"select":["avg(employee.monthly)"]}`, "450"},
		{"a star leaves the guarded out", `{"select":["team.*"]}`, "1|large|6; 2|small|2"},
	})
}

func TestAWindowInAColumnSeesTheRowsThatAJoinLeavesOut(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `
		CREATE TABLE shop (id int PRIMARY KEY, size int); INSERT INTO shop VALUES (1, 30), (2, 20), (3, 10);
		CREATE TABLE sale (id int PRIMARY KEY, shop_id int); INSERT INTO sale VALUES (1, 1), (2, 3)`),
		entity("shop", "public.shop", "id", "columns: {place: {expr: rank() over (order by size desc)}}")+entity("sale", "public.sale", "id")+
			join("sale_shop", "sale.shop_id", "shop.id")+"where: shop.size < 25\n")
	wantRows(t, a, `{"from":"sale","select":["sale.id","shop.place"]}`, "1|null; 2|3")
}
