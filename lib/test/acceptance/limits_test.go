package acceptance

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/serve/args"
	"sb/lib/serve/envelope"
	"sb/lib/source"
	"sb/lib/test/agenttest"
)

// items makes a JSON list of n items, in which # stands for the item's number.
func items(n int, item string) string {
	list := make([]string, n)
	for i := range list {
		list[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i+1))
	}
	return "[" + strings.Join(list, ",") + "]"
}

func formula(text, more string) string {
	return `{"formulas":[{"name":"f","formula":` + quote(text) + `}]` + more + `}`
}

func TestRefusalsNeverReachPostgres(t *testing.T) {
	t.Parallel()
	a, _ := serveToy(t)
	var reads atomic.Int64
	open := a.Server.Source
	a.Server.Source = func() (*source.DB, error) {
		reads.Add(1)
		return open()
	}
	refused := func(t *testing.T, request string, kind envelope.Kind) {
		t.Helper()
		before := reads.Load()
		wantFields(t, a.Call(t, agenttest.ToolOf(request), request), "error.kind", string(kind))
		if reads.Load() != before {
			t.Errorf("%.200s reached the database", request)
		}
	}
	list := func(key, item string) func(int) string {
		return func(n int) string { return `{"name":"rev","` + key + `":` + items(n, item) + `}` }
	}
	windows := func(n int) string {
		return formula(strings.NewReplacer("[", "", "]", "", "),", ")+").Replace(items(n-1, "prior(rev, #, day)"))+"+rev", `,"time_grain":"day"`)
	}

	for _, limit := range []struct {
		of      string
		most    int
		request func(n int) string
	}{
		{"metrics", request.MaxMetrics, func(n int) string { return `{"formulas":` + items(n, `{"name":"f#","formula":"rev + #"}`) + `}` }},
		{"groups", request.MaxGroups, list("group_by", `"order.id"`)},
		{"filters", request.MaxFilters, list("filters", `{"column":"order.id","op":"ne","value":#}`)},
		{"filter values", request.MaxFilterValues, func(n int) string { return filtered("rev", "order.id", "in", items(n, "#")) }},
		{"orders", request.MaxOrders, list("order_by", `{"column":"rev"}`)},
		{"joins in via", request.MaxVia, func(n int) string {
			return `{"name":"rev","group_by":["person.id"],"via":` + items(n, `"order_person"`) + `}`
		}},
		{"rows", request.MaxLimit, func(n int) string { return fmt.Sprintf(`{"name":"rev","limit":%d}`, n) }},
		{"formula depth", syntax.MaxDepth, func(n int) string { return formula(strings.Repeat("(", n-1)+"rev"+strings.Repeat(")", n-1), "") }},
		{"formula length", syntax.MaxLength, func(n int) string { return formula("rev +"+strings.Repeat(" ", n-6)+"1", "") }},
		{"formula terms", expr.MaxTerms/2 - 2, func(n int) string { return formula("rev"+strings.Repeat("+1", n-1), "") }},
		{"windows", request.MaxReadings, windows},
		{"years of a window", request.MaxWindowYears, func(n int) string { return formula(fmt.Sprintf("prior(rev, %d, year)", n), `,"time_grain":"year"`) }},
		{"filled periods", calendar.MaxPeriods, func(n int) string {
			end := time.Date(2000, 1, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			return `{"name":"rev","time_grain":"day","fill":true,"limit":1,"time_range":{"start":"2000-01-01","end":"` + end + `"}}`
		}},
		{"items", request.MaxSelect, func(n int) string { return `{"select":` + items(n, `"order.id + #"`) + `}` }},
		{"lets", request.MaxLets, func(n int) string { return `{"select":["order.c1"],"let":` + items(n, `"order.c# = id + #"`) + `}` }},
		{"stages", request.MaxThen, func(n int) string { return `{"select":["order.id"],"then":` + items(n, `{"limit":#}`) + `}` }},
		{"bytes of a pattern", expr.MaxPattern, func(n int) string {
			return `{"select":["order.id"],"where":"order.id::text not like '` + strings.Repeat("x", n) + `'"}`
		}},
		{"characters of padding", expr.MaxPad, func(n int) string { return fmt.Sprintf(`{"select":["lpad(order.id::text, %d)"],"limit":1}`, n) }},
		{"lets that double", 10, func(n int) string {
			lets := []string{"order.c0 = id"}
			for i := range n {
				lets = append(lets, fmt.Sprintf("order.c%d = c%d + c%[2]d", i+1, i))
			}
			return fmt.Sprintf(`{"select":["order.c%d"],"let":%s}`, n, quote(lets))
		}},
		{"bytes", args.MaxBytes, func(n int) string { return `{"name":"rev"` + strings.Repeat(" ", n-14) + `}` }},
	} {
		t.Run("too many "+limit.of, func(t *testing.T) {
			if len(a.Rows(t, limit.request(limit.most))) == 0 || reads.Load() == 0 {
				t.Error("a request at the limit is not answered")
			}
			refused(t, limit.request(limit.most+1), envelope.InvalidArgument)
		})
	}
	t.Run("personal data", func(t *testing.T) {
		refused(t, grouped("people", "person.password"), envelope.PIIBlocked)
		refused(t, grouped("people", "person.salary", "person.id"), envelope.PIIBlocked)
	})
}
