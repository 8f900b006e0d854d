package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

// typeSamples gives, for each type, values that differ from each other.
var typeSamples = map[string][]string{
	"boolean":     {"true", "false"},
	"smallint":    {"-32768", "0", "32767"},
	"integer":     {"-2147483648", "2147483647"},
	"bigint":      {"-9223372036854775808", "9007199254740992", "9007199254740993", "9223372036854775807"},
	"numeric":     {"NaN", "Infinity", "-Infinity", "0.1", "0.10000000000000000001", "1e40", "1e-40", "1e600", "1e-600", "-0.50", "100"},
	"real":        {"NaN", "Infinity", "-Infinity", "0.1", "3.4028235e38", "1e-45", "16777216", "-0"},
	"float8":      {"NaN", "Infinity", "-Infinity", "0.3", "0.30000000000000004", "1.7976931348623157e308", "5e-324", "-0"},
	"money":       {"0", "-1234.56", "92233720368547758.07"},
	"text":        {"", " ", "a", "a ", "A", "null", "NULL", "5", "true", `["a"]`, "{a,b}", `o'clock "x" \ %_`, "two\nlines\t\x01", "é", "e\u0301", "🙂\u2028", "$1"},
	"varchar(5)":  {"", "a", "a "},
	"char(5)":     {"", "a", " a"},
	`"char"`:      {"a", "b"},
	"name":        {"a", "A"},
	"citext":      {"Ab", "c"},
	"bytea":       {`\x`, `\x00ff`, `\x5c27`},
	"uuid":        {"00000000-0000-0000-0000-000000000000", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"},
	"date":        {"infinity", "-infinity", "2026-01-31", "0044-03-15 BC", "0001-01-01", "4713-01-01 BC", "10000-01-01", "5874897-12-31"},
	"timestamp":   {"infinity", "-infinity", "2026-01-31 00:00", "2026-01-31 00:00:00.000001", "2026-03-29 02:30", "0044-03-15 12:00 BC", "294276-12-31 23:59:59"},
	"timestamptz": {"infinity", "-infinity", "2026-01-31 00:00Z", "2026-01-31 00:00:00.000001Z", "2026-10-25 00:30Z", "2026-10-25 01:30Z", "1800-01-01 00:00Z", "0001-01-01 00:00Z", "0044-03-15 12:00Z BC", "9999-12-31 23:59:59Z", "294276-12-31 12:00Z"},
	"time":        {"00:00", "24:00", "12:00:00.000001"},
	"timetz":      {"12:00+02", "10:00+00", "12:00-05:30"},
	"interval":    {"0", "1 year 2 mons", "-1 day +02:00", "-1 day -02:00", "00:00:00.000001"},
	"inet":        {"10.0.0.1", "10.0.0.1/8", "::1"},
	"cidr":        {"10.0.0.0/8", "10.0.0.1/32"},
	"macaddr":     {"08:00:2b:01:02:03", "08:00:2b:01:02:04"},
	"macaddr8":    {"08:00:2b:01:02:03:04:05"},
	"bit(3)":      {"101", "100"},
	"varbit":      {"", "1", "10"},
	"json":        {`{"b": 1,  "a": [1.50]}`, `"text"`, "null", "1", "[]", `["a"]`},
	"jsonb":       {`{"b": 1, "a": 2}`, `"text"`, "null", "1", "true", "[1, 2]"},
	"jsonpath":    {"$.a", "$.b[*] ? (@ > 1)"},
	"xml":         {"<a>1</a>", "<a b='c'/>"},
	"hstore":      {"a=>1", ""},
	"point":       {"(0,0)", "(0.1,1e300)"},
	"line":        {"{1,2,3}", "{1,2,4}"},
	"lseg":        {"[(0,0),(1,1)]", "[(0,0),(1,2)]"},
	"box":         {"(1,1),(0,0)", "(2,2),(1,1)"}, // of equal area, which is what = compares
	"path":        {"[(0,0),(1,1)]", "((0,0),(1,1))"},
	"polygon":     {"((0,0),(1,1),(1,0))", "((0,0),(2,2),(2,0))"},
	"circle":      {"<(0,0),1>", "<(1,1),1>"},
	"tsvector":    {"a:1 b", ""},
	"tsquery":     {"a & b", "a | !b"},
	"oid":         {"0", "4294967295"},
	"regclass":    {"pg_class", "pg_type"},
	"xid8":        {"1", "2"},
	"tid":         {"(0,1)", "(1,1)"},
	"pg_lsn":      {"0/0", "16/B374D848"},
	"pg_snapshot": {"10:20:10,14"},
	"int4range":   {"empty", "[1,5)", "(,)"},
	"int8range":   {"[1,9007199254740993]"},
	"numrange":    {"[1.0,2.5]", "[1.0,2.5)"},
	"daterange":   {"[2026-01-01,infinity)", "[2026-01-01,)"},
	"tsrange":     {"[2026-01-01 12:00,2026-01-02)"},
	"tstzrange":   {"[2026-01-01 12:00Z,2026-01-02 00:00Z)", "empty"},

	"int4multirange": {"{}", "{[1,2),[5,7)}"},
	"tstzmultirange": {`{["2026-01-01 12:00Z",)}`},
	"mood":           {"sad", "", "so, so", "5"},
	"pair":           {"(1,a)", `(1,"")`, "(1,)", "(,)"},
	"span":           {"[0.1,0.2)", "empty"},
}

const customTypes = `CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE TYPE mood AS ENUM ('sad', '', 'so, so', '5');
	CREATE TYPE pair AS (n int, s text); CREATE TYPE span AS RANGE (subtype = float8);`

// typeTable makes a table in which row n holds the nth sample and weighs 2^n, so
// that a sum tells which rows it took. Its columns hold the sample as it is, in
// a domain, in an array, in a domain over an array and in an array of a domain.
func typeTable(table, kind string, values []string) string {
	sql := fmt.Sprintf(`CREATE DOMAIN %[1]s_d AS %[2]s; CREATE DOMAIN %[1]s_ds AS %[2]s[];
		CREATE TABLE %[1]s (weight int PRIMARY KEY, plain %[2]s, domain %[1]s_d, list %[2]s[], domain_of_list %[1]s_ds, list_of_domain %[1]s_d[]);
		INSERT INTO %[1]s VALUES (1, NULL, NULL, '{}', '{NULL}', NULL);`, table, kind)
	for i, v := range values {
		sql += fmt.Sprintf(`INSERT INTO %s SELECT %d, v, v, ARRAY[v], ARRAY[v, NULL], ARRAY[v::%[1]s_d] FROM (SELECT $v$%[3]s$v$::%s) s (v);`, table, 2<<i, v, kind)
	}
	return sql
}

func TestEveryGroupValueSelectsItsGroup(t *testing.T) {
	t.Parallel()
	columns := []string{"plain", "domain", "list", "domain_of_list", "list_of_domain"}
	sql, tables := []string{customTypes}, map[string]string{}
	var definitions, overrides []string
	for kind, values := range typeSamples {
		table := fmt.Sprintf("t%d", len(tables))
		tables[kind], sql = table, append(sql, typeTable(table, kind, values))
		definitions = append(definitions, entity(table, table, "weight"), metric(table, "sum", table+".weight"))
		for _, column := range columns {
			overrides = append(overrides, table+"."+column+": {sensitivity: public}")
		}
	}
	a := agenttest.New(t, database(t, strings.Join(sql, "\n")), strings.Join(definitions, "")+policy("", overrides...))

	for kind, table := range tables {
		t.Run(kind, func(t *testing.T) {
			for _, column := range columns {
				selectEachGroup(t, a, table, column, "UTC", len(typeSamples[kind])+1)
				if column == "plain" && kind != "timestamp" || strings.Contains(kind, "tz") {
					selectEachGroup(t, a, table, column, "Europe/Amsterdam", len(typeSamples[kind])+1)
				}
			}
		})
	}
}

// selectEachGroup sends a column's values back: together with in, and alone with eq.
func selectEachGroup(t *testing.T, a *agenttest.Agent, table, column, zone string, groups int) {
	t.Helper()
	head := fmt.Sprintf(`{"name":%q,"time_zone":%q,`, table, zone)
	selects := func(test string, want int64) {
		t.Helper()
		env := a.Call(t, "get_metric", head+`"filters":[{"column":"`+table+"."+column+`",`+test+`}]}`)
		if got := env.Get("data.rows.0." + table).Int(); got != want {
			t.Fatalf("%s in %s: %.100s takes rows %b, want %b %s", column, zone, test, got, want, env.Get("error.message"))
		}
	}
	env := a.Call(t, "get_metric", head+`"group_by":["`+table+"."+column+`"]}`)
	rows := env.Get("data.rows").Array()
	if len(rows) != groups {
		t.Errorf("%s has %d groups, want %d: %s%s", column, len(rows), groups, env.Get("data.rows"), env.Get("error.message"))
	}
	var values []string
	var all int64
	for i, row := range rows {
		value, weight := row.Get("group_col_0").Raw, row.Get(table).Int()
		if value == "null" {
			if zone == "UTC" {
				selects(`"op":"is_null"`, weight)
			}
			continue
		}
		if column == "plain" || i == 0 {
			selects(`"op":"eq","value":`+value, weight)
		}
		values, all = append(values, value), all+weight
	}
	selects(`"op":"in","values":[`+strings.Join(values, ",")+`]`, all)
}

func TestEveryNumberThatIsShownSelectsItsRow(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, `CREATE TABLE vote (id int PRIMARY KEY, yes int, weight float8); INSERT INTO vote VALUES (1, 1, 0.1), (2, 0, 0.2), (3, 0, 0.7)`),
		metric("share", "avg", "vote.yes")+metric("mean", "avg", "vote.weight")+metric("heft", "sum", "vote.weight")+sumOf("sevenths", "vote", "id / 7"))
	for name, shown := range map[string]string{"share": "0.333333333333333", "mean": "0.333333333333333", "heft": "1", "sevenths": "0.857142857142857"} {
		for op, want := range map[string]string{"eq": shown, "gte": shown, "lte": shown, "gt": "", "lt": "", "ne": ""} {
			wantRows(t, a, filtered(name, name, op, shown), want)
		}
	}
}

