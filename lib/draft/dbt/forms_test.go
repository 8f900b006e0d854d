package dbt_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/draft/dbt"
	"sb/lib/draft/suggest"
	"sb/lib/model/semantic"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// project returns a database that some SQL builds, with no manifest yet.
func project(t *testing.T, sql string) shop {
	db := pgtest.New(t)
	db.Exec(t, sql)
	return indexed(t, db, "")
}

// with gives the project a manifest of the parts, which the functions below make.
func (s shop) with(parts ...string) shop {
	sections := map[string][]string{}
	for _, part := range parts {
		kind, _, _ := strings.Cut(part[1:], ".")
		kind = strings.NewReplacer("model", "nodes", "test", "nodes", "semantic_model", "semantic_models", "metric", "metrics").Replace(kind)
		sections[kind] = append(sections[kind], part)
	}
	s.manifest = `{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/manifest/v12.json","adapter_type":"postgres"}`
	for kind, members := range sections {
		s.manifest += fmt.Sprintf(",%q:{%s}", kind, strings.Join(members, ","))
	}
	s.manifest += "}"
	return s
}

func part(kind, name string, fields ...string) string {
	head := fmt.Sprintf(`"%s.p.%s":{"unique_id":"%[1]s.p.%[2]s","resource_type":%[1]q,"name":%[2]q,"schema":"public"`, kind, name)
	return strings.Join(slices.Insert(fields, 0, head), ",") + "}"
}

func semanticModel(name string, fields ...string) string {
	return part("semantic_model", name, append(fields, `"depends_on":{"nodes":["model.p.`+name+`"]}`)...)
}

func dataTest(on, kind, args string, fields ...string) string {
	return part("test", on+"_"+kind, append(fields, fmt.Sprintf(`"attached_node":"model.p.%s","test_metadata":{"name":%q,"kwargs":{%s}}`, on, kind, args))...)
}

const partition = `{"name":"ds","type":"time","is_partition":true,"type_params":{"time_granularity":"day"}}`

func TestPartitionsArePartOfAJoin(t *testing.T) {
	t.Parallel()
	for _, ds := range []string{"date '2024-01-01' + n", "timestamp '2024-01-01' + n * interval '1 day' + random() * interval '9 hours'"} {
		s := project(t, `
			CREATE TABLE stores AS SELECT 1 AS id, (ARRAY['North', 'South'])[n] AS region, `+ds+` AS ds FROM generate_series(1, 2) n;
			CREATE TABLE orders AS SELECT n AS id, 1 AS store_id, n * 10 AS total, `+ds+` AS ds FROM generate_series(1, 2) n`).with(
			part("model", "stores"), part("model", "orders"),
			semanticModel("stores", `"entities":[{"name":"store","type":"primary","expr":"id"}]`, `"dimensions":[{"name":"region","type":"categorical"},`+partition+`]`),
			semanticModel("orders", `"entities":[{"name":"order","type":"primary","expr":"id"},{"name":"store","type":"foreign","expr":"store_id"}]`,
				`"dimensions":[`+partition+`]`, `"measures":[{"name":"total","agg":"sum","agg_time_dimension":"ds"}]`))
		if got := s.serve(t, s.draft(nil)).Rows(t, `{"name":"total","group_by":["store.region"]}`); !slices.Equal(got, []string{"North|10", "South|20"}) {
			t.Errorf("with %s: %v", ds, got)
		}
	}
}

