//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/jackc/pgx/v5/pgconn"

	"sb/lib/cli"
	"sb/lib/serve/answers"
	"sb/lib/test/browsertest"
)

// linked are questions whose answers only the person may see, or that are too long for an agent.
var linked = []feature{
	{
		Name: "the ten best customers", Call: `{"select":["customer.email","revenue"],"order_by":["revenue desc"],"limit":10}`,
		SQL: "SELECT email, sum(total_cents) FROM orders JOIN customers c ON c.id = customer_id WHERE status = 'delivered' GROUP BY 1 ORDER BY 2 DESC LIMIT 10",
	},
	{
		Name: "a chart of 3,650 points", Call: `{"select":["shop.trade","count(order.*)"],"time_grain":"day"}`,
		SQL: "SELECT placed_at::date, trade, count(*) FROM orders JOIN shops s ON s.id = shop_id GROUP BY 1, 2 ORDER BY 1, 2",
	},
	{
		Name: "a list of 100,000 rows", Call: `{"select":["order.id","order.placed_at","order.status","order.total_cents","customer.email"],"where":"order.id <= 100000"}`,
		SQL: "SELECT o.id, placed_at, status, total_cents, email FROM orders o JOIN customers c ON c.id = customer_id WHERE o.id <= 100000 ORDER BY 1",
	},
}

// untilPainted defines a function, which waits until a condition holds and the page is drawn. It
// gives the milliseconds since the page began to load.
const untilPainted = `var untilPainted = async (holds) => {
	while (!holds()) await new Promise((next) => setTimeout(next, 1));
	await new Promise((next) => requestAnimationFrame(() => setTimeout(next)));
	return performance.now();
};`

const (
	showRows = `untilPainted(() => document.querySelector("tbody tr"))`
	sortRows = `(async (began) => (document.querySelector("th:last-child button").click(), await untilPainted(() => true) - began))(performance.now())`
	saveCSV  = `(async (began) => {
		HTMLAnchorElement.prototype.click = () => {};
		URL.createObjectURL = (file) => (window.saved = file, "#");
		csv.click();
		return await untilPainted(() => window.saved) - began;
	})(performance.now())`
)

func (r *rig) links() {
	tab, stop := browsertest.Start(r.ctx, must(exec.LookPath("chromium")))
	defer stop()
	table := cli.NewTable(r.std.Out, "ORDERS", "QUESTION", "SQL", "THE CALL", "THE PAGE", "SORTING IT", "CSV", "TERMINAL", "TERMINAL, CSV")
	for _, orders := range []int{10_000, 2_000_000} {
		r.std.Notef("timing on %d orders", orders)
		r.delivery(orders).timeLinks(tab, func(row ...string) { table.Row(append([]string{strconv.Itoa(orders)}, row...)...) })
	}
	check(table.Flush())
}

func (p project) timeLinks(tab context.Context, report func(row ...string)) {
	conn := must(pgconn.Connect(p.ctx, p.url+p.database))
	defer conn.Close(p.ctx)
	check(os.WriteFile(filepath.Join(p.dir, "opener"), []byte("#!/bin/sh\necho \"$1\" >opened\n"), 0o700))
	p.env = []string{"BROWSER=" + filepath.Join(p.dir, "opener"), "DISPLAY=none"}
	stdio := p.serve("sb-mcp")
	defer stdio.close()

	for i, f := range linked {
		var link string
		var rows int
		sql := func() time.Duration {
			began := time.Now()
			rows = len(must(conn.Exec(p.ctx, f.SQL).ReadAll())[0].Rows)
			return time.Since(began)
		}
		call := func() time.Duration {
			p.commit()
			took, result := stdio.call("query", f.Call)
			link = result.Get("structuredContent.[data.view,error.recovery.view].0").Str
			return took
		}
		row := []string{f.Name, showTime(median(5, sql)), showTime(median(5, call))}
		if i == 0 { // the first link has sb open the browser
			check(chromedp.Do(tab, chromedp.Navigate(link)))
			check(chromedp.Do(tab, chromedp.Navigate(p.output("until [ -s opened ]; do sleep 0.01; done; cat opened"))))
			timeScript(tab, showRows)
		}
		for _, script := range []string{showRows, sortRows, saveCSV} {
			row = append(row, showTime(median(5, func() time.Duration {
				check(chromedp.Do(tab, chromedp.Navigate(link)))
				if script != showRows {
					timeScript(tab, showRows)
				}
				return timeScript(tab, script)
			})))
		}
		got := evaluate[[2]int](tab, `saved.text().then((text) => [text.split("\r\n").length - 2, parseInt(rows.querySelector("h2").textContent.replaceAll(",", ""))])`)
		if got != [2]int{rows, min(rows, answers.MaxPageRows)} {
			check(fmt.Errorf("%s: the CSV and the page have %d rows, and SQL %d", f.Name, got, rows))
		}
		for _, flags := range []string{"", "--csv"} {
			row = append(row, showTime(median(5, func() time.Duration {
				took, _ := p.run(`script -qec "sb-mcp view ` + flags + " " + link + ` >/dev/null" /dev/null </dev/null`)
				return took
			})))
		}
		report(row...)
	}
}

func timeScript(tab context.Context, script string) time.Duration {
	return time.Duration(evaluate[float64](tab, untilPainted+script) * float64(time.Millisecond))
}

func evaluate[T any](tab context.Context, script string) T {
	ctx, cancel := context.WithTimeout(tab, time.Minute)
	defer cancel()
	return must(chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise)))
}
