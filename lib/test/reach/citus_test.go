package reach

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

// layouts name the reference tables. Each other table is sharded by the first column of its key.
var layouts = []struct {
	name       string
	references []string
}{
	{"facts", []string{"region", "nation", "supplier", "customer", "part", "partsupp"}},
	{"all", []string{"region", "nation"}},
}

func loadShardedTPCH(t testing.TB, scale string, references []string) (*pgtest.DB, *agenttest.Agent) {
	db := pgtest.Citus(t)
	fillTPCH(t, db, scale)
	db.Distribute(t, references...)
	db.Exec(t, "VACUUM region, nation, supplier, customer, part, partsupp, orders, lineitem")
	return db, serveTPCH(t, db)
}

func TestTPCHOnCitus(t *testing.T) {
	t.Parallel()
	for _, layout := range layouts {
		t.Run(layout.name, func(t *testing.T) {
			_, agent := loadShardedTPCH(t, testScale, layout.references)
			wantDigests(t, agent)
		})
	}
}

// BenchmarkTPCHOnCitus is like [BenchmarkTPCH], at scale 0.1 and with the best of three. The specification's
// SQL may repartition its joins, and has a minute. The rows are compared with what it gives on one server.
func BenchmarkTPCHOnCitus(b *testing.B) {
	sbtest.SkipUnlessAsked(b, *specification != "", "give -tpch-sql")
	const scale = "0.1"
	plain := pgtest.New(b)
	fillTPCH(b, plain, scale)
	for _, layout := range layouts {
		b.Run(layout.name, func(b *testing.B) {
			db, agent := loadShardedTPCH(b, scale, layout.references)
			conn := sbtest.Must(pgconn.Connect(b.Context(), db.URL))
			defer conn.Close(b.Context())
			sbtest.Must(conn.Exec(b.Context(), "SET citus.enable_repartition_joins = on; SET statement_timeout = '60s'").ReadAll())
			var logs, compared float64
			for i, call := range lines(b, "testdata/tpch/calls.jsonl") {
				sql := specified(i + 1)
				rows, err := allRows(b, agent, call)
				if err != nil || !slices.Equal(normalized(rows, tpchDigits), normalized(plain.Rows(b, sql), tpchDigits)) {
					b.Errorf("question %d has other rows than the specification's: %v", i+1, err)
				}
				ours, theirs, refused := time.Hour, time.Hour, error(nil)
				for range 3 {
					ours = min(ours, timed(func() { agent.Call(b, "query", call) }))
					if refused == nil {
						theirs = min(theirs, timed(func() { _, refused = conn.Exec(b.Context(), sql).ReadAll() }))
					}
				}
				fmt.Printf("%2d %7.0f ms ", i+1, ours.Seconds()*1000)
				if why, ok := errors.AsType[*pgconn.PgError](refused); ok {
					fmt.Println(why.Message)
					continue
				}
				sbtest.Check(b, refused)
				ratio := ours.Seconds() / theirs.Seconds()
				logs, compared = logs+math.Log(ratio), compared+1
				fmt.Printf("%7.0f ms %5.2f\n", theirs.Seconds()*1000, ratio)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(math.Exp(logs/compared), "mean-ratio")
		})
	}
}
