// Command bench-sql times get_metric against hand-written SQL, on a large
// table in a private Postgres, and checks that both give the same rows.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/cli"
	"sb/lib/cli/sibling"
	"sb/lib/index"
	"sb/lib/operate/postgres"
	"sb/lib/serve/tools"
	"sb/lib/source"
	"sb/lib/store"
	"sb/scripts/sales"
)

type bench struct {
	rows, runs int
	only       string
	server     *postgres.Server
	db         *source.DB
	service    *tools.Service
}

func main() {
	cli.Main(&cli.Command{
		Name:    "bench-sql",
		Summary: "Time get_metric against hand-written SQL.",
		Setup: func(fs *flag.FlagSet) cli.Run {
			b := new(bench)
			fs.IntVar(&b.rows, "rows", 10_000_000, "the `number` of sales")
			fs.IntVar(&b.runs, "runs", 3, "keep the best of this `many` runs")
			fs.StringVar(&b.only, "only", "", "time only the questions whose names hold this `text`")
			return b.run
		},
	})
}

func (b *bench) run(ctx context.Context, std cli.Streams, _ []string) (err error) {
	dir, err := os.MkdirTemp("", "sb-bench-sql-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server := postgres.New(filepath.Join(dir, "postgres"), "shared_buffers=2GB", "fsync=off")
	defer func() { err = errors.Join(err, server.Remove(context.WithoutCancel(ctx))) }()
	std.Notef("loading %d rows", b.rows)
	if err := b.load(ctx, server); err != nil {
		return err
	}
	defer b.db.Close()
	if err := b.index(ctx, std, dir, server.URL("postgres")); err != nil {
		return err
	}
	defer b.service.Store.Close()

	questions, err := sales.Questions()
	if err != nil {
		return err
	}
	table := cli.NewTable(std.Out, "QUESTION", "GET_METRIC", "BEST SQL", "RATIO", "ALL SQL")
	for _, q := range questions {
		if !strings.Contains(q.Name, b.only) {
			continue
		}
		ours, theirs, err := b.time(ctx, q)
		if err != nil {
			return fmt.Errorf("%s: %w", q.Name, err)
		}
		best := slices.Min(theirs)
		table.Row(q.Name, ours.String(), best.String(), fmt.Sprintf("%.2f", ours.Seconds()/best.Seconds()), fmt.Sprint(theirs))
	}
	return table.Flush()
}

func (b *bench) load(ctx context.Context, server *postgres.Server) (err error) {
	if err := server.Start(ctx); err != nil {
		return err
	}
	for _, sql := range []string{sales.Schema(b.rows), "VACUUM ANALYZE"} {
		if err := server.Exec(ctx, "postgres", sql); err != nil {
			return err
		}
	}
	b.server = server
	b.db, err = source.Open(server.URL("postgres"))
	return err
}

func (b *bench) index(ctx context.Context, std cli.Streams, dir, connection string) error {
	st, err := store.Create(filepath.Join(dir, "store.db"))
	if err != nil {
		return err
	}
	b.service = tools.New(tools.Config{
		Store: st, Logf: std.Notef,
		Source: func() (*source.DB, error) { return b.db, nil },
	})
	stages := index.Pipeline{Programs: sibling.Runner{Dir: "bin", Stderr: std.Err}, Store: st}
	file := filepath.Join(dir, "definitions.yaml")
	return errors.Join(stages.Index(ctx, connection), os.WriteFile(file, []byte(sales.Definitions), 0o600), stages.Apply(ctx, file))
}

// time takes turns between the call and each SQL, and keeps the best time of each.
func (b *bench) time(ctx context.Context, q sales.Question) (ours time.Duration, theirs []time.Duration, err error) {
	best := slices.Repeat([]time.Duration{time.Hour}, 1+len(q.SQL))
	for range b.runs {
		if err := b.server.Exec(ctx, "postgres", "SELECT pg_current_xact_id()"); err != nil { // a commit, so that no rows are reused
			return 0, nil, err
		}
		began := time.Now()
		got := b.values(ctx, q.Call)
		best[0] = min(best[0], time.Since(began).Round(time.Millisecond))
		for i, sql := range q.SQL {
			began := time.Now()
			result, err := b.db.Read(ctx, source.Query{SQL: sql})
			if err != nil {
				return 0, nil, err
			}
			best[i+1] = min(best[i+1], time.Since(began).Round(time.Millisecond))
			if !slices.EqualFunc(got, slices.Concat(result.Rows...), func(a string, b *string) bool { return b != nil && a == *b }) {
				return 0, nil, fmt.Errorf("SQL %d gives other rows than %.600s", i+1, fmt.Sprint(got))
			}
		}
	}
	return best[0], best[1:], nil
}

// values returns those of all the rows of a call, page by page.
func (b *bench) values(ctx context.Context, call string) (values []string) {
	for page := call; ; {
		data := gjson.GetBytes(b.service.Call(ctx, tools.Request{Tool: "get_metric", Arguments: []byte(page)}).JSON, "data")
		for _, row := range data.Get("rows").Array() {
			for _, value := range row.ForEach {
				values = append(values, value.String())
			}
		}
		if !data.Get("cursor").Exists() {
			return values
		}
		page = `{"cursor":` + data.Get("cursor").Raw + "," + call[1:]
	}
}
