// Command score-pii scores the tagger on columns that other people labelled.
// docs/sb-tag.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"sb/lib/cli"
	"sb/lib/index/tagger"
)

func main() {
	cli.Main(&cli.Command{
		Name:     "score-pii",
		Args:     "DIR",
		Summary:  "Score the tagger on the labelled columns in DIR/*.tsv.",
		Help:     "Exits 1 unless, over all files, 95% are found, 90% of the floor is blocked\nand at most 4.5% are false alarms, counting the columns that get a category.",
		Examples: []string{"go run ./scripts/score-pii ../shared/data/pii"},
		Setup: func(fs *flag.FlagSet) cli.Run {
			list := fs.Bool("list", false, "list each miss and false alarm, in place of the scores")
			return func(_ context.Context, std cli.Streams, args []string) error {
				if len(args) != 1 {
					return errors.New("name one folder of labelled columns")
				}
				sources, err := tagAll(args[0])
				if err != nil {
					return err
				}
				if *list {
					return listErrors(std.Out, sources)
				}
				return report(std.Out, sources)
			}
		},
	})
}

// A source is one file of labelled columns.
type source struct {
	name    string
	samples []sample
}

func tagAll(dir string) ([]source, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.tsv"))
	if err != nil || paths == nil {
		return nil, fmt.Errorf("%s holds no .tsv files", dir)
	}
	var sources []source
	for _, path := range paths {
		cat, samples, err := readSamples(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		tagger.Tag(cat)
		sources = append(sources, source{strings.TrimSuffix(filepath.Base(path), ".tsv"), samples})
	}
	return sources, nil
}

func report(w io.Writer, sources []source) error {
	table := cli.NewTable(w, "SOURCE", "FOUND", "OR NOT PUBLIC", "FLOOR BLOCKED", "FALSE ALARMS", "OR NOT PUBLIC", "WRONGLY BLOCKED")
	row := func(name string, s score) {
		table.Row(name, s.found.String(), s.foundAtAll.String(), s.floor.String(), s.alarms.String(), s.alarmsAtAll.String(), s.wronglyBlocked.String())
	}
	var all score
	for _, src := range sources {
		var one score
		for _, s := range src.samples {
			one.add(s)
			all.add(s)
		}
		row(src.name, one)
	}
	row("all", all)
	table.Row("SchemaBrain 0.6.0", "70.9%", "70.9%", "46.8%", "9.5%", "9.5%", "-")
	if err := table.Flush(); err != nil {
		return err
	}
	if all.found.percent() < 95 || all.floor.percent() < 90 || all.alarms.percent() > 4.5 {
		return cli.Finding(errors.New("short of the targets: 95% found, 90% of the floor blocked, 4.5% false alarms"))
	}
	return nil
}

func listErrors(w io.Writer, sources []source) error {
	table := cli.NewTable(w, "ERROR", "SOURCE", "COLUMN", "LABEL", "TAG", "REASON")
	for _, src := range sources {
		for _, s := range src.samples {
			if fault := s.fault(); fault != "" {
				c := s.column
				table.Row(fault, src.name, s.table+"."+c.Name, s.label.String(), string(c.Sensitivity)+" "+c.Categories.String(), c.Reason)
			}
		}
	}
	return table.Flush()
}
