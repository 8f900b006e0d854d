package main

import (
	"context"
	"errors"
	"flag"
	"math"
	"slices"
	"strings"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/serve/envelope"
)

// pageRows is how many rows are held at once.
const pageRows = 1000

const statusNames = "success, empty, partial, degraded, error or refused"

var listCommand = &cli.Command{
	Name:    "list",
	Summary: "Show the newest rows.",
	Examples: []string{
		"sb-audit list --status refused --since 7d",
		"sb-audit list --search orders.total --caller ada --since 2026-06-13 --until 2026-06-13",
		"sb-audit list --tool get_metric --json | jq -r .sql",
	},
	Setup: func(fs *flag.FlagSet) cli.Run {
		filter := filterFlags(fs)
		fs.Func("status", "only rows with this `status`: "+statusNames, func(s string) error {
			filter.Status = envelope.Status(strings.ToLower(s))
			if !slices.Contains(envelope.Statuses, filter.Status) {
				return errors.New("use " + statusNames)
			}
			return nil
		})
		fs.StringVar(&filter.Tool, "tool", "", "only calls of the tool with this `name`")
		limit := fs.Uint("limit", 100, "the most `rows` to show")
		asJSON := fs.Bool("json", false, "print every field, one object a line")
		return declareLog(fs).reading(func(ctx context.Context, std cli.Streams, log *audit.Reader) error {
			return list(ctx, std, log, *filter, int(min(*limit, math.MaxInt)), *asJSON)
		})
	},
}

func list(ctx context.Context, std cli.Streams, log *audit.Reader, filter audit.Filter, limit int, asJSON bool) error {
	write := writeTable
	if asJSON {
		write = cli.WriteJSONLines[audit.Row]
	}
	for left := limit; left > 0; left -= pageRows {
		filter.Limit = min(left, pageRows)
		rows, err := log.List(ctx, filter)
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			if err := write(std.Out, rows); err != nil {
				return err
			}
		} else if left == limit && !asJSON {
			std.Notef("no rows match")
		}
		if len(rows) < filter.Limit {
			return noteArchives(ctx, std, log, filter.Since)
		}
		filter.Before = rows[len(rows)-1].ID
	}
	return nil
}
