package reach

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/draft/suggest"
	"sb/lib/index/introspect"
	"sb/lib/index/tagger"
	"sb/lib/model"
	"sb/lib/source"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// TestJoinsAreFound drafts each database without its foreign keys and views, and then without its
// other keys too. The joins to be served are those that it declared, and those in testdata.
func TestJoinsAreFound(t *testing.T) {
	t.Parallel()
	shared := func(path string) func(testing.TB, *pgtest.DB) {
		return func(t testing.TB, db *pgtest.DB) { db.Load(t, sbtest.Shared(t, "data/"+path)) }
	}
	for name, load := range map[string]func(testing.TB, *pgtest.DB){
		"pagila": shared("samples/pagila.sql.gz"), "chinook": shared("samples/chinook_quoted.sql.gz"), "defog": shared("retrieval/defog.sql.gz"),
		"tpch": func(t testing.TB, db *pgtest.DB) { fillTPCH(t, db, "0.01") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pg := pgtest.New(t)
			load(t, pg)
			db := sbtest.Must(source.Open(pg.URL))
			defer db.Close()
			cat := sbtest.Must(introspect.Run(t.Context(), db, introspect.Options{}))
			cat = &catalog.Catalog{Tables: slices.DeleteFunc(cat.Tables, (*catalog.Table).IsView)}
			right := takeForeignKeys(cat)
			for _, line := range lines(t, "testdata/undeclared.joins") {
				if join, ok := strings.CutPrefix(line, name+" "); ok {
					right[join] = true
				}
			}
			checkServed(t, servedJoins(t, db, cat), right)
			for _, table := range cat.Tables {
				table.UniqueKeys = nil
			}
			checkServed(t, servedJoins(t, db, cat), right)
		})
	}
}

func spellJoin(from catalog.Relation, columns []string, to catalog.Relation, targets []string) string {
	return fmt.Sprintf("%s.%s %s.%s", from, strings.Join(columns, ","), to.Name, strings.Join(targets, ","))
}

func takeForeignKeys(cat *catalog.Catalog) map[string]bool {
	taken := map[string]bool{}
	for _, table := range cat.Tables {
		for _, k := range table.ForeignKeys {
			taken[spellJoin(table.Relation, k.Columns, k.Target, k.TargetColumns)] = true
		}
		table.ForeignKeys = nil
	}
	return taken
}

func servedJoins(t *testing.T, db *source.DB, cat *catalog.Catalog) (served []string) {
	tagger.Tag(cat)
	var opts suggest.Options
	sbtest.Check(t, opts.FindJoins(t.Context(), db, cat))
	for _, j := range model.New(cat, suggest.FromCatalog(cat, opts).Definitions).Joins.All {
		h := j.Forward
		served = append(served, spellJoin(h.From.Table.Relation, h.FromNames(), h.To.Table.Relation, h.Back.FromNames()))
	}
	return served
}

func checkServed(t *testing.T, served []string, right map[string]bool) {
	missed := maps.Clone(right)
	for _, join := range served {
		if !right[join] {
			t.Errorf("a false join is served: %s", join)
		}
		delete(missed, join)
	}
	t.Logf("%d of %d are served, and not %q", len(right)-len(missed), len(right), slices.Sorted(maps.Keys(missed)))
	if len(missed)*10 > len(right) {
		t.Error("that is under 90%")
	}
}
