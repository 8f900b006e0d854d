package suggest

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sb/lib/catalog"
	"sb/lib/defs"
	"sb/lib/pii"
	"sb/lib/semantic"
)

// history is what earlier runs left in a folder. The zero value is none.
type history struct {
	entries []entry
	// inForce is all that the folder defines.
	inForce *semantic.Definitions
	// renewable are the unedited files that this run may write again, and names
	// gives their names by subject.
	renewable []entry
	names     map[string]string
	// settled holds the subjects whose files were edited, moved or deleted.
	settled map[string]bool
}

// Resume returns the options for writing to dir, which need not exist: its
// policy, its definitions, and what the operator has done with earlier
// suggestions. The origin is that of the draft to come. Unedited files of that
// origin are left out of Existing, so that they are brought up to date.
func Resume(dir string, cat *catalog.Catalog, origin semantic.Origin) (Options, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return Options{Guard: pii.NewGuard(cat, pii.Rules{}), Existing: new(semantic.Definitions)}, nil
	}
	set, err := defs.Read(dir)
	if err != nil {
		return Options{}, err
	}
	if set, err = set.Resolve(cat); err != nil {
		return Options{}, err
	}
	past, err := readHistory(dir, origin)
	if err != nil {
		return Options{}, err
	}
	past.inForce = &set.Definitions
	renewed := map[defs.ID]bool{}
	for _, e := range past.renewable {
		renewed[e.ID] = renewed[e.ID] || !isGuess(e.Path)
	}
	existing := keep(past.inForce, func(id defs.ID, _ semantic.Header) bool { return !renewed[id] })
	return Options{Guard: pii.NewGuard(cat, pii.Rules{Stored: set.Policy}), Existing: existing, past: past}, nil
}

func readHistory(dir string, origin semantic.Origin) (history, error) {
	l, err := readLedger(dir)
	if err != nil {
		return history{}, err
	}
	past := history{entries: l.sorted(), names: map[string]string{}, settled: map[string]bool{}}
	for _, e := range past.entries {
		switch hash, err := hashFile(filepath.Join(dir, e.Path)); {
		case err != nil:
			return history{}, err
		case hash == e.Hash && e.Renew == origin:
			past.renewable, past.names[e.Subject] = append(past.renewable, e), e.Name
		default:
			past.settled[e.Subject] = true
		}
	}
	return past, nil
}

// AddStored adds to Existing what a store has and the folder does not, so that
// applying the draft replaces nothing that was written by hand. Suggestions and
// imports are left out: a new folder gets its own.
func (o *Options) AddStored(stored *semantic.Definitions) {
	o.Existing = cmp.Or(o.Existing, new(semantic.Definitions))
	inFolder := map[defs.ID]bool{}
	for id := range headers(o.Existing) {
		inFolder[id] = true
	}
	for _, e := range o.past.entries {
		inFolder[e.ID] = true
	}
	others := keep(stored, func(id defs.ID, h semantic.Header) bool { return !inFolder[id] && h.Origin == semantic.Manual })
	o.past.inForce = merge(cmp.Or(o.past.inForce, o.Existing), others)
	o.Existing = merge(o.Existing, others)
}

// Only readies the options for a draft of some kinds. It adds to Existing all that
// the folder and the store have of the other kinds, suggestions included: this
// run does not renew those, and builds on them.
func (o *Options) Only(stored *semantic.Definitions, kinds ...defs.Kind) {
	seen := map[defs.ID]bool{}
	for id := range headers(o.Existing) {
		seen[id] = true
	}
	for _, set := range []*semantic.Definitions{o.past.inForce, stored} {
		o.Existing = merge(o.Existing, keep(set, func(id defs.ID, _ semantic.Header) bool {
			wanted := !slices.Contains(kinds, id.Kind) && !seen[id]
			seen[id] = true
			return wanted
		}))
	}
}

// Stale returns the paths of the unedited files that an earlier run wrote and
// the draft no longer has: their table is gone, say, or their entity was deleted.
func (o Options) Stale(d *Draft) []string {
	current := map[string]bool{}
	for _, f := range d.Files() {
		current[filepath.ToSlash(f.Path)] = true
	}
	var stale []string
	for _, e := range o.past.renewable {
		if !current[e.Path] {
			stale = append(stale, filepath.FromSlash(e.Path))
		}
	}
	return stale
}
