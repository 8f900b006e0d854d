package main

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/pgtest"
)

// A question is asked of query with unedited suggestions, and of Postgres.
type question struct{ ask, call, sql string }

var pagilaQuestions = []question{
	{
		"What was revenue in each month?",
		`{"select":["revenue"],"time_grain":"month"}`,
		`SELECT date_trunc('month', payment_date AT TIME ZONE 'UTC')::date, sum(amount) FROM payment GROUP BY 1 ORDER BY 1`,
	},
	{
		"Which five film categories earn the most?",
		`{"select":["category.name","revenue"],"order_by":["revenue desc"],"limit":5}`,
		`SELECT c.name, sum(amount) FROM payment JOIN rental USING (rental_id) JOIN inventory USING (inventory_id)
		 JOIN film_category USING (film_id) JOIN category c USING (category_id) GROUP BY 1 ORDER BY 2 DESC LIMIT 5`,
	},
	{
		"How do the stores compare on rentals and revenue?",
		`{"select":["inventory.store_id","count(rental.*)","revenue"]}`,
		`SELECT store_id, count(DISTINCT rental_id), sum(amount) FROM rental JOIN inventory USING (inventory_id)
		 LEFT JOIN payment USING (rental_id) GROUP BY 1 ORDER BY 1`,
	},
	{
		"From which five countries do customers pay the most?",
		`{"select":["country.country","revenue"],"via":["payment_customer"],"order_by":["revenue desc"],"limit":5}`,
		`SELECT country, sum(amount) FROM payment JOIN customer USING (customer_id) JOIN address USING (address_id)
		 JOIN city USING (city_id) JOIN country USING (country_id) GROUP BY 1 ORDER BY 2 DESC LIMIT 5`,
	},
	{
		"Who are the five best customers?",
		`{"select":["customer.customer_id","revenue"],"order_by":["revenue desc"],"limit":5}`,
		`SELECT customer_id, sum(amount) FROM payment GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5`,
	},
	{
		"How many different customers rented in each month?",
		`{"select":["count(distinct rental.customer_id)"],"time_grain":"month"}`,
		`SELECT date_trunc('month', rental_date AT TIME ZONE 'UTC')::date, count(DISTINCT customer_id) FROM rental GROUP BY 1 ORDER BY 1`,
	},
	{
		"Which films have the most rentals still out?",
		`{"select":["film.title","count(rental.*) as n"],"where":"rental.return_date is null","order_by":["n desc"],"limit":5}`,
		`SELECT title, count(*) FROM rental JOIN inventory USING (inventory_id) JOIN film USING (film_id)
		 WHERE return_date IS NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5`,
	},
	{
		"How long is a rental kept, by rating?",
		`{"select":["film.rating","avg(rental.return_date - rental.rental_date)"]}`,
		`SELECT rating, to_char(avg(return_date - rental_date), '"P"FMDD"DT"FMHH24"H"FMMI"M"FMSS.US"S"') FROM rental
		 JOIN inventory USING (inventory_id) JOIN film USING (film_id) GROUP BY 1 ORDER BY 1`,
	},
	{
		"How many films are not stocked in any store?",
		`{"select":["count(film.*)"],"where":"not exists(inventory)"}`,
		`SELECT count(*) FROM film WHERE film_id NOT IN (SELECT film_id FROM inventory)`,
	},
	{
		"How many films has each language, and what do they cost to rent?",
		`{"select":["language.name","count(film.*)","avg(film.rental_rate)"]}`,
		`SELECT l.name, count(*), avg(rental_rate) FROM film JOIN language l USING (language_id) GROUP BY 1 ORDER BY 1`,
	},
}