// Each type is a join's key, a measure and a filter in every way that a definition or a
// call can ask for. What has no answer must be refused for a reason of its own.
func TestNoTypeOrValueGivesAnInternalError(t *testing.T) {
	t.Parallel()
	sql, tables := []string{customTypes}, map[string]string{}
	var definitions, overrides []string
	for kind, values := range typeSamples {
		table := fmt.Sprintf("t%d", len(tables))
		tables[kind], sql = table, append(sql, typeTable(table, kind, values))
		definitions = append(definitions, entity(table, table, "plain"), metric(table, "sum", table+".weight"))
		for _, column := range []string{"plain", "domain", "list"} {
			overrides = append(overrides, table+"."+column+": {sensitivity: public}")
			definitions = append(definitions, document("name: "+table+"_"+column, "source_entity: "+table, "target_entity: "+table, fmt.Sprintf("on: [{source: %s, target: %[1]s}]", column)),
				metric(table+"_distinct_"+column, "count_distinct", table+"."+column))
		}
		for _, agg := range aggregatesOf[kind] {
			definitions = append(definitions, metric(table+"_"+agg, agg, table+".domain"))
		}
	}
	a := agenttest.New(t, database(t, strings.Join(sql, "\n")), strings.Join(definitions, "")+policy("", overrides...))
	for kind, table := range tables {
		requests := []string{filtered(table, table+".domain", "gte", quote(typeSamples[kind][0])), filtered(table, table+".plain", "eq", `"?"`)}
		for _, column := range []string{"plain", "domain", "list"} {
			far := table + "_" + column + "." + column
			requests = append(requests, filtered(table, far, "is_null", "null"),
				fmt.Sprintf(`{"name":"%s_distinct_%s","formulas":[{"name":"f","formula":"total(%[1]s)"}],"group_by":[%[3]q]}`, table, column, far))
		}
		for _, agg := range aggregatesOf[kind] {
			requests = append(requests, fmt.Sprintf(`{"metrics":[%q,"%[1]s_distinct_list","%[1]s_%s"],"formulas":[{"name":"f","formula":"total(%[1]s)"}],"group_by":["%[1]s.weight"]}`, table, agg))
		}
		for _, grain := range grainsOf[kind] {
			timed := fmt.Sprintf(`"time_dimension":"%s.domain","time_grain":%q,"time_zone":"Europe/Amsterdam"`, table, grain)
			requests = append(requests, `{"name":"`+table+`",`+timed+`}`, over("prior("+table+")", timed), over("running("+table+")", timed+","+between("2026-01-30", "2026-02-01")))
		}
		for _, request := range requests {
			if kind := a.Call(t, "get_metric", request).Get("error.kind").Str; kind != "" && kind != string(envelope.InvalidArgument) {
				t.Errorf("%s gives %s\n%s", request, kind, a.Log())
			}
		}
	}
}

