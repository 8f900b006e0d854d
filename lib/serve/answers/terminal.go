package answers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/query"
)

// WriteTable writes the question, and then the rows in columns.
func WriteTable(w io.Writer, s *query.Sheet) error {
	var b bytes.Buffer
	fmt.Fprintln(&b, text.Printable(s.Question.Title))
	for _, d := range slices.Concat(s.Question.Details, s.Question.Terms) {
		fmt.Fprintln(&b, text.Printable("  "+d.Label+": "+d.Text))
	}
	b.WriteByte('\n')
	cells := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		cells[i] = heading(c)
	}
	table := cli.NewTable(&b, cells...)
	for _, row := range s.Rows {
		for i, value := range row {
			cells[i] = plain(value)
		}
		table.Row(cells...)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := b.WriteTo(w)
	return err
}

func plain(raw json.RawMessage) string {
	switch value := gjson.ParseBytes(raw); value.Type {
	case gjson.Null:
		return "-"
	case gjson.String:
		return value.Str
	default:
		return value.Raw
	}
}

// JSONLines writes each row as an object on a line of its own, keyed by the names of the columns.
func JSONLines(s *query.Sheet) []byte {
	var b []byte
	for _, row := range s.Rows {
		lead := byte('{')
		for i, value := range row {
			b = append(append(gjson.AppendJSONString(append(b, lead), s.Columns[i].Name), ':'), value...)
			lead = ','
		}
		b = append(b, "}\n"...)
	}
	return b
}

// Explain words an error of [Viewer.View] for a terminal, with a hint on a second line.
func Explain(err error) string {
	n := noticeOf(err)
	return strings.ToLower(n.Title[:1]) + n.Title[1:] + "\n" + n.Text
}
