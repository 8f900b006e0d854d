package acceptance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sb/lib/catalog"
	"sb/lib/draft/infer"
	"sb/lib/index/introspect"
	"sb/lib/operate/doctor"
	"sb/lib/operate/postgres"
	rules "sb/lib/policy"
	"sb/lib/serve/envelope"
	"sb/lib/source"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// cluster declares no foreign key, as Citus allows none between tables that are sharded on different keys.
const cluster = `
	CREATE TABLE regions (id int PRIMARY KEY, name text, ref1 text);
	CREATE TABLE customers (id int PRIMARY KEY, region_id int, tier text, ref2 text, gender text, extra jsonb);
	CREATE TABLE orders (id int PRIMARY KEY, customer_id int, state text, total numeric, weight real, placed_at timestamptz);
	CREATE TABLE order_lines (order_id int, position int, quantity int, PRIMARY KEY (order_id, position));
	CREATE TABLE events (id int, day date, ref3 text) PARTITION BY RANGE (day);
	CREATE TABLE events_2025 PARTITION OF events FOR VALUES FROM (MINVALUE) TO ('2026-01-01');
	CREATE TABLE events_2026 PARTITION OF events DEFAULT;
	CREATE TABLE drafts (id int PRIMARY KEY, ref4 text);
	CREATE VIEW paid_orders AS SELECT id, customer_id, total FROM orders WHERE state = 'paid';
	INSERT INTO regions SELECT n, 'Region ' || n, 'desk' || n || '@example.com' FROM generate_series(1, 30) n;
	INSERT INTO customers SELECT n, 1 + n % 30, (ARRAY['basic', 'plus', 'pro'])[1 + n % 3], 'c' || n || '@example.com',
		CASE WHEN n < 3 THEN 'x' WHEN n % 2 = 0 THEN 'f' ELSE 'm' END, jsonb_build_object('source', n || '@example.com') FROM generate_series(1, 3000) n;
	INSERT INTO orders SELECT n, 1 + n * 7 % 2900, (ARRAY['paid', 'open', 'cancelled'])[1 + n % 3], n % 97, 0.1 + n % 11,
		timestamptz '2026-01-01 00:00Z' + n * interval '7 minutes' FROM generate_series(1, 40000) n;
	INSERT INTO order_lines SELECT id, n, id % 5 FROM orders, generate_series(1, id % 3) n;
	INSERT INTO events SELECT n, date '2025-12-01' + n % 60, n || '@example.com' FROM generate_series(1, 200) n;
	ANALYZE;`

var clusterModel = entity("region", "regions", "id") + entity("customer", "customers", "id") + entity("order", "orders", "id") +
	entity("line", "order_lines", "[order_id, position]") + entity("paid_order", "paid_orders", "id") +
	join("home", "customer.region_id", "region.id") + join("buyer", "order.customer_id", "customer.id") +
	join("line_order", "line.order_id", "order.id") + join("payer", "paid_order.customer_id", "customer.id") +
	metric("revenue", "sum", "order.total", "time_dimension: order.placed_at")

func shardedDatabase(t *testing.T, sql string, references ...string) *pgtest.DB {
	t.Helper()
	db := pgtest.Citus(t)
	db.Exec(t, sql)
	db.Distribute(t, references...)
	return db
}

func openSource(t *testing.T, url string) *source.DB {
	t.Helper()
	src := sbtest.Must(source.Open(url))
	t.Cleanup(src.Close)
	return src
}

