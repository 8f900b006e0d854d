package acceptance

import (
	"strings"
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

const caseless = `CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);`

// productJoin stands in for a foreign key, which Postgres 18 refuses where only one side is caseless.
var productJoin = join("sale_product", "sale.product", "product.code")

func TestKeysAreComparedAsTheirForeignKeyDoes(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, caseless+`
		CREATE TABLE product (code text PRIMARY KEY);
		CREATE TABLE brand (code text COLLATE caseless PRIMARY KEY);
		CREATE TABLE depot (code text COLLATE "C" PRIMARY KEY);
		CREATE TABLE sale (id int PRIMARY KEY, amount int, product text COLLATE caseless,
			brand text, depot text COLLATE "POSIX" REFERENCES depot);
		INSERT INTO product VALUES ('ab'), ('AB');
		INSERT INTO brand VALUES ('Acme');
		INSERT INTO depot VALUES ('n');
		INSERT INTO sale VALUES (1, 100, 'ab', 'acme', 'n'), (2, 10, 'AB', 'ACME', 'n')`),
		productJoin+join("sale_brand", "sale.brand", "brand.code")+
			metric("revenue", "sum", "sale.amount")+metric("products", "count", "product.code")+metric("brands", "count", "brand.code"))
	answers(t, a, []answer{
		{"a looser reference matches one product", grouped("revenue", "product.code"), "AB|10; ab|100"},
		{"and does so from the product's side", filtered("products", "sale.amount", "eq", "100"), "1"},
		{"a looser key matches every spelling", grouped("revenue", "brand.code"), "Acme|110"},
		{"and counts the brand once", grouped("brands", "sale.depot"), "n|1"},
		{"two exact collations do not conflict", grouped("revenue", "depot.code"), "n|110"},
		{"contains finds the rows", filtered("revenue", "sale.product", "contains", `"b"`), "100"},
		{"so does starts_with", filtered("revenue", "sale.product", "starts_with", `"A"`), "10"},
		{"eq is the column's own", filtered("revenue", "sale.product", "eq", `"Ab"`), "110"},
	})
	missed := a.Call(t, "get_metric", filtered("revenue", "brand.code", "eq", `"a cute acme product"`))
	wantFields(t, missed, `data.near_values.brand\.code`, `["Acme"]`)
}

func TestAPaddedKeyIsComparedAsItsForeignKeyDoes(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, `
		CREATE TABLE depot (code char(4) PRIMARY KEY, size int);
		CREATE TABLE sale (id int PRIMARY KEY, depot text REFERENCES depot);
		INSERT INTO depot VALUES ('n', 7);
		INSERT INTO sale VALUES (1, 'n'), (2, 'n ')`), "")
	wantRows(t, a, `{"select":["depot.size","count(sale.*)"]}`, "7|2")
}

func TestACollationThatTheCatalogLacksIsDrift(t *testing.T) {
	t.Parallel()
	db := database(t, caseless+`
		CREATE TABLE product (code text PRIMARY KEY);
		CREATE TABLE sale (id int PRIMARY KEY, amount int, product text);
		INSERT INTO product VALUES ('ab'), ('AB');
		INSERT INTO sale VALUES (1, 100, 'ab'), (2, 10, 'AB')`)
	a := serveKeys(t, db, productJoin+metric("revenue", "sum", "sale.amount"))
	wantRows(t, a, grouped("revenue", "product.code"), "AB|10; ab|100")
	db.Exec(t, "ALTER TABLE sale ALTER product TYPE text COLLATE caseless")
	wantError(t, a, grouped("revenue", "product.code"), envelope.SchemaDrift)
	a.Reindex(t)
	wantRows(t, a, grouped("revenue", "product.code"), "AB|10; ab|100")
}

