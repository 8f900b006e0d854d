// Command bench-sql times get_metric against hand-written SQL, on a large
// table in a private Postgres, and checks that both give the same rows.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"sb/lib/cli"
	"sb/lib/cli/sibling"
	"sb/lib/index"
	"sb/lib/operate/postgres"
	"sb/lib/serve/tools"
	"sb/lib/source"
	"sb/lib/store"
)

var (
	//go:embed schema.sql
	schema string
	//go:embed definitions.yaml
	definitions []byte
	//go:embed cases.yaml
	casesYAML []byte
)

type question struct {
	Name, Call string
	SQL        []string
}

type bench struct {
	rows, runs int
	only       string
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

	var questions []question
	if err := yaml.Unmarshal(casesYAML, &questions); err != nil {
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
	for _, sql := range []string{fmt.Sprintf("SET bench.rows = %d;\n%s", b.rows, schema), "VACUUM ANALYZE"} {
		if err := server.Exec(ctx, "postgres", sql); err != nil {
			return err
		}
	}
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
	return errors.Join(stages.Index(ctx, connection), os.WriteFile(file, definitions, 0o600), stages.Apply(ctx, file))
}

// time takes turns between the call and each SQL, and keeps the best time of each.
func (b *bench) time(ctx context.Context, q question) (ours time.Duration, theirs []time.Duration, err error) {
	best := slices.Repeat([]time.Duration{time.Hour}, 1+len(q.SQL))
	for range b.runs {
		began := time.Now()
		reply := b.service.Call(ctx, tools.Request{Tool: "get_metric", Arguments: []byte(q.Call)})
		best[0] = min(best[0], time.Since(began).Round(time.Millisecond))
		var got []string
		for _, row := range gjson.GetBytes(reply.JSON, "data.rows").Array() {
			for _, value := range row.ForEach {
				got = append(got, value.String())
			}
		}
		for i, sql := range q.SQL {
			began := time.Now()
			result, err := b.db.Read(ctx, source.Query{SQL: sql})
			if err != nil {
				return 0, nil, err
			}
			best[i+1] = min(best[i+1], time.Since(began).Round(time.Millisecond))
			if !slices.EqualFunc(got, slices.Concat(result.Rows...), func(a string, b *string) bool { return b != nil && a == *b }) {
				return 0, nil, fmt.Errorf("SQL %d gives other rows than %.600s", i+1, reply.JSON)
			}
		}
	}
	return best[0], best[1:], nil
}
