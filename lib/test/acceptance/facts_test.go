package acceptance

import (
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

// ledger serves payments in two currencies and daily balances, with what the lines say of their columns.
func ledger(t *testing.T, payment, balance []string, metrics ...string) *agenttest.Agent {
	t.Helper()
	t.Parallel()
	a := serveKeys(t, database(t, `
		CREATE TABLE shop (id int PRIMARY KEY, title text);
		CREATE TABLE payment (id int PRIMARY KEY, shop_id int REFERENCES shop, currency text, amount int, fee int, items int, unit_price int);
		CREATE TABLE stock (shop_id int REFERENCES shop, day date, units int, PRIMARY KEY (shop_id, day));
		INSERT INTO shop VALUES (1, 'a'), (2, 'b');
		INSERT INTO payment VALUES (1, 1, 'EUR', 10, 1, 2, 5), (2, 1, 'JPY', 3000, 30, 3, 1000), (3, 2, 'EUR', 20, 2, 1, 20);
		INSERT INTO stock VALUES (1, '2026-01-01', 5), (1, '2026-01-02', 7), (2, '2026-01-01', 100)`), "")
	apply(t, a, append(metrics,
		entity("payment", "payment", "id", append([]string{"columns:"}, payment...)...),
		entity("stock", "stock", "[shop_id, day]", append([]string{"columns:"}, balance...)...))...)
	return a
}

func TestUnits(t *testing.T) {
	a := ledger(t, []string{"  amount: {unit: cents}", "  fee: {unit: cents}", "  net: {expr: amount - fee}", "  euros: {expr: amount / 100, unit: EUR}"}, nil,
		metric("takings", "sum", "payment.amount"), metric("payments", "count", "payment.id", "unit: payments"),
		document("name: margin", "formula: 100 * sum(payment.net) / takings", `unit: "%"`))
	for request, want := range map[string]string{
		`{"select":["payment.amount","payment.net","payment.euros","payment.amount * 2","payment.items"]}`:            `[["cents"],["cents"],["EUR"],[],[]]`,
		`{"select":["avg(payment.amount)","count(payment.amount)","takings","payments","margin"]}`:                    `[["cents"],[],["cents"],["payments"],["%"]]`,
		`{"let":["shop.net = sum(payment.net)"],"select":["shop.net"],"then":[{"select":["max(net)","count(net)"]}]}`: `[["cents"],[]]`,
		`{"metrics":["takings","payments","margin"]}`:                                                                 `[["cents"],["payments"],["%"]]`,
	} {
		wantFields(t, a.Call(t, agenttest.ToolOf(request), request), "data.columns.#.[unit]", want)
	}
}

// splitAnswers hold where payment.amount is split by currency, whoever says so.
func splitAnswers(t *testing.T, a *agenttest.Agent) {
	t.Helper()
	answers(t, a, []answer{
		{"an aggregate", `{"select":["sum(payment.amount)"]}`, "EUR|30; JPY|3000"},
		{"after the last group", `{"select":["shop.title","max(payment.amount)"]}`, "a|EUR|10; a|JPY|3000; b|EUR|20"},
		{"one value is left", `{"select":["sum(payment.amount)"],"where":"payment.currency = 'EUR'"}`, "30"},
		{"a count is whole", `{"select":["count(payment.amount)"]}`, "3"},
		{"an expression", `{"select":["sum(coalesce(payment.amount, 0) * 2)"]}`, "EUR|60; JPY|6000"},
		{"a computed column", `{"select":["sum(payment.net)"]}`, "EUR|27; JPY|2970"},
		{"a let", `{"let":["payment.twice = payment.amount * 2"],"select":["sum(payment.twice)"]}`, "EUR|60; JPY|6000"},
		{"a let of one value", `{"let":["shop.euros = sum(payment.amount) filter (where payment.currency = 'EUR')"],"select":["sum(shop.euros)"]}`, "30"},
		{"a stage", `{"select":["shop.title","sum(payment.amount) as paid"],"then":[{"select":["avg(paid)"]}]}`, "EUR|15; JPY|3000"},
		{"a stage over a listing", `{"select":["payment.id","payment.amount"],"then":[{"select":["sum(amount)"]}]}`, "EUR|30; JPY|3000"},
		{"said to have none", `{"select":["sum(payment.converted)"]}`, "50"},
	})
	wantMessage(t, a, `{"let":["shop.paid = sum(payment.amount)"],"select":["shop.paid"]}`, envelope.InvalidArgument, "payment.currency")
	wantFault(t, a, entity("shop", "shop", "id", "columns:", "  paid: {expr: sum(payment.amount)}"), ":4: entity shop: columns.paid.expr:", "payment.currency")
}

var fromAmount = []string{
	"  net: {expr: amount - fee}",
	"  converted: {expr: case when currency = 'JPY' then amount / 150 else amount end, split_by: []}",
}

func TestSplitOfAColumn(t *testing.T) {
	a := ledger(t, append([]string{"  amount: {split_by: [currency]}"}, fromAmount...), nil, metric("takings", "sum", "payment.amount"))
	splitAnswers(t, a)
	wantRows(t, a, `{"name":"takings"}`, "EUR|30; JPY|3000")
}

func TestSplitFromAMetric(t *testing.T) {
	a := ledger(t, fromAmount, nil, metric("takings", "sum", "payment.amount", "split_by: [currency]"))
	splitAnswers(t, a)
	apply(t, a, entity("payment", "payment", "id", "columns:", "  amount: {split_by: []}"))
	wantRows(t, a, `{"select":["sum(payment.amount)"]}`, "3030")
	wantRows(t, a, `{"name":"takings"}`, "EUR|30; JPY|3000")
}

// levelAnswers hold where stock.units does not add up, whoever says so.
func levelAnswers(t *testing.T, a *agenttest.Agent, advice string) {
	t.Helper()
	for _, request := range []string{
		`{"select":["sum(stock.units)"]}`,
		`{"select":["sum(coalesce(stock.units, 0) * 2)"]}`,
		`{"select":["sum(stock.pairs)"]}`,
		`{"select":["stock.day","sum(stock.units) over ()"]}`,
		`{"let":["stock.more = stock.units + 1"],"select":["sum(stock.more)"]}`,
		`{"let":["shop.units = sum(stock.units)"],"select":["shop.units"]}`,
		`{"select":["stock.units"],"then":[{"select":["sum(units)"]}]}`,
		`{"formulas":[{"name":"f","formula":"sum(stock.units)"}]}`,
	} {
		wantMessage(t, a, request, envelope.InvalidArgument, "stock.units is a level", advice)
	}
	answers(t, a, []answer{
		{"other aggregates", `{"select":["min(stock.units)","max(stock.units)"]}`, "5|100"},
		{"the last of each adds up", `{"select":["stock.shop_id","last(stock.units order by stock.day) as units"],"then":[{"select":["sum(units)"]}]}`, "107"},
	})
}

func TestColumnThatIsNotAdditive(t *testing.T) {
	a := ledger(t, []string{"  unit_price: {additive: false}"}, []string{"  units: {additive: false}", "  pairs: {expr: units / 2}"})
	levelAnswers(t, a, "Take its avg")
	wantMessage(t, a, `{"select":["sum(payment.unit_price)"]}`, envelope.InvalidArgument, "payment.unit_price is a level, a rate or a copy")
	wantRows(t, a, `{"select":["sum(payment.unit_price * payment.items)"]}`, "3030")
}

func TestLevelFromASnapshot(t *testing.T) {
	a := ledger(t, nil, []string{"  pairs: {expr: units / 2}"}, metric("in_stock", "sum", "stock.units", "snapshot: {take: last, per: [shop_id]}", "time_dimension: day"))
	levelAnswers(t, a, "use the metric in_stock")
	wantRows(t, a, `{"name":"in_stock"}`, "107")
	apply(t, a, entity("stock", "stock", "[shop_id, day]", "columns:", "  units: {additive: true}"))
	wantRows(t, a, `{"select":["sum(stock.units)"]}`, "112")
}
