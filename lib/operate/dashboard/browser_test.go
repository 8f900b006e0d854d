package dashboard

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"sb/lib/test/browsertest"
	"sb/lib/test/sbtest"
)

func TestBrowser(t *testing.T) {
	b := browsertest.Open(t)
	s, agent, _ := newShop(t)
	checkConsole := b.WatchConsole()

	b.Do(chromedp.Navigate(s.OneTimeURL()))
	b.Await(`location.href === "` + s.URL() + `" && pulse.textContent === "Live"`)
	for _, path := range []string{"graph", "entities", "entity?name=order", "entity?name=odd", "metrics", "pii", "refusals", "suggestions", "viewings", "drift", "call?id=5", "audit"} {
		b.Do(chromedp.Navigate(s.URL() + path))
		b.Await(`!document.querySelector("#owned") && getComputedStyle(document.body).display === "grid"`)
		b.Await(`document.documentElement.scrollWidth <= innerWidth`)
		b.Await(`performance.getEntriesByType("resource").every(r => r.name.startsWith("` + s.URL() + `"))`)
	}

	// The feed moves, and what is being typed stays.
	b.Do(chromedp.SendKeys(chromedp.CSS("[name=since]"), "1h"))
	agent.Call(t, "list_joins", `{}`)
	b.Await(`calls.querySelector("tbody tr").textContent.includes("list_joins") && chain.textContent.includes("through row 6")`)
	b.Do(chromedp.SendKeys(chromedp.CSS("[name=since]"), "\r"))
	b.Await(`location.search.includes("since=1h")`)

	// Rows stay under the pointer, and move once it has left.
	b.Await(`pulse.textContent === "Live"`)
	b.Do(chromedp.Click(chromedp.CSS(".calls td.soft")))
	agent.Call(t, "list_entities", `{}`)
	b.Await(`pulse.textContent === "Held" && !calls.textContent.includes("list_entities")`)
	b.Do(chromedp.Click(chromedp.CSS("h1")))
	b.Await(`pulse.textContent === "Live" && calls.textContent.includes("list_entities")`)

	// A selection holds back no news of the chain, and other pages have it too.
	b.Await(`!getSelection().selectAllChildren(chain) && pulse.textContent === "Held"`)
	tamper(agent.StorePath, "UPDATE mcp_audit SET row_count = row_count + 1 WHERE id = 3")
	b.Await(`chain.textContent.includes("is broken") && !calls.querySelector(".verified")`)
	b.Do(chromedp.Navigate(s.URL() + "metrics"))
	b.Await(`alarm.innerText.includes("is broken")`)
	tamper(agent.StorePath, "UPDATE mcp_audit SET row_count = row_count - 1 WHERE id = 3")
	b.Await(`alarm.innerText.includes("changed back")`)

	b.Do(chromedp.Click(chromedp.CSS("nav [href=graph]")))
	b.Await(`location.pathname.endsWith("/graph") && document.readyState === "complete"`)
	b.Do(chromedp.Click(chromedp.CSS(`svg a[href$=customer] rect`)))
	b.Await(`document.querySelector("h1").textContent === "customer" && document.referrer === ""`)
	s.writePolicy("version: 1\nblock: [contcat]\n")
	b.Await(`document.querySelector(".bad[role=alert]")?.textContent.includes("contcat")`)
	checkConsole()
}

// spills finds text that leaves its cell or its box, and a page that is wider than the window.
const spills = `(document.documentElement.scrollWidth > innerWidth ||
  [...document.querySelectorAll(".matrix th a, .box .label span, .box .caption, .item *")].some(e => {
    const inner = e.getBoundingClientRect(), outer = (e.closest("th, .item") ?? e.closest(".box").querySelector("rect")).getBoundingClientRect();
    return inner.width > 0 && (inner.left < outer.left || inner.right > outer.right);
  }))`

func TestTextStaysInItsPlace(t *testing.T) {
	b := browsertest.Open(t)
	s, agent, db := newCompany(t)
	sbtest.Check(t, agent.Apply(t, "{version: 1, name: "+strings.Repeat("W", 60)+", binding: {single_table: regions}, identity: id}"))
	db.Exec(t, "ALTER TABLE sales DROP cost")
	agent.Reindex(t)
	for _, width := range []int64{1280, 390} {
		b.Do(chromedp.EmulateViewport(width, 800))
		for _, path := range []string{"graph", "pii", "drift", "metrics", "policy", "column?name=public.employees.salary"} {
			b.Do(chromedp.Navigate(s.URL() + path))
			b.Await("!" + spills)
			b.Await(`[...document.querySelectorAll(".stacks")].every(t => t.offsetWidth <= t.parentNode.offsetWidth)`)
		}
	}
	b.Do(chromedp.Navigate(s.URL()+"graph"), chromedp.SendKeys(chromedp.CSS("[name=from]"), "employee"), chromedp.SendKeys(chromedp.CSS("[name=to]"), "region\r"))
	b.Await(`document.querySelectorAll(".box").length === 3 && document.querySelectorAll(".box.focus").length === 2`)
}
