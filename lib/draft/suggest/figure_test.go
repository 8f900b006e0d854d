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
		CREATE TABLE dim_zone (zone_key int PRIMARY KEY, zone_id int, valid_from date, valid_to date);
		INSERT INTO dim_zone VALUES (1, 1, '2025-01-01', '2026-01-01'), (2, 1, '2026-01-01', '2050-01-01');
		CREATE TABLE plans (id int, valid_from date, valid_to date, PRIMARY KEY (id, valid_from));
		CREATE TABLE dim_coupon (coupon_key int PRIMARY KEY, coupon_id int, valid_from date, valid_to date);
		INSERT INTO dim_coupon VALUES (1, 1, '2025-01-01', '2026-01-01'), (2, 2, '2025-01-01', '2026-06-01'), (3, 3, '2025-01-01', NULL);
		CREATE TABLE contracts (id int PRIMARY KEY, contract_number int, customer_id int, valid_from date, valid_to date);
		INSERT INTO contracts VALUES (1, 7, 1, '2025-01-01', '2026-01-01'), (2, 7, 1, '2026-01-01', NULL);
		CREATE TABLE calls (id int, start_time date, end_time date, PRIMARY KEY (id, start_time));
		CREATE TABLE terms (id int PRIMARY KEY, start_date date, end_date date, is_current boolean)`).draft(t)
	expect(t, metrics(d), `
		product_count count(product_key) of product where product.is_current eq true
		orders_snapshot_count count(id) of orders_snapshot where orders_snapshot.dbt_valid_to is_null
		orders_total sum(total) of orders_snapshot where orders_snapshot.dbt_valid_to is_null
		store_count count(store_key) of store where store.effective_to is_null
		region_count count(region_key) of region where region.valid_to gte 2099-01-01
		plan_count count(id) of plan where plan.valid_to is_null
		active_contracts count(id) of contract active {valid_from valid_to}`)
	expect(t, facts(d), "orders_snapshot.total no sum")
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
	expect(t, metrics(d), `
		active_seats sum(active_seats) of account_daily per [account_id]
		open_orders sum(open_orders) of account_daily per [account_id]
		mrr sum(mrr) of mrr_daily per []
		quantity_on_hand sum(quantity_on_hand) of inventory_daily per [product_id warehouse_id]
		team_stats_seats sum(seats) of team_stats per [team_id]
		arr sum(arr) of arr per [account_id]`)
	expect(t, facts(d), `
		account_daily.active_seats no sum
		account_daily.open_orders no sum
		account_daily.active_user_count no sum
		mrr_daily.mrr no sum
		inventory_daily.quantity_on_hand no sum
		team_stats.seats no sum
		arr.arr no sum
		unsampled_monthly.mrr no sum
		repeated_daily.mrr no sum`)
}

func TestALevelByANumberedPeriodIsNeverSummed(t *testing.T) {
	d := load(t, `
		CREATE TABLE fact_inventory (date_key int, product_key int, on_hand_qty int, units_received int);
		CREATE TABLE fact_account (month_key int, account_key int, balance numeric, PRIMARY KEY (month_key, account_key));
		CREATE TABLE staffing (year int, month int, team text, headcount int, PRIMARY KEY (year, month, team));
		CREATE TABLE wallets (wallet_id int, day date, balance numeric, PRIMARY KEY (wallet_id, day));
		CREATE TABLE cars (id int PRIMARY KEY, year int, units_in_stock int)`).draft(t)
	expect(t, metrics(d), "wallet_balance sum(balance) of wallet per [wallet_id]")
	expect(t, facts(d), `
		inventory.on_hand_qty no sum
		account.balance no sum
		staffing.headcount no sum
		wallet.balance no sum`)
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
	expect(t, facts(d), `
		sale.order_total no sum
		posting.amount split [posting.currency_code posting.direction]
		posting.amount_usd in USD split [posting.direction]
		payout.amount split [payout.currency]
		wallet_fee.amount split [wallet.currency]
		delivery.quantity split [delivery.uom]
		meter_reading.odometer_km in km no sum
		meter_reading.reading_kwh in kWh no sum
		plan.amount_cents in cents`)
	expect(t, metrics(d), `
		revenue sum(sales_amount) of sale
		order_count count_distinct(order_number) of sale
		payout_amount sum(amount) of payout
		wallet_fee_amount sum(amount) of wallet_fee`)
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
	expect(t, metrics(d), `
		revenue sum(l_extendedprice * (1 - l_discount)) of line_item
		order_amount sum(o_totalprice) of order
		average_order_value avg(o_totalprice) of order
		gross_revenue sum(unitprice * qty) of invoice_line`)
}

func TestACurrencyIsFoundWhereverItLies(t *testing.T) {
	d := load(t, `
		CREATE TABLE wallets (id int PRIMARY KEY, currency text);
		CREATE TABLE pockets (id int PRIMARY KEY, wallet_id int REFERENCES wallets);
		CREATE TABLE goals (id int PRIMARY KEY, pocket_id int REFERENCES pockets, fee numeric);
		CREATE TABLE swaps (id int PRIMARY KEY, from_id int REFERENCES pockets, to_id int REFERENCES pockets, fee numeric);
		CREATE TABLE countries (id int PRIMARY KEY, iso text, money_code text);
		INSERT INTO countries VALUES (1, 'USA', 'USD'), (2, 'JPN', 'JPY'), (3, 'CHE', 'CHF');
		CREATE TABLE customers (id int PRIMARY KEY, email text, country_id int REFERENCES countries);
		CREATE TABLE bills (id int PRIMARY KEY, customer_id int REFERENCES customers, amount numeric);
		CREATE TABLE repairs (id int PRIMARY KEY, created_by int REFERENCES customers, cost numeric);
		CREATE TABLE holdings (id int PRIMARY KEY, asset text, amount numeric);
		INSERT INTO holdings VALUES (1, 'btc', 1), (2, 'usd', 1), (3, 'sol', 1);
		CREATE TABLE ads (id int PRIMARY KEY, placement text, cost numeric);
		INSERT INTO ads VALUES (1, 'ALL', 1), (2, 'TOP', 1)`).draft(t)
	expect(t, facts(d), `
		goal.fee split [wallet.currency]
		swap.fee no sum
		bill.amount split [country.money_code]
		holding.amount split [holding.asset]`)
}

func TestMoneyThatGoesBothWaysIsSplit(t *testing.T) {
	d := load(t, `
		CREATE TABLE operations (id int PRIMARY KEY, type text, amount numeric);
		INSERT INTO operations VALUES (1, 'Deposit', 100), (2, 'ATM withdrawal', 100);
		CREATE TABLE signed_operations (id int PRIMARY KEY, type text, amount numeric);
		INSERT INTO signed_operations VALUES (1, 'deposit', 100), (2, 'withdrawal', -100);
		CREATE TABLE transactions (id int PRIMARY KEY, type_id int, amount numeric);
		INSERT INTO transactions VALUES (1, 1, 100), (2, 2, 100);
		CREATE TABLE tolls (id int PRIMARY KEY, card_type text, payment_type text, amount numeric);
		INSERT INTO tolls VALUES (1, 'debit', 'debit card', 100), (2, 'credit', 'cash', 100)`).draft(t)
	expect(t, facts(d), `
		operation.amount split [operation.type]
		transaction.amount split [transaction.type_id]`)
}

func TestASumThatRepeatsItsParentsIsNotAdded(t *testing.T) {
	d := load(t, `
		CREATE TABLE loans (id int PRIMARY KEY, principal numeric);
		INSERT INTO loans VALUES (1, 100), (2, 70);
		CREATE TABLE borrowers (id int PRIMARY KEY, loan_id int REFERENCES loans, amount numeric, fee numeric);
		INSERT INTO borrowers VALUES (1, 1, 100, 5), (2, 1, 100, 5), (3, 2, 70, 70);
		CREATE TABLE guarantees (id int PRIMARY KEY, loan_id int REFERENCES loans, loan_principal numeric);
		CREATE TABLE subscriptions (id int PRIMARY KEY, amount numeric);
		INSERT INTO subscriptions VALUES (1, 9);
		CREATE TABLE renewals (id int PRIMARY KEY, subscription_id int REFERENCES subscriptions, amount numeric);
		INSERT INTO renewals VALUES (1, 1, 9), (2, 1, 9);
		CREATE VIEW wide AS SELECT b.id, b.fee, l.principal FROM borrowers b JOIN loans l ON l.id = b.loan_id`).draft(t)
	expect(t, facts(d), `
		borrower.amount no sum
		guarantee.loan_principal no sum
		wide.principal no sum`)
}

func TestRowsThatRunAreCountedWhileTheyDo(t *testing.T) {
	d := load(t, `
		CREATE TABLE subscription_periods (id int PRIMARY KEY, mrr_cents int, seats int, started_at timestamptz, cancelled_at timestamptz, ended_at timestamptz);
		CREATE TABLE employees (id int PRIMARY KEY, email text, hire_date date, termination_date date);
		CREATE TABLE meetings (id int PRIMARY KEY, starts_at timestamptz, ends_at timestamptz, seats int);
		CREATE TABLE leases (id int PRIMARY KEY, trial_start date, trial_end date)`).draft(t)
	expect(t, metrics(d), `
		mrr sum(mrr_cents) of subscription_period active {started_at ended_at}
		subscription_seats sum(seats) of subscription_period active {started_at ended_at}
		active_subscriptions count(id) of subscription_period active {started_at ended_at}
		headcount count(id) of employee active {hire_date termination_date}`)
	expect(t, facts(d), `
		subscription_period.mrr_cents in cents no sum
		subscription_period.seats no sum`)
}

func TestAShopGetsAFewMetrics(t *testing.T) {
	d := load(t, `
		CREATE TABLE products (id int PRIMARY KEY, price numeric(8,2), tax_rate real, units_in_stock int, weight_kg real, release_year int);
		CREATE TABLE orders (id int PRIMARY KEY, subtotal numeric, total numeric, ordered_at timestamptz, shipped_at timestamptz, deleted_at timestamptz);
		CREATE TABLE order_items (id int PRIMARY KEY, order_id int NOT NULL REFERENCES orders, product_id int REFERENCES products,
			unit_price numeric(8,2), quantity int, created_at timestamptz);
		CREATE TABLE payments (id int PRIMARY KEY, amount_cents bigint, paid_at timestamptz);
		CREATE TABLE purchase_orders (id int PRIMARY KEY, total numeric, ordered_at timestamptz);
		CREATE TABLE ledger_entries (id int PRIMARY KEY, amount numeric, balance_after bigint, created_at timestamptz);
		CREATE TABLE checkins (business_id int, day text, count int);
		CREATE TABLE password_reset_requests (id int PRIMARY KEY, attempts int)`).draft(t)
	expect(t, metrics(d), `
		revenue sum(total) of order
		average_order_value avg(total) of order
		order_item_revenue sum(unit_price * quantity) of order_item
		payment_amount sum(amount_cents) of payment
		purchase_order_amount sum(total) of purchase_order
		checkin_count sum(count) of checkin`)
	expect(t, facts(d), `
		product.tax_rate no sum
		product.weight_kg in kg
		order_item.unit_price no sum
		payment.amount_cents in cents
		ledger_entry.balance_after no sum`)
	for _, e := range d.Definitions.Entities {
		if (e.Where == "order.id is not null") != (e.Name == "order_item") {
			t.Errorf("%s has the condition %q", e.Name, e.Where)
		}
	}
}

func TestTimeColumns(t *testing.T) {
	d := load(t, `
		CREATE TABLE payments (id int PRIMARY KEY, created_at timestamptz, paid_at timestamptz, updated_at timestamptz);
		CREATE TABLE tickets (id int PRIMARY KEY, due_date date, created_at timestamptz, started_at timestamptz);
		CREATE TABLE employees (id int PRIMARY KEY, email text, birth_date date, hire_date date);
		CREATE TABLE films (id int PRIMARY KEY, last_update timestamptz);
		CREATE TABLE flights (id int PRIMARY KEY, departs_at timestamptz, arrives_at timestamptz);
		CREATE TABLE salesorderheader (id int PRIMARY KEY, orderdate date NOT NULL, duedate date, shipdate date, modifieddate date);
		CREATE TABLE salesorderdetail (id int PRIMARY KEY, salesorderid int REFERENCES salesorderheader, orderqty int, unitprice money, modifieddate date);
		CREATE TABLE carts (id int PRIMARY KEY, created_at timestamptz);
		CREATE TABLE cart_items (id int PRIMARY KEY, cart_id int REFERENCES carts, created_at timestamptz);
		CREATE TABLE appointments (id int PRIMARY KEY, created_at timestamptz, starts_at timestamptz);
		CREATE TABLE rooms (id int PRIMARY KEY, warehouse_load_date date);
		CREATE TABLE members (id int PRIMARY KEY, sspnsn_dt date);
		INSERT INTO members VALUES (1, NULL), (2, NULL), (3, '2026-01-01');
		CREATE TABLE dim_date (date_key int PRIMARY KEY, full_date date);
		CREATE TABLE fct_orders (id int PRIMARY KEY, ship_date_key int REFERENCES dim_date, order_date_key int REFERENCES dim_date)`).draft(t)
	expect(t, times(d), `
		payment paid_at
		ticket created_at
		employee hire_date
		film
		flight
		sales_order_header orderdate
		sales_order_detail order_date = sales_order_header.orderdate
		cart created_at
		cart_item cart_created_at = cart.created_at
		appointment starts_at
		room
		member
		date full_date
		order order_date = order_date.full_date`)
}

func TestShortNamesOfPeriodsAndVersions(t *testing.T) {
	d := load(t, `
		CREATE TABLE stocksnp AS SELECT date '2026-01-01' + n / 6 AS snp_dt, n % 3 AS itm_id, n % 2 AS whse_id, 5 AS qty FROM generate_series(0, 40) n;
		CREATE TABLE pipeline (as_of_date date, stage text, amount numeric);
		CREATE TABLE tills (week_ending date, branch_id int, bal numeric, overdue_amt numeric);
		CREATE TABLE week_tickets (id int PRIMARY KEY, price numeric, created_at timestamptz);
		CREATE TABLE d_vend AS SELECT n AS vend_sk, n / 2 AS vendor_id, date '2020-01-01' AS vld_frm_dt, n % 2 AS crnt_ind FROM generate_series(2, 9) n;
		CREATE TABLE shops AS SELECT n / 2 AS shop_id, (ARRAY[date '2021-01-01', '9999-12-31'])[n % 2 + 1] AS superseded FROM generate_series(2, 9) n;
		CREATE TABLE tips AS SELECT n AS id, 'EUR' AS cur FROM generate_series(1, 9) n`).draft(t)
	expect(t, metrics(d), `
		stocksnp_qty sum(qty) of stocksnp per [itm_id whse_id]
		pipeline_amount sum(amount) of pipeline per [stage]
		till_bal sum(bal) of till per [branch_id]
		overdue_amt sum(overdue_amt) of till per [branch_id]
		d_vend_count count(vend_sk) of d_vend where d_vend.crnt_ind eq 1
		shop_count count(shop_id) of shop where shop.superseded gte 2099-01-01`)
	expect(t, facts(d), `
		stocksnp.qty no sum
		pipeline.amount no sum
		till.bal no sum
		till.overdue_amt no sum`)
}

func TestUnlikeThingsAreKeptApart(t *testing.T) {
	d := load(t, `
		CREATE TABLE studios (id int PRIMARY KEY, currency text, cr_lmt numeric, max_price numeric, nightly_rate numeric,
			avg_fee numeric, tax_rate numeric, daily_churn_rate numeric, guest_limit int);
		CREATE TABLE fcst_lines AS SELECT 'v' || n % 2 AS vrsn_cd, 2.5 AS amount, 3 AS qty FROM generate_series(1, 9) n;
		CREATE TABLE drafts AS SELECT n % 2 AS version, 2.5 AS fee FROM generate_series(1, 9) n`).draft(t)
	expect(t, facts(d), `
		studio.cr_lmt split [studio.currency]
		studio.max_price split [studio.currency]
		studio.nightly_rate split [studio.currency] no sum
		studio.avg_fee split [studio.currency] no sum
		studio.tax_rate no sum
		studio.daily_churn_rate no sum
		fcst_line.amount split [fcst_line.vrsn_cd]
		fcst_line.qty split [fcst_line.vrsn_cd]`)
}

func TestACopyIsFoundHoweverTheRowsLie(t *testing.T) {
	d := load(t, `
		CREATE TABLE loans (id int PRIMARY KEY, principal numeric);
		INSERT INTO loans SELECT n, n FROM generate_series(1, 2500) n;
		CREATE TABLE signers (loan_id int REFERENCES loans, amount numeric, fee numeric);
		INSERT INTO signers SELECT id, principal, principal * turn FROM generate_series(1, 2) turn, loans ORDER BY turn, id;
		CREATE TABLE payoffs (loan_id int REFERENCES loans, amount numeric);
		INSERT INTO payoffs SELECT * FROM loans`).draft(t)
	expect(t, facts(d), "signer.amount no sum")
}