func TestCitextOutsideTheSearchPath(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, `
		CREATE SCHEMA extensions;
		CREATE EXTENSION citext SCHEMA extensions;
		CREATE DOMAIN coupon_code AS extensions.citext;
		CREATE TABLE coupon (code extensions.citext PRIMARY KEY, kind text);
		CREATE TABLE purchase (id int PRIMARY KEY, total int, coupon coupon_code REFERENCES coupon);
		INSERT INTO coupon VALUES ('SAVE10', 'percent'), ('bulk', 'fixed');
		INSERT INTO purchase VALUES (1, 100, 'save10'), (2, 10, 'BULK')`),
		metric("revenue", "sum", "purchase.total")+metric("coupons", "count", "coupon.code")+metric("first_code", "min", "coupon.code"))
	answers(t, a, []answer{
		{"a join", grouped("revenue", "coupon.kind"), "fixed|10; percent|100"},
		{"the way back", filtered("coupons", "purchase.id", "is_null", "null"), "0"},
		{"eq", filtered("revenue", "purchase.coupon", "eq", `"Save10"`), "100"},
		{"not_in", filtered("revenue", "purchase.coupon", "not_in", `["Save10","x"]`), "10"},
		{"a range", filtered("revenue", "coupon.code", "lt", `"c"`), "10"},
		{"contains", filtered("revenue", "purchase.coupon", "contains", `"AVE"`), "100"},
		{"min", `{"metrics":["first_code","revenue"]}`, "bulk|110"},
	})
}

func TestARangeOverDatesOrNumbersKeptAsText(t *testing.T) {
	t.Parallel()
	var open []string
	for _, column := range []string{"dmy", "iso", "stamp", "mixed", "size", "zip", "value"} {
		open = append(open, "entry."+column+": {sensitivity: public}")
	}
	a := agenttest.New(t, database(t, `
		CREATE TABLE entry (id int PRIMARY KEY, dmy text, iso varchar(10), stamp text, mixed text, size text, zip char(7), kind text, value text);
		INSERT INTO entry VALUES
			(1, '31/01/2026', '2026-01-31', '2026-01-31 09:00', '2026-01-31', '9', '01000', 'due', '2026-01-31'),
			(2, '01/02/2026', '2026-02-01', '2026-02-01 09:00', 'n/a', '10', '20000', 'due', '2026-02-01'),
			(3, NULL, '', NULL, NULL, NULL, 'none', 'colour', 'red')`),
		entity("entry", "entry", "id")+metric("entries", "count", "entry.id")+
			metric("recent", "count", "entry.id", "filters: [{column: dmy, op: gte, value: 2026-02-01}]")+policy("", open...))
	for request, cause := range map[string]string{
		filtered("entries", "entry.dmy", "gte", `"2026-02-01"`): "entry.dmy is text",
		filtered("entries", "entry.dmy", "gte", `"01/02/2026"`): "entry.dmy is text",
		`{"name":"recent"}`: "31/01/2026 comes after 2026-02-01",
		filtered("entries", "entry.mixed", "gte", `"2026-02-01"`):                          "entry.mixed is text",
		filtered("entries", "entry.iso", "lt", `"2026-02-01"`):                             "entry.iso is text",   // the blank would count as early
		filtered("entries", "entry.stamp", "lte", `"2026-02-01"`):                          "entry.stamp is text", // the day's own rows would not count
		`{"select":["entries"],"where":"entry.dmy between '01/01/2026' and '31/01/2026'"}`: "entry.dmy is text",
		`{"select":["entry.kind","max(entry.size) as most"],"having":"most > '9'"}`:        "9 comes after 10",
		filtered("entries", "entry.dmy", "gte", `"Feb 1, 2026"`):                           "entry.dmy is text",
		filtered("entries", "entry.stamp", "gte", `"2026-02-01T00:00:00+09:00"`):           "entry.stamp is text",
		filtered("entries", "entry.size", "gte", `"10"`):                                   "9 comes after 10",
	} {
		failure, _ := wantError(t, a, request, envelope.InvalidArgument)
		wantText(t, failure.Get("error.message").Str, cause)
	}
	answers(t, a, []answer{
		{"ISO dates sort as text", filtered("entries", "entry.iso", "gte", `"2026-02-01"`), "1"},
		{"so do their times", filtered("entries", "entry.stamp", "lt", `"2026-02"`), "1"},
		{"so do numbers of one width", filtered("entries", "entry.zip", "lte", `"10000"`), "1"},
		{"words are compared as ever", filtered("entries", "entry.kind", "gte", `"d"`), "2"},
		{"rows that another filter drops have no say", `{"name":"entries","filters":[
			{"column":"entry.kind","op":"eq","value":"due"},{"column":"entry.value","op":"gte","value":"2026-02-01"}]}`, "1"},
	})
	if message := a.Call(t, "get_metric", `{"name":"recent"}`).Get("error.message").Str; strings.Contains(message, "01/02") {
		t.Errorf("the refusal quotes a row: %s", message)
	}
}
