package dbt_test

import (
	"bytes"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"sb/lib/catalog"
	"sb/lib/draft/dbt"
	"sb/lib/draft/suggest"
	"sb/lib/index/introspect"
	"sb/lib/index/tagger"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/source"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A shop is a database that dbt built, and its manifest.
type shop struct {
	db       *pgtest.DB
	cat      *catalog.Catalog
	manifest string
}

func newShop(t *testing.T) shop { return built(t, filepath.Join(sbtest.Root(), "testdata", "dbt")) }

// built loads what regenerate.sh saved in a folder.
func built(t *testing.T, dir string) shop {
	db := pgtest.New(t)
	db.Load(t, filepath.Join(dir, "warehouse.sql"))
	return indexed(t, db, string(sbtest.Must(os.ReadFile(filepath.Join(dir, "manifest.json")))))
}

func indexed(t *testing.T, database *pgtest.DB, manifest string) shop {
	s := shop{db: database, manifest: manifest}
	db := sbtest.Must(source.Open(s.db.URL))
	defer db.Close()
	s.cat = sbtest.Must(introspect.Run(t.Context(), db, introspect.Options{}))
	tagger.Tag(s.cat)
	return s
}

func (s shop) draft(existing *semantic.Definitions) *suggest.Draft {
	return sbtest.Must(dbt.Import(strings.NewReader(s.manifest), s.cat, suggest.Options{Existing: existing})).Draft
}

// edited returns the shop with a piece of its manifest replaced.
func (s shop) edited(t *testing.T, old, replacement string) shop {
	if !strings.Contains(s.manifest, old) {
		t.Fatalf("the manifest has no %s", old)
	}
	s.manifest = strings.ReplaceAll(s.manifest, old, replacement)
	return s
}

// check compares a metric with SQL that gives its value in the month from m
// up to e. Where the SQL gives NULL, the metric may be 0.
func (s shop) check(t *testing.T, d *semantic.Definitions, name, sql string) {
	t.Helper()
	c := query.Compiler{Model: model.New(s.cat, d), Guard: policy.NewGuard(s.cat, policy.Rules{})}
	plan, err := c.CompileJSON([]byte(`{"name":"` + name + `","time_grain":"month","fill":true,"time_range":{"start":"2024-02-01","end":"2024-03-31"}}`))
	if err != nil {
		t.Errorf("%s: %v", name, err)
		return
	}
	var got, want []float64
	number := func(s string) float64 { return sbtest.Must(strconv.ParseFloat(strings.Replace(s, "NULL", "0", 1), 64)) }
	for _, row := range s.db.Rows(t, plan.SQL()) {
		got = append(got, number(row[1]))
	}
	for _, row := range s.db.Rows(t, `WITH o AS (SELECT * FROM raw.orders), r AS (SELECT * FROM raw.refunds), c AS (SELECT * FROM raw.customers)
		SELECT (`+sql+`) FROM (VALUES (date '2024-02-01', date '2024-03-01'), ('2024-03-01', '2024-04-01')) months(m, e)`) {
		want = append(want, number(row[0]))
	}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) || want[0] == 0 && want[1] == 0 {
		t.Errorf("%s = %v, and SQL gives %v (%s)", name, got, want, sql)
	}
}

func orders(aggregate, condition string) string {
	return "SELECT " + aggregate + " FROM o WHERE placed_at >= m AND placed_at < e AND (" + condition + ")"
}

func refunds(aggregate, condition string) string {
	return "SELECT " + aggregate + " FROM r WHERE refunded_on >= m AND refunded_on < e AND " + condition
}

func stock(order string) string {
	return "SELECT sum(units) FROM (SELECT DISTINCT ON (store_id) units FROM raw.stock WHERE day >= m AND day < e ORDER BY store_id, day " + order + ") s"
}

