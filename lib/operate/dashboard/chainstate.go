package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	"sb/lib/audit"
	"sb/lib/cli/text"
)

// A chainState sets a chain beside the log as it is now.
type chainState struct {
	chain
	Head    audit.Head
	Running bool

	logFlags string
}

// checkChain has the log verified, and returns what is known by now. Every page calls it.
func (d *Dashboard) checkChain(r *request) chainState {
	d.chain.start(func(c chain) chain { return d.verify(c, false) })
	s := chainState{logFlags: d.logFlags()}
	s.chain, s.Running = d.chain.result()
	head, err := r.log.Head(r.ctx)
	s.Head, s.Err = head, cmp.Or(s.Err, err)
	return s
}

func (d *Dashboard) verifyAgain(w http.ResponseWriter, _ *http.Request) {
	d.chain.result() // a check of new rows would keep this one from starting
	d.chain.start(func(c chain) chain { return d.verify(c, true) })
	seeOther(w, "audit")
}

// logFlags returns those by which sb-audit finds the dashboard's log, from any folder.
func (d *Dashboard) logFlags() string {
	if d.opts.Audit.InPostgres() {
		return "--audit-url-env " + text.ShellWord(string(d.opts.Audit.URLEnv))
	}
	path, _ := filepath.Abs(d.opts.StorePath) // it has been opened, so there is a working folder
	return "--store-path " + text.ShellWord(path)
}

// Command returns the command that finds the same faults.
func (s chainState) Command() string {
	command := "sb-audit verify --full " + s.logFlags
	if s.First > 1 {
		command += " --skip-archives"
	}
	if s.Diverged() {
		command += " --extends " + s.required.String()
	}
	return command
}

// Alarm returns a text that changes with anything that a page must show at once.
func (s chainState) Alarm() string { return fmt.Sprint(s.Found, len(s.Undone), s.Err != nil) }

// Intact reports whether rows First to Verified.Rows were found intact, and nothing
// since has cast doubt on that.
func (s chainState) Intact() bool {
	extends := s.Head == s.Verified || s.Head.Rows > s.Verified.Rows
	return extends && s.Found == 0 && s.Err == nil && !s.Whole.Ended.IsZero()
}

// LostCheckpoint reports whether the head that the log does not extend is the one in the file.
func (s chainState) LostCheckpoint() bool { return s.Diverged() && s.required == s.Checkpoint }

// CheckpointIsArchived reports whether the checkpoint's row is out of the dashboard's reach.
func (s chainState) CheckpointIsArchived() bool { return s.Checkpoint.Rows < s.First-1 }

// Unchecked counts the rows that are newer than the last check.
func (s chainState) Unchecked() int64 { return s.Head.Rows - s.Verified.Rows }

// FirstFaults returns the faults that a page lists.
func (s chainState) FirstFaults() []audit.Fault { return s.Faults[:min(len(s.Faults), shownFaults)] }

// Of says what is known of one row. In a broken log no row is called verified.
func (s chainState) Of(id int64) string {
	switch {
	case slices.ContainsFunc(s.Faults, func(f audit.Fault) bool { return f.Row == id }):
		return "broken"
	case !s.Intact() || id < s.First || id > s.Verified.Rows:
		return "unverified"
	case slices.ContainsFunc(s.Undone, func(f undoneFault) bool { return f.Row == id }):
		return "restored"
	}
	return "verified"
}

// once reports whether the log is known to have had a row.
func (s chainState) once(id int64) bool {
	return id > 0 && (id <= max(s.Head.Rows, s.Verified.Rows, s.Checkpoint.Rows) || s.Of(id) == "broken")
}
