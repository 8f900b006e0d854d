package pages_test

import (
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"

	"sb/lib/test/browsertest"
)

func says(selector, text string) string {
	return `document.querySelector(` + strconv.Quote(selector) + `)?.textContent.includes(` + strconv.Quote(text) + `)`
}

func TestInABrowser(t *testing.T) {
	c := newCompany(t, (*httptest.Server).Start)
	b, link := browsertest.Open(t), c.link(support, emails)
	checkConsole := b.WatchConsole()
	c.provider.SignIn(support)
	b.Do(chromedp.Navigate(link))
	b.Await(says("tbody", "ann@one.example") + " && " + says("#account", "sam") + ` && location.href === "` + link + `" && document.cookie === ""`)
	b.Await(`(HTMLAnchorElement.prototype.click = () => {}, URL.createObjectURL = (file) => (file.text().then((text) => window.saved = text), "#"))`)
	b.Do(chromedp.Click(chromedp.CSS("#csv")))
	b.Await(`window.saved?.includes("bo@two.example")`)

	b.Do(chromedp.Click(chromedp.CSS("#account button")))
	b.Await(says("h1", "You are signed out"))
	c.provider.SignIn(admin)
	b.Do(chromedp.Click(chromedp.CSS("main a")))
	b.Await(says("#account", "admin"))
	b.Do(chromedp.Click(chromedp.CSS("main a")))
	b.Await(says("#pulse", "Live"))
	b.Do(chromedp.Click(chromedp.CSS(`nav a[href="audit"]`)))
	b.Await(says("tbody", "view") + " && " + says("#account", "ada"))
	checkConsole()

	// An open dashboard finds out that its sign-in is over, and asks the provider again.
	c.provider.SignIn(support)
	b.Await(`(fetch("/auth/sign-out", {method: "POST"}), true)`)
	b.Await(says("h1", "The dashboard is for operators"))
}
