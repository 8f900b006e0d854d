package reach

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// TestRecipes runs each call of docs/recipes.md, and the SQL that testdata has under its heading.
func TestRecipes(t *testing.T) {
	t.Parallel()
	introduction, rest, _ := strings.Cut(string(sbtest.Must(os.ReadFile("../../../docs/recipes.md"))), "\n## ")
	db := pgtest.New(t)
	db.Exec(t, block(introduction, "sql"))
	db.Load(t, "testdata/recipes/rows.sql")
	agent := serve(t, db, "public", append(conventional(block(introduction, "sql")), block(introduction, "yaml"))...)
	answers := map[string]string{}
	for _, answer := range strings.Split(string(sbtest.Must(os.ReadFile("testdata/recipes/answers.sql"))), "-- ")[1:] {
		heading, sql, _ := strings.Cut(answer, "\n")
		answers[heading] = sql
	}
	recipes := strings.Split(rest, "\n## ")
	if len(recipes) != len(answers) {
		t.Errorf("there are %d recipes, and SQL for %d", len(recipes), len(answers))
	}
	for _, recipe := range recipes {
		heading, _, _ := strings.Cut(recipe, "\n")
		t.Run(heading, func(t *testing.T) {
			got, err := allRows(t, agent, block(recipe, "json"))
			sbtest.Check(t, err)
			want := db.Rows(t, "SET TimeZone = UTC; "+answers[heading])
			if diff := cmp.Diff(normalized(want, 12), normalized(got, 12)); diff != "" || len(want) == 0 {
				t.Errorf("(-SQL +query)\n%s", diff)
			}
		})
	}
}

// block returns the first fenced block of a language.
func block(page, language string) string {
	_, rest, _ := strings.Cut(page, "```"+language+"\n")
	body, _, _ := strings.Cut(rest, "```")
	return body
}

// conventional returns an entity for each table, and a join for each of its _id columns.
func conventional(schema string) (documents []string) {
	for _, table := range regexp.MustCompile(`TABLE (\w+)s \(.*`).FindAllStringSubmatch(schema, -1) {
		documents = append(documents, fmt.Sprintf("{version: 1, name: %s, binding: {single_table: %[1]ss}, identity: id}", table[1]))
		for _, key := range regexp.MustCompile(`(\w+)_id`).FindAllStringSubmatch(table[0], -1) {
			documents = append(documents, fmt.Sprintf("{version: 1, name: %s_%s, source_entity: %[1]s, target_entity: %[2]s, on: [{source: %[2]s_id, target: id}]}", table[1], key[1]))
		}
	}
	return documents
}
