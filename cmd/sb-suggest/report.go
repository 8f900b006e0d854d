package main

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"sb/lib/cli"
	"sb/lib/cli/text"
	"sb/lib/draft/suggest"
	"sb/lib/model/defs"
)

// deliver prints the draft or writes it, and says what was left out.
func (c *command) deliver(std cli.Streams, draft *suggest.Draft, opts suggest.Options) error {
	if c.model.DryRun {
		noteSkipped(std, draft)
		files := draft.Files()
		if policy := draft.Policy(); policy != nil {
			files = append(files, suggest.PolicyFile(policy))
		}
		return printFiles(std.Out, files)
	}
	report, err := draft.Write(c.dir)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(std.Out)
	guesses := 0
	for _, path := range append(report.Created, report.Refreshed...) {
		fmt.Fprintln(out, text.Printable(filepath.Join(c.dir, path)))
		if strings.HasPrefix(path, defs.SuggestedDir) {
			guesses++
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	written := len(report.Created) + len(report.Refreshed)
	if written > 0 || len(report.Unchanged) == 0 || c.manifest != "" {
		noteSkipped(std, draft)
	}
	c.notePaths(std, "not written, since another file is in the way", report.Edited)
	c.notePaths(std, "no longer suggested, and yours to delete", opts.Stale(draft))
	for _, id := range report.Displaced {
		std.Notef("removed the inferred %s, which dbt contradicts\nsb-init or sb-store apply --prune drops it from the store", id)
	}
	if written == 0 {
		std.Notef("nothing new for %s", c.dir)
		return nil
	}
	if guesses > 0 {
		std.Notef("%s under %s\nread each, and move those that are right to %s",
			text.Count(guesses, "guessed join"), filepath.Join(c.dir, defs.SuggestedDir), filepath.Join(c.dir, defs.Join.Folder()))
	}
	std.Notef("wrote %s and refreshed %d\nread them, then: sb-store apply %s", text.Count(len(report.Created), "file"), len(report.Refreshed), c.dir)
	return nil
}

// printFiles writes one stream of YAML documents. A guess is commented out, so
// that applying the stream does not serve it.
func printFiles(w io.Writer, files []defs.File) error {
	out := bufio.NewWriter(w)
	for _, f := range files {
		opening, margin := "---\n", ""
		if strings.HasPrefix(f.Path, defs.SuggestedDir) {
			opening, margin = "\n", "# "
		}
		fmt.Fprintf(out, "%s# %s\n", opening, filepath.ToSlash(f.Path))
		for line := range strings.Lines(f.YAML) {
			fmt.Fprint(out, margin, line)
		}
	}
	return out.Flush()
}

func noteSkipped(std cli.Streams, draft *suggest.Draft) {
	for _, s := range draft.Skipped {
		std.Notef("skipped %s: %s", text.Printable(s.What), text.Printable(s.Why))
	}
}

func (c *command) notePaths(std cli.Streams, heading string, paths []string) {
	lines := []string{heading}
	for _, path := range paths {
		lines = append(lines, text.Printable(filepath.Join(c.dir, path)))
	}
	if len(paths) > 0 {
		std.Notef("%s", strings.Join(lines, "\n"))
	}
}