var (
	arithmetic   = []string{"sum", "avg", "min", "median"}
	aggregatesOf = map[string][]string{
		"smallint": arithmetic, "bigint": arithmetic, "numeric": arithmetic, "real": arithmetic, "float8": arithmetic, "money": arithmetic, "interval": arithmetic,
		"text": {"min"}, "char(5)": {"max"}, "name": {"max"}, "citext": {"max"}, "mood": {"min"}, "date": {"max"}, "timestamptz": {"min"},
	}
	grainsOf = map[string][]string{"date": {"day", "year"}, "timestamp": {"hour", "week"}, "timestamptz": {"hour", "month"}}
)

func TestAViewThatRaisesAnErrorIsNamed(t *testing.T) {
	t.Parallel()
	sql, yaml := `CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2);
		CREATE FUNCTION fail(code text) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RAISE 'row value' USING ERRCODE = code; END $$;`, ""
	failures := []string{"fail('P0001')", "fail('ZX123')", "fail('23505')", "(SELECT id FROM t)", "1 / (id - 1)"}
	for i, value := range failures {
		view := fmt.Sprint("v", i)
		sql += fmt.Sprintf("CREATE VIEW %s AS SELECT id, %s AS n FROM t;", view, value)
		yaml += entity(view, view, "id") + metric(view, "sum", view+".n")
	}
	a := agenttest.New(t, database(t, sql), yaml)
	for i := range failures {
		failure := a.Call(t, "get_metric", fmt.Sprintf(`{"name":"v%d"}`, i)).Get("error")
		if failure.Get("kind").Str == string(envelope.InternalError) || !strings.Contains(failure.Raw, fmt.Sprint("public.v", i)) || strings.Contains(failure.Raw, "row value") {
			t.Errorf("%s gives %s", failures[i], failure)
		}
	}
}
