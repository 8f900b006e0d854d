package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	readinessTimeout = 3 * time.Second
	// readinessMaxAge bounds the work that strangers can cause, since the probes need no token.
	readinessMaxAge = 500 * time.Millisecond
)

// readiness is the outcome of the last check.
type readiness struct {
	mu        sync.Mutex
	err       error
	checkedAt time.Time
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

// serveReadiness tells the cause to the operator only.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	switch {
	case s.draining.Load():
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case s.checkReadiness(r.Context()) != nil:
		http.Error(w, "not ready", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}

// checkReadiness asks the store, the policy and the log. It leaves out the source: without that
// most tools still answer, and the others tell the agent why not.
func (s *Server) checkReadiness(ctx context.Context) error {
	last := &s.readiness
	last.mu.Lock()
	defer last.mu.Unlock()
	if time.Since(last.checkedAt) < readinessMaxAge {
		return last.err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readinessTimeout)
	defer cancel()
	err := errors.Join(s.tools.Check(ctx), s.tools.Log.Check(ctx))
	if err != nil && last.err == nil {
		s.tools.Logf("not ready: %v", err)
	} else if err == nil && last.err != nil {
		s.tools.Logf("ready")
	}
	last.err, last.checkedAt = err, time.Now()
	return err
}
