package suggest_test

import (
	"strings"
	"testing"
)

func TestVersions(t *testing.T) {
	d := load(t, `
		CREATE TABLE dim_product (product_key int PRIMARY KEY, product_id int, list_price numeric(8,2), valid_from date, valid_to date, is_current boolean);
		CREATE TABLE orders_snapshot (id int, total numeric(8,2), ordered_at date, dbt_scd_id text, dbt_valid_from timestamp, dbt_valid_to timestamp);
		CREATE TABLE dim_store (store_key int PRIMARY KEY, store_id int, effective_from date, effective_to date);
		INSERT INTO dim_store VALUES (1, 1, '2025-01-01', '2026-01-01'), (2, 1, '2026-01-01', NULL);
		CREATE TABLE dim_region (region_key int PRIMARY KEY, region_id int, valid_from date, valid_to date);
		INSERT INTO dim_region VALUES (1, 1, '2025-01-01', '2026-01-01'), (2, 1, '2026-01-01', '9999-12-31');
		CREATE TABLE plans (id int, valid_from date, valid_to date, PRIMARY KEY (id, valid_from));
		CREATE TABLE dim_coupon (coupon_key int PRIMARY KEY, coupon_id int, valid_from date, valid_to date);
		INSERT INTO dim_coupon VALUES (1, 1, '2025-01-01', '2026-01-01'), (2, 2, '2025-01-01', '2026-06-01'), (3, 3, '2025-01-01', NULL);
		CREATE TABLE contracts (id int PRIMARY KEY, contract_number int, customer_id int, valid_from date, valid_to date);
		INSERT INTO contracts VALUES (1, 7, 1, '2025-01-01', '2026-01-01'), (2, 7, 1, '2026-01-01', NULL);
		CREATE TABLE calls (id int, start_time date, end_time date, PRIMARY KEY (id, start_time));
		CREATE TABLE terms (id int PRIMARY KEY, start_date date, end_date date, is_current boolean)`).draft(t)
	expect(t, metrics(d, true), `
		product_count count(product_key) where product.is_current eq true
		orders_snapshot_count count(id) at orders_snapshot.ordered_at where orders_snapshot.dbt_valid_to is_null
		store_count count(store_key) where store.effective_to is_null
		plan_count count(id) where plan.valid_to is_null
		coupon_count count(coupon_key) at coupon.valid_from
		contract_count count(id) at contract.valid_from
		call_count count(id) at call.start_time
		term_count count(id) at term.start_date`)
	expect(t, metrics(d, false), `
		avg_product_list_price avg(list_price) where product.is_current eq true
		orders_snapshot_total sum(total) at orders_snapshot.ordered_at where orders_snapshot.dbt_valid_to is_null
		avg_orders_snapshot_total avg(total) at orders_snapshot.ordered_at where orders_snapshot.dbt_valid_to is_null
		avg_call_days_to_end avg(end_time - start_time) at call.start_time
		avg_term_days_to_end avg(end_date - start_date) at term.start_date`)
	expect(t, skipped(d), "metrics of public.dim_region")
	if all := strings.Join(entities(d), "\n"); strings.Contains(all, "where") {
		t.Errorf("an entity hides old versions from the facts that refer to them:\n%s", all)
	}
}

func TestPeriods(t *testing.T) {
	d := load(t, `
		CREATE TABLE fct_account_daily (account_id int, date_day date, active_seats int, open_orders int,
			orders int, clicks int, seats_added int, item_count int, active_user_count int);
		CREATE TABLE fct_mrr_daily (date_day date, mrr numeric, new_mrr numeric);
		CREATE TABLE fct_inventory_daily (product_id int, warehouse_id int, snapshot_date date, quantity_on_hand int, units_sold int);
		CREATE TABLE team_stats (team_id int, date date, seats int, visits int, PRIMARY KEY (team_id, date));
		CREATE TABLE daily_sales (store_id int, day date, quantity int);
		CREATE TABLE bookings (guest_id int, date date, seats int, PRIMARY KEY (guest_id, date));
		CREATE TABLE fct_arr (account_id int, plan_id int, month date, arr numeric);
		INSERT INTO fct_arr SELECT a, m, make_date(2026, m, 1), 5 FROM generate_series(1, 4) a, generate_series(1, 3) m;
		CREATE TABLE unsampled_monthly (account_id int, plan_id int, month date, mrr numeric);
		CREATE TABLE repeated_daily (date_day date, mrr numeric);
		INSERT INTO repeated_daily VALUES ('2026-01-01', 1), ('2026-01-01', 2)`).draft(t)
	expect(t, metrics(d, false), `
		closing_account_daily_active_seats sum(active_seats) at account_daily.date_day per [account_id]
		closing_account_daily_open_orders sum(open_orders) at account_daily.date_day per [account_id]
		total_account_daily_orders sum(orders) at account_daily.date_day
		total_account_daily_clicks sum(clicks) at account_daily.date_day
		total_account_daily_seats_added sum(seats_added) at account_daily.date_day
		closing_mrr_daily_mrr sum(mrr) at mrr_daily.date_day per []
		total_mrr_daily_new_mrr sum(new_mrr) at mrr_daily.date_day
		closing_inventory_daily_quantity_on_hand sum(quantity_on_hand) at inventory_daily.snapshot_date per [product_id warehouse_id]
		total_inventory_daily_units_sold sum(units_sold) at inventory_daily.snapshot_date
		closing_team_stats_seats sum(seats) at team_stats.date per [team_id]
		total_team_stats_visits sum(visits) at team_stats.date
		total_daily_sale_quantity sum(quantity) at daily_sale.day
		total_booking_seats sum(seats) at booking.date
		closing_arr sum(arr) at arr.month per [account_id]`)
	expect(t, skipped(d), `
		column public.fct_account_daily.item_count
		column public.fct_account_daily.active_user_count
		column public.unsampled_monthly.mrr
		column public.repeated_daily.mrr`)
}

func TestUndatedMetricsSaySo(t *testing.T) {
	d := load(t, `
		CREATE TABLE films (id int PRIMARY KEY, rental_rate numeric(4,2), last_update timestamptz);
		CREATE TABLE copies (id int PRIMARY KEY, film_id int REFERENCES films);
		CREATE TABLE tasks (id int PRIMARY KEY, due_date date);
		CREATE TABLE rentals (id int PRIMARY KEY, rental_date date, last_update timestamptz)`).draft(t)
	var got []string
	for _, m := range d.Definitions.Metrics {
		_, warning, _ := strings.Cut(m.Description, ". ")
		got = append(got, strings.TrimSpace(m.Name+" "+warning))
	}
	expect(t, got, `
		film_count It has no date: by last_update, a period holds only the rows that were changed in it.
		avg_film_rental_rate It has no date: by last_update, a period holds only the rows that were changed in it.
		copy_count It has no date of its own: to see it over time, choose a related row's as time_dimension.
		task_count Its only date is due_date, which need not be when anything happened.
		rental_count`)
}
