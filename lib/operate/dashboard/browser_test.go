package dashboard

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"sb/lib/test/sbtest"

	"github.com/chromedp/chromedp"
)

// A tab is a page in headless Chromium.
type tab struct {
	ctx context.Context
	t   *testing.T
}

func openTab(t *testing.T) tab {
	path := sbtest.Program(t, "chromium")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return tab{ctx, t}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// await waits until a JavaScript expression is true, through any navigation.
func (b tab) await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		ok, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+expression+`)`))
		if ok {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("never true: %s (%v)", expression, err)
		}
	}
}

func TestBrowser(t *testing.T) {
	b := openTab(t)
	s, agent, _ := newShop(t)
	console := chromedp.Console(b.ctx)

	b.do(chromedp.Navigate(s.OneTimeURL()))
	b.await(`location.href === "` + s.URL() + `" && pulse.textContent === "Live"`)
	for _, path := range []string{"graph", "entities", "entity?name=order", "entity?name=odd", "metrics", "pii", "refusals", "drift", "call?id=5", "audit"} {
		b.do(chromedp.Navigate(s.URL() + path))
		b.await(`!document.querySelector("#owned") && getComputedStyle(document.body).display === "grid"`)
		b.await(`document.documentElement.scrollWidth <= innerWidth`)
		b.await(`performance.getEntriesByType("resource").every(r => r.name.startsWith("` + s.URL() + `"))`)
	}

	// The feed moves, and what is being typed stays.
	b.do(chromedp.SendKeys(chromedp.CSS("[name=since]"), "1h"))
	agent.Call(t, "list_joins", `{}`)
	b.await(`calls.querySelector("tbody tr").textContent.includes("list_joins") && chain.textContent.includes("through row 6")`)
	b.do(chromedp.SendKeys(chromedp.CSS("[name=since]"), "\r"))
	b.await(`location.search.includes("since=1h")`)

	b.do(chromedp.Click(chromedp.CSS("nav [href=graph]")), chromedp.Click(chromedp.CSS(`svg a[href$=customer] rect`)))
	b.await(`document.querySelector("h1").textContent === "customer" && document.referrer === ""`)
	s.writePolicy("version: 1\nblock: [contcat]\n")
	b.await(`document.querySelector("[role=alert]")?.textContent.includes("contcat")`)

	// A script's error, a missing asset and whatever the CSP stopped are all logged here.
	b.await(`!console.log("the end")`)
	for m, err := range console {
		if err != nil || !strings.Contains(m.Text, "the end") {
			t.Errorf("the console has %q (%v)", m.Text, err)
		}
		break
	}
}
