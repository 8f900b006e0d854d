// Package index fills a store by running the programs of the pipeline, for
// sb-init and sb-mcp. The stages' own code is in the packages below this one,
// and it imports none of them: a server would carry their memory for as long as
// it runs.
package index

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"sb/lib/catalog"
	"sb/lib/cli/sibling"
	"sb/lib/store"
)

// A Pipeline fills a store. Vectors are a step of their own, so that the store
// can be served while the model downloads. Its errors are those of
// [sibling.Runner.Pipe].
type Pipeline struct {
	Programs sibling.Runner
	Store    *store.Store
	// Schemas, if set, replaces the globs of the store's last index. Exclude adds
	// to them, and an empty glob clears them. So a forgotten flag exposes no table.
	Schemas, Exclude []string
	// ModelDir is a folder with the model, to use in place of the downloaded one.
	ModelDir string
}

// Index reads the database of a connection string, tags its columns and stores them.
func (p *Pipeline) Index(ctx context.Context, connection string) error {
	scope, err := p.scope(ctx)
	if err != nil {
		return err
	}
	introspect := sibling.Stage{Args: introspectArgs(scope), Env: []string{"DATABASE_URL=" + connection}}
	return p.Programs.Pipe(ctx, nil, introspect, sibling.Program("sb-tag"), p.onStore("sb-store", "--quiet"))
}

// Apply applies the definitions in a folder, if there is one.
func (p *Pipeline) Apply(ctx context.Context, dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return p.Programs.Pipe(ctx, nil, p.onStore("sb-store", "apply", "--quiet", "--allow-empty", "--", dir))
}

// Embed stores a vector for each table that has none yet. A model that cannot be
// downloaded costs the vectors, and is no error.
func (p *Pipeline) Embed(ctx context.Context) error {
	return p.Programs.Pipe(ctx, nil,
		p.onStore("sb-store", "dump"),
		p.onStore("sb-embed", "--download", "--model-dir="+p.ModelDir),
		p.onStore("sb-store", "vectors", "--quiet"))
}

func (p *Pipeline) onStore(program string, args ...string) sibling.Stage {
	return sibling.Program(append([]string{program, "--store-path=" + p.Store.Path()}, args...)...)
}

// scope lays Schemas and Exclude over the scope of the store's last index.
func (p *Pipeline) scope(ctx context.Context) (scope catalog.Scope, err error) {
	last, err := p.Store.Source(ctx)
	if last.Scope != nil {
		scope = *last.Scope
	}
	if p.Schemas != nil {
		scope.Schemas = p.Schemas
	}
	for _, glob := range p.Exclude {
		if glob == "" {
			scope.Exclude = nil
		} else if !slices.Contains(scope.Exclude, glob) {
			scope.Exclude = append(scope.Exclude, glob)
		}
	}
	return scope, err
}

func introspectArgs(scope catalog.Scope) []string {
	args := []string{"sb-introspect"}
	for _, glob := range scope.Schemas {
		args = append(args, "--schema="+glob)
	}
	for _, glob := range scope.Exclude {
		args = append(args, "--exclude="+glob)
	}
	if scope.NoSample {
		args = append(args, "--no-sample")
	}
	return args
}
