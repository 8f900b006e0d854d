//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// A size is a tenth of the tables that sb is built for, or all of them.
type size struct{ tables, entities, models, partitions, logRows int }

var sizes = [2]size{{1000, 100, 300, 100, 1_000_000}, {10_000, 1000, 3000, 1000, 10_000_000}}

var scaleCommands = []string{
	"sb-introspect --no-sample",
	"sb-introspect >raw",
	"sb-tag <raw >tagged",
	"sb-store <tagged",
	"sb-store apply",
	"sb-store dump | sb-embed | sb-store",
	"sb-store dump | sb-embed | sb-store # the same, when nothing has changed",
	"sb-store diff",
	"sb-store list",
	"sb-store policy",
	"sb-store docs --format html",
	"sb-store export --dir exported",
	"sb-suggest --out-dir drafts <tagged",
	"sb-describe --dry-run <tagged",
	"sb-doctor --drift",
	`sb-compile <<<'{"name":"amount_1"}'`,
	"sb-suggest --from-dbt manifest.json --out-dir imported <tagged",
}

var scaleCalls = []toolCall{
	{"list_entities", "list_entities", `{}`, "success|partial"},
	{"list_metrics", "list_metrics", `{}`, "success|partial"},
	{"list_joins", "list_joins", `{}`, "success|partial"},
	{"describe_entity", "describe_entity", `{"name":"e7"}`, "success"},
	{"describe_table", "describe_table", `{"qualified_name":"` + tableName(7) + `"}`, "success"},
	{"describe_table, misspelt", "describe_table", `{"qualified_name":"shipmnet_21"}`, "error"},
	{"describe_column", "describe_column", `{"qualified_name":"` + tableName(7) + `.id"}`, "success"},
	{"get_example_queries", "get_example_queries", `{"qualified_name":"` + tableName(7) + `"}`, "success|empty"},
	{"suggest_joins", "suggest_joins", `{"tables":["` + tableName(70) + `","` + tableName(901) + `"],"max_hops":12}`, "success"},
	{"resolve_join", "resolve_join", `{"entity_a":"e7","entity_b":"e1"}`, "success"},
	{"find_relevant_tables", "find_relevant_tables", `{"query":"tax on open invoices by vendor"}`, "success|degraded"},
	{"find_relevant_entities", "find_relevant_entities", `{"query":"tax on open invoices by vendor"}`, "success|degraded"},
	{"get_metric over 3 joins", "get_metric", `{"name":"amount_90","group_by":["e1.status"]}`, "success"},
	{"get_metric, 1 partition", "get_metric", `{"name":"readings","time_range":{"start":"2024-01-05","end":"2024-01-05"}}`, "success"},
}

func (r *rig) scale() {
	r.sideBySide([]string{"A TENTH", "FULL SIZE"}, func(i int, report report) { r.atSize(sizes[i], report) })
}

func (r *rig) atSize(s size, report report) {
	name := fmt.Sprint("size_", s.tables)
	partitions := fmt.Sprintf(`CREATE TABLE readings (id int, day date) PARTITION BY RANGE (day);
		DO $$ BEGIN FOR i IN 1..%d LOOP
			EXECUTE format('CREATE TABLE readings_%%s PARTITION OF readings FOR VALUES FROM (%%L) TO (%%L)', i, date '2023-12-31' + i, date '2024-01-01' + i);
		END LOOP; END $$;
		INSERT INTO readings SELECT i, date '2024-01-01' + i %% %[1]d FROM generate_series(1, %[1]d * 100) i`, s.partitions)
	r.database(name, append(tables(s.tables, 20), partitions)...)
	p := r.project(name)
	p.defineEntities(s.entities)
	p.writeManifest(s.models)

	p.timeCommands(report, scaleCommands...)
	session := p.serve("sb-mcp")
	report("sb-mcp: start to tools/list", showTime(session.started))
	for _, c := range scaleCalls {
		first := session.time(c)
		report("sb-mcp: "+c.name, showTime(median(21, func() time.Duration { return session.time(c) }))+" (first "+showTime(first)+")")
	}
	report("sb-mcp: peak memory", showBytes(session.peakMemory()))
	session.close()
	p.fillLog(s.logRows)
	p.timeCommands(report, logCommands...)
	p.timeDashboard(report)
	check(os.RemoveAll(p.dir))
}

// defineEntities gives the first n tables an entity, a join and a metric each.
func (p project) defineEntities(n int) {
	yaml := []byte("{version: 1, name: reading, binding: {single_table: readings}, identity: id}\n---\n" +
		"{version: 1, name: readings, entity: reading, measure: {agg: count, column: id}}\n")
	for i := range n {
		yaml = fmt.Appendf(yaml, "---\n{version: 1, name: e%d, binding: {single_table: %s}, identity: id}\n"+
			"---\n{version: 1, name: amount_%[1]d, entity: e%[1]d, measure: {agg: sum, column: amount}}\n"+
			"---\n{version: 1, name: parent_%[1]d, source_entity: e%[1]d, target_entity: e%[3]d, on: [{source: parent_id, target: id}]}\n", i, tableName(i), i/4)
	}
	check(os.Mkdir(filepath.Join(p.dir, "schemabrain"), 0o700))
	check(os.WriteFile(filepath.Join(p.dir, "schemabrain", "all.yaml"), yaml, 0o600))
}
