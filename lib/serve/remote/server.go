// Package remote serves the tools to a team: MCP's Streamable HTTP at /mcp, behind sign-in and each
// caller's limits. It keeps no session, so any number of servers can stand behind one address.
// Begin with [Listen].
package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sb/lib/serve"
	"sb/lib/serve/limit"
	"sb/lib/serve/signin"
	"sb/lib/serve/telemetry"
)

const endpointPath = "/mcp"

// The limits of a connection.
const (
	maxHeaderBytes = 64 << 10
	headerTimeout  = 10 * time.Second
	// transferTimeout is the time for a request's body to arrive, and again for the reply to be taken.
	transferTimeout = 30 * time.Second
	// idleTimeout is over that of the usual load balancers, which would else reuse a closed connection.
	idleTimeout = 11 * time.Minute
)

const (
	maxDrainDelay = time.Minute
	// drainTimeout is how long open calls have to finish. Kubernetes kills a server after 30 seconds.
	drainTimeout = 25 * time.Second
	flushTimeout = 2 * time.Second
	// ShutdownTimeout is the most that [Server.Serve] needs once its context has ended.
	ShutdownTimeout = maxDrainDelay + drainTimeout + 10*time.Second
)

// A Server is a [serve.Server] on a network.
type Server struct {
	// Options have the public URL and the audience filled in.
	Options
	// Provider is nil where tokens are the only way in.
	Provider *signin.Provider
	// Mux takes any other handlers, until Serve is called.
	Mux *http.ServeMux
	// Callers holds each person to the limits, whichever handler they ask.
	Callers *limit.Callers

	tools     *serve.Server
	protocol  http.Handler
	telemetry *telemetry.Exporter
	listener  net.Listener
	tls       *tls.Config
	draining  atomic.Bool
	readiness readiness
}

// Listen opens the address and reads the provider's metadata. The options must have passed
// [Options.Check]. From then on the tools answer only a verified caller.
func Listen(ctx context.Context, tools *serve.Server, opts Options) (s *Server, err error) {
	tools.SignInRequired, tools.LinkPrefix = true, nil // a link to the loopback address would not open
	s = &Server{Options: opts, Mux: http.NewServeMux(), Callers: limit.New(opts.Limits), tools: tools}
	scheme := "http"
	if opts.CertFile != "" {
		scheme = "https"
		if s.tls, err = newTLSConfig(opts.CertFile, opts.KeyFile, tools.Logf); err != nil {
			return nil, err
		}
	}
	if s.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", opts.Address); err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(opts.Address)
	_, port, _ := net.SplitHostPort(s.Addr())
	s.PublicURL = cmp.Or(s.PublicURL, scheme+"://"+net.JoinHostPort(host, port))
	s.OIDC.Audience = cmp.Or(s.OIDC.Audience, s.Endpoint())
	if s.OIDC.Issuer != "" {
		s.Provider, err = signin.Discover(ctx, s.OIDC, tools.Logf)
	}
	if err == nil {
		s.telemetry, err = telemetry.Start(ctx, tools.Queued, tools.Logf)
	}
	if err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	s.route()
	return s, nil
}

// Addr returns the address that is listened on.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// Endpoint returns the URL that a host is given.
func (s *Server) Endpoint() string { return s.PublicURL + endpointPath }

func (s *Server) route() {
	s.protocol = s.newProtocol()
	s.Mux.HandleFunc(endpointPath, s.serveMCP)
	s.Mux.HandleFunc(endpointPath+"/{$}", s.serveMCP)
	s.Mux.HandleFunc("/healthz", s.serveHealth)
	s.Mux.HandleFunc("/readyz", s.serveReadiness)
	s.Mux.Handle("/.well-known/", http.NotFoundHandler()) // hosts probe here, and must not be given a page
	if s.Provider != nil {
		s.Mux.Handle(metadataPath, s.metadata())
		s.Mux.Handle(metadataPath+endpointPath, s.metadata())
	}
}

// Serve answers requests until ctx ends, and then drains: it takes no more, and gives the open ones
// a while to finish. It returns once every call is in the log.
func (s *Server) Serve(ctx context.Context) error {
	requests, cancelRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRequests()
	var open sync.RWMutex // each request holds it for reading
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			open.RLock()
			defer open.RUnlock()
			s.Mux.ServeHTTP(&responseWriter{ResponseWriter: w}, r)
		}),
		BaseContext: func(net.Listener) context.Context { return requests },
		TLSConfig:   s.tls, ErrorLog: log.New(errorLog(s.tools.Logf), "", 0), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: transferTimeout, IdleTimeout: idleTimeout,
	}
	failed := make(chan error, 1)
	go func() {
		if s.tls != nil {
			failed <- server.ServeTLS(s.listener, "", "")
		} else {
			failed <- server.Serve(s.listener)
		}
	}()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.drain(requests, server)
	open.Lock()
	defer open.Unlock()
	flush, cancel := context.WithTimeout(requests, flushTimeout)
	defer cancel()
	if err := s.telemetry.Stop(flush); err != nil {
		s.tools.Logf("telemetry: %v", err)
	}
	return err
}

func (s *Server) drain(ctx context.Context, server *http.Server) {
	s.draining.Store(true)
	server.SetKeepAlivesEnabled(false)
	time.Sleep(s.DrainDelay)
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		s.tools.Logf("cancelling the requests that are still open after %v", drainTimeout)
		_ = server.Close() // it could fail only on the listener, which is closed
	}
}

// An errorLog takes the messages of net/http, but for those that any probe of the port causes.
type errorLog func(format string, a ...any)

func (logf errorLog) Write(p []byte) (int, error) {
	if !strings.Contains(string(p), "TLS handshake error") {
		logf("%s", p)
	}
	return len(p), nil
}

// A responseWriter notes the status, and cuts off a client that does not take its reply. The time
// runs from the reply's start, so a long query does not count.
type responseWriter struct {
	http.ResponseWriter
	status int
}

func (w *responseWriter) WriteHeader(status int) {
	w.status = status
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(transferTimeout)) // the connection has closed
	w.ResponseWriter.WriteHeader(status)
}

func (w *responseWriter) Write(p []byte) (int, error) {
	if w.status == 0 {
		w.WriteHeader(http.StatusOK)
	}
	return w.ResponseWriter.Write(p)
}

// Unwrap serves [http.ResponseController].
func (w *responseWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
