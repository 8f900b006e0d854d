package answers_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"sb/lib/test/sbtest"
)

func fetch(url string) reply { return send(sbtest.Must(http.NewRequest(http.MethodGet, url, nil))) }

func TestAProgramWithTheLinkGetsNoData(t *testing.T) {
	s := newShop(t)
	link := s.link(bestCustomers)
	page := fetch(link)
	if page.status != http.StatusOK || page.body != fetch(s.origin+"/unknown").body || strings.Contains(page.body, "sb-mcp") {
		t.Errorf("the page differs by link, or names the command: %+v", page)
	}
	for name, want := range map[string]string{"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "Content-Security-Policy": "default-src 'none'"} {
		if !strings.HasPrefix(page.header.Get(name), want) {
			t.Errorf("%s is %q", name, page.header.Get(name))
		}
	}
	if got := fetch(s.origin + "/answer?link=" + link); got.body != page.body || len(s.opened) > 0 {
		t.Errorf("fetching gave %+v, and opened %d windows", got, len(s.opened))
	}

	pass, ticket := s.admit()
	altered := func(change func(*http.Request)) reply {
		req := s.request("answer", "link", link, "pass", pass)
		change(req)
		return send(req)
	}
	for name, got := range map[string]reply{
		"no pass":            s.post("answer", "link", link),
		"no pass for CSV":    s.post("answer", "link", link, "format", "csv"),
		"a ticket as a pass": s.post("answer", "link", link, "pass", ticket),
		"no ticket":          s.post("pass"),
		"a used ticket":      s.post("pass", "ticket", ticket),
		"no origin":          altered(func(r *http.Request) { r.Header.Del("Origin") }),
		"another port":       altered(func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") }),
		"another host's name": altered(func(r *http.Request) {
			r.Host = "site.invalid"
			r.Header.Set("Origin", "http://site.invalid")
		}),
	} {
		if got.status != http.StatusUnauthorized && got.status != http.StatusForbidden || strings.Contains(got.body, "Zed") || strings.Contains(got.body, pass) {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if row := s.lastRows(1)[0]; row.Tool == "view" {
		t.Errorf("the database was asked: %+v", row)
	}
	if got := altered(func(*http.Request) {}); !strings.Contains(got.body, "Ann Zed20") || got.header.Get("Cache-Control") != "no-store" {
		t.Errorf("the browser that sb opened got %+v", got)
	}
}

func TestWindowsAreBounded(t *testing.T) {
	s := newShop(t)
	s.openError = errors.New("no display")
	if got := s.post("open", "link", "4fQ9zKp2LmXw7TbR1cVd"); got.status != http.StatusNotFound || len(s.opened) > 0 {
		t.Errorf("an unknown link gave %+v, and %d windows", got, len(s.opened))
	}
	link := s.link(bestCustomers)
	if got := s.post("open", "link", link); got.status != http.StatusServiceUnavailable || got.get("command") != "sb-mcp view "+link {
		t.Errorf("with no browser: %+v", got)
	}
	_, ticket, _ := strings.Cut(<-s.opened, "ticket=")
	if got := s.post("pass", "ticket", ticket); got.status != http.StatusUnauthorized {
		t.Errorf("a ticket outlived its window: %+v", got)
	}
	refused := 0
	for range 40 {
		if s.post("open", "link", s.link(bestCustomers)).status == http.StatusTooManyRequests {
			refused++
		}
	}
	if windows := len(s.opened); windows < 2 || windows > 10 || windows+refused != 40 {
		t.Errorf("%d windows were opened, and %d refused", windows, refused)
	}
}
