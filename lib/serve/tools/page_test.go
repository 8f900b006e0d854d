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
