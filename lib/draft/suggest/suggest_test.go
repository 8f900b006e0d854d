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
	var opts suggest.Options
	if err := opts.FindCopies(t.Context(), f.source, f.cat); err != nil {
		t.Fatal(err)
	}
	d := suggest.FromCatalog(f.cat, opts)
	if faults := model.New(f.cat, d.Definitions).Faults(); faults != nil {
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

func metrics(d *suggest.Draft) (lines []string) {
	for _, m := range d.Definitions.Metrics {
		line := fmt.Sprintf("%s %s(%s%s) of %s", m.Name, m.Measure.Agg, m.Measure.Column, m.Measure.Expression, m.Entity)
		if m.TimeDimension != (semantic.Ref{}) {
			line += " at " + m.TimeDimension.String()
		}
		if m.Snapshot != nil {
			line += fmt.Sprint(" per ", m.Snapshot.Per)
		}
		if m.Active != nil {
			line += fmt.Sprint(" active ", *m.Active)
		}
		if m.SplitBy != nil {
			line += fmt.Sprint(" split ", m.SplitBy)
		}
		lines = append(lines, strings.TrimSpace(line+filters(m.Filters)))
	}
	return lines
}

// facts lists what the entities say of their columns, but for times.
func facts(d *suggest.Draft) (lines []string) {
	for _, e := range d.Definitions.Entities {
		for _, c := range e.Columns {
			line := e.Name + "." + c.Name
			if c.Expr != "" {
				line += " = " + c.Expr
			}
			if c.Unit != "" {
				line += " in " + c.Unit
			}
			if c.SplitBy != nil {
				line += fmt.Sprint(" split ", c.SplitBy)
			}
			if c.Additive != nil {
				line += " no sum"
			}
			if c.Name != e.Time && strings.Contains(line, " ") {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func times(d *suggest.Draft) (lines []string) {
	for _, e := range d.Definitions.Entities {
		line := strings.TrimSpace(e.Name + " " + e.Time)
		if i := slices.IndexFunc(e.Columns, func(c semantic.Column) bool { return c.Name == e.Time }); i >= 0 {
			line += " = " + e.Columns[i].Expr
		}
		lines = append(lines, line)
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
	if d.Skipped != nil || d.Definitions.Metrics != nil {
		t.Errorf("drafted %v, and skipped %v", metrics(d), d.Skipped)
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

func TestWhatIsNotTheBusinesssGetsNoEntity(t *testing.T) {
	d := load(t, `
		CREATE TABLE jobs (id int PRIMARY KEY, title text, closed_on date);
		CREATE TABLE failed_jobs (id int PRIMARY KEY, payload text, exception text);
		CREATE TABLE sessions (id int PRIMARY KEY, started_at timestamptz);
		CREATE TABLE active_storage_blobs (id int PRIMARY KEY, filename text);
		CREATE TABLE django_content_type (id int PRIMARY KEY);
		CREATE VIEW stg_jobs AS SELECT id AS job_id, title FROM jobs;
		CREATE VIEW open_jobs AS SELECT id, title FROM jobs WHERE closed_on IS NULL;
		CREATE VIEW loud_jobs AS SELECT id, upper(title) FROM jobs;
		CREATE SCHEMA storage; CREATE TABLE storage.buckets (id text PRIMARY KEY); CREATE TABLE storage.objects (id int PRIMARY KEY, name text);
		CREATE SCHEMA auth; CREATE TABLE auth.roles (id int PRIMARY KEY)`).draft(t)
	expect(t, entities(d), `
		job public.jobs [id]
		session public.sessions [id]
		open_job public.open_jobs [id]
		loud_job public.loud_jobs [id]
		role auth.roles [id]`)
	expect(t, skipped(d), `
		table public.failed_jobs
		table public.active_storage_blobs
		table public.django_content_type
		view public.stg_jobs`)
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
	existing.Metrics = append(existing.Metrics, north, metric("sale_count", "sale", semantic.Count, "id"))

	kept, dropped := suggest.Vet(f.cat, nil, existing, &semantic.Definitions{
		Joins: []*semantic.Join{join("short_cut", "shop", "store", "id"), join("by_ssn", "buyer", "clerk", "ssn")},
		Metrics: []*semantic.Metric{
			metric("shops", "sale", semantic.CountDistinct, "shop"), formula("per_shop", "sale_count / shops"),
			metric("Sale_Count", "sale", semantic.Count, "id"), metric("a b", "sale", semantic.Count, "id"),
			metric("mode", "sale", "mode", "id"), metric("leak", "clerk", semantic.Max, "email"),
			metric("lost", "sale", semantic.Sum, "nothing"), formula("stranded", "lost * 2"),
		},
	})
	expect(t, metrics(&suggest.Draft{Definitions: kept}), "per_shop () of\nshops count_distinct(shop) of sale")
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
