package suggest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// A Report lists what became of a draft's files, by their paths under the folder.
type Report struct {
	Created, Refreshed, Unchanged []string
	// Edited files differ from what was written. Deleted ones were written once
	// and are gone, or need one that is. Both are left as they are.
	Edited, Deleted []string
	// Displaced are the served joins whose files were removed, since an import contradicts them.
	Displaced []defs.ID
}

// Files returns the draft as YAML: the definitions, then the guesses.
func (d *Draft) Files() []defs.File {
	var files []defs.File
	comment := func(kind defs.Kind, name string) string { return d.Comments[defs.ID{Kind: kind, Name: name}] }
	for _, e := range d.Definitions.Entities {
		files = append(files, defs.EntityFile(e, comment(defs.Entity, e.Name)))
	}
	for _, j := range d.Definitions.Joins {
		files = append(files, defs.JoinFile(j, comment(defs.Join, j.Name)))
	}
	for _, m := range d.Definitions.Metrics {
		files = append(files, defs.MetricFile(m, comment(defs.Metric, m.Name)))
	}
	if d.calendar != nil {
		files = append(files, *d.calendar)
	}
	for _, j := range d.Guesses {
		f := defs.JoinFile(j, joinPresent("\n", comment(defs.Join, j.Name), d.Evidence(j),
			"It is not served from suggested/. If it is right, move it to joins/ and apply.",
			"If it is wrong, delete it, or a later run may serve it on new evidence."))
		f.Path = filepath.Join(defs.SuggestedDir, f.Path)
		files = append(files, f)
	}
	return files
}

func isGuess(path string) bool {
	return strings.HasPrefix(filepath.ToSlash(path), defs.SuggestedDir+"/")
}

// Write puts the draft's files under dir, and notes them in its [LedgerFile].
// It refreshes a file that is as it was written, never touches any other, and
// does not bring back one that was deleted or moved. It removes only an
// unedited guess or inferred join that another join replaces.
func (d *Draft) Write(dir string) (Report, error) {
	before, err := readLedger(dir)
	if err != nil {
		return Report{}, err
	}
	w := writer{Draft: d, dir: dir, ledger: maps.Clone(before.files), found: map[string]string{}, gone: map[defs.ID]bool{}}
	files := d.Files()
	for _, f := range files {
		if w.found[f.Path], err = hashFile(filepath.Join(dir, f.Path)); err != nil {
			return Report{}, err
		}
	}
	w.prepare(files)
	for _, f := range files {
		if err = w.put(f); err != nil {
			break
		}
	}
	if err == nil {
		err = errors.Join(w.settleGuesses(), w.removeDisplaced(), w.putPolicy())
	}
	after := ledger{w.ledger, maps.Clone(before.passedOver)}
	maps.Copy(after.passedOver, d.passedOver)
	if !maps.Equal(before.files, after.files) || !maps.Equal(before.passedOver, after.passedOver) { // also after a failure, for the files so far
		err = errors.Join(err, after.write(dir))
	}
	return w.Report, err
}

type writer struct {
	*Draft
	Report
	dir string
	// ledger holds entries by their paths.
	ledger map[string]entry
	// found holds the hash of each file as it is now, or "".
	found map[string]string
	// gone holds the definitions that were deleted, and those that need them.
	gone map[defs.ID]bool
	// renew holds each definition's [entry.Renew].
	renew map[defs.ID]semantic.Origin
	// keepsEvidence holds the joins whose files are not written again for their comments alone:
	// guesses that this run learnt nothing about, and inferred joins, whose counts vary.
	keepsEvidence map[defs.ID]bool
}

func (w *writer) prepare(files []defs.File) {
	all := merge(w.Definitions, &semantic.Definitions{Joins: w.Guesses})
	w.renew, w.keepsEvidence = map[defs.ID]semantic.Origin{}, map[defs.ID]bool{}
	for id, h := range headers(all) {
		if made, ok := w.made[id]; h.Origin == semantic.DBTImport || ok && made.description == h.Description {
			w.renew[id] = h.Origin
		}
	}
	for _, j := range w.Guesses {
		w.keepsEvidence[defs.ID{Kind: defs.Join, Name: j.Name}] = w.evidenceOf(j).Fit.Tried == 0
	}
	for _, j := range w.Definitions.Joins {
		id := defs.ID{Kind: defs.Join, Name: j.Name}
		w.keepsEvidence[id] = strings.HasPrefix(w.made[id].subject, inferredPrefix)
	}
	for _, f := range files {
		// To delete a suggestion is not to turn down dbt's definition of that name.
		e, written := w.ledger[filepath.ToSlash(f.Path)]
		w.gone[f.ID] = written && w.found[f.Path] == "" && (e.Renew == semantic.DBTImport || w.renew[f.ID] != semantic.DBTImport)
	}
	if slices.Contains(slices.Collect(maps.Values(w.gone)), true) {
		Settle(w.dependencies(), w.gone, func(d Dependency) { w.gone[d.By] = true })
	}
}

