package dashboard

import (
	"net/http"
	"slices"
	"time"

	"sb/lib/audit"
)

const shownFaults = 10

// A chain is what verifying the log has found so far.
type chain struct {
	// Verified is the last head up to which the log was found intact. Every
	// later check must find that the log still extends it.
	Verified audit.Head
	// Whole is the last pass that began at the oldest row, First. It is zero before the first.
	// Archives may be on another machine, and are left to sb-audit.
	Whole pass
	First int64
	// Found counts the faults, and Faults lists as many as audit does.
	Found  int64
	Faults []audit.Fault
	// Err is why the last check could not tell.
	Err error
}

// verify checks the whole log if that is due or demanded, and otherwise only
// the rows that are new.
func (d *Dashboard) verify(c chain, demanded bool) chain {
	r, release, err := d.files.open(d.ctx)
	if err != nil {
		c.Err = err
		return c
	}
	defer release()
	opts := audit.VerifyOptions{Full: true, SkipArchives: true}
	if archived, _ := r.log.Archived(d.ctx); archived.Rows <= c.Verified.Rows { // Verify meets any error too
		opts.Checkpoint = new(c.Verified)
	}
	if !demanded && c.Err == nil && !c.Whole.due() {
		if head, err := r.log.Head(d.ctx); c.Found > 0 || err == nil && head == c.Verified {
			return c
		}
		opts.Since = c.Verified.Hash.String()
		if res, err := r.log.Verify(d.ctx, opts); err == nil {
			return c.after(res)
		}
		opts.Since = "" // the row to go on from may be gone, which a whole pass will explain
	}
	began := time.Now()
	res, err := r.log.Verify(d.ctx, opts)
	c.Err = r.opened.Explain(err)
	if err != nil {
		return c
	}
	c.Whole, c.First = pass{began, time.Now()}, res.Archived.Rows+1
	return c.after(res)
}

func (c chain) after(res *audit.Result) chain {
	c.Found, c.Faults = res.Found, res.Faults
	if res.Intact() {
		c.Verified = res.Head
	}
	return c
}

func (d *Dashboard) verifyAgain(w http.ResponseWriter, _ *http.Request) {
	d.chain.result() // a check of new rows would keep this one from starting
	d.chain.start(func(c chain) chain { return d.verify(c, true) })
	seeOther(w, "audit")
}

// A chainState sets a chain beside the log as it is now.
type chainState struct {
	chain
	Head    audit.Head
	Running bool
}

// checkChain has the log verified, and returns what is known by now.
func (d *Dashboard) checkChain(r *request) (s chainState, err error) {
	d.chain.start(func(c chain) chain { return d.verify(c, false) })
	s.chain, s.Running = d.chain.result()
	s.Head, err = r.log.Head(r.ctx)
	return s, err
}

// Intact reports whether rows First to Verified.Rows were found intact, and nothing
// since has cast doubt on that.
func (s chainState) Intact() bool {
	extends := s.Head == s.Verified || s.Head.Rows > s.Verified.Rows
	return extends && s.Found == 0 && s.Err == nil && !s.Whole.Ended.IsZero()
}

// Unchecked counts the rows that are newer than the last check.
func (s chainState) Unchecked() int64 { return s.Head.Rows - s.Verified.Rows }

// FirstFaults returns the faults that a page lists.
func (s chainState) FirstFaults() []audit.Fault { return s.Faults[:min(len(s.Faults), shownFaults)] }

// Diverged reports whether the log has stopped extending what was verified.
func (s chainState) Diverged() bool {
	return slices.ContainsFunc(s.Faults, func(f audit.Fault) bool { return f.Kind == audit.Diverged })
}

// Of says what is known of one row. In a broken log no row is called verified.
func (s chainState) Of(id int64) string {
	switch {
	case slices.ContainsFunc(s.Faults, func(f audit.Fault) bool { return f.Row == id }):
		return "broken"
	case s.Intact() && s.First <= id && id <= s.Verified.Rows:
		return "verified"
	}
	return "unverified"
}
