package acceptance

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/serve/tools"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

var markerSeeds = flag.Uint64("marker-seeds", 2, "how many databases to plant markers in")

func TestNoPlantedMarkerGetsOut(t *testing.T) {
	t.Parallel()
	for seed := range *markerSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			leaks := hunt(t, plant(seed), false)
			for _, place := range slices.Sorted(maps.Keys(leaks)) {
				t.Errorf("a marker is in %s: %s", place, leaks[place])
			}
		})
	}
}

func TestPlantedMarkersAreFoundOnceThePolicyFreesThem(t *testing.T) {
	t.Parallel()
	leaks := hunt(t, plant(0), true)
	for _, place := range []string{"a reply of get_metric", "a reply of query", "a reply of describe_table", "a reply of describe_entity", "the audit log", "the store"} {
		if leaks[place] == "" {
			t.Errorf("no marker was found in %s, only in %q", place, slices.Sorted(maps.Keys(leaks)))
		}
	}
}

// leaks holds, by place, the text around the first marker found there.
type leaks map[string]string

func (l leaks) search(place, text string) {
	if at := marker.FindStringIndex(text); at != nil && l[place] == "" {
		l[place] = fmt.Sprintf("%q", text[max(at[0]-300, 0):min(at[1]+60, len(text))])
	}
}

// hunt indexes and serves a planted database with the real binaries, and
// searches all that they write.
func hunt(t *testing.T, p *planting, freed bool) leaks {
	t.Helper()
	db := database(t, strings.Join(p.schema, ";\n"))
	for _, sql := range p.queries {
		db.Exec(t, sql)
	}
	found, dir, env := leaks{}, t.TempDir(), []string{"DATABASE_URL=" + db.URL}
	run := func(place, stdin string, args ...string) string {
		result := sbtest.Run(t, sbtest.Cmd{Args: args, Stdin: stdin, Env: env, Dir: dir})
		if result.Code != 0 {
			t.Fatalf("%s: %s", args, result.Stderr)
		}
		found.search(place, result.Stdout+result.Stderr)
		return result.Stdout
	}
	stream := run("the tagged stream", run("the stream", "", "sb-introspect"), "sb-tag")
	cat, err := catalog.Read(strings.NewReader(stream))
	if err != nil {
		t.Fatal(err)
	}
	p.measureMarked(cat)
	if err := os.WriteFile(filepath.Join(dir, "all.yaml"), []byte(p.yaml(freed)), 0o600); err != nil {
		t.Fatal(err)
	}
	run("the report of the load", stream, "sb-store")
	run("the report of the apply", "", "sb-store", "apply", "all.yaml", fmt.Sprint("--force-catastrophic-downgrade=", freed))

	path := filepath.Join(dir, "schemabrain.db")
	p.callAtRandom(t, agenttest.Stdio(t, env, "--store-path", path), found)
	run("the audit log", "", "sb-audit", "list", "--json", "--limit", "1000")
	files, _ := filepath.Glob(path + "*") // the pattern is well formed
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		found.search("the store", string(data))
	}
	return found
}

func (p *planting) callAtRandom(t *testing.T, session *agenttest.Session, found leaks) {
	t.Helper()
	answered := map[string]bool{}
	for range 700 {
		c := p.call()
		reply := session.Call(t, c.tool, c.arguments)
		answered[c.tool] = answered[c.tool] || !reply.Get("error").IsObject() && reply.Get("status").Str != "empty"
		found.search("a reply of "+c.tool, c.withoutEchoes(reply.Raw))
	}
	for _, tool := range tools.All {
		if !answered[tool.Name] {
			t.Errorf("%s never gave data", tool.Name)
		}
	}
	found.search("the server's log", session.Close().Stderr)
}

// yaml returns the definitions, and a policy that frees every marked column or none.
func (p *planting) yaml(freed bool) string {
	var overrides []string
	for _, column := range p.columns {
		if freed {
			overrides = append(overrides, quote(column)+": {sensitivity: public}")
		}
	}
	return strings.Join(p.definitions, "") + policy("", overrides...)
}

// A randomCall is valid or not, and knows the markers that it sends.
type randomCall struct {
	*planting
	tool, arguments string
	sent            []string
}

func (c *randomCall) withoutEchoes(reply string) string {
	for _, v := range c.sent {
		asPattern := strings.ReplaceAll(v, "_", `\\_`) // as sql_params shows it for contains
		reply = strings.NewReplacer(v, "", asPattern, "").Replace(reply)
	}
	return reply
}

// value is a marker in JSON. The audit log keeps what an agent says of anything
// but a personal column, unless it has a shape that can be recognised.
func (c *randomCall) value(personal bool) string {
	for {
		if v := pick(c.Rand, c.values...); personal || v.shaped {
			c.sent = append(c.sent, v.text)
			return quote(v.text)
		}
	}
}