func TestExpressionsMeanWhatPostgresMeans(t *testing.T) {
	t.Parallel()
	s := project(t, `CREATE TABLE samples AS SELECT n AS id, n - 4 AS i, n::bigint * 3 AS big, (n / 10.0)::real AS r, n * 1.5 AS "case", 'w' || n AS "Word",
		nullif(n % 3, 2) = 1 AS b, date '2024-01-27' + n AS d, timestamp '2024-01-30' + n * interval '12 hours' AS ts, jsonb_build_object('k', n) AS j
		FROM generate_series(1, 9) n`)
	expressions := []string{
		"i / 2", "-i / 2 * 2", "big * big / 7", "i / 2 / 2", "id / (i * i / 2 + 1)", "i / '2'", "abs(i) / 2", "coalesce(i, 0) / 3", "length(\"Word\") / 3", "(d - date '2024-01-01') / 7",
		"i / 2.0", "i::float / 4", "cast(i as numeric(6, 1)) / 4", "i - (id - 1)", "- -i", "2 ^ (i % 3)", "(i + 1) % 4", "\"case\"::int / 2", "(date_part('day', d) / 2)::int",
		"r = 0.1", "r > 0.3", "r in (0.5, 0.1)", "r between 0.1 and 0.3",
		"ts = '2024-02-01'", "ts <= date '2024-02-01'", "'2024-02-01' < ts", "ts between '2024-01-31' and '2024-02-01'", "ts in ('2024-02-01', '2024-02-02')", "ts > d",
		"ts is distinct from '2024-02-01'", "case ts when '2024-02-01' then 1 else 0 end", "nullif(ts, '2024-02-01') is null", "ts::timestamptz <= '2024-02-01'",
		"date_trunc('day', d) < '2024-02-01 10:00'", "extract(epoch from d - date_trunc('month', d))", "extract(week from d)", "ts - interval '1' day > date(ts) - 1",
		"not b is true", "(not b) is true", "(i > 0) = b", "b or i > 0 and id < 7", "(b or i > 0) and id < 7", "i not in (1, null)", "b is not distinct from (i > 0)",
		"\"Word\" not like '%3'", "\"Word\" || 'it''s' ~ '2it'", "position('3' in \"Word\")", "substring(\"Word\" from 2 for 1)::int", "trim(leading 'w' from \"Word\")::int",
		"(j ->> 'k')::int / 2", "i = any(array[1, 2])", "i /* and */ + 1 -- more",
	}
	var measures []string
	for i, e := range expressions {
		measures = append(measures, fmt.Sprintf(`{"name":"m%d","agg":"sum","expr":%s}`, i, strconv.Quote(weighted(e))))
	}
	s = s.with(part("model", "samples"), semanticModel("samples", `"measures":[`+strings.Join(measures, ",")+`]`))
	s.cat.Tables[0].Column("j").Tag = catalog.Tag{Sensitivity: catalog.Public}
	d := s.draft(nil)
	if d.Skipped != nil {
		t.Fatal(d.Skipped)
	}
	a := s.serve(t, d)
	a.OpenAll(t, "")
	for i, e := range expressions {
		want := s.db.Rows(t, "SET timezone = 'UTC'; SELECT coalesce(sum("+weighted(e)+"), 0) FROM samples")[0][0]
		if got := a.Rows(t, fmt.Sprintf(`{"name":"m%d"}`, i))[0]; got != want {
			t.Errorf("%s gives %s, and in Postgres %s", e, got, want)
		}
	}
}

// weighted returns a whole number that depends on an expression's value in each row.
func weighted(e string) string {
	return "id * id * (replace(replace((" + e + "\n)::text, 'true', '1'), 'false', '-1')::numeric * 100)::bigint"
}

func TestFusionsMeasuresAreNoMetrics(t *testing.T) {
	t.Parallel()
	s := project(t, `CREATE TABLE orders AS SELECT n AS id, n % 2 = 0 AS is_paid, n * 10 AS total FROM generate_series(1, 4) n`).with(
		part("model", "orders"),
		semanticModel("orders", `"entities":[{"name":"order","type":"primary","expr":"id"}]`, `"dimensions":[{"name":"is_paid","type":"categorical"}]`,
			`"defaults":{"agg_time_dimension":null}`, `"measures":[
				{"name":"paid","description":"Paid orders.","agg":"sum","expr":"total","create_metric":true,"agg_time_dimension":""},
				{"name":"disabled","agg":"sum","expr":"total","create_metric":true},
				{"name":"twice","agg":"sum","expr":"paid * 2","create_metric":true}]`),
		part("metric", "paid", `"type":"simple","filter":{"where_filters":[{"where_sql_template":"{{ Dimension('order__is_paid') }}"}]}`,
			`"type_params":{"measure":null,"metric_aggregation_params":{"semantic_model":"orders","agg":"sum","expr":"total"}}`),
		part("metric", "twice", `"type":"derived","type_params":{"expr":"paid * 2","metrics":[{"name":"paid"}]}`))
	d := s.draft(nil)
	if len(d.Definitions.Metrics) != 2 || d.Skipped != nil {
		t.Errorf("imported %d metrics, and skipped %q", len(d.Definitions.Metrics), d.Skipped)
	}
	if got := s.serve(t, d).Rows(t, `{"metrics":["paid","twice"]}`); got[0] != "60|120" {
		t.Error(got)
	}
}