func TestCitusIsLikeOneServer(t *testing.T) {
	t.Parallel()
	db, plain := shardedDatabase(t, cluster, "regions"), database(t, cluster)
	a, twin := agenttest.New(t, db, clusterModel), agenttest.New(t, plain, clusterModel)
	same := func(tool, call, path string) {
		t.Helper()
		got, want := a.Call(t, tool, call), twin.Call(t, tool, call).Get(path)
		if !want.Exists() || want.Raw == "[]" || got.Get(path).Raw != want.Raw {
			t.Errorf("%s %s\n got %.900s\nwant %.900s", tool, call, got.Raw, want.Raw)
		}
	}
	for _, call := range []string{
		`{"select":["region.name","customer.tier","sum(order.total)"]}`,
		`{"select":["customer.tier","count(customer.*)"],"where":"order.state = 'paid' or order.total > 90"}`,
		`{"select":["count(customer.*)"],"where":"not exists(order)"}`,
		`{"select":["order.state","sum(line.quantity)","avg(order.weight)","median(order.total)","count(distinct order.customer_id)"]}`,
		`{"select":["customer.tier","sum(paid_order.total)"]}`,
		`{"select":["customer.gender","count(customer.*)"]}`,
		`{"select":["order.placed_at::text","order.placed_at::date"],"where":"order.id between 200 and 210"}`,
		`{"name":"revenue","time_grain":"day"}`,
		`{"name":"revenue","time_grain":"month","time_zone":"Asia/Tokyo","group_by":["customer.tier"]}`,
	} {
		same(agenttest.ToolOf(call), call, "data.rows")
	}
	same("query", `{"select":["count(order.*)"],"where":"order.state = 'canceled'"}`, "data.near_values")
	same("describe_column", `{"qualified_name":"public.customers.tier"}`, "data.sample_values")
	wantRefused(t, a, `{"select":["customer.ref2"]}`, `{"select":["region.ref1"]}`)

	cat, want := catalogOf(t, a), catalogOf(t, twin)
	if diff := cmp.Diff(tagsOf(want), tagsOf(cat)); diff != "" {
		t.Errorf("tags (-plain +Citus)\n%s", diff)
	}
	for _, table := range want.Tables {
		if got := cat.Table(table.Relation).RowEstimate; got < table.RowEstimate*9/10 || got > table.RowEstimate*11/10 {
			t.Errorf("%s has about %d rows, and not %d", table.Name, table.RowEstimate, got)
		}
	}
	if diff := cmp.Diff(inferredJoins(t, plain, want), inferredJoins(t, db, cat)); diff != "" {
		t.Errorf("joins (-plain +Citus)\n%s", diff)
	}

	// Lines and orders are sharded alike, so each shard joins its own.
	sql := a.Call(t, "query", `{"select":["order.state","sum(line.quantity)"],"explain":true}`).Get("data.sql").Str
	wantText(t, sql, `JOIN "public"."orders"`)
}

func inferredJoins(t *testing.T, db *pgtest.DB, cat *catalog.Catalog) (joins []string) {
	t.Helper()
	for _, j := range sbtest.Must(infer.Find(t.Context(), openSource(t, db.URL), cat, rules.NewGuard(cat, rules.Rules{}))).Joins {
		joins = append(joins, fmt.Sprint(j.From.Name, j.On, j.To.Name, " ", j.Verdict, " ", j.Fit.Fails(), j.Doubt))
	}
	if len(joins) < 3 {
		t.Errorf("only %q are found", joins)
	}
	return joins
}

func tagsOf(cat *catalog.Catalog) (tags []string) {
	for _, table := range cat.Tables {
		for _, c := range table.Columns {
			tags = append(tags, fmt.Sprint(table.ColumnID(c.Name), " ", c.Sensitivity, c.Categories.Names(), c.Unsampled, c.Profile != nil, len(c.Keys)))
		}
	}
	return tags
}

