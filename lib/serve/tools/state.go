package tools

import (
	"context"
	"errors"
	"sync"
	"time"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query"
	"sb/lib/search"
	"sb/lib/serve/envelope"
	"sb/lib/serve/results"
	"sb/lib/store"
)

// A state is the store and the policy at one moment, with all that is derived
// from them. Any change to either makes a new state.
type state struct {
	*query.Compiler
	view *store.View
	// roles gives the state of each role, which is made for its first call and serves all its tenants.
	roles map[*semantic.Role]func() *state

	index    func() *search.Index
	links    func() map[*catalog.Table][]link
	anchors  func() map[string][]string
	examples func() *exampleIndex
	values   valueCache
	caches
	// reportedMasks holds the columns whose masking is in the audit log.
	reportedMasks sync.Map
}

// caches are shared by the states of all roles, so that one bound holds for them all.
type caches struct {
	prepared *preparedCache
	results  *results.Cache
}

// Check reads the store and the policy, so that a server can refuse to start.
func (s *Service) Check(ctx context.Context) error {
	_, err := s.current(ctx)
	return err
}

type stateKey struct{}

// Pin returns a context for one request, in which the store and the policy stay as they are now.
// It pins nothing that is broken, or that a call may wait to see indexed.
func (s *Service) Pin(ctx context.Context) context.Context {
	if s.Indexing != nil {
		return ctx
	}
	st, err := s.current(ctx)
	if err != nil {
		return ctx
	}
	return context.WithValue(ctx, stateKey{}, st)
}

// current returns the state that is pinned. With none, it reads again whatever has changed.
func (s *Service) current(ctx context.Context) (*state, error) {
	if st, pinned := ctx.Value(stateKey{}).(*state); pinned {
		return st, nil
	}
	ctx = context.WithoutCancel(ctx)
	return s.refreshes.Do(ctx, func([]struct{}) (*state, error) { return s.refresh(ctx) })
}

func (s *Service) refresh(ctx context.Context) (*state, error) {
	var last *store.View
	if s.state != nil {
		last = s.state.view
	}
	view, err := s.Store.View(ctx, s.Policy, last)
	if err != nil {
		return nil, err
	}
	if view == last {
		return s.state, nil
	}
	kept := caches{newPreparedCache(), results.NewCache()}
	s.state = s.newState(view, kept)
	s.state.roles = map[*semantic.Role]func() *state{}
	if p := view.Definitions.Policy; p != nil {
		for _, r := range p.Roles {
			s.state.roles[r] = sync.OnceValue(func() *state { return s.newState(view.ForRole(r), kept) })
		}
	}
	return s.state, nil
}

func (s *Service) newState(view *store.View, kept caches) *state {
	st := &state{view: view, caches: kept, Compiler: &query.Compiler{Model: view.Model, Guard: view.Guard, MaxRows: s.MaxRows, MaxCost: s.MaxCost}}
	st.index = sync.OnceValue(func() *search.Index { return search.NewIndex(st.Model, st.redacted) })
	st.links = sync.OnceValue(func() map[*catalog.Table][]link { return findLinks(st.Model) })
	st.anchors = sync.OnceValue(st.Model.Def.Anchors)
	st.examples = sync.OnceValue(st.indexExamples)
	return st
}

func (st *state) redacted(c *catalog.Column) bool { return st.Guard.Blocked(c) != 0 }

// stamp says in an audit row what the call ran under.
func (st *state) stamp(e *audit.Entry) {
	e.Source, e.PolicyHash = st.Model.Catalog.Source.Database, st.Guard.Hash()
}

// stampDatabase says in an audit row which database the call came to, if that is known.
func (st *state) stampDatabase(e *audit.Entry, database catalog.DatabaseID) {
	if database.Name != "" {
		e.Source = st.view.Catalog.Source.Label(database)
	}
}

// load gives the call its state.
func (c *call) load() error {
	if ix := c.service.Indexing; ix != nil {
		c.await(ix.Catalog)
	}
	st, err := c.service.current(c.ctx)
	if _, broken := errors.AsType[*store.PolicyError](err); broken {
		c.service.Logf("nothing is served until the policy is fixed\n%v", err)
		return envelope.Errorf(envelope.PolicyBlocked, "The policy file has a fault, and nothing is served until the operator fixes it.")
	}
	switch {
	case errors.Is(err, store.ErrNoCatalog):
		return envelope.Errorf(envelope.IndexNotReady,
			"The database has not been indexed yet. Try again shortly; if this lasts, the operator can find the cause in the server's log.").
			Try("list_entities", envelope.NoArgs{})
	case err != nil:
		return err
	}
	st.stamp(&c.entry)
	st.stampDatabase(&c.entry, c.service.ExpectedDatabase)
	return c.admit(st)
}

// indexWait is the longest that a call waits for a stage of indexing. Hosts
// give up on a call after about a minute.
const indexWait = 20 * time.Second

func (c *call) await(stage <-chan struct{}) {
	select {
	case <-stage:
	case <-c.ctx.Done():
	case <-time.After(indexWait):
	}
}
