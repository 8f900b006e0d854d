package suggest_test

import (
	"slices"
	"strings"
	"testing"

	"sb/lib/draft/suggest"
)

func TestVersions(t *testing.T) {
	d := load(t, `
		CREATE TABLE dim_product (product_key int PRIMARY KEY, product_id int, list_price numeric(8,2), valid_from date, valid_to date, is_current boolean);
		CREATE TABLE orders_snapshot (id int, total numeric(8,2), ordered_at date, dbt_scd_id text, dbt_valid_from timestamp, dbt_valid_to timestamp);
		CREATE TABLE dim_store (store_key int PRIMARY KEY, store_id int, effective_from date, effective_to date);
		INSERT INTO dim_store VALUES (1, 1, '2025-01-01', '2026-01-01'), (2, 1, '2026-01-01', NULL);
		CREATE TABLE dim_region (region_key int PRIMARY KEY, region_id int, valid_from date, valid_to date);
		INSERT INTO dim_region VALUES (1, 1, '2025-01-01', '2026-01-01'), (2, 1, '2026-01-01', '9999-12-31');
		CREATE TABLE dim_zone (zone_key int PRIMARY KEY, zone_id int, valid_from date, valid_to date);
		INSERT INTO dim_zone VALUES (1, 1, '2025-01-01', '2026-01-01'), (2, 1, '2026-01-01', '2050-01-01');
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
		region_count count(region_key) where region.valid_to gte 2099-01-01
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
	expect(t, skipped(d), "metrics of public.dim_zone")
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

func TestALevelByANumberedPeriodIsNeverSummed(t *testing.T) {
	d := load(t, `
		CREATE TABLE fact_inventory (date_key int, product_key int, on_hand_qty int, units_received int);
		CREATE TABLE fact_account (month_key int, account_key int, balance numeric, PRIMARY KEY (month_key, account_key));
		CREATE TABLE staffing (year int, month int, team text, headcount int, PRIMARY KEY (year, month, team));
		CREATE TABLE wallets (wallet_id int, day date, balance numeric, PRIMARY KEY (wallet_id, day));
		CREATE TABLE cars (id int PRIMARY KEY, year int, units_in_stock int)`).draft(t)
	expect(t, metrics(d, false), `
		total_inventory_units_received sum(units_received)
		closing_wallet_balance sum(balance) at wallet.day per [wallet_id]
		total_car_units_in_stock sum(units_in_stock)
		avg_car_units_in_stock avg(units_in_stock)`)
	expect(t, skipped(d), `
		column public.fact_inventory.on_hand_qty
		column public.fact_account.balance
		column public.staffing.headcount`)
}

// sums lists the metrics that add something up.
func sums(d *suggest.Draft) []string {
	return slices.DeleteFunc(metrics(d, false), func(line string) bool { return strings.Contains(line, " avg(") })
}

func TestNoSumIsMeaningless(t *testing.T) {
	d := load(t, `
		CREATE TABLE fct_sales (order_number text, line_number int, sales_amount numeric, order_total numeric);
		CREATE TABLE postings (id int PRIMARY KEY, direction text, currency_code text, amount numeric, amount_usd numeric);
		INSERT INTO postings VALUES (1, 'debit', 'EUR', 1, 1), (2, 'credit', 'JPY', 1, 1);
		CREATE TABLE payouts (id int PRIMARY KEY, currency text, amount numeric);
		INSERT INTO payouts VALUES (1, 'EUR', 1), (2, 'EUR', 1);
		CREATE TABLE wallets (id int PRIMARY KEY, currency text);
		CREATE TABLE purses (id int PRIMARY KEY, wallet_id int REFERENCES wallets);
		CREATE TABLE wallet_fees (id int PRIMARY KEY, purse_id int REFERENCES purses, amount numeric);
		CREATE TABLE deliveries (id int PRIMARY KEY, uom text, quantity numeric);
		INSERT INTO deliveries VALUES (1, 'kg', 1), (2, 'each', 1);
		CREATE TABLE meter_readings (id int PRIMARY KEY, odometer_km int, reading_kwh numeric);
		CREATE TABLE plans (id int PRIMARY KEY, amount_cents int)`).draft(t)
	expect(t, sums(d), `
		total_sales_amount sum(sales_amount)
		sale_distinct_order_count count_distinct(order_number)
		total_posting_amount sum(amount) split [posting.currency_code posting.direction]
		total_posting_amount_usd sum(amount_usd) split [posting.direction]
		total_payout_amount sum(amount) split [payout.currency]
		total_wallet_fee_amount sum(amount) split [wallet.currency]
		total_delivery_quantity sum(quantity) split [delivery.uom]`)
	expect(t, skipped(d), "column public.fct_sales.order_total")
}

func TestPrefixesRunTogetherNamesAndDiscounts(t *testing.T) {
	d := load(t, `
		CREATE TABLE orders (o_orderkey int PRIMARY KEY, o_totalprice numeric, o_orderdate date);
		CREATE TABLE lineitem (l_orderkey int REFERENCES orders, l_extendedprice numeric, l_discount numeric NOT NULL, l_tax numeric);
		CREATE TABLE invoicelines (id int PRIMARY KEY, unitprice numeric, qty int, discount numeric, taxamt numeric);
		CREATE TABLE cart_lines (id int PRIMARY KEY, priceeach numeric, quantityordered int, discount_percent numeric);
		INSERT INTO cart_lines SELECT i, 100, 1, 0.5 FROM generate_series(1, 20) i;
		INSERT INTO lineitem SELECT NULL, 100, 0.05, 0.08 FROM generate_series(1, 20);
		INSERT INTO invoicelines SELECT i, 100, 1, 5, 8 FROM generate_series(1, 20) i`).draft(t)
	expect(t, joins(d.Definitions.Joins), "line_item_order line_item>order [{l_orderkey o_orderkey}]")
	expect(t, sums(d), `
		order_total_price sum(o_totalprice) at order.o_orderdate
		total_line_item_extended_price sum(l_extendedprice) at order.o_orderdate
		total_line_item_net_value sum(l_extendedprice * (1 - l_discount)) at order.o_orderdate
		total_invoice_line_gross_value sum(unitprice * qty)
		total_cart_line_gross_value sum(priceeach * quantityordered)
		total_cart_line_quantity_ordered sum(quantityordered)
		total_invoice_line_qty sum(qty)
		total_invoice_line_tax_amt sum(taxamt)`)
}

func TestACurrencyIsFoundOnlyByOneShortPath(t *testing.T) {
	d := load(t, `
		CREATE TABLE wallets (id int PRIMARY KEY, currency text);
		CREATE TABLE pockets (id int PRIMARY KEY, wallet_id int REFERENCES wallets);
		CREATE TABLE goals (id int PRIMARY KEY, pocket_id int REFERENCES pockets);
		CREATE TABLE steps (id int PRIMARY KEY, goal_id int REFERENCES goals, fee numeric);
		CREATE TABLE perks (id int PRIMARY KEY, step_id int REFERENCES steps, fee numeric);
		CREATE TABLE swaps (id int PRIMARY KEY, from_id int REFERENCES pockets, to_id int REFERENCES pockets, fee numeric)`).draft(t)
	expect(t, metrics(d, false), `
		total_step_fee sum(fee) split [wallet.currency]
		avg_step_fee avg(fee) split [wallet.currency]
		total_perk_fee sum(fee)
		avg_perk_fee avg(fee)
		total_swap_fee sum(fee)
		avg_swap_fee avg(fee)`)
	for _, m := range d.Definitions.Metrics {
		if m.Name == "total_swap_fee" && !strings.Contains(m.Description, "Currencies are not converted") {
			t.Errorf("two paths to a currency give no warning: %s", m.Description)
		}
	}
}
