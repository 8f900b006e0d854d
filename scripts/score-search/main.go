// Command score-search scores find_relevant_tables on questions whose tables
// other people labelled. docs/search.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"sb/lib/cli"
	"sb/lib/operate/postgres"
)

// The targets, in percent of questions with all their tables found.
const (
	targetTop5  = 92
	targetTop15 = 97.5
)

func main() {
	cli.Main(&cli.Command{
		Name:     "score-search",
		Args:     "DIR",
		Summary:  "Score find_relevant_tables on each pair of NAME.sql.gz and NAME.jsonl in DIR.",
		Help:     "Exits 1 unless, in each set as given, 92% of the questions have all their tables\nin the top 5, and 97.5% in the top 15.",
		Examples: []string{"go run ./scripts/score-search ../shared/data/retrieval"},
		Setup: func(fs *flag.FlagSet) cli.Run {
			bin := fs.String("bin", "bin", "the `folder` of sb's binaries")
			degraded := fs.Bool("degraded", false, "also score harder copies of each catalog, and search with no model")
			return func(ctx context.Context, std cli.Streams, args []string) error {
				if len(args) != 1 {
					return errors.New("name one folder of labelled questions")
				}
				chosen := variants[:1]
				if *degraded {
					chosen = variants
				}
				return run(ctx, std.Out, args[0], *bin, chosen)
			}
		},
	})
}

func run(ctx context.Context, out io.Writer, dir, bin string, chosen []variant) (err error) {
	dumps, _ := filepath.Glob(filepath.Join(dir, "*.sql.gz"))
	if dumps == nil {
		return fmt.Errorf("%s holds no .sql.gz files", dir)
	}
	work, err := os.MkdirTemp("", "score-search")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	r := rig{bin, work, postgres.New(filepath.Join(work, "postgres"), "fsync=off", "max_locks_per_transaction=1024")}
	defer func() { err = errors.Join(err, r.server.Remove(context.WithoutCancel(ctx))) }()
	if err := r.server.Start(ctx); err != nil {
		return err
	}
	table := cli.NewTable(out, "SET", "CATALOG", "QUESTIONS", "TOP 5", "TOP 10", "TOP 15")
	met := true
	for _, dump := range dumps {
		set := strings.TrimSuffix(dump, ".sql.gz")
		scores, err := scoreSet(ctx, r, set, chosen)
		if err != nil {
			return fmt.Errorf("%s: %w", set, err)
		}
		for i, s := range scores {
			percent := func(top int) string { return fmt.Sprintf("%.1f%%", s.within(top)) }
			table.Row(filepath.Base(set), chosen[i].name, fmt.Sprint(len(s)), percent(5), percent(10), percent(15))
		}
		met = met && scores[0].within(5) >= targetTop5 && scores[0].within(15) >= targetTop15
	}
	if err := table.Flush(); err != nil || met {
		return err
	}
	return cli.Finding(errors.New("a set is below the targets"))
}