// served returns the draft together with what exists.
func (d *Draft) served() *semantic.Definitions {
	drafted := maps.Collect(headers(d.Definitions))
	return merge(d.Definitions, keep(d.existing, func(id defs.ID, _ semantic.Header) bool { return drafted[id].Name == "" }))
}

// dependencies lists those among the draft and what exists. The guesses are bound apart, since
// they are not served, and so lie on no path.
func (d *Draft) dependencies() []Dependency {
	served := d.served()
	guessed := &semantic.Definitions{Entities: served.Entities, Joins: d.Guesses}
	return slices.Concat(Dependencies(model.New(d.cat, served)), Dependencies(model.New(d.cat, guessed)))
}

func (w *writer) put(f defs.File) error {
	e := entry{Path: filepath.ToSlash(f.Path), ID: f.ID, Renew: w.renew[f.ID], Hash: hashText([]byte(f.YAML)), Defines: hashDefinition(f), Format: format}
	e.Subject = cmp.Or(w.made[f.ID].subject, w.ledger[e.Path].Subject) // an import inherits that of the suggestion in its place
	var list *[]string
	switch found := w.found[f.Path]; {
	case w.gone[f.ID]:
		w.Deleted = append(w.Deleted, f.Path)
		return nil
	case found == "":
		if err := f.Create(w.dir); err != nil {
			return err
		}
		list = &w.Created
	case found == e.Hash:
		list = &w.Unchanged
	case found != w.ledger[e.Path].Hash:
		w.Edited = append(w.Edited, f.Path)
		return nil
	case w.keepsEvidence[f.ID] && w.sameJoin(f):
		w.Unchanged = append(w.Unchanged, f.Path)
		return nil
	default:
		if err := atomic.WriteFile(filepath.Join(w.dir, f.Path), strings.NewReader(f.YAML)); err != nil {
			return err
		}
		list = &w.Refreshed
	}
	*list, w.ledger[e.Path] = append(*list, f.Path), e
	return nil
}

// settleGuesses removes the guesses that are now served, and those whose column or name
// an imported join has taken. It makes the folder to which the others are to be moved.
func (w *writer) settleGuesses() error {
	taken := map[string]bool{}
	for _, j := range w.Definitions.Joins {
		if j.Origin == semantic.DBTImport && !w.gone[defs.ID{Kind: defs.Join, Name: j.Name}] {
			taken[j.Name], taken[reference(j)] = true, true
		}
	}
	for _, e := range w.ledger {
		isServed := isGuess(e.Path) && w.servesGuess(e) && !w.gone[e.ID]
		if !isServed && (len(taken) == 0 || !isGuess(e.Path)) {
			continue
		}
		path := filepath.Join(w.dir, e.Path)
		if hash, _ := hashFile(path); hash != e.Hash { // one that cannot be read stays, like an edited one
			continue
		}
		set, err := defs.Read(path)
		if err == nil && (isServed || slices.ContainsFunc(set.Joins, func(j *semantic.Join) bool { return taken[j.Name] || taken[reference(j)] })) {
			err = os.Remove(path)
		}
		if err != nil {
			return err
		}
		if isServed { // or it would seem to have been turned down
			delete(w.ledger, e.Path)
		}
	}
	if len(w.Guesses) == 0 {
		return nil
	}
	return os.MkdirAll(filepath.Join(w.dir, defs.Join.Folder()), 0o777)
}

// removeDisplaced leaves the entries in the ledger, so that the joins count as turned down.
func (w *writer) removeDisplaced() error {
	for _, id := range w.displaced {
		if err := os.Remove(filepath.Join(w.dir, id.Path())); err != nil {
			return err
		}
		w.Displaced = append(w.Displaced, id)
	}
	return nil
}

// servesGuess reports whether the draft serves the join that a guess was made for.
func (d *Draft) servesGuess(guess entry) bool {
	return strings.HasPrefix(guess.Subject, inferredPrefix) && slices.ContainsFunc(d.Definitions.Joins, func(j *semantic.Join) bool {
		return j.Name == guess.Name && strings.HasSuffix(guess.Subject, d.made[guess.ID].subject) && j.Origin == semantic.Suggested
	})
}

// reference names the columns from which a join leads.
func reference(j *semantic.Join) string {
	return fmt.Sprintf("%s%q", j.Source, sourceColumns(j))
}

// sameJoin reports whether the file on disk defines what f does, comments aside.
func (w *writer) sameJoin(f defs.File) bool {
	set, err := defs.Read(filepath.Join(w.dir, f.Path))
	return err == nil && len(set.Joins) == 1 && strings.HasSuffix(f.YAML, defs.JoinFile(set.Joins[0], "").YAML)
}
