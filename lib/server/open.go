package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"sb/lib/defs"
	"sb/lib/demo"
	"sb/lib/embed"
	"sb/lib/envelope"
	"sb/lib/hub"
	"sb/lib/pii"
	"sb/lib/pipeline"
	"sb/lib/source"
	"sb/lib/store"
	"sb/lib/tools"
)

// Options say what to serve.
type Options struct {
	StorePath string
	// PolicyPath must exist if it is set. The default is beside the store, and need not.
	PolicyPath string
	Rules      pii.Rules
	// Connection is the connection string. Without one, all but get_metric works.
	Connection string
	Timeout    time.Duration
	MaxRows    int
	ModelDir   string
	// Index makes or refreshes the store, and applies the definitions beside it.
	Index bool
	// Demo starts the demo's database, and indexes that.
	Demo bool
	Logf func(format string, a ...any)
}

// A Server is a service with all that it has opened.
type Server struct {
	*tools.Service
	opts Options

	source  func() (*source.DB, error)
	encoder atomic.Pointer[embed.Encoder]

	// indexErr is why indexing failed. It is set once Indexing.Vectors is closed.
	indexErr error
}

// Open opens the store, and refuses one that cannot be served. It connects to
// nothing, so that a host gets its handshake at once.
func Open(ctx context.Context, opts Options) (*Server, error) {
	opts.Index = opts.Index || opts.Demo
	s := &Server{opts: opts}
	if opts.PolicyPath == "" {
		opts.PolicyPath = store.PolicyPath(opts.StorePath)
	} else if _, err := os.Stat(opts.PolicyPath); err != nil {
		return nil, fmt.Errorf("the policy file: %w", err)
	}
	if err := s.chooseSource(ctx); err != nil {
		return nil, err
	}
	open := store.Open
	if opts.Index {
		open = store.Create
	}
	st, err := open(opts.StorePath)
	if err != nil {
		return nil, err
	}
	s.Service = tools.New(tools.Config{
		Store: st, PolicyPath: opts.PolicyPath, Rules: opts.Rules, Source: s.source,
		Timeout: opts.Timeout, MaxRows: opts.MaxRows, Encoder: s.loadEncoder, Logf: opts.Logf,
	})
	if err = st.Log().Check(ctx); err == nil && !opts.Index {
		err = s.Check(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, st.Close())
	}
	if opts.Index {
		s.startIndexing(ctx)
	}
	return s, nil
}

func (s *Server) chooseSource(ctx context.Context) error {
	switch {
	case s.opts.Demo:
		s.source = sync.OnceValues(func() (*source.DB, error) {
			url, err := demo.Start(ctx)
			if err != nil {
				return nil, err
			}
			return source.Open(url)
		})
		return demo.WriteDefinitions(s.definitionsDir())
	case s.opts.Connection == "":
		s.source = func() (*source.DB, error) {
			return nil, envelope.Errorf(envelope.MissingCredential, "The server was started with no connection string, so it cannot query the database. The operator must set one.")
		}
		return nil
	}
	db, err := source.Open(s.opts.Connection)
	s.source = func() (*source.DB, error) { return db, nil }
	return err
}

func (s *Server) definitionsDir() string {
	return filepath.Join(filepath.Dir(s.opts.StorePath), defs.Dir)
}

// loadEncoder maps the model on the first search. It never downloads one.
func (s *Server) loadEncoder() *embed.Encoder {
	if e := s.encoder.Load(); e != nil {
		return e
	}
	dir, ok := s.opts.ModelDir, true
	if dir == "" {
		if dir, ok = hub.CachedModel(); !ok {
			return nil
		}
	}
	e, err := embed.Load(dir)
	if err != nil {
		s.opts.Logf("searching by keywords alone: %v", err)
		return nil
	}
	s.encoder.Store(e)
	return e
}

// startIndexing stores the catalog and the definitions first, and the vectors
// after, since those may have to wait for a download.
func (s *Server) startIndexing(ctx context.Context) {
	s.Indexing = &tools.Indexing{Catalog: make(chan struct{}), Vectors: make(chan struct{})}
	run := pipeline.Pipeline{Store: s.Store, ModelDir: s.opts.ModelDir, Notef: s.opts.Logf}
	go func() {
		defer close(s.Indexing.Vectors)
		err := s.index(ctx, &run)
		close(s.Indexing.Catalog)
		if s.indexErr = errors.Join(err, run.Embed(ctx)); s.indexErr != nil && ctx.Err() == nil {
			s.opts.Logf("%v", source.Explain(s.indexErr))
		}
	}()
}

func (s *Server) index(ctx context.Context, run *pipeline.Pipeline) error {
	db, err := s.source()
	if err != nil {
		return err
	}
	if err := run.Index(ctx, db); err != nil {
		return err
	}
	return run.Apply(ctx, s.definitionsDir())
}

// Indexed waits for any indexing to end, and reports whether it went well. If
// not, the cause has been logged.
func (s *Server) Indexed() bool {
	if s.Indexing != nil {
		<-s.Indexing.Vectors
	}
	return s.indexErr == nil
}

// Close closes the database and the store, once any indexing has ended. End
// the context of Open to cut that short.
func (s *Server) Close() error {
	s.Indexed()
	if db, err := s.source(); err == nil {
		db.Close()
	}
	return s.Store.Close()
}
