package serve

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/cli/sibling"
	"sb/lib/cli/web"
	"sb/lib/search/embed"
	"sb/lib/serve/answers"
	"sb/lib/serve/envelope"
	"sb/lib/serve/tools"
	"sb/lib/source"
	"sb/lib/store"
)

// Options say what to serve.
type Options struct {
	StorePath string
	// Audit says where the log and the tokens are.
	Audit audit.Location
	store.PolicyOptions
	// Connection is the connection string. Without one, all but get_metric and query works.
	Connection string
	// ExpectedDatabase and Connections are as in [source.Options].
	ExpectedDatabase catalog.DatabaseID
	Connections      int
	Timeout          time.Duration
	MaxCost          time.Duration
	MaxRows          int
	ModelDir         string
	// Index makes or refreshes the store, and applies the definitions beside it.
	Index bool
	// Schemas and Exclude choose what is indexed, as in [index.Pipeline].
	Schemas, Exclude []string
	// Demo starts the demo's database, and indexes that.
	Demo bool
	// Programs runs sb-demo and the stages of indexing, which tell of their own failures.
	Programs sibling.Runner
	Logf     func(format string, a ...any)
}

// A Server is a service with all that it has opened.
type Server struct {
	*tools.Service
	opts Options

	connection func() (string, error)
	source     func() (*source.DB, error)
	indexing   errgroup.Group
	answers    *answers.Local
}

// Open opens the store, and refuses one that cannot be served. Unless the log is in
// Postgres it connects to nothing, so that a host gets its handshake at once.
func Open(ctx context.Context, opts Options) (*Server, error) {
	opts.Index = opts.Index || opts.Demo
	s := &Server{opts: opts}
	searchModel := &embed.Loader{Dir: opts.ModelDir}
	if err := searchModel.Check(); err != nil {
		return nil, err
	}
	if err := s.chooseSource(ctx); err != nil {
		return nil, err
	}
	st, err := opts.openStore()
	if err != nil {
		return nil, err
	}
	log, err := st.OpenLog(ctx, opts.Audit)
	if err != nil {
		return nil, errors.Join(err, st.Close())
	}
	s.Service = tools.New(tools.Config{
		Store: st, Log: log, Policy: opts.PolicyOptions, Source: s.source, ExpectedDatabase: opts.ExpectedDatabase,
		Timeout: opts.Timeout, MaxCost: opts.MaxCost, MaxRows: opts.MaxRows, Encoder: searchModel.Local, Logf: opts.Logf,
	})
	s.answers = answers.NewLocal(s.Service, func(url string) error { return web.OpenBrowser(url, opts.Connection) }, opts.Logf)
	s.LinkPrefix = s.answers.Prefix
	err = s.checkLog(ctx)
	if err == nil && !opts.Index {
		err = s.Check(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, log.Close(), st.Close())
	}
	if opts.Index {
		s.startIndexing(ctx)
	}
	return s, nil
}

func (o Options) openStore() (*store.Store, error) {
	if o.Index {
		return store.Create(o.StorePath)
	}
	st, err := store.Open(o.StorePath)
	if err != nil && o.Audit.InPostgres() { // nothing will be written to it, so it may lie in a read-only image
		return store.OpenReadOnly(o.StorePath)
	}
	return st, err
}

// checkLog refuses a log that takes no rows, or that lies in the source, and tells of its risks.
func (s *Server) checkLog(ctx context.Context) error {
	if s.opts.Connection != "" {
		db, _ := s.source() // chooseSource has returned any error
		if err := s.Log.RefuseSource(ctx, db); err != nil {
			return err
		}
	}
	if err := s.Log.Check(ctx); err != nil {
		return err
	}
	risks, err := s.Log.Risks(ctx)
	for _, risk := range risks {
		s.Logf("%v", risk)
	}
	return err
}

// chooseSource parses a connection string that was given. The demo's is known
// only once its server has started, which is left until it is needed.
func (s *Server) chooseSource(ctx context.Context) error {
	s.connection = sync.OnceValues(func() (string, error) {
		switch {
		case s.opts.Demo:
			var url strings.Builder
			err := s.opts.Programs.Pipe(ctx, &url, sibling.Program("sb-demo"))
			return strings.TrimSpace(url.String()), err
		case s.opts.Connection == "":
			return "", envelope.Errorf(envelope.MissingCredential, "The server was started with no connection string, so it cannot query the database. The operator must set one.")
		}
		return s.opts.Connection, nil
	})
	s.source = sync.OnceValues(func() (*source.DB, error) {
		connection, err := s.connection()
		if err != nil {
			return nil, err
		}
		return source.OpenWith(connection, source.Options{Expected: s.opts.ExpectedDatabase, Connections: s.opts.Connections})
	})
	if s.opts.Connection == "" {
		return nil
	}
	_, err := s.source()
	return err
}

// Queued returns how many queries wait for a connection to the database.
func (s *Server) Queued() int64 {
	db, err := s.source()
	if err != nil {
		return 0
	}
	return db.Queued()
}

// Close closes the pages, the database and the store, once any indexing has ended. End
// the context of Open to cut that short.
func (s *Server) Close() error {
	s.answers.Close()
	s.Indexed()
	if db, err := s.source(); err == nil {
		db.Close()
	}
	return errors.Join(s.Log.Close(), s.Store.Close())
}
