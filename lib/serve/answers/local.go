package answers

import (
	"context"
	"crypto/rand"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"sb/lib/cli/web"
)

// A link is known to the agent, so it must not be enough to get data. Data goes only to a
// browser that holds the pass, and the pass only to a browser that sb has opened:
//
//  1. GET /LINK gives the fixed page. If its script finds no pass, it posts to /open.
//  2. sb opens the user's own browser at /LINK?ticket=TICKET. The ticket is not in any reply.
//  3. That page trades the ticket for the pass at /pass, and the first page closes itself.
//  4. It posts the pass and the link to /answer, as do later links in the same browser.
//
// The ticket is good once, since other users of the machine can read a command line. The pass is
// kept in localStorage: a cookie would be sent to every port of the host.

// Bounds on the windows that are opened. A browser needs one for as long as the server runs.
const (
	windowsAtOnce  = 3
	windowInterval = 10 * time.Second
	maxWindows     = 30
)

// ticketLifetime is how long a browser has to start.
const ticketLifetime = 30 * time.Second

const maxFormBytes = 4096

// A Local serves the pages on the loopback address, to the user who runs this process. It
// listens only once there is a link to serve.
type Local struct {
	viewer      Viewer
	openBrowser func(url string) error
	logf        func(format string, a ...any)
	pass        string
	ctx         context.Context // ends with Close
	stop        context.CancelFunc

	listenOnce sync.Once
	prefix     string
	server     *http.Server
	// viewing is held for reading by each viewing in progress.
	viewing sync.RWMutex

	mu      sync.Mutex // guards the rest
	pace    *rate.Limiter
	windows int
	// tickets holds, for each one that is out, a channel that is closed when it comes back.
	tickets map[string]chan struct{}
}

// NewLocal returns a server that is not listening yet.
func NewLocal(viewer Viewer, openBrowser func(url string) error, logf func(format string, a ...any)) *Local {
	l := &Local{
		viewer: viewer, openBrowser: openBrowser, logf: logf, pass: rand.Text(),
		pace: rate.NewLimiter(rate.Every(windowInterval), windowsAtOnce), tickets: map[string]chan struct{}{},
	}
	l.ctx, l.stop = context.WithCancel(context.Background())
	return l
}

// Prefix returns what stands before the secret in a link, or "" if no port can be had.
func (l *Local) Prefix() string {
	l.listenOnce.Do(l.listen)
	return l.prefix
}

func (l *Local) listen() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		l.logf("answers will have no links: %v", err)
		return
	}
	l.prefix = "http://" + listener.Addr().String() + "/"
	l.server = &http.Server{
		Handler:           l.routes(),
		BaseContext:       func(net.Listener) context.Context { return l.ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
	}
	go l.server.Serve(listener) //nolint:errcheck // it ends only with Close
}

// Close stops listening. It cancels open viewings, and waits until they are logged.
func (l *Local) Close() {
	l.listenOnce.Do(func() {})
	l.stop()
	if l.server != nil {
		_ = l.server.Close() // nothing is lost if the port was closed already
	}
	l.viewing.Lock()
	defer l.viewing.Unlock()
}

func (l *Local) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{link}", servePage)
	mux.Handle("GET /assets/{file}", Assets())
	for path, act := range map[string]action{"/open": l.open, "/pass": l.redeem, "/answer": l.answer} {
		mux.Handle("POST "+path, fromOwnPage(act))
	}
	return web.Local(http.MaxBytesHandler(mux, maxFormBytes))
}

// fromOwnPage keeps out other sites, other ports of this host, and programs that only follow links.
func fromOwnPage(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Origin") != "http://"+r.Host {
			http.Error(w, "Only sb's own page may ask this.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// open shows a link in the user's browser, and replies once that has come for its pass.
func (l *Local) open(w http.ResponseWriter, r *http.Request) error {
	link, err := linkOf(r)
	if err != nil {
		return err
	}
	if err := l.viewer.CheckLink(r.Context(), link); err != nil {
		return err
	}
	failure := &notice{
		status: http.StatusServiceUnavailable, Title: "sb could not open your browser", Command: "sb-mcp view " + l.prefix + string(link),
		Text: "It shows an answer only in a browser that it opens itself. To see this one on a terminal, run this with the server's --store-path and connection string:",
	}
	ticket, redeemed := l.issueTicket()
	if ticket == "" {
		failure.status, failure.Title = http.StatusTooManyRequests, "sb has opened too many windows"
		failure.Text = "Look for one that is open already, or try again in a while. To see the answer on a terminal, run this with the server's --store-path and connection string:"
		return failure
	}
	defer l.takeTicket(ticket)
	failed := make(chan error, 1)
	go func() {
		if err := l.openBrowser(l.prefix + string(link) + "?ticket=" + ticket); err != nil {
			failed <- err
		}
	}()
	select {
	case <-redeemed:
		w.WriteHeader(http.StatusNoContent)
		return nil
	case err := <-failed:
		l.logf("cannot start a browser: %v\nname one in the server's BROWSER variable", err)
	case <-time.After(ticketLifetime):
	case <-l.ctx.Done():
	}
	return failure
}

// issueTicket returns "" if no more windows may be opened now.
func (l *Local) issueTicket() (ticket string, redeemed <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.windows == maxWindows || !l.pace.Allow() {
		return "", nil
	}
	l.windows++
	ticket = rand.Text()
	l.tickets[ticket] = make(chan struct{})
	return ticket, l.tickets[ticket]
}

// takeTicket ends a ticket, and reports whether it was out.
func (l *Local) takeTicket(ticket string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	redeemed, ok := l.tickets[ticket]
	if ok {
		close(redeemed)
		delete(l.tickets, ticket)
	}
	return ok
}

var errNoPass = &notice{status: http.StatusUnauthorized, Title: "This browser was not opened by sb", Text: "Open the link again."}

func (l *Local) redeem(w http.ResponseWriter, r *http.Request) error {
	if !l.takeTicket(r.PostFormValue("ticket")) {
		return errNoPass
	}
	writeJSON(w, http.StatusOK, l.pass)
	return nil
}

func (l *Local) answer(w http.ResponseWriter, r *http.Request) error {
	if !web.SameSecret(r.PostFormValue("pass"), l.pass) {
		return errNoPass
	}
	l.viewing.RLock()
	defer l.viewing.RUnlock()
	return serveAnswer(l.viewer, w, r)
}
