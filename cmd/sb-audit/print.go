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

// argumentsWidth is the most characters of a call's arguments on a line.
const argumentsWidth = 120

func writeTable(out io.Writer, rows []audit.Row) error {
	w := bufio.NewWriter(out)
	table := cli.NewTable(w, "id", "occurred_at", "person", "role", "caller", "tool", "status", "chain_hash", "detail")
	arguments := audit.Excerpts(rows, argumentsWidth)
	for i, row := range rows {
		table.Row(strconv.FormatInt(row.ID, 10), audit.ToSeconds(row.OccurredAt), person(row), role(row), cell(row.Caller.Value),
			cell(row.Tool), string(row.Status), row.ChainHash.String()[:16], detail(row, arguments[i]))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return w.Flush()
}

// writeLines uses fixed widths, since the rows to come cannot be measured.
func writeLines(out io.Writer, rows []audit.Row) error {
	w := bufio.NewWriter(out)
	arguments := audit.Excerpts(rows, argumentsWidth)
	for i, row := range rows {
		line := fmt.Sprintf("%-6d %s  %-10s %-22s %-8s  %s", row.ID, audit.ToSeconds(row.OccurredAt), person(row), cell(row.Tool), row.Status, detail(row, arguments[i]))
		fmt.Fprintln(w, text.Printable(strings.TrimRight(line, " ")))
	}
	return w.Flush()
}

func role(row audit.Row) string {
	return strings.TrimSpace(cell(row.Role.Value) + " " + text.Clip(row.Tenant.Value, 60))
}

func person(row audit.Row) string { return cell(identity.ShortName(row.Person.Value)) }

func cell(s string) string { return text.Clip(cmp.Or(s, "-"), 40) }

// detail sums up how a call ended and what it asked.
func detail(row audit.Row, arguments string) string {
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
	return strings.TrimSpace(strings.Join(append(parts, arguments), " "))
}
