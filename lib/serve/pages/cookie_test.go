package pages

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sb/lib/test/sbtest"
)

func TestJar(t *testing.T) {
	const secret, site = "a-secret-of-some-length", "https://sb.example.com"
	j, value := newJar(secret, site), strings.Repeat("long ", 2000)
	// kept returns a request with the value's cookies, each after an edit.
	kept := func(lifetime time.Duration, edit func(*http.Cookie)) *http.Request {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, site, nil)
		sbtest.Check(t, put(j, w, r, "a", value, lifetime))
		for _, line := range w.Header().Values("Set-Cookie") {
			c := sbtest.Must(http.ParseSetCookie(line))
			if !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || strings.Contains(c.Value, "long long") {
				t.Errorf("the cookie is %.80s", line)
			}
			edit(c)
			r.AddCookie(c)
		}
		return r
	}
	asIs := func(*http.Cookie) {}
	if got, _ := get[string](newJar(secret, site), kept(time.Hour, asIs), "a"); got != value {
		t.Errorf("another server read %.80q", got)
	}
	for why, c := range map[string]struct {
		jar     jar
		request *http.Request
		name    string
	}{
		"out of date":    {j, kept(-time.Second, asIs), "a"},
		"changed":        {j, kept(time.Hour, func(c *http.Cookie) { c.Value = strings.ToLower(c.Value) }), "a"},
		"renamed":        {j, kept(time.Hour, func(c *http.Cookie) { c.Name = strings.Replace(c.Name, "-a.", "-b.", 1) }), "b"},
		"another secret": {newJar(secret+"2", site), kept(time.Hour, asIs), "a"},
		"another site":   {newJar(secret, site+":8443"), kept(time.Hour, asIs), "a"},
	} {
		if _, ok := get[string](c.jar, c.request, c.name); ok {
			t.Errorf("%s: the value was taken", why)
		}
	}
	if put(j, httptest.NewRecorder(), kept(time.Hour, asIs), "a", strings.Repeat(value, 3), time.Hour) == nil {
		t.Error("a value over the limit was kept")
	}
}
