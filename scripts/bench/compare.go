//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"sb/lib/cli"
	"sb/lib/model/defs"
	"sb/lib/operate/demo"
)

// A product is the command lines of sb or of SchemaBrain.
type product struct {
	index, apply, verify string
	serve                []string
	fillLog              func(project, int)
	// The slower one gets fewer runs.
	starts, calls, indexes int
}

var (
	theirs = product{
		"schemabrain index --url-env DATABASE_URL --no-enrich", "schemabrain apply --url-env DATABASE_URL", "schemabrain audit verify",
		[]string{"schemabrain", "serve", "--url-env", "DATABASE_URL"}, project.fillTheirLog, 5, 101, 1,
	}
	ours = product{
		"sb-introspect | sb-tag | sb-store", "sb-store apply", "sb-audit verify",
		[]string{"sb-mcp"}, project.fillLog, 31, 1001, 7,
	}
)

var fixtureCalls = []toolCall{
	{"list_entities", "list_entities", `{}`, "success"},
	{"describe_entity", "describe_entity", `{"name":"user"}`, "success"},
	{"suggest_joins", "suggest_joins", `{"tables":["public.invoices","public.sessions"]}`, "success"},
	{"a refusal", "get_metric", `{"name":"total_revenue","group_by":["payment_method.card_number_last4"]}`, "refused"},
	{"get_metric by month", "get_metric", `{"name":"total_revenue","time_grain":"month"}`, "success"},
}

const logRows = 500_000

// A figure is one measurement: a time, or else a number of bytes.
type figure struct {
	name  string
	time  time.Duration
	bytes float64
}

func (f figure) String() string {
	if f.time == 0 {
		return showBytes(f.bytes)
	}
	return showTime(f.time)
}

func (r *rig) compare() {
	r.std.Notef("installing SchemaBrain")
	venv := filepath.Join(r.dir, "venv")
	r.project("").run("python3 -m venv " + venv + " && " + venv + "/bin/pip install --quiet schemabrain==0.6.0")
	// Our dispatcher has SchemaBrain's name, so the real one must come first.
	check(os.Setenv("PATH", filepath.Join(venv, "bin")+":"+os.Getenv("PATH")))
	fixture := strings.TrimSpace(string(must(r.project("").command("schemabrain fixture-path saas.sql").Output())))

	r.std.Notef("loading the databases")
	r.database("fixture", string(must(os.ReadFile(fixture))))
	r.database("wide", tables(227, 0)...)
	r.database("filled", tables(227, 1000)...)
	r.database("deep", tables(4, 500_000)...)

	r.std.Notef("timing")
	before, after := r.measure(theirs), r.measure(ours)
	table := cli.NewTable(r.std.Out, "", "SCHEMABRAIN", "SB", "RATIO")
	for i, b := range before {
		a := after[i]
		table.Row(b.name, b.String(), a.String(), fmt.Sprintf("%.1f", (b.time.Seconds()+b.bytes)/(a.time.Seconds()+a.bytes)))
	}
	check(table.Flush())
}

func (r *rig) measure(p product) []figure {
	fixture := r.project("fixture")
	writeDefinitions(filepath.Join(fixture.dir, defs.Dir))
	fixture.run(p.index + " && " + p.apply)

	figures := []figure{{name: "start to tools/list", time: median(p.starts, func() time.Duration {
		s := fixture.serve(p.serve[0], p.serve[1:]...)
		s.close()
		return s.started
	})}}
	s := fixture.serve(p.serve[0], p.serve[1:]...)
	for _, c := range fixtureCalls {
		figures = append(figures, figure{name: c.name, time: median(p.calls, func() time.Duration { return s.time(c) })})
	}
	figures = append(figures, figure{name: "peak memory after those", bytes: s.peakMemory()}, figure{name: "size of tools/list", bytes: float64(s.listSize)})
	s.close()

	for _, d := range [][2]string{{"wide", "227 empty tables"}, {"filled", "227 tables of 1,000 rows"}, {"deep", "4 tables of 500,000 rows"}} {
		figures = append(figures, figure{name: "index " + d[1], time: median(p.indexes, func() time.Duration {
			took, _ := r.project(d[0]).run(p.index)
			return took
		})})
	}

	verify := func() time.Duration {
		took, _ := fixture.run(p.verify)
		return took
	}
	startUp := median(3, verify)
	p.fillLog(fixture, logRows)
	return append(figures, figure{name: "audit verify, for each row", time: (median(3, verify) - startUp) / logRows})
}

// The keys that SchemaBrain lacks. Without the first kind a metric is another, and without the second an entity is the same.
var (
	ofNewMetrics = regexp.MustCompile(`(?m)^(filters|formula|where|active):`)
	newFacts     = regexp.MustCompile(`(?m)^(columns|time|synonyms|unit):.*\n( .*\n)*`)
)

// writeDefinitions writes as much of the demo's definitions as SchemaBrain can read.
func writeDefinitions(dir string) {
	check(demo.WriteDefinitions(dir))
	check(os.RemoveAll(filepath.Join(dir, defs.Examples.Folder())))
	for _, file := range must(filepath.Glob(filepath.Join(dir, "*", "*"))) {
		if yaml := must(os.ReadFile(file)); ofNewMetrics.Match(yaml) {
			check(os.Remove(file))
		} else {
			check(os.WriteFile(file, newFacts.ReplaceAll(yaml, nil), 0o600))
		}
	}
}
