package dashboard

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Referrer-Policy":              "no-referrer",
	"Cache-Control":                "no-store",
	"X-Content-Type-Options":       "nosniff",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
}

// A gate lets through only reads whose path begins with the token. A cookie
// would not do: browsers send it to every port of the host.
type gate struct {
	token, ticket string
	ticketUsed    atomic.Bool
	pages         http.Handler
}

func newGate(pages http.Handler) *gate {
	token := rand.Text()
	return &gate{token: token, ticket: rand.Text(), pages: http.StripPrefix("/"+token, pages)}
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range headers {
		w.Header().Set(name, value)
	}
	secret, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case !isLoopback(r.Host):
		http.Error(w, "The dashboard answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "The dashboard is read-only.", http.StatusMethodNotAllowed)
	case constantTimeEqual(secret, g.token) && slash:
		g.pages.ServeHTTP(w, r)
	case constantTimeEqual(secret, g.token), constantTimeEqual(secret, g.ticket) && !g.ticketUsed.Swap(true):
		seeOther(w, "/"+g.token+"/")
	default:
		http.Error(w, "Open the link that sb-dashboard printed. It changes with each start.", http.StatusForbidden)
	}
}

// isLoopback keeps out a site that points its own name at this machine. The
// port may be any, as through an SSH tunnel.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, strings.ToLower(name))
}

func constantTimeEqual(a, b string) bool {
	return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1
}
