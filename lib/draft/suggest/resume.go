package suggest

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// history is what earlier runs left in a folder. The zero value is none.
type history struct {
	entries []entry
	// defined holds what the folder defines, and inForce also has what was
	// applied by hand from elsewhere.
	defined         map[defs.ID]bool
	inForce, stored *semantic.Definitions
	// unedited and missing are the files that are as they were written, and those that are gone.
	unedited, missing []entry
	// renewable are the unedited files that this run may write again.
	renewable []entry
	// drafts are the unedited files of FromCatalog's, guesses aside.
	drafts map[defs.ID]entry
	// names gives the names of FromCatalog's unedited files by subject, and
	// takenOver those of the entities that have become imports.
	names, takenOver map[string]string
	// settled holds the subjects whose files were edited, moved or deleted.
	settled map[string]bool
	// partial is set if this run drafts only some kinds, and withoutJoins if joins are not among them.
	partial, withoutJoins bool
	// policy is the folder's or else the store's, or nil. Likewise for hasCalendar.
	policy      *semantic.Policy
	hasCalendar bool
	// entities are those of the folder.
	entities entityIndex
	// isOfThisFormat holds what was drafted in the present [format], whatever has become of it.
	isOfThisFormat map[defs.ID]bool
	// passedOver holds the subjects of the tables that [Options.KeepToNewTables] leaves alone.
	passedOver       text.Set
	keepsToNewTables bool
}

func (h history) isDraft(id defs.ID) bool { return h.drafts[id].Path != "" }

// Resume returns the options for writing to dir, which need not exist: its
// policy, its definitions, and what the operator has done with earlier
// suggestions. The origin is that of the draft to come. Unedited files of that
// origin are left out of Existing, so that they are brought up to date.
func Resume(dir string, cat *catalog.Catalog, origin semantic.Origin) (Options, error) {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return Options{Guard: policy.NewGuard(cat, policy.Rules{}), Existing: new(semantic.Definitions)}, nil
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
	past.inForce, past.defined, past.entities = &set.Definitions, map[defs.ID]bool{}, entitiesByName(set.Entities)
	past.policy, past.hasCalendar = set.Policy, set.Calendar != nil || past.isOfThisFormat[defs.ID{Kind: defs.Calendar}]
	for id := range headers(past.inForce) {
		past.defined[id] = true
	}
	renewed := map[defs.ID]bool{}
	for _, e := range past.renewable {
		renewed[e.ID] = renewed[e.ID] || !isGuess(e.Path)
	}
	existing := keep(past.inForce, func(id defs.ID, _ semantic.Header) bool { return !renewed[id] })
	// An import also renews the metrics that were drafted on its entities.
	for _, m := range existing.Metrics {
		id, e := defs.ID{Kind: defs.Metric, Name: m.Name}, past.entities[strings.ToLower(m.Entity)]
		if past.isDraft(id) && (e == nil || e.Origin == semantic.DBTImport) {
			past.renewable = append(past.renewable, past.drafts[id])
		}
	}
	return Options{Guard: policy.NewGuard(cat, policy.Rules{Stored: set.Policy}), Existing: existing, past: past}, nil
}

func readHistory(dir string, origin semantic.Origin) (history, error) {
	l, err := readLedger(dir)
	if err != nil {
		return history{}, err
	}
	past := history{
		entries: l.sorted(), passedOver: l.passedOver, drafts: map[defs.ID]entry{}, isOfThisFormat: map[defs.ID]bool{},
		names: map[string]string{}, takenOver: map[string]string{}, settled: map[string]bool{},
	}
	for _, e := range past.entries {
		hash, err := hashFile(filepath.Join(dir, e.Path))
		if err != nil {
			return history{}, err
		}
		if hash == "" {
			// A whole folder that is gone may only be out of reach, as behind a broken link.
			if _, err := os.Stat(filepath.Dir(filepath.Join(dir, e.Path))); err == nil {
				past.missing = append(past.missing, e)
			}
		}
		past.add(e, hash, origin)
	}
	return past, nil
}

