package acceptance

import (
	"math"
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func sample(t *testing.T, name string) *pgtest.DB {
	t.Helper()
	path := sbtest.Shared(t, "data/samples/"+name+".sql.gz")
	db := pgtest.New(t)
	db.Load(t, path)
	return db
}

func wantAbout(t *testing.T, a *agenttest.Agent, request string, want, within float64) {
	t.Helper()
	env := a.Call(t, "get_metric", request)
	if got := env.Get("data.rows.0.@values.0"); math.Abs(got.Float()-want) > within {
		t.Errorf("%s\n got %s %s\nwant %v", request, got, env.Get("error"), want)
	}
}

func TestPagila(t *testing.T) {
	t.Parallel()
	db := sample(t, "pagila")
	a := serveKeys(t, db, metric("revenue", "sum", "payment.amount")+metric("top_payment", "max", "payment.amount")+
		metric("films", "count", "film.film_id")+metric("mean_length", "avg", "film.length")+
		metric("customers", "count_distinct", "customer.customer_id"))
	const toFilm = `"payment_to_rental","rental_to_inventory","inventory_to_film"`

	answers(t, a, []answer{
		{"the total", `{"name":"revenue"}`, "67416.51"},
		{"a row counts once in each group", grouped("films", "inventory.store_id"), "1|759; 2|762; null|42"},
		{"a join that serves a filter multiplies nothing", filtered("revenue", "actor.actor_id", "lte", "20"), "26701.7"},
		{"is_null finds unmatched rows", filtered("films", "inventory.inventory_id", "is_null", "null"), "42"},
		{"a distinct count crosses a to-many hop", grouped("customers", "rental.staff_id"), "1|599; 2|599"},
		{"via takes a longer path",
			`{"name":"revenue","group_by":["store.store_id"],"via":["payment_to_rental","rental_to_inventory","inventory_to_store"]}`, "1|33689.74; 2|33726.77"},
		{"via need not spell out the whole path",
			`{"name":"revenue","group_by":["store.store_id"],"via":["payment_to_rental","rental_to_inventory"]}`, "1|33689.74; 2|33726.77"},
		{"via need not fit every branch", `{"name":"revenue","group_by":["store.store_id","film.rating"],"via":["payment_to_staff"]}`,
			bySQL(t, db, `SELECT s.store_id, f.rating, sum(amount)::float8 FROM payment p JOIN staff s USING (staff_id) JOIN rental r USING (rental_id)
				JOIN inventory i USING (inventory_id) JOIN film f USING (film_id) GROUP BY 1, 2 ORDER BY 1, 2`)},
		{"an amount is not personal", `{"name":"top_payment"}`, "11.99"},
	})
	t.Run("an average takes each row once", func(t *testing.T) {
		wantAbout(t, a, filtered("mean_length", "inventory.store_id", "eq", "1"), 114.9486, 0.00005)
	})
	t.Run("groups that overlap say so", func(t *testing.T) {
		env := a.Call(t, "get_metric", grouped("revenue", "category.name"))
		wantFields(t, env, "status", "success", "data.groups_overlap", "true", `data.rows.#(group_col_0=="Foreign").revenue`, "10507.67")
		wantText(t, env.Get("notes").Raw, "do not add up to the total")
		wantFields(t, a.Call(t, "get_metric", grouped("revenue", "film.rating")), "status", "success", "data.groups_overlap", "false")
	})
	t.Run("a tie between paths is refused with each choice", func(t *testing.T) {
		failure, replay := wantError(t, a, grouped("revenue", "store.store_id"), envelope.AmbiguousPath)
		wantText(t, failure.Get("error.message").Str, "payment_to_customer", "payment_to_staff")
		wantFields(t, replay, "data.row_count", "2")
	})
	t.Run("via is checked even with no join", func(t *testing.T) {
		wantError(t, a, `{"name":"revenue","via":["nonsense"]}`, envelope.UnknownViaJoin)
	})
	t.Run("a bridge from list_joins works in via", func(t *testing.T) {
		bridge := a.Call(t, "list_joins", `{}`).Get(`data.#(via_junction=="film_category").name`).Str
		env := a.Call(t, "get_metric", `{"name":"revenue","group_by":["category.name"],"via":[`+toFilm+`,`+quote(bridge)+`]}`)
		wantFields(t, env, `data.rows.#(group_col_0=="Foreign").revenue`, "10507.67")
	})
	byCountry := func(t *testing.T, column string) {
		wantRows(t, a, `{"name":"revenue","group_by":["country.`+column+`"],"via":["payment_to_customer"],"limit":3}`,
			bySQL(t, db, `SELECT `+column+`, sum(amount)::float8 FROM payment JOIN customer USING (customer_id) JOIN address USING (address_id)
				JOIN city USING (city_id) JOIN country USING (country_id) GROUP BY 1 ORDER BY 1 LIMIT 3`))
	}
	t.Run("revenue by country", func(t *testing.T) { byCountry(t, "country") })
	t.Run("a join crosses addresses with contact blocked", func(t *testing.T) {
		apply(t, a, policy("contact"))
		byCountry(t, "country_id")
	})
}

func TestChinook(t *testing.T) {
	t.Parallel()
	db := sample(t, "chinook_quoted")
	a := serveKeys(t, db, metric("billed", "sum", "invoice.Total")+sumOf("sales", "invoice_line", "UnitPrice * Quantity")+
		metric("tracks", "count", "track.TrackId")+metric("employees", "count", "employee.EmployeeId")+
		sumOf("minutes", "track", "Milliseconds / 60000")+sumOf("bulk", "track", "Bytes * Milliseconds"))
	top := func(name, column string) string {
		return `{"name":"` + name + `","group_by":["` + column + `"],"order_by":[{"column":"` + name + `","direction":"desc"}],"limit":3}`
	}
	topBySQL := func(column string) string {
		return bySQL(t, db, `SELECT "`+column+`", sum("Total")::float8 FROM "Invoice" JOIN "Customer" USING ("CustomerId") GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3`)
	}

	answers(t, a, []answer{
		{"the total", `{"name":"billed"}`, "2328.6"},
		{"a join that serves a filter multiplies nothing", filtered("billed", "genre.Name", "eq", `"Rock"`), "1639.03"},
		{"the top person falls under NULL", grouped("employees", "employee_to_reports_to.Title"), "General Manager|2; IT Manager|2; Sales Manager|3; null|1"},
		{"a product of integers does not overflow", `{"name":"bulk"}`, bySQL(t, db, `SELECT sum("Bytes"::numeric * "Milliseconds") FROM "Track"`)},
		{"ne keeps NULL rows", filtered("tracks", "track.Composer", "ne", `"AC/DC"`), "3495"},
		{"not_in keeps NULL rows", filtered("tracks", "track.Composer", "not_in", `["AC/DC"]`), "3495"},
		{"sales by genre", top("sales", "genre.Name"), "Rock|826.65; Latin|382.14; Metal|261.36"},
		{"sales by country", top("sales", "customer.Country"), topBySQL("Country")},
		{"sales by city", top("sales", "customer.City"), topBySQL("City")},
		{"sales by billing country", top("billed", "invoice.BillingCountry"), topBySQL("BillingCountry")},
		{"sales by billing city", top("billed", "invoice.BillingCity"), topBySQL("BillingCity")},
		{"top customers by id", top("billed", "customer.CustomerId"), topBySQL("CustomerId")},
	})
	t.Run("a quotient of integers is not truncated", func(t *testing.T) { wantAbout(t, a, `{"name":"minutes"}`, 22979.634, 0.0005) })
	t.Run("NULL in a list is an error", func(t *testing.T) {
		wantError(t, a, filtered("tracks", "track.Composer", "not_in", `["AC/DC",null]`), envelope.InvalidArgument)
	})
	t.Run("quoted names work in every tool", func(t *testing.T) {
		wantFields(t, a.Call(t, "suggest_joins", `{"tables":["public.\"Invoice\"","public.Customer"]}`), "data.paths.0.hops", "1")
	})
	t.Run("names and addresses in any casing stay in", func(t *testing.T) {
		for _, column := range []string{"customer.FirstName", "customer.LastName", "customer.Email", "customer.Phone", "invoice.BillingAddress"} {
			wantRefused(t, a, grouped("billed", column))
		}
	})
	t.Run("quoting a table does not undo redaction", func(t *testing.T) {
		apply(t, a, policy("contact"))
		plain := a.Call(t, "describe_table", `{"qualified_name":"public.Customer"}`).Get("data")
		wantText(t, plain.Get("redacted_columns").Raw, `"Email"`, `"Phone"`, `"Address"`)
		wantFields(t, a.Call(t, "describe_table", `{"qualified_name":"public.\"Customer\""}`), "data", plain.Raw)
	})
}
