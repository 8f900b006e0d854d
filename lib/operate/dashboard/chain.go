package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"sb/lib/audit"
)

// shownFaults is how many faults a page lists, and how many are remembered once they are gone.
const shownFaults = 10

// A chain is what verifying the log has found so far.
type chain struct {
	// Verified is the last head up to which the log was found intact. Every
	// later check must find that the log still extends it.
	Verified audit.Head
	// Checkpoint is the head in the file of [Options.CheckpointPath], which it must extend too.
	Checkpoint audit.Head
	// required is the one of those two that the last check was given.
	required audit.Head
	// Whole is the last pass that began at the oldest row, First. It is zero before the first.
	// Archives may be on another machine, and are left to sb-audit.
	Whole pass
	First int64
	// Found counts the faults, and Faults lists as many as audit does. The first was seen at BrokenAt.
	Found    int64
	Faults   []audit.Fault
	BrokenAt time.Time
	// Undone lists the first faults that were found, and were gone at a later check.
	Undone []undoneFault
	// SchemaChangedAt is when schemaVersion was last seen to change. It is all that shows of an
	// edit that was undone between two checks.
	SchemaChangedAt time.Time
	schemaVersion   string
	// Err is why the last check could not tell.
	Err error
}

// An undoneFault is one that the log had for a while.
type undoneFault struct {
	audit.Fault
	BrokenAt, GoneAt time.Time
}

// readCheckpoint returns the zero head if no file is named. A file that is not there is an error.
func readCheckpoint(path string) (audit.Head, error) {
	if path == "" {
		return audit.Head{}, nil
	}
	head, err := audit.ReadCheckpoint(path)
	if head == nil {
		return audit.Head{}, cmp.Or(err, fmt.Errorf("there is no checkpoint %s\nsb-audit verify --checkpoint writes one", path))
	}
	return *head, nil
}

// verify checks the log once, and tells the operator when it has broken or is whole again.
func (d *Dashboard) verify(last chain, demanded bool) chain {
	c := last
	r, release, err := d.files.open(d.ctx)
	if err != nil {
		c.Err = err
		return c
	}
	defer release()
	c.Err = r.opened.Explain(d.check(r.log, &c, demanded || last.Err != nil))
	switch {
	case d.opts.Logf == nil:
	case c.Found > 0 && last.Found == 0:
		d.opts.Logf("the audit chain is broken at %s: %s", clock(c.BrokenAt), lines(c.Faults[0].Message))
	case c.Found == 0 && last.Found > 0:
		d.opts.Logf("the audit chain is whole again at %s: a change to the log was undone", clock(c.Whole.Ended))
	}
	return c
}

// check verifies the whole log if that is demanded or due, or if there is a sign of an edit.
// Otherwise it verifies only the rows that are new.
func (d *Dashboard) check(log *audit.Reader, c *chain, demanded bool) error {
	version, err := log.SchemaVersion(d.ctx)
	if err != nil {
		return err
	}
	if c.schemaVersion != "" && version != c.schemaVersion {
		c.SchemaChangedAt, demanded = time.Now(), true
	}
	c.schemaVersion = version
	lost, err := d.chooseRequired(log, c)
	if err != nil {
		return err
	}
	opts := audit.VerifyOptions{Full: true, SkipArchives: true, Checkpoint: new(c.required)}
	if !demanded && lost == c.Diverged() && !c.Whole.due() {
		if head, err := log.Head(d.ctx); c.Found > 0 || err == nil && head == c.Verified {
			return nil
		}
		opts.Since = c.Verified.Hash.String()
		if res, err := log.Verify(d.ctx, opts); err == nil {
			c.record(res)
			return nil
		}
		opts.Since = "" // the row to go on from may be gone, which a whole pass will explain
	}
	began := time.Now()
	res, err := log.Verify(d.ctx, opts)
	if err != nil {
		return err
	}
	c.Whole, c.First = pass{began, time.Now()}, res.Archived.Rows+1
	c.record(res)
	return nil
}

// chooseRequired picks the head that the log must extend, and reports whether the log has lost it.
// A lost checkpoint comes first. The file is read each time, since sb-audit advances it.
func (d *Dashboard) chooseRequired(log *audit.Reader, c *chain) (lost bool, err error) {
	if c.Checkpoint, err = readCheckpoint(d.opts.CheckpointPath); err != nil {
		return false, err
	}
	archived, _ := log.Archived(d.ctx) // Verify meets any error too
	c.required = audit.Head{}
	for _, head := range []audit.Head{c.Checkpoint, c.Verified} {
		if head.Rows == 0 || head.Rows < archived.Rows {
			continue
		}
		c.required = head
		if extends, err := log.Extends(d.ctx, head); err == nil && !extends && head != archived.Head {
			return true, nil
		}
	}
	return false, nil
}

func (c *chain) record(res *audit.Result) {
	now := time.Now()
	remaining := map[audit.Fault]bool{}
	for _, f := range res.Faults {
		remaining[faultKey(f)] = true
	}
	for _, f := range c.Faults {
		if !remaining[faultKey(f)] && len(c.Undone) < shownFaults {
			c.Undone = append(slices.Clip(c.Undone), undoneFault{f, c.BrokenAt, now})
		}
	}
	if c.Found == 0 {
		c.BrokenAt = now
	}
	c.Found, c.Faults = res.Found, res.Faults
	if res.Intact() {
		c.Verified = res.Head
	}
}

// faultKey leaves out the words of a fault that change as rows are added.
func faultKey(f audit.Fault) audit.Fault {
	if f.Kind == audit.Diverged {
		f.Message = ""
	}
	return f
}

// Diverged reports whether the log has stopped extending the head that is required of it.
func (c chain) Diverged() bool {
	return slices.ContainsFunc(c.Faults, func(f audit.Fault) bool { return f.Kind == audit.Diverged })
}
