package suggest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sb/lib/catalog"
	"sb/lib/draft/suggest"
	"sb/lib/index/introspect"
	"sb/lib/index/tagger"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/source"
	"sb/lib/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A fixture is a real database with its tagged catalog.
type fixture struct {
	*pgtest.DB
	source *source.DB
	cat    *catalog.Catalog
}

func load(t *testing.T, sql string) *fixture {
	t.Helper()
	f := &fixture{DB: pgtest.New(t)}
	var err error
	if f.source, err = source.Open(f.URL); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.source.Close)
	f.change(t, sql)
	return f
}

func (f *fixture) change(t *testing.T, sql string) {
	t.Helper()
	f.Exec(t, sql)
	var err error
	if f.cat, err = introspect.Run(t.Context(), f.source, introspect.Options{}); err != nil {
		t.Fatal(err)
	}
	tagger.Tag(f.cat)
}

func (f *fixture) draft(t *testing.T) *suggest.Draft {
	t.Helper()
	d := suggest.FromCatalog(f.cat, suggest.Options{})
	if faults := model.Check(f.cat, d.Definitions); faults != nil {
		t.Errorf("faults: %v", faults)
	}
	return d
}

// expect compares lines, in any order.
func expect(t *testing.T, got []string, want string) {
	t.Helper()
	var lines []string
	for line := range strings.Lines(want) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(lines)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func filters(fs []semantic.Filter) (s string) {
	for _, f := range fs {
		s += strings.TrimRight(fmt.Sprintf(" where %s %s %s", f.Column, f.Op, strings.Join(f.Values, ",")), " ")
	}
	return s
}

func entities(d *suggest.Draft) (lines []string) {
	for _, e := range d.Definitions.Entities {
		lines = append(lines, fmt.Sprintf("%s %s %v%s", e.Name, e.Table, e.Identity, filters(e.Filters)))
	}
	return lines
}

func joins(js []*semantic.Join) (lines []string) {
	for _, j := range js {
		line := fmt.Sprintf("%s %s>%s %v", j.Name, j.Source, j.Target, j.On)
		if j.Cardinality != semantic.ManyToOne {
			line += " " + string(j.Cardinality)
		}
		if j.Default {
			line += " default"
		}
		lines = append(lines, line)
	}
	return lines
}

// metrics lists the counts of rows, or else all the others.
func metrics(d *suggest.Draft, counts bool) (lines []string) {
	for _, m := range d.Definitions.Metrics {
		if (m.Measure.Agg == semantic.Count) != counts {
			continue
		}
		line := fmt.Sprintf("%s %s(%s%s)", m.Name, m.Measure.Agg, m.Measure.Column, m.Measure.Expression)
		if m.TimeDimension != (semantic.Ref{}) {
			line += " at " + m.TimeDimension.String()
		}
		if m.Snapshot != nil {
			line += fmt.Sprint(" per ", m.Snapshot.Per)
		}
		if m.SplitBy != nil {
			line += fmt.Sprint(" split ", m.SplitBy)
		}
		lines = append(lines, line+filters(m.Filters))
	}
	return lines
}

func skipped(d *suggest.Draft) (lines []string) {
	for _, s := range d.Skipped {
		lines = append(lines, s.What)
	}
	return lines
}

func TestEntityNames(t *testing.T) {
	names := [][2]string{
		{"people", "person"}, {"addresses", "address"}, {"statuses", "status"}, {"warehouses", "warehouse"},
		{"categories", "category"}, {"movies", "movie"}, {"analyses", "analysis"}, {"news", "news"}, {"shelves", "shelf"},
		{`"InvoiceLines"`, "invoice_line"}, {`"Order Details"`, "order_detail"}, {"s3_objects", "s3_object"},
		{"tbl_vendors", "vendor"}, {"dim_product", "product"}, {"fact_visits", "visit"}, {"t_shirts", "t_shirt"},
		{"lines_of_business", "line_of_business"}, {`"2024 budgets"`, "budgets_2024"}, {`"?!"`, "record"},
		{"ciudades", "ciudad"}, {`"Bestellungen"`, "bestellung"}, {`"订单"`, "订单"},
		{"users", "user"}, {"crm.users", "crm_user"}, {"crm.leads", "crm_lead"}, {"hr.leads", "hr_lead"}, {"hr.jobs", "job"},
		{"dim_account", "dim_account"}, {"fct_account", "fct_account"}, {`"Tag"`, "tag"}, {"tag", "tag_2"},
		{"posts", "post"}, {"posts_users", "post_user"}, {strings.Repeat("x", 63), strings.Repeat("x", 63)},
	}
	sql := "CREATE SCHEMA crm; CREATE SCHEMA hr; CREATE TABLE kunden (kunde_id int PRIMARY KEY);"
	want := "kunde"
	for _, n := range names {
		sql += "CREATE TABLE " + n[0] + " (id int PRIMARY KEY);"
		want += "\n" + n[1]
	}
	d := load(t, sql).draft(t)
	var got []string
	for _, e := range d.Definitions.Entities {
		got = append(got, e.Name)
	}
	expect(t, got, want)
	if d.Skipped != nil || len(d.Definitions.Metrics) != len(got) {
		t.Errorf("%d counts for %d entities; skipped %v", len(d.Definitions.Metrics), len(got), d.Skipped)
	}
}

func TestIdentityAndDeletion(t *testing.T) {
	d := load(t, `
		CREATE TABLE coupons (note text UNIQUE, code text NOT NULL UNIQUE, deleted_at timestamptz);
		CREATE TABLE clicks (click_id bigint, page_id int, is_deleted boolean);
		CREATE TABLE readings (sensor_id int NOT NULL, taken_at timestamptz, deleted smallint NOT NULL);
		CREATE TABLE posts (id int PRIMARY KEY, active boolean, archived_at date, user_deleted boolean, deleted_by int, delete_at date);
		CREATE TABLE tags (id int PRIMARY KEY, deleted_at timestamp NOT NULL DEFAULT 'epoch');
		CREATE TABLE teams (id int PRIMARY KEY, deleted_at timestamp);
		INSERT INTO teams VALUES (1, NULL), (2, 'epoch'), (3, now());
		CREATE TABLE logs (id int PRIMARY KEY);
		CREATE TABLE logs_2024 () INHERITS (logs);
		CREATE TABLE schema_migrations (version text PRIMARY KEY);
		CREATE VIEW live_posts AS SELECT id AS post_id FROM posts WHERE active;
		CREATE VIEW post_summary AS SELECT active, count(*) FROM posts GROUP BY 1;
		CREATE MATERIALIZED VIEW unready AS SELECT id FROM posts WITH NO DATA`).draft(t)
	expect(t, entities(d), `
		coupon public.coupons [code] where coupon.deleted_at is_null
		click public.clicks [click_id] where click.is_deleted ne true
		reading public.readings [sensor_id taken_at] where reading.deleted eq 0
		post public.posts [id]
		tag public.tags [id] where tag.deleted_at lt 1971-01-01
		team public.teams [id]
		log public.logs [id]
		live_post public.live_posts [post_id]`)
	expect(t, skipped(d), `
		table public.logs_2024
		table public.schema_migrations
		view public.post_summary
		materialized view public.unready`)
	for _, e := range d.Definitions.Entities {
		if declared := slices.Contains([]string{"post", "log"}, e.Name); declared != (e.Inference == semantic.FromConstraint) {
			t.Errorf("%s rests on %s", e.Name, e.Inference)
		}
	}
}

func TestJoins(t *testing.T) {
	d := load(t, `
		CREATE TABLE addresses (id int PRIMARY KEY);
		CREATE TABLE languages (id int PRIMARY KEY);
		CREATE TABLE employees (id int PRIMARY KEY, manager_id int REFERENCES employees, created_by int REFERENCES employees);
		CREATE TABLE badges (employee_id int PRIMARY KEY REFERENCES employees, created_by int REFERENCES employees);
		CREATE TABLE items (id int PRIMARY KEY, parent_id int REFERENCES items,
			language_id int NOT NULL REFERENCES languages, original_language_id int REFERENCES languages);
		CREATE TABLE orders (id int PRIMARY KEY, item_id int REFERENCES items, employee_id int NOT NULL REFERENCES employees,
			approver_id int REFERENCES employees, shipping_address_id int REFERENCES addresses, billing_address_id int REFERENCES addresses);
		CREATE TABLE order_items (order_id int REFERENCES orders, n int, PRIMARY KEY (order_id, n));
		CREATE TABLE returns (order_id int, n int, FOREIGN KEY (order_id, n) REFERENCES order_items, FOREIGN KEY (n, order_id) REFERENCES order_items (n, order_id));
		CREATE VIEW item_orders AS SELECT i.id AS item, o.id FROM orders o JOIN items i ON i.id = o.item_id`).draft(t)
	expect(t, joins(d.Definitions.Joins), `
		manager employee>employee [{manager_id id}]
		employee_created_by employee>employee [{created_by id}]
		badge_employee badge>employee [{employee_id id}] one_to_one default
		badge_created_by badge>employee [{created_by id}]
		parent_item item>item [{parent_id id}]
		item_language item>language [{language_id id}] default
		original_language item>language [{original_language_id id}]
		order_to_item order>item [{item_id id}]
		order_employee order>employee [{employee_id id}]
		approver order>employee [{approver_id id}]
		shipping_address order>address [{shipping_address_id id}]
		billing_address order>address [{billing_address_id id}]
		order_item_order order_item>order [{order_id id}]
		return_order_item return>order_item [{n n} {order_id order_id}]
		item_order_order item_order>order [{id id}]`)
}

func TestQuantities(t *testing.T) {
	f := load(t, `
		CREATE TABLE products (id int PRIMARY KEY, price numeric(8,2), unit_cost numeric(8,2), tax_rate real, units_in_stock int,
			release_year int, position int, latitude float8, status int, max_quantity int, ean numeric(13), payment_type int, secret_score int);
		CREATE TABLE orders (id int PRIMARY KEY, total numeric(8,2), ordered_at timestamptz, shipped_at timestamptz, deleted_at timestamptz);
		CREATE TABLE order_items (id int PRIMARY KEY, order_id int NOT NULL REFERENCES orders, product_id int REFERENCES products,
			unit_price numeric(8,2), quantity int, created_at timestamptz);
		CREATE TABLE account_balances (account_id int, day date, balance numeric(12,2), PRIMARY KEY (account_id, day));
		CREATE TABLE ledger_entries (id int PRIMARY KEY, amount_cents bigint, balance_after bigint, created_at timestamptz);
		CREATE VIEW wide AS SELECT i.id, i.quantity, o.total FROM order_items i JOIN orders o ON o.id = i.order_id`)
	secret := catalog.ColumnID{Schema: "public", Table: "products", Column: "secret_score"}
	stored := &semantic.Policy{Overrides: []semantic.Override{{Column: secret, Tag: catalog.Tag{Sensitivity: catalog.PII}}}}
	d := suggest.FromCatalog(f.cat, suggest.Options{Guard: policy.NewGuard(f.cat, policy.Rules{Stored: stored})})
	expect(t, metrics(d, false), `
		avg_product_price avg(price)
		avg_product_unit_cost avg(unit_cost)
		avg_product_tax_rate avg(tax_rate)
		total_product_units_in_stock sum(units_in_stock)
		avg_product_units_in_stock avg(units_in_stock)
		order_total sum(total) at order.ordered_at
		avg_order_total avg(total) at order.ordered_at
		avg_order_time_to_ship avg(shipped_at - ordered_at) at order.ordered_at
		total_order_item_value sum(unit_price * quantity) at order.ordered_at where order.id not_null
		total_order_item_quantity sum(quantity) at order.ordered_at where order.id not_null
		avg_order_item_unit_price avg(unit_price) at order.ordered_at where order.id not_null
		closing_account_balance sum(balance) at account_balance.day per [account_id]
		total_ledger_entry_amount_cents sum(amount_cents) at ledger_entry.created_at
		avg_ledger_entry_amount_cents avg(amount_cents) at ledger_entry.created_at
		total_wide_quantity sum(quantity)`)
	expect(t, skipped(d), `
		column public.products.secret_score
		column public.ledger_entries.balance_after`)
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
		CREATE TABLE appointments (id int PRIMARY KEY, created_at timestamptz, starts_at timestamptz);
		CREATE TABLE rooms (id int PRIMARY KEY, warehouse_load_date date);
		CREATE TABLE members (id int PRIMARY KEY, sspnsn_dt date);
		INSERT INTO members VALUES (1, NULL), (2, NULL), (3, '2026-01-01');
		CREATE TABLE dim_date (date_key int PRIMARY KEY, full_date date);
		CREATE TABLE fct_orders (id int PRIMARY KEY, ship_date_key int REFERENCES dim_date, order_date_key int REFERENCES dim_date)`).draft(t)
	expect(t, metrics(d, true), `
		payment_count count(id) at payment.paid_at
		ticket_count count(id) at ticket.created_at
		employee_count count(id) at employee.hire_date
		film_count count(id)
		flight_count count(id)
		sales_order_header_count count(id) at sales_order_header.orderdate
		sales_order_detail_count count(id) at sales_order_header.orderdate
		appointment_count count(id) at appointment.starts_at
		room_count count(id)
		member_count count(id)
		date_count count(date_key) at date.full_date
		order_count count(id) at order_date.full_date`)
}

func TestVet(t *testing.T) {
	f := load(t, `
		CREATE TABLE stores (id int PRIMARY KEY, region text);
		CREATE TABLE clerks (id int PRIMARY KEY, store_id int REFERENCES stores, email text, ssn text);
		CREATE TABLE sales (id int PRIMARY KEY, clerk_id int REFERENCES clerks, shop int, buyer text)`)
	existing := f.draft(t).Definitions
	metric := func(name, entity string, agg semantic.Agg, column string) *semantic.Metric {
		return &semantic.Metric{Header: semantic.Header{Name: name}, Entity: entity, Measure: semantic.Measure{Agg: agg, Column: column}}
	}
	formula := func(name, formula string) *semantic.Metric {
		return &semantic.Metric{Header: semantic.Header{Name: name}, Formula: formula}
	}
	join := func(name, column, target, key string) *semantic.Join {
		return &semantic.Join{Header: semantic.Header{Name: name}, Source: "sale", Target: target, On: []semantic.JoinKey{{Source: column, Target: key}}}
	}
	north := metric("north", "sale", semantic.Count, "id")
	north.Filters = []semantic.Filter{{Column: semantic.Ref{Owner: "store", Column: "region"}, Op: semantic.Eq, Values: []string{"N"}}}
	existing.Metrics = append(existing.Metrics, north)

	kept, dropped := suggest.Vet(f.cat, nil, existing, &semantic.Definitions{
		Joins: []*semantic.Join{join("short_cut", "shop", "store", "id"), join("by_ssn", "buyer", "clerk", "ssn")},
		Metrics: []*semantic.Metric{
			metric("shops", "sale", semantic.CountDistinct, "shop"), formula("per_shop", "sale_count / shops"),
			metric("Sale_Count", "sale", semantic.Count, "id"), metric("a b", "sale", semantic.Count, "id"),
			metric("mode", "sale", "mode", "id"), metric("leak", "clerk", semantic.Max, "email"),
			metric("lost", "sale", semantic.Sum, "nothing"), formula("stranded", "lost * 2"),
		},
	})
	expect(t, metrics(&suggest.Draft{Definitions: kept}, false), "per_shop ()\nshops count_distinct(shop)")
	expect(t, skipped(&suggest.Draft{Skipped: dropped}), `
		join short_cut
		join by_ssn
		metric Sale_Count
		metric a b
		metric mode
		metric leak
		metric lost
		metric stranded`)
}

func BenchmarkFromCatalog(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		cat := new(catalog.Catalog)
		for i := range size {
			t := &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: fmt.Sprintf("s%d_orders", i/2)}, Type: catalog.PlainTable}
			t.UniqueKeys = []catalog.UniqueKey{{Columns: []string{"id"}, Primary: true}}
			for _, c := range [][2]string{{"id", "int4"}, {"order_id", "int4"}, {"owner_id", "int4"}, {"price", "numeric"}, {"quantity", "int4"}, {"created_at", "date"}} {
				t.Columns = append(t.Columns, &catalog.Column{Name: c[0], BaseType: c[1], Tag: catalog.Tag{Sensitivity: catalog.Public}})
			}
			if i > 0 {
				t.ForeignKeys = []catalog.ForeignKey{{Columns: []string{"owner_id"}, Target: cat.Tables[0].Relation, TargetColumns: []string{"id"}}}
			}
			if i%2 == 1 {
				t.Name = fmt.Sprintf("s%d_order_items", i/2)
				t.ForeignKeys = append(t.ForeignKeys, catalog.ForeignKey{Columns: []string{"order_id"}, Target: cat.Tables[i-1].Relation, TargetColumns: []string{"id"}})
			}
			cat.Tables = append(cat.Tables, t)
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				suggest.FromCatalog(cat, suggest.Options{})
			}
		})
	}
}
