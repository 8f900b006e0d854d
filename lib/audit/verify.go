package audit

import (
	"cmp"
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
	// Archives says where the archived rows are. SkipArchives trusts what the log says of them,
	// and reads an archive only to reach a Checkpoint that lies in it.
	Archives     ArchiveDirs
	SkipArchives bool
	// Claim, if set, is offered the fault of each row. One that it claims is the
	// caller's to report: it is not in the result, and does not end the check.
	Claim func(context.Context, Fault) (bool, error)
}

// A Result is what [Reader.Verify] found.
type Result struct {
	// Head is the end of the log as verifying began. Later rows are not checked.
	Head Head
	// Archived is the last row that lies in an archive, and Archives counts those that were read.
	Archived Head
	Archives int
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

func (r *Result) note(f Fault) {
	r.Found++
	if len(r.Faults) < MaxFaults {
		r.Faults = append(r.Faults, f)
	}
}

// Verify recomputes the chain, and checks that no row or trigger is missing.
// Servers may write meanwhile. An error means that it could not tell.
func (r *Reader) Verify(ctx context.Context, opts VerifyOptions) (*Result, error) {
	r, err := r.upToDate(ctx)
	if err != nil {
		return nil, err
	}
	faults, err := r.guardFaults(ctx)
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

// verifyRows fills in res, and returns the faults of the log as a whole. If rows are archived
// meanwhile, which would look like a gap, it begins again.
func (r *Reader) verifyRows(ctx context.Context, opts VerifyOptions, res *Result) ([]Fault, error) {
	archived, err := r.Archived(ctx)
	for err == nil {
		*res = Result{Archived: archived.Head}
		faults, failure := r.verifyChain(ctx, opts, opts.Archives.choose(archived), res)
		if archived, err = r.Archived(ctx); err == nil && archived.Head == res.Archived {
			return faults, failure
		}
	}
	return nil, err
}

func (r *Reader) verifyChain(ctx context.Context, opts VerifyOptions, dir string, res *Result) (faults []Fault, err error) {
	base := res.Archived.link()
	from, err := r.start(ctx, opts.Since, base)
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
	saved := *cmp.Or(opts.Checkpoint, &Head{})
	floor := base.id
	if from <= base.id && !opts.SkipArchives {
		floor = 0
	} else if saved.Rows > 0 {
		floor = min(floor, saved.Rows)
	}
	archives := archiveCheck{reader: r, dir: dir, full: opts.Full, result: res, watched: saved.Rows}
	if err := archives.backTo(ctx, base, floor); err != nil {
		return nil, err
	}
	if err := r.walkUnarchived(ctx, from, opts, res); err != nil {
		return nil, err
	}
	if fault, found := checkIssued(res.Head.Rows, issued); found {
		faults = append(faults, fault)
	}
	at := archives.seen
	if saved.Rows > base.id {
		at, err = r.linkAtOrBefore(ctx, saved.Rows)
	} else if at.id != saved.Rows && !res.Intact() {
		return faults, nil // a bad archive kept the checkpoint out of reach
	}
	return append(faults, checkExtends(res.Head, saved, at)...), err
}

// walkUnarchived walks all rows from an id on, but for those that the archives hold.
func (r *Reader) walkUnarchived(ctx context.Context, from int64, opts VerifyOptions, res *Result) error {
	for _, ids := range [][2]int64{{from, min(0, res.Head.Rows)}, {max(from, res.Archived.Rows+1), res.Head.Rows}} {
		if !opts.Full && !res.Intact() {
			break
		}
		if err := r.walk(ctx, ids[0], ids[1], opts, res); err != nil {
			return err
		}
	}
	return nil
}

// checkExtends takes the link that the log has where the checkpoint was saved.
func checkExtends(head, saved Head, at link) []Fault {
	switch {
	case saved.Rows == 0:
		return nil
	case head.Rows < saved.Rows:
		return []Fault{faultf(Diverged, 0, "checkpoint: the log had %d rows and now has %d: it was cut or replaced", saved.Rows, head.Rows)}
	case at == saved.link():
		return nil
	}
	return []Fault{faultf(Diverged, 0, "checkpoint: row %d no longer has the hash %s: the log was rewritten or replaced", saved.Rows, saved.Hash)}
}