func (p *planting) call() *randomCall {
	c := &randomCall{planting: p, tool: pick(p.Rand, "get_metric", "query", pick(p.Rand, tools.All...).Name)}
	table, other := pick(p.Rand, p.tables...), pick(p.Rand, "t0", pick(p.Rand, p.tables...))
	switch c.tool {
	case "get_metric":
		c.arguments = c.metricArguments(table)
	case "query":
		c.arguments = c.queryArguments(table)
	case "find_relevant_tables", "find_relevant_entities":
		c.arguments = `{"query":` + pick(p.Rand, `"stage amount"`, `"for example"`, quote(table), c.value(false)) + `}`
	case "describe_table", "get_example_queries":
		c.arguments = `{"qualified_name":"` + table + `"}`
	case "describe_column":
		c.arguments = `{"qualified_name":` + quote(pick(p.Rand, table+".stage", pick(p.Rand, p.columns...))) + `}`
	case "describe_entity":
		c.arguments = `{"name":"` + table + `"}`
	case "suggest_joins":
		c.arguments = `{"tables":` + quote([]string{table, other}) + `}`
	case "resolve_join":
		c.arguments = fmt.Sprintf(`{"entity_a":%q,"entity_b":%q}`, table, other)
	default:
		c.arguments = `{}`
	}
	if p.IntN(10) == 0 {
		c.arguments = pick(p.Rand, `{}`, `{"offset":`+c.value(false)+`}`, `{"filters":[{"value":`+c.value(true)+`}]}`, `{"filters":`+c.value(true)+`}`,
			strings.Replace(c.arguments, `"t`, `"tt`, 1))
	}
	return c
}

func (c *randomCall) metricArguments(table string) string {
	of := func(names []string) string { // mostly of the table, so that a path is found
		for {
			if name := pick(c.Rand, names...); strings.HasPrefix(name, table) || c.IntN(200) == 0 {
				return quote(name)
			}
		}
	}
	members := []string{`"name":` + pick(c.Rand, of(c.metrics), quote(table+"_amount"))}
	maybe := func(member string) {
		if c.IntN(3) == 0 {
			members = append(members, member)
		}
	}
	maybe(`"group_by":[` + pick(c.Rand, of(c.columns), quote(table+".stage"), quote(table+".id")) + `]`)
	maybe(pick(c.Rand, `"time_grain":"month"`, `"time_grain":"day","time_dimension":`+of(c.columns), `"order_by":[{"column":`+of(c.metrics)+`}]`))
	for _, personal := range []bool{true, false} {
		column := pick(c.Rand, quote(table+".stage"), quote(table+".amount"))
		if personal {
			column = pick(c.Rand, of(c.columns), of(c.columns), of(c.metrics), `"nowhere.c0"`)
		}
		test := pick(c.Rand, `"eq","value":"a"`, `"not_null"`, `"in","values":[`+c.value(personal)+`,"a"]`, `"eq","value":`+c.value(personal),
			pick(c.Rand, `"eq"`, `"ne"`, `"gte"`, `"contains"`, `"like"`)+`,"value":`+c.value(personal))
		if c.IntN(3) == 0 {
			members = append(members, `"filters":[{"column":`+column+`,"op":`+test+`}]`)
			break
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// queryArguments puts a marked column, or a marker beside one, wherever the language has room for it.
func (c *randomCall) queryArguments(table string) string {
	column := pick(c.Rand, c.columns...)
	for !strings.HasPrefix(column, table+".") && c.IntN(200) > 0 {
		column = pick(c.Rand, c.columns...)
	}
	marker := "'" + strings.ReplaceAll(gjson.Parse(c.value(true)).Str, "'", "''") + "'"
	x := strings.ReplaceAll(pick(c.Rand, "#", "#::text", "left(#::text, 40)", "coalesce(#::text, 'a')", "concat(#)", "case when true then # end", "nullif(#::text, @)"), "#", column)
	shape := pick(c.Rand,
		`{"select":["T.*"]}`, `{"select":["X"],"distinct":true}`, `{"select":["X","count(T.*)"]}`, `{"select":["T.id"],"order_by":["X"]}`,
		`{"select":["max(X)"]}`, `{"select":["string_agg(X::text, ',')"]}`, `{"select":["first(X order by T.id)"]}`, `{"select":["lag(X) over (order by T.id)"]}`,
		`{"let":["T.copy = X"],"select":["T.copy"]}`, `{"let":["T.copy = max(X::text) over ()"],"select":["T.stage","count(T.*)"],"where":"T.copy = @"}`,
		`{"select":["X as v"],"then":[{"select":["max(v::text)"],"where":"v::text <> @"}]}`, `{"select":["count(distinct X)"]}`,
		`{"select":["T.stage"],"where":"X = @","explain":true}`, `{"select":["count(T.*) filter (where X in (@, 'a'))"]}`, `{"select":["T.stage"],"where":"X = = @"}`,
		`{"from":"T","select":["stage"],"where":"exists(T as other where X like @)"}`)
	inJSON := func(s string) string { return quote(s)[1 : len(quote(s))-1] }
	return strings.ReplaceAll(strings.NewReplacer("T", table, "X", inJSON(x)).Replace(shape), "@", inJSON(marker))
}
