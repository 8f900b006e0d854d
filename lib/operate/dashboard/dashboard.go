// Package dashboard is the operator's view of a store in a browser: its
// definitions, what the policy allows, drift, and the audit log. It changes
// nothing. With [Listen] it answers on the loopback address, to those who have its
// link. A team's server puts [Handler] behind its sign-in.
//
// Every page is made whole on the server, and holds a bounded number of rows.
// Work that grows with the store runs as a background task. The one script
// fetches the page again, and swaps in the parts that changed.
package dashboard

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/cli/web"
	"sb/lib/store"
)

// Options say what to show, and where.
type Options struct {
	StorePath string
	// Audit says where the log is.
	Audit audit.Location
	// CheckpointPath, if set, is a file of sb-audit verify, whose head the log must extend.
	CheckpointPath string
	// Logf, if set, is told when the chain breaks, and when it is whole again.
	Logf func(format string, a ...any)
	// PolicyOptions are those that sb-mcp runs with.
	store.PolicyOptions
	// Port 0 picks a free one.
	Port int
	// ExpectedDatabase is that of sb-mcp's --expect-database.
	ExpectedDatabase catalog.DatabaseID
	// Connection returns the database's connection string, and is called only
	// when the operator asks for a comparison. It is nil if there is none.
	Connection func(context.Context) (string, error)
}

// DeclareCheckpointFlag declares --checkpoint.
func (o *Options) DeclareCheckpointFlag(fs *flag.FlagSet) {
	fs.Func("checkpoint", "have the dashboard check that the log extends the head that sb-audit verify saved in this `file`", func(path string) error {
		o.CheckpointPath = path
		if path == "" { // as from an unset variable in a script
			return errors.New("name a file")
		}
		_, err := readCheckpoint(path)
		return err
	})
}

// A Dashboard is a web server for one store.
type Dashboard struct {
	opts     Options
	ctx      context.Context // bounds the server and its tasks
	listener net.Listener
	gate     *gate
	files    files
	views    views

	chain       task[chain]
	suggestions task[suggestions]
	storedDrift task[drift]
	liveDrift   task[drift]
}

// Listen makes sure that the store can be opened, and binds the port. The
// caller must then call [Dashboard.Serve], which runs until ctx ends.
func Listen(ctx context.Context, opts Options) (*Dashboard, error) {
	d := newDashboard(ctx, opts)
	_, release, err := d.files.open(d.ctx)
	if err != nil {
		return nil, err
	}
	release()
	d.listener, err = net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(opts.Port)))
	if err != nil {
		return nil, fmt.Errorf("%w\nchoose another --port; 0 picks a free one", err)
	}
	d.gate = newGate(d.routes())
	return d, nil
}

// Handler returns the pages alone, for a server that sees to who may read them. It
// opens nothing until a page is asked for, and its tasks end with ctx.
func Handler(ctx context.Context, opts Options) http.Handler { return newDashboard(ctx, opts).routes() }

func newDashboard(ctx context.Context, opts Options) *Dashboard {
	return &Dashboard{opts: opts, ctx: ctx, files: files{path: opts.StorePath, audit: opts.Audit}}
}

// URL returns the link to the dashboard. Whoever has it can read every page.
func (d *Dashboard) URL() string { return d.link(d.gate.token) }

// OneTimeURL returns a link that leads to [Dashboard.URL] once. It is for a
// browser's command line, which other users of the machine can read.
func (d *Dashboard) OneTimeURL() string { return d.link(d.gate.ticket) }

func (d *Dashboard) link(secret string) string {
	return "http://" + d.listener.Addr().String() + "/" + secret + "/"
}

// Serve answers requests until the context of [Listen] ends.
func (d *Dashboard) Serve() error {
	server := &http.Server{
		Handler:           web.Local(d.gate),
		BaseContext:       func(net.Listener) context.Context { return d.ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(d.listener) }()
	d.preload()
	select {
	case err := <-failed:
		return err
	case <-d.ctx.Done():
	}
	// A browser opens spare connections, which Shutdown would wait seconds for.
	grace, cancel := context.WithTimeout(context.Background(), maxPageWait)
	defer cancel()
	_ = server.Shutdown(grace)
	d.chain.finish()
	d.suggestions.finish()
	d.liveDrift.finish()
	return server.Close()
}

// preload reads the store while the operator reaches for the link. The first
// page tells of any failure.
func (d *Dashboard) preload() {
	if r, release, err := d.files.open(d.ctx); err == nil {
		defer release()
		_, _ = d.views.current(d.ctx, r, d.opts)
	}
}

// routes keeps every page at one depth, so that links are relative and no page
// holds the token.
func (d *Dashboard) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, p := range map[string]page{
		"/{$}":         {"Overview", "overview", needsCatalog, d.overview},
		"/overview":    {"Overview", "overview", needsCatalog, d.overview},
		"/graph":       {"Graph", "graph", needsCatalog, graphPage},
		"/entities":    {"Entities", "definitions", needsCatalog, d.entitiesPage},
		"/entity":      {"Entities", "entity", needsCatalog, d.entityPage},
		"/joins":       {"Joins", "definitions", needsCatalog, d.joinsPage},
		"/metrics":     {"Metrics", "definitions", needsCatalog, d.metricsPage},
		"/pii":         {"Personal data", "pii", needsPolicy, piiPage},
		"/column":      {"Personal data", "column", needsPolicy, columnPage},
		"/policy":      {"Policy", "policy", needsPolicy, rulesPage},
		"/role":        {"Policy", "role", needsPolicy, rolePage},
		"/refusals":    {"Refusals", "refusals", needsLog, refusalsPage},
		"/drift":       {"Drift", "drift", needsCatalog, d.driftPage},
		"/audit":       {"Audit log", "audit", needsLog, auditPage},
		"/suggestions": {"Suggestions", "suggestions", needsPolicy, d.suggestionsPage},
		"/viewings":    {"Viewings", "viewings", needsLog, viewingsPage},
		"/call":        {"Audit log", "call", needsLog, callPage},
		"/":            {"Not found", "", needsLog, func(*request) (any, error) { return nil, notFound("There is no such page.") }},
	} {
		mux.Handle(pattern, d.handler(p))
	}
	mux.HandleFunc("/compare", d.compare)
	mux.HandleFunc("/verify", d.verifyAgain)
	mux.Handle("/assets/{file}", web.Assets(embedded))
	return mux
}

// seeOther redirects to a page. [http.Redirect] would resolve its name against
// a path from which the token has been cut.
func seeOther(w http.ResponseWriter, page string) {
	w.Header().Set("Location", page)
	w.WriteHeader(http.StatusSeeOther)
}
