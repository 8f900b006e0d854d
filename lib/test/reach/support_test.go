package reach

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// serve gives an agent the tables of one schema, each as an entity of its name, with all columns open.
func serve(t testing.TB, db *pgtest.DB, schema string, definitions ...string) *agenttest.Agent {
	t.Helper()
	a := agenttest.New(t, db, "")
	a.Reindex(t, schema)
	a.OpenAll(t, strings.Join(definitions, "\n---\n"))
	return a
}

// allRows returns the rows of a call, page by page.
func allRows(t testing.TB, a *agenttest.Agent, call string) (rows [][]string, err error) {
	t.Helper()
	for page := call; ; {
		answer := a.Call(t, "query", page)
		if failure := answer.Get("error"); failure.IsObject() {
			return nil, fmt.Errorf("%s: %s", failure.Get("kind"), failure.Get("message"))
		}
		for _, row := range answer.Get("data.rows").Array() {
			rows = append(rows, cells(row))
		}
		if !answer.Get("data.truncated").Bool() {
			return rows, nil
		}
		page = `{"offset":` + answer.Get("data.offset").Raw + "," + call[1:]
		if limit := gjson.Get(call, "limit"); limit.Exists() {
			page = strings.Replace(page, `"limit":`+limit.Raw, fmt.Sprintf(`"limit":%d`, int(limit.Int())-len(rows)), 1)
		}
	}
}

func cells(row gjson.Result) (cells []string) {
	for _, value := range row.Array() {
		switch value.Type {
		case gjson.Null:
			cells = append(cells, "NULL")
		case gjson.True, gjson.False:
			cells = append(cells, value.Raw[:1])
		default:
			cells = append(cells, value.String())
		}
	}
	return cells
}

// normalized writes rows so that ours and Postgres's are alike where their values are: a number
// to some digits, and a time with no T, no offset of zero and no midnight.
func normalized(rows [][]string, digits int) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		row = slices.Clone(row)
		for k, cell := range row {
			if n, err := strconv.ParseFloat(cell, 64); err == nil {
				n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64) // as an answer shows a quotient
				row[k] = strconv.FormatFloat(n, 'g', digits, 64)
			} else if len(cell) > 18 && cell[4] == '-' && cell[13] == ':' {
				clock := strings.TrimSuffix(strings.TrimSuffix(cell[11:], "Z"), "+00")
				row[k] = strings.TrimSuffix(cell[:10]+" "+clock, " 00:00:00")
			}
		}
		lines[i] = strings.Join(row, "|")
	}
	return lines
}
