package answers

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/query"
)

// CSV writes an answer as RFC 4180 has it. Text is always in quotes, and numbers and NULL never
// are, which encoding/csv cannot do: it would write the text 007 as a number, and "" as NULL.
func CSV(s *query.Sheet) []byte {
	var b bytes.Buffer
	fields := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		fields[i] = csvText(heading(c))
	}
	b.WriteString(strings.Join(fields, ",") + "\r\n")
	for _, row := range s.Rows {
		for i, value := range row {
			fields[i] = csvField(s.Columns[i], value)
		}
		b.WriteString(strings.Join(fields, ",") + "\r\n")
	}
	return b.Bytes()
}

// heading returns a column's heading with its unit.
func heading(c query.SheetColumn) string {
	if c.Unit == "" {
		return c.Heading
	}
	return c.Heading + " (" + c.Unit + ")"
}

var decimal = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func csvField(c query.SheetColumn, raw json.RawMessage) string {
	switch value := gjson.ParseBytes(raw); {
	case value.Type == gjson.Null:
		return ""
	case value.Type != gjson.String:
		return value.Raw
	case (c.Type == "integer" || c.Type == "numeric") && decimal.MatchString(value.Str): // too long for a JSON number
		return value.Str
	default:
		return csvText(value.Str)
	}
}

// formula finds text that a spreadsheet would run, quoted or not.
var formula = regexp.MustCompile(`^([\t\r\n]|[\pZ\pC]*[-=+@－＝＋＠])`)

func csvText(text string) string {
	if formula.MatchString(text) {
		text = "'" + text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
