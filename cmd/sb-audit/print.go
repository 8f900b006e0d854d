package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"sb/lib/audit"
	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/policy/identity"
	"sb/lib/serve/envelope"
)

func writeTable(out io.Writer, rows []audit.Row) error {
	w := bufio.NewWriter(out)
	table := cli.NewTable(w, "id", "occurred_at", "person", "tool", "status", "chain_hash", "detail")
	for _, row := range rows {
		table.Row(strconv.FormatInt(row.ID, 10), audit.ToSeconds(row.OccurredAt), person(row), text.Clip(row.Tool, 32),
			string(row.Status), row.ChainHash.String()[:16], detail(row))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return w.Flush()
}

// writeLines uses fixed widths, since the rows to come cannot be measured.
func writeLines(out io.Writer, rows []audit.Row) error {
	w := bufio.NewWriter(out)
	for _, row := range rows {
		line := fmt.Sprintf("%-6d %s  %-10s %-22s %-8s  %s", row.ID, audit.ToSeconds(row.OccurredAt), person(row), text.Clip(row.Tool, 32), row.Status, detail(row))
		fmt.Fprintln(w, text.Printable(strings.TrimRight(line, " ")))
	}
	return w.Flush()
}

func person(row audit.Row) string {
	return text.Clip(cmp.Or(identity.ShortName(row.Person.Value), "-"), 40)
}

// detail sums up how a call ended and what it asked.
func detail(row audit.Row) string {
	parts := []string{string(row.ErrorKind.Value)}
	if row.Status == envelope.Refused && row.Columns != nil {
		parts = append(parts, text.Few(row.Columns, 1))
	}
	if row.Categories != "" {
		parts = append(parts, "["+row.Categories+"]")
	}
	if row.Rows != nil {
		parts = append(parts, text.Count(*row.Rows, "row"))
	}
	if row.DurationMS != nil {
		parts = append(parts, fmt.Sprintf("%.1fms", *row.DurationMS))
	}
	if id := row.LinkID.Value; id != "" {
		parts = append(parts, fmt.Sprintf("link %.8s", id))
	}
	if row.Arguments != "{}" {
		parts = append(parts, text.Clip(string(row.Arguments), 100))
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}
