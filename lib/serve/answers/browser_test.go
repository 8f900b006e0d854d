package answers_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"sb/lib/test/agenttest"
	"sb/lib/test/browsertest"
	"sb/lib/test/sbtest"
)

// A desktop is the real server, with a stand-in for the program that opens the user's browser.
type desktop struct {
	*agenttest.Session
	t *testing.T
	// opened is a file with a line for each URL that was opened.
	opened string
}

func newDesktop(t *testing.T) desktop {
	sbtest.SkipOnWindows(t, "the stand-in is a shell script")
	s, dir := newShop(t), t.TempDir()
	opener, opened := filepath.Join(dir, "opener"), filepath.Join(dir, "opened")
	sbtest.Check(t, os.WriteFile(opener, []byte("#!/bin/sh\necho \"$1\" >> '"+opened+"'\n"), 0o700))
	return desktop{agenttest.Stdio(t, []string{"DATABASE_URL=" + s.db.URL, "SB_STORE_PATH=" + s.StorePath, "BROWSER=" + opener, "DISPLAY=none"}), t, opened}
}

func (d desktop) link(arguments string) string {
	return linkIn(d.t, d.Call(d.t, agenttest.ToolOf(arguments), arguments))
}

// windows waits until n URLs have been opened, and returns them.
func (d desktop) windows(n int) []string {
	d.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		content, _ := os.ReadFile(d.opened)
		if urls := strings.Fields(string(content)); len(urls) == n {
			return urls
		} else if len(urls) > n || time.Now().After(deadline) {
			d.t.Fatalf("sb opened %q, want %d windows", urls, n)
		}
	}
}

// says is a condition on the text of the first element that a selector finds.
func says(selector, text string) string {
	return `document.querySelector(` + strconv.Quote(selector) + `)?.innerText.replace(/\s+/g, " ").trim() === ` + strconv.Quote(text)
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func TestOneCallAndOneClick(t *testing.T) {
	d := newDesktop(t)
	// The first click is in a browser that sb did not open, as an agent's own would be.
	other, b := browsertest.Open(t), browsertest.Open(t)
	best := d.link(bestCustomers)
	other.Do(chromedp.Navigate(best))
	checkConsole := b.WatchConsole()
	b.Do(chromedp.Navigate(d.windows(1)[0]))
	b.Await(says("h1", "Revenue by customer full name: top 10") + ` && location.href === "` + best + `"`)
	other.Await(says("h1", "The answer is open in your browser") + ` && localStorage.length === 0`)

	b.Await(says("thead", "Customer full name RevenueEUR") + " && " + says("tbody tr", "Ann Zed20 2,005.00"))
	b.Await(says("tbody tr:nth-child(2) td", `=1+1 <img src=x id=owned> "Zed"`) + ` && !document.querySelector("#owned")`)
	b.Await(`document.querySelectorAll(".bars rect").length === 10 && sql.textContent.includes("SELECT")`)
	b.Do(click("th:last-child button"))
	b.Await(says("tbody tr", "Ann Zed11 1,102.75") + " && " + says(".bars bdi", "Ann Zed11"))
	b.Do(click("#all"))
	b.Await(says("#rows h2", "20 rows"))

	b.Await(`(HTMLAnchorElement.prototype.click = function () { window.fileName = this.download }, URL.createObjectURL = (file) => (file.text().then((text) => window.saved = text), "#"))`)
	b.Do(click("#csv"))
	b.Await(`fileName === "revenue-by-customer-full-name.csv" && saved.split("\r\n").length === 22 && saved.includes(` + strconv.Quote(`"'=1+1 <img src=x id=owned> ""Zed""",1904.75`) + `)`)

	// From now on this browser shows a link at once.
	b.Do(chromedp.Navigate(d.link(ordersOfEmail)))
	b.Await(says("h1", "Orders where customer email is “zed3@example.com”") + " && " + says("#rows h2", "3 rows") + " && " + says("tbody tr", "4 2025-02-15 12:00:00 open 100.25"))
	b.Await(`!document.title.includes("zed") && !document.querySelector("#chart")`)
	b.Do(chromedp.Navigate(d.link(`{"select":["order.id"]}`)))
	b.Do(click(".pager button"))
	b.Await(says(".pager span", "101–200 of 210") + " && " + says("tbody td", "101"))

	b.Do(chromedp.EmulateViewport(360, 700), chromedp.Navigate(d.link(`{"select":["customer.segment","revenue","count(order.*)"],"time_grain":"month"}`)))
	b.Await(`document.querySelectorAll(".lines path").length === 2 && document.documentElement.scrollWidth <= innerWidth && ` + says("tbody td", "Jan 2025"))
	b.Do(click(".choices button:last-child"))
	b.Await(says("#chart h2", "Number of orders"))
	checkConsole()

	b.Do(chromedp.Navigate(best[:len(best)-1]))
	b.Await(says("[role=alert] h1", "This link has expired, or is not known here"))
	d.windows(1)
}
