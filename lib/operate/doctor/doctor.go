// Package doctor finds what would stop sb from answering, or make it answer
// less safely, and says how to mend each. [Run] makes every check; [Drift] and
// [StoredDrift] are the part that compares definitions with the database.
package doctor

import (
	"context"
	"fmt"

	"sb/lib/audit"
	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/operate/hosts"
	"sb/lib/source"
	"sb/lib/store"
)

// Options say what to examine.
type Options struct {
	StorePath string
	// StoreNamed is set when the store was asked for, and is not just the default.
	StoreNamed bool
	// Audit says where the log is.
	Audit audit.Location
	// Connection may be empty, and then what needs the database is left out.
	Connection string
	// ExpectedDatabase is that of sb-mcp's --expect-database.
	ExpectedDatabase catalog.DatabaseID
	// Host, if set, must be wired. Otherwise every wired host is checked.
	Host     *hosts.Host
	ModelDir string
	// Verify also plays an agent against sb-mcp, which adds rows to the audit log.
	Verify bool
}

// A checkup is one run, with what it has opened. Each part is nil if that failed.
type checkup struct {
	Options
	Report
	view *store.View // which has a model, and a guard unless the policy is broken
	db   *source.DB
	// wrongDatabase is set if db leads to one from which no call would be answered.
	wrongDatabase bool
}

// Run makes every check. Its only error is that of the context.
func Run(ctx context.Context, opts Options) (*Report, error) {
	e := &checkup{Options: opts, Report: Report{Drifts: []Change{}}}
	if e.onlyRemote() {
		e.checkHosts(ctx)
		return &e.Report, ctx.Err()
	}
	e.checkStore(ctx)
	e.checkSource(ctx)
	if e.db != nil {
		defer e.db.Close()
	}
	if e.db != nil && e.view != nil && e.view.Guard != nil && !e.wrongDatabase {
		e.checkValues(ctx)
		e.checkExamples(ctx)
	}
	e.checkModel()
	e.checkHosts(ctx)
	if e.view != nil {
		if err := e.checkDrift(ctx); err != nil {
			e.fault("drift", Fail, err, "")
		}
	}
	if e.Verify {
		e.verify(ctx)
	}
	return &e.Report, ctx.Err()
}

// RunDrift looks for drift alone, of which any gives the exit status 1. It fails
// if it cannot compare the store with the database.
func RunDrift(ctx context.Context, opts Options) (*Report, error) {
	e := &checkup{Options: opts}
	var err error
	e.view, err = store.ReadView(ctx, e.StorePath, store.PolicyOptions{})
	if err == nil {
		e.db, err = source.OpenWith(e.Connection, source.Options{Expected: e.ExpectedDatabase})
	}
	if err != nil {
		return nil, err
	}
	defer e.db.Close()
	err = e.checkDrift(ctx)
	if len(e.Drifts) > 0 {
		e.ExitCode = 1
	}
	return &e.Report, err
}

func (e *checkup) checkDrift(ctx context.Context) (err error) {
	var live Comparison
	if e.db != nil && e.view.Guard != nil {
		live, err = Drift(ctx, e.db, e.view)
	}
	stored := StoredDrift(e.view.Snapshot, store.DefinitionsDir(e.StorePath), e.commandFlags()...)
	e.Drifts = failuresFirst(append(append([]Change{}, live.Changes...), stored...))
	e.countDefinitions(e.view.Definitions)
	if live.Unread != nil {
		notes := make([]string, len(live.Unread))
		for i, u := range live.Unread {
			notes[i] = u.String()
		}
		e.add("drift_unread", Warn, text.Few(notes, 5), "run sb-doctor again later: personal data that is new there would not have shown")
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot compare the database with the store: %w", err)
	case len(e.Drifts) > 0:
		first := e.Drifts[0]
		e.add("drift", first.Outcome, fmt.Sprintf("%s, beginning with %s %s", text.Count(len(e.Drifts), "change"), first.DefKind, first.DefName), first.Fix)
	case e.db == nil || e.view.Guard == nil:
		e.pass("drift", "the files agree with the store; the database was not compared")
	case live.Unread != nil:
		e.pass("drift", "the store and the files agree with what could be read of the database")
	default:
		e.pass("drift", "the database, the store and the files agree")
	}
	return nil
}
