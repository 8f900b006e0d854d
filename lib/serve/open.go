package serve

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sb/lib/index"
	"sb/lib/operate/demo"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/source"
	"sb/lib/store"
)

// Options say what to serve.
type Options struct {
	StorePath string
	store.PolicyOptions
	// Connection is the connection string. Without one, all but get_metric works.
	Connection string
	Timeout    time.Duration
	MaxRows    int
	ModelDir   string
	// Index makes or refreshes the store, and applies the definitions beside it.
	Index bool
	// Schemas and Exclude choose what is indexed, as in [index.Pipeline].
	Schemas, Exclude []string
	// Demo starts the demo's database, and indexes that.
	Demo bool
	Logf func(format string, a ...any)
}

// A Server is a service with all that it has opened.
type Server struct {
	*tools.Service
	opts Options

	source   func() (*source.DB, error)
	pipeline index.Pipeline
	indexing errgroup.Group
}

// Open opens the store, and refuses one that cannot be served. It connects to
// nothing, so that a host gets its handshake at once.
func Open(ctx context.Context, opts Options) (*Server, error) {
	opts.Index = opts.Index || opts.Demo
	s := &Server{opts: opts, pipeline: index.Pipeline{Schemas: opts.Schemas, Exclude: opts.Exclude, ModelDir: opts.ModelDir, Notef: opts.Logf}}
	if opts.ModelDir != "" {
		if _, err := s.pipeline.Encoder(); err != nil {
			return nil, err
		}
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
		Store: st, Policy: opts.PolicyOptions, Source: s.source,
		Timeout: opts.Timeout, MaxRows: opts.MaxRows, Encoder: s.pipeline.Encoder, Logf: opts.Logf,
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
		return nil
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

// vectorWait is how long searches are held back for the vectors, from the start.
const vectorWait = 20 * time.Second

// startIndexing stores the catalog and the definitions first, and the vectors
// after, since those may have to wait for a download.
func (s *Server) startIndexing(ctx context.Context) {
	catalog := make(chan struct{})
	vectors, embedded := context.WithTimeout(ctx, vectorWait)
	s.Indexing, s.pipeline.Store = &tools.Indexing{Catalog: catalog, Vectors: vectors.Done()}, s.Store
	s.indexing.Go(func() error {
		defer embedded()
		err := s.tell(ctx, s.index(ctx))
		close(catalog)
		return errors.Join(err, s.tell(ctx, s.pipeline.Embed(ctx)))
	})
}

// tell logs an error that is not just the end of the session, and returns it.
func (s *Server) tell(ctx context.Context, err error) error {
	if err != nil && ctx.Err() == nil {
		s.opts.Logf("%v", source.Explain(err))
	}
	return err
}

func (s *Server) index(ctx context.Context) error {
	db, err := s.source()
	if err != nil {
		return err
	}
	if err := s.pipeline.Index(ctx, db); err != nil {
		return err
	}
	dir := store.DefinitionsDir(s.opts.StorePath)
	if s.opts.Demo { // only now is the store known not to be another database's
		if err := demo.WriteDefinitions(dir); err != nil {
			return err
		}
	}
	return s.pipeline.Apply(ctx, dir)
}

// Indexed waits for any indexing to end, and reports whether it went well. If
// not, the cause has been logged.
func (s *Server) Indexed() bool { return s.indexing.Wait() == nil }

// Close closes the database and the store, once any indexing has ended. End
// the context of Open to cut that short.
func (s *Server) Close() error {
	s.Indexed()
	if db, err := s.source(); err == nil {
		db.Close()
	}
	return s.Store.Close()
}
