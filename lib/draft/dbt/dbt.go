// Package dbt turns a dbt project's manifest into entities, joins and metrics.
// It translates only what keeps its meaning, and says why it left the rest.
// [Import] is the whole of it.
package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/draft/suggest"
	"sb/lib/index/shape"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A Draft is what a manifest gave.
type Draft struct {
	*suggest.Draft
	// Notes tell of what was imported, though not under the name that one would expect.
	Notes []string
	// Flagged has an override for each column that dbt marks as personal. The
	// definitions were drafted as if these were in force.
	Flagged []semantic.Override
}

// WriteFlags adds the flagged columns to the policy file in dir, where they count
// at once. It returns what to tell the operator.
func (d *Draft) WriteFlags(dir string, cat *catalog.Catalog, stored *semantic.Policy) (notes []string, err error) {
	added, err := defs.AddOverrides(dir, cat, cmp.Or(stored, d.Policy()), d.Flagged, "marked in dbt")
	if len(added) > 0 && err == nil {
		notes = append(notes, fmt.Sprintf("guarded %s that dbt marks as personal, such as %s, in %s",
			text.Count(len(added), "column"), added[0].Column, filepath.Join(dir, defs.PolicyFile)))
	}
	return notes, err
}

// Import reads a manifest.json, and drafts the definitions that fit a tagged
// catalog of the database that dbt built. An entity that has no metric in dbt
// gets those that the catalog suggests.
func Import(manifest io.Reader, cat *catalog.Catalog, opts suggest.Options) (*Draft, error) {
	m, err := readManifest(manifest)
	if err != nil {
		return nil, err
	}
	existing := new(*cmp.Or(opts.Existing, new(semantic.Definitions)))
	im := &importer{
		cat: cat, opts: opts, existing: existing, deletion: suggest.Deletion(cat, opts),
		draft: suggest.NewDraft(cat, existing), notes: map[defs.ID]string{},
		nodes: map[string]*node{}, byName: map[string][]*node{}, semanticModels: map[string]*semanticModel{},
		entities: map[string]*semantic.Entity{}, taken: map[string]bool{},
	}
	if err := im.readNodes(m); err != nil {
		return nil, err
	}
	im.readSemanticModels(m.semanticModels)
	flagged, unplaced := im.flaggedColumns()
	opts.Guard = cmp.Or(opts.Guard, policy.NewGuard(cat, policy.Rules{})).Tightened(cat, flagged)
	metrics := newTranslator(im, m.metrics)
	im.makeEntities()
	im.makeJoins()
	im.draft.Displace(opts, &im.proposed)
	metrics.translateAll()
	sound, skipped := suggest.Vet(cat, opts.Guard, im.existing, &im.proposed)
	im.draft.Definitions, im.draft.Skipped, opts.Existing = sound, append(im.draft.Skipped, skipped...), im.existing
	im.draft.AddMetrics(cat, opts, im.unmeasured())
	return &Draft{im.draft, append(unplaced, im.keptNotes()...), flagged}, nil
}

// unmeasured returns the project's entities on which dbt defines no metric,
// whether or not that could be imported.
func (im *importer) unmeasured() text.Set {
	entities := text.Set{}
	for _, n := range im.ordered {
		entities[n.entity] = true
	}
	for _, n := range im.ordered {
		if n.measured {
			delete(entities, n.entity)
		}
	}
	return entities
}

// keptNotes returns the notes on those definitions that passed the vetting.
func (im *importer) keptNotes() (notes []string) {
	for _, f := range im.draft.Files() {
		if note := im.notes[f.ID]; note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}

type importer struct {
	cat      *catalog.Catalog
	opts     suggest.Options
	existing *semantic.Definitions // less the entities that are taken over
	deletion func(*semantic.Entity) (filters []semantic.Filter, notes []string)
	draft    *suggest.Draft
	notes    map[defs.ID]string
	proposed semantic.Definitions

	nodes          map[string]*node // by id
	ordered        []*node
	byName         map[string][]*node
	foreignKeys    []foreignKey
	semanticModels map[string]*semanticModel
	// entities has those that exist and those that are proposed.
	entities map[string]*semantic.Entity
	// taken has the lower-case names of entities and joins, which filters name alike.
	taken map[string]bool
	// joins names the join, if any, for each link in each direction.
	joins map[string]string
}

func (im *importer) skip(what string, why error) {
	im.draft.Skipped = append(im.draft.Skipped, suggest.Skip{What: what, Why: why.Error()})
}

// header begins a definition, and notes what its file should say of it.
func (im *importer) header(kind defs.Kind, name, description string, comment ...string) semantic.Header {
	im.draft.Comments[defs.ID{Kind: kind, Name: name}] = strings.Join(comment, "\n")
	return semantic.Header{
		Name: name, Description: cleaned(description),
		Origin: semantic.DBTImport, Inference: semantic.FromDBT,
	}
}

// cleaned returns a description that agents may read.
func cleaned(description string) string {
	return text.Clip(shape.Scrub(strings.TrimSpace(description)), defs.MaxDescription)
}

// claim takes the first free name, or else numbers the last.
func claim(taken map[string]bool, wanted ...string) string {
	for i := 0; ; i++ {
		name := wanted[min(i, len(wanted)-1)]
		if !defs.ValidName(name) {
			name = strings.Join(names.Words(name), "_")
		}
		suffix := ""
		if i >= len(wanted) {
			suffix = fmt.Sprintf("_%d", i-len(wanted)+2)
		}
		name = strings.ToValidUTF8(name[:min(len(name), defs.MaxNameBytes-len(suffix))], "") + suffix
		if !taken[strings.ToLower(name)] {
			taken[strings.ToLower(name)] = true
			return name
		}
	}
}

var errDisabled = errors.New("it is disabled")
