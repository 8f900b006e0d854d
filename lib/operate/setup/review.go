package setup

import (
	"context"
	"path/filepath"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/draft/suggest"
	"sb/lib/model/defs"
	"sb/lib/query"
	"sb/lib/store"
)

// reviewLength is how many decisions can be read in ten minutes.
const reviewLength = 20

// A review holds the decisions that matter most, of those that this run's new drafts had to take.
type review struct {
	decisions []*suggest.Decision
	// more counts the rest.
	more int
}

// prepareReview reads the values that the decisions turn on.
func (r *run) prepareReview(ctx context.Context, p *plan) {
	r.review = p.review
	if err := suggest.ReadStatuses(ctx, r.db, &query.Compiler{Model: p.model, Guard: r.guardAfter(p)}, r.review.decisions); err != nil {
		r.step("Review", "the values of statuses could not be read: %v", err)
	}
}

func (r *run) showReview() {
	if len(r.review.decisions) == 0 {
		return
	}
	r.say("")
	r.say("Review %s that sb had to guess", text.Count(len(r.review.decisions), "decision"))
	for i, d := range r.review.decisions {
		path := filepath.Join(r.dir(), d.File)
		r.say("%4d. %s", i+1, d.Question)
		r.say("      %s", d.Evidence)
		switch {
		case d.Retag != nil:
			r.say("      If so: %s", d.Retag.Command(new(store.PolicyOptions).Flags(r.StorePath)...))
		case d.Edit == "":
			r.say("      If so: mv %s %s/", text.ShellWord(path), text.ShellWord(filepath.Join(r.dir(), defs.Join.Folder())))
		default:
			for _, other := range d.OtherFiles {
				path += ", " + filepath.Join(r.dir(), other)
			}
			r.say("      In %s, %s", path, d.Edit)
		}
	}
	if r.review.more > 0 {
		r.say("%s matter less. Each file's comment says why it was drafted.", text.Count(r.review.more, "other"))
	}
	r.say("After any change: %s", r.commandAgain())
}

// commandAgain returns the command that repeats this run.
func (r *run) commandAgain() string {
	words := []string{"sb-init"}
	for _, arg := range r.Args {
		words = append(words, text.ShellWord(arg))
	}
	if !r.Yes && r.terminal == nil {
		words = append(words, "--yes")
	}
	return strings.Join(words, " ")
}