// add takes an entry, with the hash that its file has now.
func (h *history) add(e entry, hash string, origin semantic.Origin) {
	if e.Format == format && e.Renew != semantic.DBTImport {
		h.isOfThisFormat[e.ID] = true
	} else if e.Renew == semantic.Suggested && !isGuess(e.Path) {
		e.Renew = ""
	}
	if hash == e.Hash {
		h.unedited = append(h.unedited, e)
		if e.Renew == origin {
			h.renewable = append(h.renewable, e)
		}
	}
	if e.Kind == defs.Entity && e.Renew == semantic.DBTImport {
		h.takenOver[e.Subject] = e.Name
	}
	if hash != e.Hash || e.Renew != semantic.Suggested {
		h.settled[e.Subject] = true
		return
	}
	h.names[e.Subject] = e.Name
	if !isGuess(e.Path) {
		h.drafts[e.ID] = e
	}
}

// AddStored adds to Existing what a store has and the folder does not, so that
// applying the draft replaces nothing that was written by hand. Suggestions and
// imports are left out: a new folder gets its own.
func (o *Options) AddStored(stored *semantic.Definitions) {
	o.Existing = cmp.Or(o.Existing, new(semantic.Definitions))
	o.past.stored, o.past.policy, o.past.hasCalendar = stored, cmp.Or(o.past.policy, stored.Policy), o.past.hasCalendar || stored.Calendar != nil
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
	o.past.partial = len(kinds) < len([]defs.Kind{defs.Entity, defs.Join, defs.Metric})
	o.past.withoutJoins = !slices.Contains(kinds, defs.Join)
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
// A draft of only some kinds cannot tell.
func (o Options) Stale(d *Draft) []string {
	if o.past.partial {
		return nil
	}
	current := map[string]bool{}
	for _, f := range d.Files() {
		current[filepath.ToSlash(f.Path)] = true
	}
	var stale []string
	for _, e := range o.past.renewable {
		if !current[e.Path] && !d.servesGuess(e) {
			stale = append(stale, filepath.FromSlash(e.Path))
		}
	}
	return append(stale, o.broken(d.cat)...)
}

// broken returns the paths of the unedited drafts that no run renews, and that no longer fit the catalog.
func (o Options) broken(cat *catalog.Catalog) (stale []string) {
	isFrozen := func(e entry) bool { return e.Renew == "" && e.Subject != "" }
	if !slices.ContainsFunc(o.past.unedited, isFrozen) {
		return nil
	}
	faulty := map[defs.ID]bool{}
	for _, f := range faultsOf(model.New(cat, o.past.inForce)) {
		faulty[defs.ID{Kind: defs.Kind(f.Kind), Name: f.Name}] = true
	}
	for _, e := range o.past.unedited {
		if isFrozen(e) && faulty[e.ID] {
			stale = append(stale, filepath.FromSlash(e.Path))
		}
	}
	return stale
}

// Unedited returns the paths of the files that are as some earlier run wrote them.
func (o Options) Unedited() []string {
	var paths []string
	for _, e := range o.past.unedited {
		paths = append(paths, filepath.FromSlash(e.Path))
	}
	return paths
}

// Deleted returns the stored definitions whose drafts are gone from the folder,
// each with whether it is still what was drafted. It returns none for a folder
// that defines nothing, since emptying it is how people start afresh. Those that this run has removed count too.
func (o Options) Deleted(removed ...defs.ID) map[defs.ID]bool {
	if len(o.past.defined) == 0 || o.past.stored == nil {
		return nil
	}
	stored := map[defs.ID]string{}
	for _, f := range defs.Files(o.past.stored) {
		stored[f.ID] = hashDefinition(f)
	}
	deleted := map[defs.ID]bool{}
	for _, e := range o.past.missing {
		if stored[e.ID] != "" && !o.past.defined[e.ID] {
			deleted[e.ID] = deleted[e.ID] || stored[e.ID] == e.Defines
		}
	}
	for _, id := range removed {
		if stored[id] != "" {
			deleted[id] = stored[id] == o.past.drafts[id].Defines
		}
	}
	return deleted
}
