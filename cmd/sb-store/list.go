package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/model/dictionary"
	"sb/lib/model/semantic"
	"sb/lib/store"
)

var listCommand = &cli.Command{
	Name:     "list",
	Args:     "[entities|joins|metrics|examples|calendar|roles|breakdowns|tables]",
	Summary:  "List the stored definitions, or the tables.",
	Examples: []string{"sb-store list", "sb-store list metrics --json"},
	Setup: func(fs *flag.FlagSet) cli.Run {
		path, asJSON := storeFlags(fs), jsonFlag(fs)
		return func(ctx context.Context, std cli.Streams, kinds []string) error {
			if slices.ContainsFunc(kinds, func(kind string) bool { return listings[kind] == nil }) {
				return errors.New("list takes entities, joins, metrics, examples, calendar, roles, breakdowns or tables\ntry: sb-store list metrics")
			}
			snap, err := snapshot(ctx, *path)
			if err != nil {
				return err
			}
			if len(kinds) == 0 {
				kinds = []string{"entities", "joins", "metrics"}
				if snap.Definitions.Examples != nil {
					kinds = append(kinds, "examples")
				}
				if snap.Definitions.Calendar != nil {
					kinds = append(kinds, "calendar")
				}
			}
			return list(std, snap, kinds, *asJSON)
		}
	},
}

// A listing is the things of one kind, for people and for programs.
type listing struct {
	dictionary.Grid
	writeJSON func(io.Writer) error
	warnings  []string
}

var listings = map[string]func(*store.Snapshot) listing{
	"entities": func(s *store.Snapshot) listing {
		return listingOf(s.Definitions.Entities, dictionary.Entities, func(e *semantic.Entity) any {
			return struct {
				Kind defs.Kind `json:"kind"`
				*semantic.Entity
			}{defs.Entity, e}
		})
	},
	"joins": func(s *store.Snapshot) listing {
		return listingOf(s.Definitions.Joins, dictionary.Joins, func(j *semantic.Join) any {
			return struct {
				Kind defs.Kind `json:"kind"`
				*semantic.Join
			}{defs.Join, j}
		})
	},
	"metrics": listMetrics,
	"roles": func(s *store.Snapshot) listing {
		return listingOf(cmp.Or(s.Definitions.Policy, new(semantic.Policy)).Roles, dictionary.Roles, func(r *semantic.Role) any {
			return struct {
				Kind string `json:"kind"`
				*semantic.Role
			}{"role", r}
		})
	},
	"breakdowns": func(s *store.Snapshot) listing {
		return listingOf(cmp.Or(s.Definitions.Policy, new(semantic.Policy)).Breakdowns, dictionary.Breakdowns, func(b semantic.Breakdown) any {
			return struct {
				Kind string `json:"kind"`
				semantic.Breakdown
			}{"breakdown", b}
		})
	},
	"examples": func(s *store.Snapshot) listing {
		return listingOf(s.Definitions.Examples, dictionary.Examples, func(x *semantic.Examples) any {
			return struct {
				Kind defs.Kind `json:"kind"`
				*semantic.Examples
			}{defs.Examples, x}
		})
	},
	"calendar": func(s *store.Snapshot) listing {
		type record struct {
			Kind defs.Kind `json:"kind"`
			*semantic.Calendar
		}
		var records []record
		if c := s.Definitions.Calendar; c != nil {
			records = append(records, record{defs.Calendar, c})
		}
		return listing{Grid: dictionary.Calendar(s.Definitions.Calendar), writeJSON: func(w io.Writer) error { return cli.WriteJSONLines(w, records) }}
	},
	"tables": func(s *store.Snapshot) listing {
		return listingOf(s.Catalog.Tables, dictionary.Tables, func(t *catalog.Table) any {
			return struct {
				Kind string `json:"kind"`
				catalog.Relation
				Type        catalog.TableType `json:"type"`
				Columns     int               `json:"column_count"`
				Description string            `json:"description,omitempty"`
			}{"table", t.Relation, t.Type, len(t.Columns), cmp.Or(t.Comment, t.Description)}
		})
	},
}

// listMetrics tells of those that give agents no answer.
func listMetrics(s *store.Snapshot) listing {
	view, _ := s.View(store.PolicyOptions{}) // a broken policy file leaves the stored policy to go by
	faults := map[string]*store.MetricFault{}
	l := listingOf(s.Definitions.Metrics, dictionary.Metrics, func(m *semantic.Metric) any {
		return struct {
			Kind defs.Kind `json:"kind"`
			*semantic.Metric
			Fault *store.MetricFault `json:"fault,omitempty"`
		}{defs.Metric, m, faults[m.Name]}
	})
	for _, f := range view.MetricFaults() {
		faults[f.Metric], l.warnings = &f, append(l.warnings, f.String())
	}
	return l
}

func listingOf[T any](items []T, grid func([]T) dictionary.Grid, record func(T) any) listing {
	return listing{Grid: grid(items), writeJSON: func(w io.Writer) error {
		records := make([]any, len(items))
		for i, item := range items {
			records[i] = record(item)
		}
		return cli.WriteJSONLines(w, records)
	}}
}

func list(std cli.Streams, snap *store.Snapshot, kinds []string, asJSON bool) error {
	out, separator := bufio.NewWriter(std.Out), ""
	for _, kind := range kinds {
		var err error
		l := listings[kind](snap)
		warn(std, l.warnings)
		switch {
		case asJSON:
			err = l.writeJSON(out)
		case l.Rows == nil:
			std.Notef("the store has no %s", kind)
		default:
			fmt.Fprint(out, separator)
			separator, err = "\n", writeGrid(out, l.Grid)
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// writeGrid cuts long cells, any one of which would widen every row. Names,
// which come first, stay whole.
func writeGrid(w io.Writer, g dictionary.Grid) error {
	const widest = 72
	for i, title := range g.Header {
		g.Header[i] = strings.ToUpper(title)
	}
	table := cli.NewTable(w, g.Header...)
	for _, row := range g.Rows {
		for i := 1; i < len(row); i++ {
			row[i] = text.Clip(cmp.Or(dictionary.OneLine(row[i]), "-"), widest)
		}
		table.Row(row...)
	}
	return table.Flush()
}
