package dashboard

import (
	"crypto/rand"
	"net/http"
	"strings"
	"sync/atomic"

	"sb/lib/cli/web"
)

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
	secret, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "The dashboard is read-only.", http.StatusMethodNotAllowed)
	case web.SameSecret(secret, g.token) && slash:
		g.pages.ServeHTTP(w, r)
	case web.SameSecret(secret, g.token), web.SameSecret(secret, g.ticket) && !g.ticketUsed.Swap(true):
		seeOther(w, "/"+g.token+"/")
	default:
		http.Error(w, "Open the link that sb-dashboard printed. It changes with each start.", http.StatusForbidden)
	}
}