func TestFormsOfKeys(t *testing.T) {
	t.Parallel()
	s := project(t, "CREATE TABLE boxes (a int, b int, c int); CREATE TABLE items (item_id int, x int, y int)")
	const primary = `{"constraints":[{"type":"primary_key"}],"name":`
	for want, forms := range map[string][][]string{
		"a b": {
			{part("model", "boxes", `"columns":{"a":`+primary+`"a"},"b":`+primary+`"B"}}`)},
			{part("model", "boxes", `"constraints":[{"type":"unique","columns":["a, b"]}]`)},
			{part("model", "boxes", `"config":{"unique_key":["a","b"]}`)},
			{part("model", "boxes"), dataTest("boxes", "unique", `"column_name":"(a || '-' || b)"`)},
			{part("model", "boxes"), dataTest("boxes", "primary_key", `"column_names":["a","b"]`)},
		},
		"c": {
			{part("model", "boxes"), dataTest("boxes", "unique", `"column_name":"c"`, `"config":{"where":"C is not null"}`)},
			{part("model", "boxes"), dataTest("boxes", "expect_column_values_to_be_unique", `"column_name":"\"c\""`)},
		},
		"item_id": {{part("model", "items")}},
	} {
		for _, form := range forms {
			if d := s.with(form...).draft(nil); strings.Join(d.Definitions.Entities[0].Identity, " ") != want {
				t.Errorf("%s has the identity %v, and skipped %q", form, d.Definitions.Entities[0].Identity, d.Skipped)
			}
		}
	}

	boxes := part("model", "boxes", `"constraints":[{"type":"primary_key","columns":["a","b"]}]`)
	forms := [][]string{{part("model", "items"), dataTest("items", "foreign_key", `"fk_column_names":["x","y"],"pk_table_name":"ref('boxes')","pk_column_names":["a","b"]`)}}
	for _, target := range []string{
		`"expression":"public.boxes (a, b)"`, `"expression":"boxes(a,b) on delete cascade"`, `"expression":"REFERENCES \"db\".\"public\".\"boxes\""`,
		`"expression":"{{ target.schema }}.boxes (a, b)"`, `"expression":"{{ ref('boxes') }} (a, b)"`, `"to":"ref('p', 'boxes')"`, `"to":"public.boxes","to_columns":["a","b"]`,
	} {
		forms = append(forms, []string{part("model", "items", `"constraints":[{"type":"foreign_key","columns":["x","y"],`+target+`}]`)})
	}
	for _, form := range forms {
		d := s.with(append(form, boxes)...).draft(nil)
		if joins := d.Definitions.Joins; len(joins) != 1 || fmt.Sprint(joins[0].On) != "[{x a} {y b}]" || joins[0].Cardinality != semantic.ManyToOne {
			t.Errorf("%s gives no join to the key, and skipped %q", form, d.Skipped)
		}
	}
}

func TestFormsOfMarks(t *testing.T) {
	t.Parallel()
	s := project(t, "CREATE TABLE parcels (id int PRIMARY KEY, a text); CREATE TABLE loads (id int PRIMARY KEY, a text)")
	imported := func(parts ...string) *dbt.Draft {
		return sbtest.Must(dbt.Import(strings.NewReader(s.with(parts...).manifest), s.cat, suggest.Options{}))
	}
	flagged := func(parts ...string) (columns []string) {
		for _, o := range imported(parts...).Flagged {
			columns = append(columns, o.Column.Table+"."+o.Column.Column)
		}
		return columns
	}
	for meta, isMark := range map[string]bool{
		`"isPII":"Yes"`: true, `"sensitivity":"High"`: true, `"metabase.visibility_type":"sensitive"`: true, `"compliance":["SOX","CCPA"]`: true,
		`"openmetadata":{"tags":["PII.Sensitive"]}`: true, `"data_classification":"Restricted"`: true, `"pii_level":2`: true,
		`"sensitivity":"low"`: false, `"pii":null`: false, `"pii":"N/A"`: false, `"priority":"high"`: false, `"metabase.visibility_type":"normal"`: false,
	} {
		if got := flagged(part("model", "parcels", `"columns":{"a":{"name":"a","config":{"meta":{`+meta+`}}}}`)); (got != nil) != isMark {
			t.Errorf("%s marks %v", meta, got)
		}
	}
	for want, parts := range map[string][]string{
		"parcels.a": {part("model", "parcels"), semanticModel("parcels", `"dimensions":[{"name":"who","type":"categorical","expr":"lower(a)","config":{"meta":{"pii":true}}}]`)},
		"loads.a parcels.a parcels.id": {
			part("model", "parcels", `"config":{"meta":{"pii_columns":["A","id"]}}`),
			part("model", "step", `"config":{"materialized":"ephemeral"},"depends_on":{"nodes":["model.p.parcels"]}`),
			part("model", "loads", `"depends_on":{"nodes":["model.p.step"]}`),
		},
	} {
		if got := strings.Join(flagged(parts...), " "); got != want {
			t.Errorf("marked %s, want %s", got, want)
		}
	}
	if notes := imported(part("model", "parcels", `"tags":["pii"]`)).Notes; len(notes) != 1 || !strings.Contains(notes[0], "model parcels") {
		t.Errorf("a mark on a whole model gives the notes %q", notes)
	}
}