var meanings = map[string]string{
	"revenue":               orders("sum(total)", "true"),
	"order_count":           orders("count(*)", "true"),
	"buyers":                orders("count(DISTINCT customer_id)", "true"),
	"discounted_orders":     orders("count(discount)", "true"),
	"discount":              orders("sum(discount)", "true"),
	"mean_total":            orders("avg(total)", "true"),
	"least_total":           orders("min(total)", "true"),
	"most_items":            orders("max(items)", "true"),
	"median_total":          orders("percentile_cont(0.5) WITHIN GROUP (ORDER BY total)", "true"),
	"p90_total":             orders("percentile_cont(0.9) WITHIN GROUP (ORDER BY total)", "true"),
	"gift_orders":           orders("count(*)", "is_gift"),
	"open_total":            orders("sum(total)", "status = 'open'"),
	"net_total":             orders("sum((total - discount) * 1.2)", "true"),
	"paid_revenue":          orders("sum(total)", "status = 'paid'"),
	"unvoided_revenue":      orders("sum(total)", "status != 'void'"),
	"other_segment_revenue": orders("sum(total)", "customer_id IN (SELECT id FROM c WHERE segment NOT IN ('trade'))"),
	"cold_revenue":          orders("sum(total)", "NOT is_gift AND customer_id IN (SELECT id FROM c WHERE region_code = 'north')"),
	"large_live_revenue":    orders("sum(total)", "total >= 100 AND status IN ('paid', 'open')"),
	"winter_revenue":        orders("sum(total)", "placed_at::date BETWEEN '2024-01-10' AND '2024-02-13'"),
	"revenue_per_buyer":     orders("sum(total) / count(DISTINCT customer_id)", "true"),
	"paid_order_value":      orders("sum(total) / count(*)", "status = 'paid'"),
	"net_revenue":           orders("sum(total) - ("+refunds("sum(amount)", "true")+")", "true"),
	"revenue_growth": "SELECT 100 * (sum(total) FILTER (WHERE placed_at >= m) / sum(total) FILTER (WHERE placed_at < m) - 1)" +
		" FROM o WHERE placed_at >= m - interval '1 month' AND placed_at < e",
	"running_revenue_at_period_end": "SELECT sum(total) FROM o WHERE placed_at < e",
	"weekly_buyers":                 "SELECT count(DISTINCT customer_id) FROM o WHERE placed_at >= e - 7 AND placed_at < e",
	"paid_month_to_date":            orders("sum(total)", "status = 'paid'"),
	"discrete_total":                orders("percentile_disc(0.5) WITHIN GROUP (ORDER BY total)", "true"),
	"either_revenue":                orders("sum(total)", "status = 'paid' OR items > 3"),
	"twice_either":                  orders("2 * sum(total)", "status = 'paid' OR items > 3"),
	"filled_mean":                   orders("avg(total)", "true"),
	"item_pairs":                    orders("sum(items / 2)", "true"),
	"padded_mean":                   orders("avg(CASE WHEN is_gift THEN total ELSE 0 END)", "true"),
	"whole_orders_per_buyer":        orders("count(*) / count(DISTINCT customer_id)", "true"),
	"closing_stock":                 stock("DESC"),
	"opening_stock":                 stock("ASC"),
	"refunded":                      refunds("sum(amount)", "true"),
	"refund_count":                  refunds("count(*)", "true"),
	"p75_refund":                    refunds("percentile_cont(0.75) WITHIN GROUP (ORDER BY amount)", "true"),
	"trade_refunded":                refunds("sum(amount)", "order_id IN (SELECT o.id FROM o JOIN c ON c.id = customer_id WHERE segment = 'trade')"),
	"refunded_to_date":              "SELECT sum(amount) FROM r WHERE refunded_on < e",
	"late_refund_share":             refunds("avg((cause IS NOT DISTINCT FROM 'late')::int)", "true"),
}

func TestMetricsAgreeWithSQL(t *testing.T) {
	s := newShop(t)
	d := s.draft(nil).Definitions
	for name, sql := range meanings {
		s.check(t, d, name, sql)
	}
	for _, m := range d.Metrics {
		if m.Origin == semantic.DBTImport && meanings[m.Name] == "" {
			t.Errorf("%s was imported, and has no SQL to check it by", m.Name)
		}
	}
}

