package audit

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
	"sb/lib/test/sbtest"
)

func TestSearch(t *testing.T) { inBoth(t, 0, search) }

func search(t *testing.T, s testStore) {
	touching := func(table, column string) []catalog.ColumnID {
		return []catalog.ColumnID{{Schema: "public", Table: table, Column: column}}
	}
	for _, e := range []Entry{
		{Arguments: `{"name":"revenue"}`, Columns: touching("orders", "total"), Caller: "Claude-Code 2.1", Person: "Zoë", Role: "finance"},
		{Arguments: `{"name":"tax"}`, Columns: touching("orders", "total_tax"), LinkID: "5f1c9a"},
		{Arguments: `{"where":"rate \u003c 5%"}`, Columns: touching("back_orders", "total")},
		{Arguments: `{"filters":[{"column":"city","op":"eq","value":"\u00c9vry \u0070aid"}]}`, Columns: touching("Order Lines", "Größe")},
		{Arguments: `{"cut":"revenue sh…`, Status: envelope.Refused, ErrorKind: envelope.PIIBlocked, Categories: catalog.Health},
	} {
		e.Tool, e.Status = "query", cmp.Or(e.Status, envelope.Success)
		s.addAt(vectorTime, e)
	}
	for f, want := range map[Filter]string{
		{Search: "orders.total"}:                 "[1]",
		{Search: "PUBLIC.Orders.Total"}:          "[1]",
		{Search: "orders."}:                      "[2 1]",
		{Search: ".total"}:                       "[3 1]",
		{Search: "total"}:                        "[3 2 1]",
		{Search: "revenue total"}:                "[1]",
		{Search: "revenue"}:                      "[5 1]",
		{Search: `"Order Lines".größe`}:          "[4]",
		{Search: "évry"}:                         "[4]",
		{Search: "paid"}:                         "[4]",
		{Search: "<"}:                            "[3]",
		{Search: "%"}:                            "[3]",
		{Search: "t_x"}:                          "[]",
		{Search: "u003c"}:                        "[]",
		{Search: "5f1c"}:                         "[2]",
		{Search: "pii_blocked health"}:           "[5]",
		{Search: "'; -- \\ \x00 \xff ("}:         "[]",
		{Search: "finance"}:                      "[]",
		{Caller: "claude-code ZOË finance"}:      "[1]",
		{Caller: "revenue"}:                      "[]",
		{Search: "total", Before: 3}:             "[2 1]",
		{Search: "tax", Status: envelope.Empty}:  "[]",
		{Search: "tax", Tool: "query", Limit: 1}: "[2]",
		{Search: "ö", Limit: 1}:                  "[4]",

		{Search: "revenue", Status: envelope.Success}:            "[1]",
		{Search: "revenue", Status: envelope.Refused}:            "[5]",
		{Search: "revenue", Status: envelope.Refused, Before: 5}: "[]",
	} {
		if f.Limit == 0 {
			f.Limit = 9
		}
		rows, err := s.reader().List(t.Context(), f)
		sbtest.Check(t, err)
		if ids(rows) != want {
			t.Errorf("%q by %q found %s, want %s", f.Search, f.Caller, ids(rows), want)
		}
	}
	if _, err := s.reader().List(t.Context(), Filter{Search: strings.Repeat("a ", 17), Limit: 1}); !errors.Is(err, ErrLongSearch) {
		t.Errorf("a long search gave %v", err)
	}
}

func TestArgumentsAreShownWithoutEscapes(t *testing.T) {
	a := Arguments(`{"name":"m","filters":[{"column":"c.city","op":"in","values":["\u00c9vry","\u003cb\u003e"]}],"time_range":{"end":"2026-01-01"},"limit":5}`)
	if got, want := a.Summary(), "name: m; filters: c.city in [Évry, <b>]; time_range: {end: 2026-01-01}; limit: 5"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := a.Indented(); !strings.Contains(got, "\"Évry\",\n") || !strings.Contains(got, `"<b>"`) {
		t.Errorf("got %s", got)
	}
}

func TestExcerptsKeepWhatDiffers(t *testing.T) {
	const width = 60
	for before := range 150 {
		for _, after := range []int{0, 5, 200} {
			var rows []Row
			for _, city := range []string{"Évry", "Èze", "Évry"} {
				rows = append(rows, Row{Arguments: Arguments(fmt.Sprintf(`{"where":"%s %s %s"}`, strings.Repeat("é", before), city, strings.Repeat("z", after)))})
			}
			got := Excerpts(rows, width)
			if !strings.Contains(got[0], "Évry") || !strings.Contains(got[1], "Èze") || !strings.HasPrefix(got[0], "where: ") || utf8.RuneCountInString(got[0]) > width {
				t.Fatalf("after %d characters: %q", before, got)
			}
		}
	}
}
