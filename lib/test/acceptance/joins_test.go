package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

func TestJoinsAndArithmetic(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, testdata(t, "shop.sql")), strings.Join([]string{
		metric("spent", "sum", "purchase.total"), metric("purchases", "count", "purchase.id"), metric("itemised", "sum", "line.amount"),
		metric("refunded", "sum", "refund.amount"), metric("stock", "sum", "product.stock"), metric("units", "sum", "sale.units"),
		metric("sales", "count", "sale.id"), metric("shops", "count", "shop.id"), metric("firms", "count", "firm.id"),
		metric("trips", "count", "trip.id"), metric("headcount", "count", "employee.id"), metric("tickets", "count", "ticket.id"),
		metric("ids", "sum", "account.Id"), metric("selected", "sum", "account.select"), metric("weight", "sum", "box.weight"),
		entity("own_shipment", "shipment", "id", "filters: [{column: tenant_id, op: eq, value: 1}]"),
		join("shipment_purchase", "own_shipment.purchase_id", "purchase.id"),
		entity("box", "box", "[a, b]"),
		document("name: box_shelf", "source_entity: box", "target_entity: shelf", "on: [{source: a, target: aisle}, {source: b, target: bay}]"),
	}, ""))
	byCountry := func(formula string) string {
		return `{"formulas":[{"name":"f","formula":"` + formula + `"}],"group_by":["client.country"]}`
	}

	answers(t, a, []answer{
		{"a total is not added once for each line", `{"metrics":["spent","itemised"],"filters":[{"column":"purchase.id","op":"eq","value":1}]}`, "100|100"},
		{"a metric on the many side changes no other", `{"metrics":["stock","units"],"group_by":["product.region"]}`, "north|210|7"},
		{"a count crosses a junction", grouped("firms", "seller.team"), "red|1"},
		{"two children are aggregated apart", `{"metrics":["spent","refunded"],"group_by":["client.id"],"limit":1}`, "1|100|400"},
		{"a parent with no children counts none", `{"metrics":["shops","sales"],"group_by":["shop.id"],"limit":3}`, "1|1|2; 2|1|1; 3|1|0"},
		{"the NULL group of two metrics is one row", `{"metrics":["spent","refunded"],"group_by":["client.country"]}`, "DE|3|0; FR|100|400; null|5|2"},
		{"unmatched rows stay", grouped("spent", "client.country"), "DE|3; FR|100; null|5"},
		{"an entity's filter stays inside the joined side", grouped("purchases", "own_shipment.carrier"), "dhl|1; null|2"},
		{"two roles of a table differ", grouped("trips", "trip_to_pickup.label", "trip_to_dropoff.label"), "A|B|1"},
		{"a self-join has its own alias", grouped("headcount", "employee_to_manager.id"), "1|2; 2|1; null|1"},
		{"ne keeps NULL rows", filtered("purchases", "purchase.status", "ne", `"a"`), "2"},
		{"a ratio is neither truncated nor aborted", byCountry("spent / refunded"), "DE|null; FR|0.25; null|2.5"},
		{"a missing side is zero in a formula", byCountry("spent - refunded"), "DE|3; FR|-300; null|3"},
		{"every name is quoted", `{"name":"selected","time_grain":"month","time_dimension":"account.createdAt"}`, "2026-01-01|7"},
		{"a composite key is one join", grouped("weight", "shelf.label"), "y|10; z|20"},
	})
	t.Run("a table with two roles needs one named", func(t *testing.T) {
		failure, _ := wantError(t, a, grouped("trips", "zone.label"), envelope.AmbiguousJoin)
		wantText(t, failure.Get("error.message").Str, "trip_to_pickup", "trip_to_dropoff")
	})
	t.Run("values are listed from their own table", func(t *testing.T) {
		wantFields(t, a.Call(t, "describe_column", `{"qualified_name":"shop.kind"}`), "data.sample_values.#", "8")
		wantFields(t, a.Call(t, "get_metric", grouped("shops", "shop.kind")), "data.row_count", "8")
	})
	t.Run("an integer that a double cannot hold is text", func(t *testing.T) {
		wantFields(t, a.Call(t, "get_metric", grouped("ids", "account.Id")), "data.rows", `[{"group_col_0":"9007199254740993","ids":"9007199254740993"}]`)
		wantRows(t, a, filtered("selected", "account.Id", "eq", "9007199254740993"), "7")
		wantRows(t, a, filtered("selected", "account.Id", "eq", "9007199254740992"), "0")
	})
	t.Run("only a cut result is marked", func(t *testing.T) {
		const tickets = `{"name":"tickets","group_by":["ticket.id"],"limit":200`
		wantFields(t, a.Call(t, "get_metric", tickets+`}`), "status", "partial", "data.truncated", "true", "data.row_count", "200", "data.offset", "200")
		wantFields(t, a.Call(t, "get_metric", tickets+`,"offset":1}`), "status", "success", "data.truncated", "false", "data.row_count", "200")
	})
	t.Run("a composite foreign key pairs its columns", func(t *testing.T) {
		wantFields(t, a.Call(t, "suggest_joins", `{"tables":["box","shelf"]}`),
			"data.paths.0.edges.#", "1", "data.paths.0.edges.0.left_columns", `["a","b"]`, "data.paths.0.edges.0.right_columns", `["aisle","bay"]`)
	})
}

