// Package introspect describes a live database as a [catalog.Catalog] that
// holds none of its values. Begin with [Run].
//
// It takes four round trips: the list of relations; the columns, keys and
// observed queries of those chosen; view definitions and table sizes; and the
// samples, of which some are tried again. The first two take no lock on a user's table. The last two step
// around any that is locked.
package introspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/source"
)

// Options choose what to read. The zero value reads everything.
type Options struct {
	// Schemas keeps only the schemas that match. Exclude leaves out the tables
	// that match, as table or as schema.table. A pattern may hold * and ?, and
	// letter case does not count.
	Schemas, Exclude []string
	// NoSample reads no rows, and so makes no profiles. The columns of a table that
	// is not empty are marked as unsampled.
	NoSample bool
	// NoQueries leaves out the observed queries.
	NoQueries bool
	// Note, if set, is told what could not be read.
	Note func(string)
	// Progress, if set, is told how many samples have been taken.
	Progress func(done, total int)
}

// A reader holds what is known of the database so far.
type reader struct {
	Options
	db      *source.DB
	catalog *catalog.Catalog

	relations []*relation // by name, with those that are not listed
	byOID     map[string]*relation
	byName    map[catalog.Relation]*relation
	functions functions
	// statsSchema is the quoted schema of pg_stat_statements, if it is installed.
	statsSchema string
	losses      []loss
}

// Run reads the database. A failure to connect comes with its cause, so the
// error is for the operator and not for an agent.
func Run(ctx context.Context, db *source.DB, opts Options) (*catalog.Catalog, error) {
	r := &reader{Options: opts, db: db, catalog: new(catalog.Catalog)}
	r.catalog.Source.Scope = &catalog.Scope{Schemas: opts.Schemas, Exclude: opts.Exclude, NoSample: opts.NoSample}
	for _, step := range []func(context.Context) error{r.readRelations, r.readDetails, r.readLockable, r.readSamples} {
		if err := step(ctx); err != nil {
			return nil, source.Explain(err)
		}
	}
	r.reportLosses()
	return r.catalog, nil
}

// readDetails reads the columns and keys, and the queries that name them.
func (r *reader) readDetails(ctx context.Context) error {
	var oids []string
	for _, rel := range r.relations {
		if rel.needed {
			oids = append(oids, rel.oid)
		}
	}
	needed := source.Array(oids)
	types := map[string]catalog.Column{}
	jobs := []job{
		catalogJob("types", func(rows []row) { addTypes(types, rows) }, needed),
		catalogJob("columns", func(rows []row) { r.addColumns(types, rows) }, needed),
		catalogJob("unique_keys", r.addUniqueKeys, needed),
		catalogJob("foreign_keys", r.addForeignKeys),
	}
	if r.statsSchema != "" && !r.NoQueries {
		jobs = append(jobs, r.queriesJob())
	}
	return r.runCatalog(ctx, jobs)
}

// readLockable reads what Postgres tells only under a table's lock.
func (r *reader) readLockable(ctx context.Context) error {
	jobs := append(r.viewJobs(), r.sizeJobs()...)
	if err := r.runAroundLocks(ctx, catalogLimits, jobs); err != nil {
		return err
	}
	r.finishViews()
	return r.runAroundLocks(ctx, catalogLimits, r.estimateJobs())
}

// A loss is something that could not be read, and the tables that it befell.
type loss struct {
	what   string
	tables []string
}

func (r *reader) lose(rel *relation, what string, why error) {
	what += ": " + why.Error()
	for i, l := range r.losses {
		if l.what == what {
			r.losses[i].tables = slices.Compact(append(r.losses[i].tables, rel.String()))
			return
		}
	}
	r.losses = append(r.losses, loss{what, []string{rel.String()}})
}

func (r *reader) reportLosses() {
	const named = 5
	for _, l := range r.losses {
		list := strings.Join(l.tables[:min(named, len(l.tables))], ", ")
		if more := len(l.tables) - named; more > 0 {
			list += " and " + text.Count(more, "other")
		}
		r.notef("%s\n%s", l.what, list)
	}
}

func (r *reader) notef(format string, a ...any) {
	if r.Note != nil {
		r.Note(fmt.Sprintf(format, a...))
	}
}