func TestCitusIsIndexedByAReader(t *testing.T) {
	t.Parallel()
	db := pgtest.Citus(t)
	url := db.Role(t, "citus_reader")
	const rows = " AS SELECT n AS id, n || '@example.com' AS ref FROM generate_series(1, 20000) n; "
	db.Exec(t, "CREATE EXTENSION IF NOT EXISTS citus_columnar; CREATE TABLE archive USING columnar"+rows+
		"CREATE TABLE sharded"+rows+"CREATE TABLE partly"+rows+"CREATE TABLE single"+rows+"CREATE TABLE near"+rows+"CREATE TABLE copied"+rows+"CREATE TABLE plain"+rows+
		"CREATE VIEW inner_view AS TABLE sharded; CREATE VIEW outer_view AS TABLE inner_view")
	db.Psql(t, `SELECT create_distributed_table('sharded', 'id', shard_count => 32); SELECT create_distributed_table('partly', 'id');
		SELECT create_distributed_table('archive', 'id'); SELECT create_distributed_table('single', NULL);
		SELECT citus_add_local_table_to_metadata('near'); SELECT create_reference_table('copied');
		GRANT SELECT ON archive, sharded, single, near, copied, plain, inner_view, outer_view TO citus_reader; GRANT SELECT (ref) ON partly TO citus_reader;
		ALTER ROLE citus_reader SET citus.show_shards_for_app_name_prefixes = '*'; ANALYZE`)
	index := func() *catalog.Catalog {
		return sbtest.Must(introspect.Run(t.Context(), openSource(t, url), introspect.Options{Note: func(note string) { t.Error(note) }}))
	}
	cat := index()
	var got []string
	for _, table := range cat.Tables {
		line := table.Name
		if d := table.Distribution; d != nil {
			line += fmt.Sprint(" ", d.Kind, " ", d.Column, " ", d.Shards)
		}
		got = append(got, line)
		if p := table.Column("ref").Profile; !table.IsView() && (p == nil || p.Sampled < 100 || p.Shapes["email"] != 1 || table.RowEstimate < 18000 || table.RowEstimate > 22000) {
			t.Errorf("%s has %d rows, and the profile %+v", table.Name, table.RowEstimate, p)
		}
	}
	want := []string{
		"archive sharded id 4", "copied reference  1", "inner_view derived  0", "near coordinator  1", "outer_view derived  0",
		"partly sharded id 4", "plain", "sharded sharded id 32", "single single_shard  1",
	}
	if diff := cmp.Diff(want, got); diff != "" || cat.Source.Citus == "" {
		t.Errorf("Citus %q\n%s", cat.Source.Citus, diff)
	}
	name := catalog.Relation{Schema: "public", Name: "sharded"}
	if diff := cmp.Diff(cat.Table(name).Column("ref").Profile, index().Table(name).Column("ref").Profile); diff != "" {
		t.Errorf("a second sample differs\n%s", diff)
	}
}

func TestCitusKeepsCells(t *testing.T) {
	t.Parallel()
	sql := testdata(t, "company.sql") + "DROP VIEW roster; CREATE TABLE roster AS SELECT id, 1 AS figure FROM employees"
	yaml := company + breakdowns("employee: [department_id]", `payslip: [cost_centre, "date_trunc('quarter', paid_on)"]`, "expense: [employee.gender]")
	a, twin := agenttest.New(t, shardedDatabase(t, sql, "departments"), yaml), agenttest.New(t, database(t, sql), yaml)
	for _, call := range []string{
		grouped("mean_salary", "department.name"), grouped("headcount", "employee.gender"), grouped("paid", "payslip.cost_centre"),
		grouped("spent", "employee.gender"), grouped("bonuses", "department.name"), `{"name":"payroll"}`,
	} {
		if got, want := a.Rows(t, call), twin.Rows(t, call); !slices.Equal(got, want) {
			t.Errorf("%s\n got %q\nwant %q", call, got, want)
		}
	}
}

func TestCitusDrifts(t *testing.T) {
	t.Parallel()
	db := shardedDatabase(t, `
		CREATE TABLE shops (id int PRIMARY KEY, code int, town text); CREATE TABLE sales (id int PRIMARY KEY, shop_id int, cents int);
		INSERT INTO shops VALUES (1, 1, 'Oslo'), (2, 2, 'Bern'); INSERT INTO sales VALUES (1, 1, 5), (2, 2, 7)`, "shops")
	a := agenttest.New(t, db, entity("shop", "shops", "id")+entity("sale", "sales", "id")+join("seller", "sale.shop_id", "shop.id"))
	opts := doctor.Options{StorePath: a.StorePath, Connection: db.URL}
	const call = `{"select":["shop.town","sum(sale.cents)"]}`
	wantDrift := func(want string) {
		t.Helper()
		var got []string
		for _, c := range sbtest.Must(doctor.RunDrift(t.Context(), opts)).Drifts {
			got = append(got, c.DefName+" "+c.Kind)
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("sb-doctor finds %q, and not %q", got, want)
		}
	}
	wantDrift("")
	checks := sbtest.Must(doctor.Run(t.Context(), opts)).Checks
	advice := checks[slices.IndexFunc(checks, func(c doctor.Check) bool { return c.Name == "source_session_read_only" })].Fix.Value
	_, script, _ := strings.Cut(advice, "run:\n")
	db.Psql(t, script)
	opts.Connection = db.Server.RoleURL("sb_reader", db.Name)
	for _, c := range sbtest.Must(doctor.Run(t.Context(), opts)).Checks {
		if strings.HasPrefix(c.Name, "source_") && c.Name != "source_pg_stat_statements" && c.Outcome != doctor.Pass {
			t.Errorf("with the role that sb-doctor advises: %+v", c)
		}
	}

	db.Psql(t, "SELECT undistribute_table('shops'); SELECT create_distributed_table('shops', 'id')")
	wantError(t, a, call, envelope.SchemaDrift)
	wantDrift("public.shops distribution_changed")
	a.Reindex(t)
	if got := strings.Join(a.Rows(t, call), "; "); got != "Bern|7; Oslo|5" {
		t.Errorf("got %s", got)
	}

	db.Exec(t, "ALTER TABLE shops DROP CONSTRAINT shops_pkey")
	wantError(t, a, call, envelope.SchemaDrift)
}

