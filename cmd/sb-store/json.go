package main

import (
	"bufio"
	"flag"
	"io"

	"sb/lib/cli"
)

func jsonFlag(fs *flag.FlagSet) *bool { return fs.Bool("json", false, "write JSON Lines") }

// writeJSON writes one record for each item.
func writeJSON[T any](w io.Writer, items []T, record func(T) any) error {
	out := bufio.NewWriter(w)
	lines := cli.JSONLines(out)
	for _, item := range items {
		if err := lines.Encode(record(item)); err != nil {
			return err
		}
	}
	return out.Flush()
}
