package tools_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

// pages follows the offsets that the notes give, and returns the names at a path.
func pages(t *testing.T, a *agenttest.Agent, tool, arguments, path string) (names []string) {
	t.Helper()
	for {
		env := a.Call(t, tool, fmt.Sprintf(`{%s"offset":%d}`, arguments, len(names)))
		names = append(names, agenttest.Strings(env.Get(path))...)
		if env.Get("status").Str == "success" {
			return names
		}
		next := env.Get("data.offset")
		if !strings.Contains(env.Get("notes").Raw, fmt.Sprintf("offset %d.", len(names))) || env.Get("data").IsObject() && next.Int() != int64(len(names)) {
			t.Fatalf("%s after %d: %s", tool, len(names), env.Get("[status,error,notes,data.offset]"))
		}
	}
}

func TestPaging(t *testing.T) {
	t.Parallel()
	const entities, tables, columns = 1000, 50, 1600
	var yaml, sql strings.Builder
	var wantColumns, wantEntities []string
	for i := range columns {
		name := fmt.Sprintf("%s_%04d", []string{"a_rather_long_name_for_a_gauge", "a_rather_long_name_for_a_password"}[i/800], i)
		wantColumns = append(wantColumns, name)
		fmt.Fprintf(&sql, ", %s text", name)
	}
	for i := range entities {
		wantEntities = append(wantEntities, fmt.Sprintf("e%04d", i))
		fmt.Fprintf(&yaml, `name: e%04[1]d, description: %[2]s, binding: {single_table: public.things_%[3]d}, identity: id
name: m%04[1]d, entity: e0000, measure: {agg: count, column: id}
name: j%04[1]d, source_entity: e%04[1]d, target_entity: e0000, on: [{source: parent_id, target: id}]
`, i, strings.Repeat("thing ", 30), i%tables)
	}
	db := pgtest.New(t)
	ddl := "CREATE TABLE wide (" + sql.String()[1:] + "); INSERT INTO wide VALUES ('v');"
	for i := range tables {
		ddl += fmt.Sprintf("CREATE TABLE things_%d (id int, parent_id int);", i)
	}
	db.Exec(t, ddl)
	a := agenttest.New(t, db, documents(yaml.String()+"name: wide, binding: {single_table: public.wide}, identity: "+wantColumns[0]))

	if got := pages(t, a, "list_entities", "", "data.#.name"); !slices.Equal(got, append(wantEntities, "wide")) {
		t.Errorf("got %d entities", len(got))
	}
	for _, tool := range []string{"list_metrics", "list_joins"} {
		if got := pages(t, a, tool, "", "data.#.name"); len(slices.Compact(got)) != entities {
			t.Errorf("%s gave %d", tool, len(got))
		}
	}
	for tool, arguments := range map[string]string{"describe_table": `"qualified_name":"wide",`, "describe_entity": `"name":"wide",`} {
		if got := pages(t, a, tool, arguments, "data.columns.#.name"); !slices.Equal(got, wantColumns) {
			t.Errorf("%s gave %d columns", tool, len(got))
		}
	}
	expect(t, a, `describe_entity {"name":"e0000"}`, "[status,notes.#]", `["success",2]`)
	expect(t, a, `find_relevant_entities {"query":"thing","limit":1000}`, "error", "null")
	expect(t, a, `describe_column {"qualified_name":"things_0.id"}`, "status", `"success"`)
}

// TestLargestDefinitions has every part of a definition at its limit, in the letters that take most room.
func TestLargestDefinitions(t *testing.T) {
	t.Parallel()
	const copies = 12
	long := func(prefix string, i int) string { return fmt.Sprintf("%s%061d", prefix, i) }
	prose, text := strings.Repeat("🎨", 2000), `"kind::text <> '`+strings.Repeat("é", 4900)+`'"`
	words := "[" + strings.Repeat(strings.Repeat("名", 63)+", ", 50) + "]"
	filters := "[" + strings.Repeat("{column: label, op: not_in, values: ["+strings.Repeat(strings.Repeat("v", 80)+", ", 20)+"]}, ", 20) + "]"
	var ddl, yaml strings.Builder
	var labels, columns, tables []string
	for i := range 40 {
		labels = append(labels, "'"+long("l", i)+"'")
	}
	for i := range copies {
		tables = append(tables, fmt.Sprintf(`"%s.%s"`, long("s", 0), long("t", i)))
		columns = append(columns, fmt.Sprintf("%s: {expr: %s, description: %s, synonyms: %s}", long("c", i), text, prose, words))
		fmt.Fprintf(&ddl, "CREATE TABLE %s.%s (id int);", long("s", 0), long("t", i))
		fmt.Fprintf(&yaml, "name: %s, description: %s, synonyms: %s, entity: thing, measure: {agg: count, expression: %s}, where: %[4]s, filters: %s\n", long("m", i), prose, words, text, filters)
		fmt.Fprintf(&yaml, "name: %s, description: %s, source_entity: thing, target_entity: thing, on: [{source: id, target: id}], where: %s, reverse: %s\n",
			long("j", i), prose, strings.Replace(text, "kind", "thing.kind", 1), long("r", i))
	}
	fmt.Fprintf(&yaml, "name: thing, description: %s, synonyms: %s, binding: {single_table: things}, identity: id, where: %s, filters: %s, columns: {kind: {description: %[1]s, synonyms: %[2]s}, %[5]s}\n",
		prose, words, text, filters, strings.Join(columns, ", "))
	db := pgtest.New(t)
	db.Exec(t, fmt.Sprintf(`CREATE SCHEMA %s; %s CREATE TYPE kind AS ENUM (%s); CREATE TABLE things (id int PRIMARY KEY, kind kind, label text);
		INSERT INTO things SELECT row_number() OVER (), kind, 'x' FROM unnest(enum_range(NULL::kind)) kind LIMIT 10`, long("s", 0), &ddl, strings.Join(labels, ", ")))
	a := agenttest.New(t, db, documents(yaml.String()+"name: calendar, time_zone: Asia/Tokyo, fiscal_year_start: 2, stored_time_zone: UTC"))

	for tool, want := range map[string]int{"list_metrics": copies, "list_joins": copies, "list_entities": 1} {
		if got := pages(t, a, tool, "", "data.#.name"); len(got) != want {
			t.Errorf("%s gave %d", tool, len(got))
		}
	}
	if got := pages(t, a, "describe_entity", `"name":"thing",`, "data.columns.#.name"); len(got) != 3+copies {
		t.Errorf("describe_entity gave %d columns", len(got))
	}
	expect(t, a, "list_metrics", "data.0.[filters.#,filters_not_shown]", "[1,19]")
	expect(t, a, `resolve_join {"entity_a":"thing","entity_b":"thing","name":"`+long("j", 0)+`"}`, "status", `"success"`)
	expect(t, a, `suggest_joins {"tables":[`+strings.Join(tables, ",")+`]}`, "[status,notes.#]", `["partial",1]`)
}
