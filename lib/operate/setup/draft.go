package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sb/lib/cli/text"
	"sb/lib/draft/dbt"
	"sb/lib/draft/llm"
	"sb/lib/draft/suggest"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/operate/demo"
)

// A folder says what has become of the drafts.
type folder struct {
	// drafts has the paths of the files that nobody has edited, each with
	// whether it would still be drafted today.
	drafts map[string]bool
	// deleted has the stored definitions whose drafts were deleted, each with
	// whether it is still what was drafted.
	deleted map[defs.ID]bool
}

func (r *run) writeDrafts(ctx context.Context, p *plan) (folder, error) {
	if r.Demo {
		p.notes = []string{"the demo's own, in " + r.dir()}
		return folder{}, demo.WriteDefinitions(r.dir())
	}
	draft, opts, err := r.draft(ctx, p)
	if err != nil {
		return folder{}, err
	}
	stale := opts.Stale(draft)
	draft.Keep(r.view.Catalog, opts, r.kinds()...)
	if err := draft.CheckGuesses(ctx, r.db, r.view.Catalog); err != nil {
		p.notes = append(p.notes, fmt.Sprintf("guessed joins are marked as unchecked: %v", err))
	}
	report, err := draft.Write(r.dir())
	if err != nil {
		return folder{}, err
	}
	p.notes = append(r.draftNotes(draft, report, stale), p.notes...)
	p.review.decisions, p.review.more = draft.Review(report, reviewLength)
	f := folder{drafts: map[string]bool{}, deleted: opts.Deleted(report.Displaced...)}
	for _, path := range slices.Concat(report.Created, report.Refreshed, report.Unchanged, opts.Unedited()) {
		f.drafts[filepath.Join(r.dir(), path)] = true
	}
	for _, path := range stale {
		f.drafts[filepath.Join(r.dir(), path)] = false
	}
	return f, nil
}

func (r *run) draft(ctx context.Context, p *plan) (*suggest.Draft, suggest.Options, error) {
	cat, origin := r.view.Catalog, semantic.Suggested
	if r.Manifest != "" {
		origin = semantic.DBTImport
	}
	opts, err := suggest.Resume(r.dir(), cat, origin)
	if err != nil {
		return nil, opts, err
	}
	opts.Guard = r.guardForDrafts()
	opts.AddStored(r.view.Definitions)
	opts.Only(r.view.Definitions, r.kinds()...)
	if r.Manifest != "" {
		manifest, err := os.Open(r.Manifest)
		if err != nil {
			return nil, opts, err
		}
		defer manifest.Close()
		imported, err := dbt.Import(manifest, cat, opts)
		if err != nil {
			return nil, opts, err
		}
		flagged, err := imported.WriteFlags(r.dir(), cat, r.view.Definitions.Policy)
		p.notes = slices.Concat(p.notes, flagged, imported.Notes)
		return imported.Draft, opts, err
	}
	if n := opts.KeepToNewTables(r.earlier, cat); n > 0 {
		p.notes = append(p.notes, fmt.Sprintf("only for new tables, since you have a model already; for the other %d: sb-store dump | sb-suggest", n))
	}
	if err := opts.FindJoins(ctx, r.db, cat); err != nil {
		p.notes = append(p.notes, fmt.Sprintf("joins with no foreign key are left unchecked: %v", err))
	}
	if err := opts.FindCopies(ctx, r.db, cat); err != nil {
		p.notes = append(p.notes, err.Error())
	}
	draft := suggest.Fill(cat, opts)
	if r.Enrich {
		err = r.deferUnfinished(llm.Suggest(ctx, r.claude, cat, draft, opts))
	}
	return draft, opts, err
}

// kinds returns the kinds of definition to draft.
func (r *run) kinds() []defs.Kind {
	var kinds []defs.Kind
	for kind, unwanted := range map[defs.Kind]bool{defs.Entity: r.NoEntities, defs.Join: r.NoJoins, defs.Metric: r.NoMetrics} {
		if !unwanted {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func (r *run) draftNotes(draft *suggest.Draft, report suggest.Report, stale []string) []string {
	written := text.Count(len(report.Created), "new file")
	if n := len(report.Refreshed); n > 0 {
		written += fmt.Sprintf(" and %d refreshed", n)
	}
	notes := []string{written + ", in " + r.dir()}
	if n := len(draft.Guesses); n > 0 {
		notes = append(notes, fmt.Sprintf("%s, in %s: served only if you move them up", text.Count(n, "guessed join"), filepath.Join(r.dir(), defs.SuggestedDir)))
	}
	for _, id := range report.Displaced {
		notes = append(notes, fmt.Sprintf("removed the inferred %s, which dbt contradicts", id))
	}
	if len(stale) > 0 {
		notes = append(notes, "out of date; to withdraw them, delete these files and run sb-init again:")
	}
	for _, path := range stale {
		notes = append(notes, "  "+filepath.Join(r.dir(), path))
	}
	if r.Manifest != "" {
		for _, skip := range draft.Skipped {
			notes = append(notes, "skipped "+skip.What+": "+skip.Why)
		}
	}
	return notes
}
