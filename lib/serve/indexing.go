package serve

import (
	"context"
	"errors"
	"time"

	"sb/lib/cli/sibling"
	"sb/lib/index"
	"sb/lib/serve/tools"
	"sb/lib/store"
)

// vectorWait is how long searches are held back for the vectors, from the start.
const vectorWait = 20 * time.Second

// startIndexing stores the catalog and the definitions first, and the vectors
// after, since those may have to wait for a download.
func (s *Server) startIndexing(ctx context.Context) {
	stages := &index.Pipeline{Programs: s.opts.Programs, Store: s.Store, Schemas: s.opts.Schemas, Exclude: s.opts.Exclude, ModelDir: s.opts.ModelDir}
	catalog := make(chan struct{})
	vectors, releaseSearches := context.WithTimeout(ctx, vectorWait)
	s.Indexing = &tools.Indexing{Catalog: catalog, Vectors: vectors.Done()}
	s.indexing.Go(func() error {
		defer releaseSearches()
		if err := s.logFailure(ctx, s.loadCatalog(ctx, stages)); err != nil {
			close(catalog)
			return err
		}
		err := s.logFailure(ctx, s.applyDefinitions(ctx, stages))
		close(catalog)
		return errors.Join(err, s.logFailure(ctx, stages.Embed(ctx)))
	})
}

func (s *Server) loadCatalog(ctx context.Context, stages *index.Pipeline) error {
	connection, err := s.connection()
	if err != nil {
		return err
	}
	return stages.Index(ctx, connection)
}

func (s *Server) applyDefinitions(ctx context.Context, stages *index.Pipeline) error {
	dir := store.DefinitionsDir(s.opts.StorePath)
	if s.opts.Demo { // only after the load is the store known not to be another database's
		if err := s.opts.Programs.Pipe(ctx, nil, sibling.Program("sb-demo", "definitions", "--", dir)); err != nil {
			return err
		}
	}
	return stages.Apply(ctx, dir)
}

// logFailure logs err, unless it is just the end of the session or its stage has
// told of it, and returns it.
func (s *Server) logFailure(ctx context.Context, err error) error {
	if err != nil && ctx.Err() == nil && !sibling.Told(err) {
		s.opts.Logf("%v", err)
	}
	return err
}

// Indexed waits for any indexing to end, and reports whether it went well. If
// not, the cause has been logged.
func (s *Server) Indexed() bool { return s.indexing.Wait() == nil }