var chinookQuestions = []question{
	{
		"How have sales grown from year to year?",
		`{"select":["revenue","revenue / prior(revenue) - 1"],"time_grain":"year"}`,
		`SELECT date_trunc('year', "InvoiceDate")::date, sum("Total"), sum("Total") / lag(sum("Total")) OVER (ORDER BY min("InvoiceDate")) - 1
		 FROM "Invoice" GROUP BY 1 ORDER BY 1`,
	},
	{
		"Which five genres sold best in 2012, and what share did each have?",
		`{"select":["genre.Name","invoice_line_revenue","invoice_line_revenue / total(invoice_line_revenue) as share"],
		  "time_range":{"start":"2012-01-01","end":"2012-12-31"},"order_by":["share desc"],"limit":5}`,
		`SELECT g."Name", sum(l."UnitPrice" * "Quantity"), sum(l."UnitPrice" * "Quantity") / sum(sum(l."UnitPrice" * "Quantity")) OVER ()
		 FROM "InvoiceLine" l JOIN "Invoice" USING ("InvoiceId") JOIN "Track" USING ("TrackId") JOIN "Genre" g USING ("GenreId")
		 WHERE extract(year FROM "InvoiceDate") = 2012 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5`,
	},
	{
		"Which five artists sold the most tracks?",
		`{"select":["artist.Name","sum(invoice_line.Quantity) as n"],"order_by":["n desc"],"limit":5}`,
		`SELECT a."Name", sum("Quantity") FROM "InvoiceLine" JOIN "Track" USING ("TrackId") JOIN "Album" USING ("AlbumId")
		 JOIN "Artist" a USING ("ArtistId") GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5`,
	},
	{
		"What is the average invoice in the countries with 20 or more?",
		`{"select":["invoice.BillingCountry","avg(invoice.Total)","count(invoice.*) as n"],"having":"n >= 20"}`,
		`SELECT "BillingCountry", avg("Total"), count(*) FROM "Invoice" GROUP BY 1 HAVING count(*) >= 20 ORDER BY 1`,
	},
	{
		"How many customers has each support rep, and what did they spend?",
		`{"select":["support_rep.EmployeeId","count(customer.*)","revenue"]}`,
		`SELECT "SupportRepId", count(DISTINCT "CustomerId"), sum("Total") FROM "Customer" LEFT JOIN "Invoice" USING ("CustomerId") GROUP BY 1 ORDER BY 1`,
	},
	{
		"How many employees report to each kind of manager?",
		`{"select":["reports_to.Title","count(employee.*)"]}`,
		`SELECT m."Title", count(*) FROM "Employee" e LEFT JOIN "Employee" m ON m."EmployeeId" = e."ReportsTo" GROUP BY 1 ORDER BY 1`,
	},
	{
		"What did a buying customer spend in each year, on average?",
		`{"select":["revenue / count(distinct invoice.CustomerId)"],"time_grain":"year"}`,
		`SELECT date_trunc('year', "InvoiceDate")::date, sum("Total") / count(DISTINCT "CustomerId") FROM "Invoice" GROUP BY 1 ORDER BY 1`,
	},
	{
		"How many tracks of each media type have never sold?",
		`{"select":["media_type.Name","count(track.*)"],"where":"not exists(invoice_line)"}`,
		`SELECT m."Name", count(*) FROM "Track" JOIN "MediaType" m USING ("MediaTypeId")
		 WHERE "TrackId" NOT IN (SELECT "TrackId" FROM "InvoiceLine") GROUP BY 1 ORDER BY 1`,
	},
	{
		"Which five playlists run longest, in hours?",
		`{"select":["playlist.PlaylistId","playlist.Name","sum(track.Milliseconds) / 3600000 as hours"],"order_by":["hours desc"],"limit":5}`,
		`SELECT "PlaylistId", p."Name", sum("Milliseconds") / 3600000.0 FROM "Track" JOIN "PlaylistTrack" USING ("TrackId")
		 JOIN "Playlist" p USING ("PlaylistId") GROUP BY 1, 2 ORDER BY 3 DESC, 1 LIMIT 5`,
	},
	{
		"How many customers in the USA have bought jazz?",
		`{"select":["count(customer.*)"],"where":"customer.Country = 'USA' and genre.Name = 'Jazz'"}`,
		`SELECT count(DISTINCT "CustomerId") FROM "Customer" JOIN "Invoice" USING ("CustomerId") JOIN "InvoiceLine" USING ("InvoiceId")
		 JOIN "Track" USING ("TrackId") JOIN "Genre" g USING ("GenreId") WHERE "Country" = 'USA' AND g."Name" = 'Jazz'`,
	},
}

func TestOrdinaryQuestions(t *testing.T) {
	for dump, questions := range map[string][]question{"pagila": pagilaQuestions, "chinook_quoted": chinookQuestions} {
		t.Run(dump, func(t *testing.T) {
			t.Parallel()
			p := suggested(t, "samples/"+dump)
			p.checkCoverage(t)
			for _, q := range questions {
				answer, want := p.query(t, q.call), p.Rows(t, q.sql)
				if rows := answer.Get("data.rows"); len(want) == 0 || !slices.EqualFunc(rows.Array(), want, sameRow) {
					t.Errorf("%s\n got %s%s\nwant %v", q.ask, rows, answer.Get("error.message"), want)
				}
			}
		})
	}
}

// sameRow allows for the 15 digits that a quotient is given to.
func sameRow(row gjson.Result, want []string) bool {
	return slices.EqualFunc(row.Array(), want, func(got gjson.Result, want string) bool {
		if n, err := strconv.ParseFloat(want, 64); err == nil && got.Type == gjson.Number {
			return math.Abs(got.Num-n) <= 1e-13*math.Abs(n)
		}
		return got.Type == gjson.Null && want == "NULL" || got.Str == want
	})
}

func TestWarehouseQuestions(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `
		CREATE TABLE dim_product (product_key int PRIMARY KEY, product_id int, category text, list_price numeric(8,2), valid_from date, valid_to date, is_current boolean);
		INSERT INTO dim_product SELECT i, i % 20, 'toys', CASE WHEN i > 20 THEN 30 ELSE 10 END, '2025-01-01', CASE WHEN i <= 20 THEN date '2026-01-01' END, i > 20 FROM generate_series(1, 40) i;
		CREATE TABLE fct_sales (id int PRIMARY KEY, product_key int REFERENCES dim_product, amount numeric(8,2));
		INSERT INTO fct_sales VALUES (1, 1, 10), (2, 21, 30);
		CREATE TABLE fct_account_daily AS SELECT a AS account_id, date '2026-01-01' + d AS date_day, 10 AS active_seats, 1 AS clicks FROM generate_series(1, 5) a, generate_series(0, 30) d;
		CREATE TABLE fct_mrr_daily AS SELECT date '2026-01-01' + d AS date_day, 100 + d AS mrr FROM generate_series(0, 30) d`)
	p := index(t, db)
	p.must(t, p.stream, "sb-suggest")
	p.must(t, "", "sb-store", "apply")
	for call, want := range map[string][]string{
		`{"select":["product_count","avg(product.list_price) filter (where product.is_current)"]}`: {"20", "30"},
		`{"select":["product.category","revenue"]}`:                                                {"toys", "40"},
		`{"select":["active_seats","sum(account_daily.clicks)","mrr"],"time_grain":"month"}`:       {"2026-01-01", "50", "155", "130"},
	} {
		answer := p.query(t, call)
		if !slices.EqualFunc(answer.Get("data.rows").Array(), [][]string{want}, sameRow) {
			t.Errorf("%s\n got %s\nwant %v", call, answer, want)
		}
	}
}
