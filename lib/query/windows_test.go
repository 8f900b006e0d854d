package query_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/query/rewrite"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// TestHeavyWindowsKeepTheirRows compares the plans for heavy windows, which the oracle seldom
// meets, with the plain ones.
func TestHeavyWindowsKeepTheirRows(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `SELECT setseed(0.5);
		CREATE TABLE readings (id int PRIMARY KEY, site int, level int, exact numeric, rough float8, taken_at timestamptz);
		INSERT INTO readings SELECT i, nullif(floor(random() ^ 2 * i / 8), 1), nullif(floor(random() * 9), 0), round(random()::numeric, 2),
			CASE WHEN i % 50 = 0 THEN 'NaN' WHEN i % 3 > 0 THEN random() END,
			CASE i WHEN 1 THEN NULL WHEN 2 THEN '-infinity' WHEN 3 THEN 'infinity' ELSE timestamptz '2026-01-20Z' + (i / 2.0 + random() * 9) * interval '1 day' END
		FROM generate_series(1, 150) i; ANALYZE`)
	agent := agenttest.New(t, db, "")
	agent.OpenAll(t, `{version: 1, name: reading, binding: {single_table: readings}, identity: id, time: taken_at}`)
	snapshot := sbtest.Must(agent.Server.Store.Snapshot(t.Context()))
	table := snapshot.Catalog.Table(catalog.Relation{Schema: "public", Name: "readings"})
	table.Column("site").Profile = nil
	fast := query.Compiler{Model: model.New(snapshot.Catalog, snapshot.Definitions), Guard: policy.NewGuard(snapshot.Catalog, policy.Rules{})}
	plain := fast
	plain.Rewrites = []rewrite.Rule{}

	dice := rand.New(rand.NewPCG(1, 0))
	pick := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	seen := map[string]int{}
	for range 120 {
		table.RowEstimate = []int64{1, 10, 1e6}[dice.IntN(3)] // which sets the size of a block
		measure := fmt.Sprintf(pick("median(%s)", "percentile(%s, 0.9)", "percentile(%s, 1)", "percentile_disc(%s, 0.3)", "percentile_disc(%s, 0)", "max(%s)", "count(distinct %s)"),
			pick("level", "exact", "rough")) + pick("", "", " filter (where id > 60)")
		window := fmt.Sprintf(pick("running(%s)", "running(%s)", "running(%s, month)", "trailing(%s, 11, day)", "trailing(%s, 3, month)", "prior(running(%s), 1, week)"), measure)
		call := fmt.Sprintf(`{"from":"reading","select":[%s"%s as figure"%s],"time_grain":"%s","limit":%s,"offset":%s%s%s%s}`,
			pick("", `"site",`, `"site",`, `"site","id % 2",`), window, pick("", "", `,"count(*)"`), pick("day", "week"), pick("1", "10", "70", "1000"), pick("0", "0", "25"),
			pick("", "", `,"order_by":["time_bucket desc","figure"]`, `,"order_by":["time_bucket","figure desc"]`), pick("", `,"time_zone":"America/New_York"`),
			pick("", `,"time_range":{"start":"2026-01-01","end":"2026-03-17"}`, `,"time_range":{"start":"2026-02-11"}`))
		compiled, err := fast.CompileJSON([]byte(call))
		if err != nil {
			t.Fatalf("%s: %v", call, err)
		}
		want, got := db.Rows(t, sbtest.Must(plain.CompileJSON([]byte(call))).SQL()), db.Rows(t, compiled.SQL())
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s gives\n%v\nand with no rewrite\n%v", call, got, want)
		}
		for _, mark := range []string{"_ranked", "limited_periods"} {
			if strings.Contains(compiled.SQL(), mark) && len(want) > 0 {
				seen[mark]++
			}
		}
	}
	if seen["_ranked"] < 25 || seen["limited_periods"] < 20 {
		t.Errorf("too few of the plans were rewritten: %v", seen)
	}
}