func reason(d *suggest.Draft, what string) string {
	for _, skip := range d.Skipped {
		if strings.HasPrefix(skip.What, what) {
			return skip.Why
		}
	}
	return ""
}

func TestStructureAndSkips(t *testing.T) {
	d := newShop(t).draft(nil)
	var got []string
	for _, e := range d.Definitions.Entities {
		got = append(got, e.Name+" "+e.Table.String()+" "+strings.Join(e.Identity, ","))
	}
	for _, j := range d.Definitions.Joins {
		got = append(got, j.Name+" "+j.Target+" "+string(j.Cardinality))
	}
	want := []string{
		"customer analytics.customers id", "days analytics.days day", "order analytics_finance.fct_orders id",
		"order_states analytics.order_states customer_id", "outlets analytics.outlets_v2 id",
		"outlets_v1 analytics.outlets_v1 id", "refund analytics.refunds id", "region analytics.regions code",
		"shipments analytics.shipments id", "stock_level analytics.stock_levels store_id,day", "stores raw.stores id",
		"customer_region region many_to_one", "order_customer customer many_to_one", "order_store stores many_to_one",
		"refund_order order many_to_one", "shipments_order order many_to_one", "stock_level_store outlets many_to_one",
		"stores_outlets_v1 outlets_v1 one_to_one",
	}
	if !slices.Equal(got, want) {
		t.Errorf("imported\n%s", strings.Join(got, "\n"))
	}
	skips := map[string]string{
		"model int_orders": "ephemeral", "model retired": "disabled", "model never_built": "not in the catalog",
		"test unique_order_states": "only some rows", "test relationships_orders_items": "only some rows",
		"metric last_email": "pii", "metric latest_day_stock": "window_groupings", "metric since_month_start": "offset_to_grain",
		"metric mean_running_revenue": "period_agg", "metric rolling_month_revenue": "in days",
	}
	for what, why := range skips {
		if !strings.Contains(reason(d, what), why) {
			t.Errorf("%s was skipped as %q, want %q", what, reason(d, what), why)
		}
	}
	if len(d.Skipped) != len(skips) {
		t.Errorf("skipped %q", d.Skipped)
	}
}

func TestANewNameIsTold(t *testing.T) {
	s := newShop(t)
	d := sbtest.Must(dbt.Import(strings.NewReader(s.manifest), s.cat, suggest.Options{}))
	if len(d.Notes) != 1 || !strings.HasPrefix(d.Notes[0], "imported metric running_revenue as running_revenue_at_period_end") {
		t.Errorf("the notes are %q", d.Notes)
	}
}

func TestFiltersKeepSQLsNulls(t *testing.T) {
	s := newShop(t)
	jinja := strings.NewReplacer("status", "{{ Dimension('order__status') }}", "items", "{{Dimension('order__items')}}",
		"is_gift", "{{ Dimension('order__is_gift') }}", "customer_id", "{{ Entity('customer') }}",
		"placed_at::date", "{{ TimeDimension('metric_time', 'DAY') }}")
	with := func(condition string) *suggest.Draft {
		return s.edited(t, `{{ Dimension('order__status') }} != 'void'`, jinja.Replace(condition)).draft(nil)
	}
	for _, condition := range []string{
		"not status = 'paid'", "not status <> 'paid'", "not (status in ('paid', 'open') or items < 3)", "status is distinct from 'paid'",
		"status is null", "not status is null", "3 < items", "not items >= 3", "items between 2 and 3", "is_gift = false", "is_gift <> true",
		"is_gift is false", "not (not is_gift)", "customer_id in (1, 2, -3)", "placed_at::date > date '2024-02-11'",
		"placed_at::date <> '2024-02-11'", "status = 'paid' -- and more", "status <> 'it''s; DROP'",
		"is_gift is not true", "not (is_gift and items > 1)", "lower(status) = 'paid'", "items >= customer_id",
	} {
		s.check(t, with(condition).Definitions, "unvoided_revenue", orders("sum(total)", condition+"\n"))
	}
	for _, condition := range []string{
		"total > 1", "sum(items) > 1", "items in (select 1)", "md5(status) = 'a'",
		"{{ Metric('revenue', group_by=['customer']) }} > 1", "{{ Dimension('order__nothing') }} = 1", "{{ Dimension() }}", "true) from t where (true", "(",
	} {
		if reason(with(condition), "metric unvoided_revenue") == "" {
			t.Errorf("%s was imported", condition)
		}
	}
}

