package audit

import (
	"context"
	"fmt"
)

// MaxFaults is the most faults that a [Result] lists.
const MaxFaults = 10_000

// VerifyOptions adjust [Reader.Verify]. The zero value checks the whole log.
type VerifyOptions struct {
	// Full goes on past the first row at fault.
	Full bool
	// Since leaves out the older rows. It is 8 or more digits of a chain hash,
	// whose row is trusted, or what [ParseSince] reads.
	Since string
	// Checkpoint is an earlier head, which the log must still extend.
	Checkpoint *Head
	// Claim, if set, is offered the fault of each row. One that it claims is the
	// caller's to report: it is not in the result, and does not end the check.
	Claim func(context.Context, Fault) (bool, error)
}

// A Result is what [Reader.Verify] found.
type Result struct {
	// Head is the end of the log as verifying began. Later rows are not checked.
	Head Head
	// Checked counts the rows that were checked, and From and To are the times
	// of the first and the last of them if the log is intact.
	Checked  int64
	From, To string
	// Faults lists those of rows, in order, then those of the whole log. Without
	// Full it has only the first row.
	Faults []Fault
	// Found counts the faults, listed or not.
	Found int64
	// Summary, if set, says in one line what the faults have in common.
	Summary string
}

// Intact reports whether no fault was found.
func (r *Result) Intact() bool { return r.Found == 0 }

// Verify recomputes the chain, and checks that no row or trigger is missing.
// Servers may write meanwhile. An error means that it could not tell.
func (r *Reader) Verify(ctx context.Context, opts VerifyOptions) (*Result, error) {
	r, err := r.upToDate(ctx)
	if err != nil {
		return nil, err
	}
	faults, err := r.format.schema().check(ctx, r.db)
	if err != nil {
		return nil, err
	}
	res := &Result{}
	// A table that lacks a column cannot be read, and its fault says so.
	if _, err := r.Head(ctx); err == nil || len(faults) == 0 {
		more, err := r.verifyRows(ctx, opts, res)
		if err != nil {
			return nil, err
		}
		faults = append(more, faults...)
	}
	res.Faults = append(res.Faults, faults...)
	res.Found += int64(len(faults))
	return res, nil
}

// verifyRows fills in res, and returns the faults of the log as a whole.
func (r *Reader) verifyRows(ctx context.Context, opts VerifyOptions, res *Result) (faults []Fault, err error) {
	from, err := r.start(ctx, opts.Since)
	if err != nil {
		return nil, err
	}
	// Read before the head, so that a new row cannot look like a lost one.
	var issued int64
	if err := r.db.QueryRowContext(ctx, r.format.IssuedSQL).Scan(&issued); err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	if res.Head, err = r.Head(ctx); err != nil {
		return nil, err
	}
	if err := r.walk(ctx, from, opts, res); err != nil {
		return nil, err
	}
	if fault, found := checkIssued(res.Head.Rows, issued); found {
		faults = append(faults, fault)
	}
	if opts.Checkpoint == nil {
		return faults, nil
	}
	diverged, err := r.checkExtends(ctx, res.Head, *opts.Checkpoint)
	return append(faults, diverged...), err
}

func (r *Reader) checkExtends(ctx context.Context, head, saved Head) ([]Fault, error) {
	if head.Rows < saved.Rows {
		return []Fault{faultf(Diverged, 0, "checkpoint: the log had %d rows and now has %d: it was cut or replaced", saved.Rows, head.Rows)}, nil
	}
	at, err := r.linkAtOrBefore(ctx, saved.Rows)
	if err != nil || at == (link{saved.Rows, saved.Hash}) {
		return nil, err
	}
	return []Fault{faultf(Diverged, 0, "checkpoint: row %d no longer has the hash %s: the log was rewritten or replaced", saved.Rows, saved.Hash)}, nil
}