// These calls group by the key of an outer-joined table, cast under a collation, and test gathered rows.
func TestCitusPitfalls(t *testing.T) {
	t.Parallel()
	const sql = `
		CREATE TABLE users (id int PRIMARY KEY, code varchar(5), plan text); CREATE TABLE profiles (user_id int PRIMARY KEY, theme text);
		CREATE TABLE badges (id int PRIMARY KEY, code text COLLATE "C", plan text);
		CREATE VIEW members AS SELECT id, user_id FROM users LEFT JOIN (SELECT user_id FROM profiles GROUP BY 1) p ON user_id = id;
		INSERT INTO users SELECT n, 'c' || n % 7, 'p' || n % 3 FROM generate_series(1, 600) n;
		INSERT INTO profiles VALUES (1, 'dark'), (2, 'light'); INSERT INTO badges VALUES (1, 'c1', 'p1'), (2, 'c1', 'p2')`
	yaml := entity("user", "users", "id") + entity("profile", "profiles", "user_id") + entity("badge", "badges", "id") + entity("member", "members", "id") +
		entity("ranked", "users", "id", "columns:", "  place: {expr: rank() over (order by code)}",
			"  outdone: {expr: exists(badge as b where b.code > ranked.code)}", "  early: {expr: place < 20 or outdone}") +
		entity("tested", "users", "id", "columns:", "  outdone: {expr: exists(badge as b where b.code > tested.code)}") +
		entity("main", "users", "id", "columns:", "  is_main: {expr: plan = 'p1'}") + entity("shown", "profiles", "user_id") +
		document("name: shown_main", "source_entity: shown", "target_entity: main", "on: [{source: user_id, target: id}]", "where: main.is_main") +
		join("owner", "profile.user_id", "user.id") + join("holder", "badge.code", "user.code")
	a, twin := agenttest.New(t, shardedDatabase(t, sql), ""), agenttest.New(t, database(t, sql), "")
	a.OpenAll(t, yaml)
	twin.OpenAll(t, yaml)
	for _, call := range []string{
		`{"select":["profile.user_id","count(user.*)"]}`,
		`{"select":["member.user_id","count(member.*)"]}`,
		`{"select":["badge.plan","count(user.*)"]}`,
		`{"select":["profile.theme","count(user.*)"],"where":"1 = 2"}`,
		`{"select":["profile.theme","count(user.*)"],"where":"current_date > '2020-01-01' and profile.theme = 'dark'"}`,
		`{"select":["user.plan","count(user.*)"],"where":"exists(badge) or user.id < 9"}`,
		`{"select":["user.plan","median(user.id)"],"where":"exists(badge as b where b.plan > user.plan)"}`,
		`{"select":["ranked.early"],"where":"exists(badge as b where b.plan > ranked.plan)","distinct":true}`,
		`{"select":["ranked.early","count(ranked.*)"],"where":"not exists(badge as b where b.plan > ranked.plan and b.id < ranked.id)"}`,
		`{"select":["tested.plan","count(tested.*)"],"where":"exists(badge as c where (c.id > 1) = tested.outdone and c.plan >= tested.plan)"}`,
		`{"select":["count(profile.*)"],"where":"exists(tested as t where t.outdone and t.id > profile.user_id and exists(user as u where u.id > t.id and u.id > profile.user_id and exists(badge as b where b.plan > u.plan)))"}`,
		`{"from":"profile","select":["count(profile.*)"],"where":"profile.user_id < 2 or exists(profile as p where p.user_id = profile.user_id and (p.user.code is null or p.user_id > 1) and profile.theme > 'e')"}`,
		`{"select":["user.id","exists(user as u where u.code = user.code and u.id > user.id and u.id < user.id + 9) as again"],"where":"user.plan = 'p1'"}`,
		`{"select":["main.plan","count(shown.*)"]}`,
		`{"from":"tested","select":["count(tested.*)"],"where":"exists(profile as p where p.user_id = tested.id and (p.user.code is null or p.user_id > 1) and tested.plan > 'a') and exists(badge as c where (c.id > 1) = tested.outdone and c.plan >= tested.plan)"}`,
		`{"from":"profile","select":["count(profile.*)"],"where":"not exists(profile as p where p.user_id = profile.user_id and (p.user.code is null or p.user_id > 1) and profile.theme > 'e')"}`,
	} {
		t.Run("", func(t *testing.T) {
			if got, want := a.Rows(t, call), twin.Rows(t, call); !slices.Equal(got, want) {
				t.Errorf("%s\n got %q\nwant %q", call, got, want)
			}
		})
	}
}

