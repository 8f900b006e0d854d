package introspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/source"
)

// readDistributions learns which tables Citus holds, if the database has Citus.
func (r *reader) readDistributions(ctx context.Context) error {
	if r.catalog.Source.Citus == "" {
		return nil
	}
	return r.runCatalog(ctx, []job{catalogJob("distributions", r.addDistributions), catalogJob("shards", r.hideShards)})
}

func (r *reader) hideShards(rows []row) {
	for _, values := range rows {
		if rel := r.byOID[str(values[0])]; rel != nil {
			rel.internal = true
		}
	}
}

func (r *reader) addDistributions(rows []row) {
	for _, values := range rows {
		if rel := r.byOID[str(values[0])]; rel != nil {
			rel.Distribution = &catalog.Distribution{Kind: catalog.DistributionKind(str(values[1]))}
			scan(values[2:], &rel.Distribution.Column, &rel.Distribution.Group, &rel.Distribution.Shards, &rel.copies)
		}
	}
	isDistributed := func(rel *relation) bool { return rel.Distribution != nil }
	for again := true; again; {
		again = false
		for _, rel := range r.relations {
			if rel.Type == catalog.View && !isDistributed(rel) && slices.ContainsFunc(slices.Concat(rel.reads, rel.callsRead), isDistributed) {
				rel.Distribution, again = &catalog.Distribution{Kind: catalog.Derived}, true
			}
		}
	}
}

// leastRowBytes is what a row of one small column takes in a page.
const leastRowBytes = 32

// estimateJobs asks the planner of each shard how many rows it has, once the tables are measured.
// The coordinator's own figure is that of a table which holds none of them.
func (r *reader) estimateJobs() (jobs []job) {
	for _, rel := range r.relations {
		if !rel.listed || rel.Distribution == nil || rel.IsView() {
			continue
		}
		rel.RowEstimate = 0
		if !rel.hasPages() || rel.Unreadable {
			continue
		}
		jobs = append(jobs, job{
			Statement: source.Statement{SQL: "EXPLAIN (FORMAT JSON) SELECT FROM " + rel.SQL()},
			use: func(rows []row) {
				scans := gjson.Get(str(rows[0][0]), "0.Plan.Distributed Query.Job.Tasks.#.Remote Plan.0.0.Plan")
				for _, scan := range scans.Array() {
					rel.RowEstimate += scan.Get("Plan Rows").Int()
				}
				// The planner takes a heap that was never analysed to have ten pages. Columnar rows are counted, and compressed.
				if !strings.Contains(scans.Raw, `"ColumnarScan"`) {
					rel.RowEstimate = min(rel.RowEstimate, rel.familyBytes()/leastRowBytes)
				}
			},
			fail: func(*source.Error) {}, // the sample will tell of it
		})
	}
	return jobs
}

// shardSampleBytes is the least that is read of each shard, on average. One seed picks the same pages in all
// of them, so a share of the whole table would be a page or none.
const shardSampleBytes = 8 * 8192

// shardedSQL is like [sample.sql] for a table that Citus holds. The shards choose their rows and cut the
// values, by an order that does not depend on which answers first.
func (s sample) shardedSQL(sources []string) string {
	var cut, values []string
	for i, c := range s.columns {
		cut = append(cut, boundedValue(c))
		values = append(values, fmt.Sprintf("%s AS value_%d", cut[i], i))
	}
	place := "ctid::text"
	if !s.rel.granted { // nor then is ctid
		place = "ROW(" + strings.Join(cut, ", ") + ")::text"
	} else if key := s.rel.Distribution.Column; key != "" {
		place += " || " + catalog.Quote(key) + "::text"
	}
	first := fmt.Sprintf(" ORDER BY %d LIMIT %d", len(values)+1, s.rel.sampleLimit())
	parts := make([]string, len(sources))
	for i, from := range sources {
		parts[i] = fmt.Sprintf(`(SELECT %s, hashtextextended((%s) COLLATE "C", %d) AS place FROM %s%s)`, strings.Join(values, ", "), place, i, from, first)
	}
	return "SELECT * FROM (" + strings.Join(parts, " UNION ALL ") + ") AS sample" + first
}
