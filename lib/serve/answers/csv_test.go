package answers_test

import (
	"encoding/json"
	"testing"

	"sb/lib/query"
	"sb/lib/serve/answers"
)

func TestTextStaysTextInCSV(t *testing.T) {
	for _, c := range [][3]string{
		{"text", `"a,\"b\"\nc"`, "\"a,\"\"b\"\"\nc\""},
		{"text", `"007"`, `"007"`},
		{"text", `""`, `""`},
		{"text", `null`, ``},
		{"text", `"=1+1"`, `"'=1+1"`},
		{"text", `"+44 20"`, `"'+44 20"`},
		{"text", `"-5"`, `"'-5"`},
		{"text", `"@SUM(A1)"`, `"'@SUM(A1)"`},
		{"text", `" \u200b=1"`, "\"' \u200b=1\""},
		{"text", `"\tx"`, "\"'\tx\""},
		{"text", `"＝1"`, `"'＝1"`},
		{"text", `"a=b"`, `"a=b"`},
		{"numeric", `-5.5`, `-5.5`},
		{"integer", `"-9007199254740993"`, `-9007199254740993`},
		{"numeric", `"-Infinity"`, `"'-Infinity"`},
		{"boolean", `false`, `false`},
	} {
		sheet := &query.Sheet{
			Columns: []query.SheetColumn{{Heading: "=Heading", TableColumn: query.TableColumn{Type: c[0], Unit: "EUR"}}},
			Rows:    [][]json.RawMessage{{json.RawMessage(c[1])}},
		}
		if got, want := string(answers.CSV(sheet)), "\"'=Heading (EUR)\"\r\n"+c[2]+"\r\n"; got != want {
			t.Errorf("%s gave %q, want %q", c[1], got, want)
		}
	}
}