func TestExistingDefinitions(t *testing.T) {
	s := newShop(t)
	first := s.draft(nil).Definitions
	if again := s.draft(first).Definitions; !reflect.DeepEqual(again, new(semantic.Definitions)) {
		t.Errorf("a second import drafts %+v", again)
	}

	// The operator's order has fewer rows than dbt's, and revenue means something else.
	existing := &semantic.Definitions{
		Entities: []*semantic.Entity{{
			Header: semantic.Header{Name: "order"}, Table: catalog.Relation{Schema: "analytics_finance", Name: "fct_orders"}, Identity: []string{"id"},
			Filters: []semantic.Filter{{Column: semantic.Ref{Owner: "order", Column: "status"}, Op: semantic.NotNull}},
		}},
		Metrics: []*semantic.Metric{{Header: semantic.Header{Name: "revenue"}, Entity: "order", Measure: semantic.Measure{Agg: semantic.Sum, Column: "items"}}},
	}
	d := s.draft(existing).Definitions
	d.Entities, d.Metrics = append(d.Entities, existing.Entities...), append(d.Metrics, existing.Metrics...)
	s.check(t, d, "revenue_dbt", meanings["revenue"])
	s.check(t, d, "revenue_per_buyer", meanings["revenue_per_buyer"])
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

func TestFormsOfManifest(t *testing.T) {
	s := newShop(t)
	want := s.draft(nil)
	utf16 := sbtest.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s.manifest))
	parsed := s.edited(t, `"to":"\"sb_dbt_shop\".\"analytics_finance\".\"fct_orders\""`, `"to":"ref('orders')"`).manifest
	old := s.edited(t, `"expression":null,"warn_unenforced":true,"warn_unsupported":true,"to":"\"sb_dbt_shop\".\"analytics_finance\".\"fct_orders\"","to_columns":["id"]`,
		`"expression":"analytics_finance.fct_orders (id)"`).manifest
	for i, manifest := range []string{"\ufeff" + s.manifest, utf16, strings.ReplaceAll(s.manifest, "\n", "\r\n"), parsed, old} {
		if got, err := dbt.Import(strings.NewReader(manifest), s.cat, suggest.Options{}); err != nil || !reflect.DeepEqual(got.Draft, want) {
			t.Errorf("form %d gives another draft, or %v", i, err)
		}
	}
	for manifest, message := range map[string]string{
		"":                             "not a dbt manifest",
		"name: shop":                   "not a dbt manifest",
		`{"semantic_models":[]}`:       "not a dbt manifest",
		s.manifest[:len(s.manifest)/2]: "cut short",
		s.edited(t, "manifest/v12", "manifest/v13").manifest:                           "version 13",
		s.edited(t, `"adapter_type":"postgres"`, `"adapter_type":"bigquery"`).manifest: `"bigquery"`,
		s.edited(t, `"schema":"analytics`, `"schema":"dev`).manifest:                   "dev.customers is not in the catalog",
	} {
		if _, err := dbt.Import(strings.NewReader(manifest), s.cat, suggest.Options{}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
	if _, err := dbt.Import(io.MultiReader(strings.NewReader("{"), spaces{}), s.cat, suggest.Options{}); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("an endless manifest gives %v", err)
	}
}