// A write through a worker leaves the coordinator's snapshot as it was.
func TestCitusIsNeverStale(t *testing.T) {
	t.Parallel()
	db := shardedDatabase(t, `CREATE TABLE sales (id int PRIMARY KEY, cents int); INSERT INTO sales SELECT n, 0 FROM generate_series(1, 20) n`)
	a := agenttest.New(t, db, entity("sale", "sales", "id"))
	random, nodes, want := rand.New(rand.NewPCG(17, 3)), append([]*postgres.Server{db.Server}, db.Workers...), 0
	for range 40 {
		cents := 1 + random.IntN(9)
		sbtest.Check(t, nodes[random.IntN(len(nodes))].Exec(t.Context(), db.Name, fmt.Sprintf("UPDATE sales SET cents = cents + %d WHERE id = %d", cents, 1+random.IntN(20))))
		want += cents
		for range 3 {
			if got := a.Rows(t, `{"select":["sum(sale.cents)"]}`); !slices.Equal(got, []string{fmt.Sprint(want)}) {
				t.Fatalf("got %s, and not %d", got, want)
			}
		}
	}
}

func TestCitusRunsViewsInTheRolesZone(t *testing.T) {
	t.Parallel()
	db := shardedDatabase(t, `CREATE TABLE sales (id int PRIMARY KEY, sold_at timestamptz, due text);
		CREATE VIEW days AS SELECT id, sold_at::date AS sold_on, due::date AS due_on FROM sales;
		INSERT INTO sales VALUES (1, '2026-03-02 01:00Z', '03/04/2026')`)
	db.Exec(t, fmt.Sprintf("CREATE ROLE %[1]s_reader LOGIN; GRANT SELECT ON sales, days TO %[1]s_reader", db.Name))
	db.URL = db.Server.RoleURL(db.Name+"_reader", db.Name)
	sbtest.Check(t, db.Server.Exec(t.Context(), db.Name, "SET citus.enable_ddl_propagation = off; ALTER ROLE "+db.Name+"_reader SET timezone = 'America/Lima'"))
	a := agenttest.New(t, db, "")
	a.OpenAll(t, entity("day", "days", "id"))
	if got := a.Rows(t, `{"select":["day.sold_on","day.due_on"]}`); !slices.Equal(got, []string{"2026-03-01|2026-03-04"}) {
		t.Errorf("got %s", got)
	}
}

func TestCitusTakesFiltersThatExcludeEachOther(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, shardedDatabase(t, cluster, "regions"), "")
	a.OpenAll(t, clusterModel)
	for _, where := range []string{"region.id = 1 and region.id = 2", "region.name = 'Region 1' and region.name in ('Region 2')"} {
		wantFields(t, a.Call(t, "query", `{"select":["customer.tier","count(region.*)"],"where":"`+where+`"}`), "status", "empty")
	}
	wantRows(t, a, `{"select":["customer.tier","count(region.*)"],"where":"region.id = 1 and region.id = 1"}`, "basic|1")
}

func TestCitusTakesAFilterThatDividesByZero(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, shardedDatabase(t, cluster, "regions"), clusterModel)
	wantFields(t, a.Call(t, "query", `{"from":"order","select":["order.id","customer.tier"],"where":"greatest(customer.id / 0, 1) > 2"}`), "status", "empty")
}
