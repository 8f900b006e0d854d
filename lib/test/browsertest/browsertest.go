// Package browsertest drives headless Chromium for the tests of sb's pages. Begin with [Open].
package browsertest

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"sb/lib/test/sbtest"
)

// A Tab is a page in a browser that lasts as long as the test.
type Tab struct {
	Context context.Context
	t       *testing.T
}

// Open starts a browser with an empty profile.
func Open(t *testing.T) Tab {
	path := sbtest.Program(t, "chromium")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, stop := Start(ctx, path)
	t.Cleanup(stop)
	return Tab{ctx, t}
}

// Start is [Open] for a benchmark, which has no test. It returns the context of the tab.
func Start(ctx context.Context, chromium string) (tab context.Context, stop func()) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WindowSize(1280, 800),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	browser, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(browser)
	return tab, func() { closeTab(); stopBrowser() }
}

// Do takes the steps, and fails the test if one fails.
func (b Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.Context, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// Await waits until a JavaScript expression is true, through any navigation.
func (b Tab) Await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		ok, err := chromedp.Run(b.Context, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+expression+`)`))
		if ok {
			return
		}
		if time.Now().After(deadline) {
			page, _ := chromedp.Run(b.Context, chromedp.Evaluate[string](`document.body.innerText`))
			b.t.Fatalf("never true: %s (%v)\n%.2000s", expression, err, page)
		}
	}
}

// WatchConsole returns a function that fails the test if anything has been logged meanwhile. A
// script's error, a missing asset and whatever the CSP stopped are all logged there.
func (b Tab) WatchConsole() (check func()) {
	console := chromedp.Console(b.Context)
	return func() {
		b.t.Helper()
		b.Await(`!console.log("the end")`)
		for m, err := range console {
			if err != nil || !strings.Contains(m.Text, "the end") {
				b.t.Errorf("the console has %q (%v)", m.Text, err)
			}
			break
		}
	}
}