func TestRowSecurityIsNotTakenForAnEmptyTable(t *testing.T) {
	t.Parallel()
	db := database(t, `CREATE TABLE tasks (id int PRIMARY KEY); INSERT INTO tasks VALUES (1), (2); ALTER TABLE tasks ENABLE ROW LEVEL SECURITY;
		CREATE VIEW open_tasks WITH (security_invoker) AS SELECT * FROM tasks`)
	reader := db.Role(t, "reader")
	db.Exec(t, `GRANT SELECT ON tasks, open_tasks TO reader`)
	definitions := entity("task", "tasks", "id") + metric("tasks", "count", "task.id") +
		entity("open_task", "open_tasks", "id") + metric("open_tasks", "count", "open_task.id")
	owner, limited := agenttest.New(t, db, definitions), agenttest.New(t, db, definitions, func(o *serve.Options) { o.Connection = reader })
	for _, name := range []string{"tasks", "open_tasks"} {
		request := `{"name":"` + name + `"}`
		wantFields(t, owner.Call(t, "get_metric", request), "status", "success", "data.rows.0."+name, "2")
		wantFields(t, limited.Call(t, "get_metric", request), "status", "degraded", "degradation_reason", "row_security", "data.rows.0."+name, "0")
	}
}

func TestAJoinThatIsWrittenInWhereIsNotTakenForAFilter(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `
		CREATE TABLE zone (id int PRIMARY KEY); INSERT INTO zone VALUES (1), (2);
		CREATE TABLE trip (id int PRIMARY KEY, start_id int, end_id int); INSERT INTO trip VALUES (1, 1, 1), (2, 1, 2), (3, 1, 2)`),
		entity("zone", "public.zone", "id")+entity("trip", "public.trip", "id")+
			join("trip_start", "trip.start_id", "zone.id")+"default: true\n"+join("trip_end", "trip.end_id", "zone.id"))
	const trips = `{"select":["zone.id","count(trip.*)"],"where":%q}`
	_, replay := wantError(t, a, fmt.Sprintf(trips, "zone.id = trip.end_id"), envelope.AmbiguousPath)
	wantFields(t, replay, "data.rows", "[[1,1],[2,2]]")
	wantRows(t, a, fmt.Sprintf(trips, "zone.id = trip.start_id"), "1|3")
	wantRows(t, a, fmt.Sprintf(trips, "trip_start.id = trip.end_id"), "1|1")
}
