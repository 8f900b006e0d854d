// Package suggest drafts the definitions that an analytics engineer would
// write by hand, from a catalog alone, and keeps a folder of them up to date
// without touching what the operator has edited. Begin with [Resume],
// [FromCatalog] and [Draft.Write].
package suggest

import (
	"cmp"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/nouns"
	"sb/lib/cli/text"
	"sb/lib/draft/infer"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A Draft is a set of suggestions. It holds none of [Options.Existing], and
// may refer to them.
type Draft struct {
	// Definitions are sound: together with the existing ones they have no
	// fault, and every metric compiles under the guard.
	Definitions *semantic.Definitions
	// Guesses are joins that no constraint declares and the evidence leaves open, the likeliest
	// and most useful first. They are written under suggested/, and are not served.
	Guesses []*semantic.Join
	// Comments head the files: why each was suggested, and what to check.
	Comments map[defs.ID]string
	Skipped  []Skip

	cat      *catalog.Catalog
	existing *semantic.Definitions
	made     map[defs.ID]provenance
	evidence map[*semantic.Join]*infer.Join
	weak     []weakJoin
	// displaced are the inferred joins that an import contradicts.
	displaced []defs.ID
	// policyGuard is the policy in force if one is to be drafted, and otherwise nil.
	policyGuard *policy.Guard
	// openedKeys are the overrides that a drafted policy has.
	openedKeys []semantic.Override
	// calendar is the file of a drafted one, or nil.
	calendar *defs.File
	// passedOver is for the ledger.
	passedOver text.Set
	decisions  []*Decision
}

// NewDraft returns an empty draft, to stand beside the existing definitions, which may be nil.
func NewDraft(cat *catalog.Catalog, existing *semantic.Definitions) *Draft {
	return &Draft{
		Definitions: new(semantic.Definitions), Comments: map[defs.ID]string{},
		cat: cat, existing: cmp.Or(existing, new(semantic.Definitions)), made: map[defs.ID]provenance{},
		evidence: map[*semantic.Join]*infer.Join{},
	}
}

// A provenance is what FromCatalog made a definition for, and how it described it.
type provenance struct{ subject, description string }

// A Skip is something that was not suggested.
type Skip struct{ What, Why string }

// Options say what is in force already. The zero value is a first run under
// the default policy, and [Resume] gives those of a later one.
type Options struct {
	// Guard is the policy. With nil, only the floor is blocked.
	Guard *policy.Guard
	// Existing definitions keep their names, are not suggested again, and are
	// what new joins and metrics refer to. It may be nil.
	Existing *semantic.Definitions

	past history
	// found is set by [Options.FindJoins].
	found *infer.Findings
	// copies holds what [Options.FindCopies] learnt, and is nil until then.
	copies map[[2]catalog.ColumnID]bool
}

// FromCatalog suggests entities, joins and metrics for a tagged catalog. It reads nothing else,
// and serves new undeclared joins only after [Options.FindJoins]. Equal inputs give equal drafts.
func FromCatalog(cat *catalog.Catalog, opts Options) *Draft {
	b := newJoinedBuilder(cat, opts)
	b.addGuesses()
	b.addFactsAndMetrics()
	sound, dropped := vet(cat, b.guard, b.existing, cmp.Or(b.past.inForce, b.existing), b.Definitions)
	b.Definitions, b.Skipped = sound, append(b.Skipped, dropped...)
	return b.Draft
}

type builder struct {
	*Draft
	// cat is the draft's, with an inferred foreign key for each undeclared join that is served.
	cat      *catalog.Catalog
	found    *infer.Findings
	inferred []inferredJoin
	copies   map[[2]catalog.ColumnID]bool

	guard *policy.Guard
	past  history
	nouns *nouns.Nouns

	nodes   []*node // in the catalog's order
	byTable map[catalog.Relation]*node
	// owners holds the names of entities and of joins, which both stand before
	// the dot of a column.
	owners, metrics namespace
	// stems counts the columns that have each [names.KeyStem].
	stems map[string]int
	// mainNounCounts counts the nodes that have each [node.mainNoun].
	mainNounCounts map[string]int
	// linked holds the subjects of the joins that exist or have been suggested.
	linked map[string]bool
	// existingMetrics holds the existing metrics, by their entity's name in lower case.
	existingMetrics map[string][]*semantic.Metric
}

func newBuilder(cat *catalog.Catalog, opts Options) *builder {
	b := &builder{
		Draft: NewDraft(cat, opts.Existing), cat: cat, guard: orDefault(opts.Guard, cat), past: opts.past, copies: opts.copies,
		byTable: map[catalog.Relation]*node{}, owners: namespace{}, metrics: namespace{},
		mainNounCounts: map[string]int{}, linked: map[string]bool{}, existingMetrics: map[string][]*semantic.Metric{},
	}
	if b.past.policy == nil && !b.past.partial {
		b.policyGuard = b.guard
	}
	// A calendar would change the numbers of any model that is there already.
	if !b.past.hasCalendar && !b.past.partial && len(b.existing.Entities) == 0 && len(b.past.entities) == 0 {
		b.calendar = calendarFile(cat)
	}
	b.passedOver = b.past.passedOver
	for id := range headers(b.existing) {
		b.namesOf(id.Kind).reserve(id.Name)
	}
	for _, j := range b.existing.Joins {
		b.owners.reserve(j.Reverse)
	}
	for _, e := range b.past.entries {
		b.namesOf(e.Kind).reserve(e.Name)
	}
	for _, m := range b.existing.Metrics {
		entity := strings.ToLower(m.Entity)
		b.existingMetrics[entity] = append(b.existingMetrics[entity], m)
	}
	return b
}

// newJoinedBuilder returns one that has its entities, and the joins that will be served.
func newJoinedBuilder(cat *catalog.Catalog, opts Options) *builder {
	b := newBuilder(cat, opts)
	b.takeFindings(opts.found)
	b.addEntities()
	b.addJoins()
	return b
}

func (b *builder) namesOf(kind defs.Kind) namespace {
	if kind == defs.Metric {
		return b.metrics
	}
	return b.owners
}

// name returns what the subject was called on an earlier run, or else takes
// the first choice that is free.
func (b *builder) name(kind defs.Kind, subject string, choices ...string) string {
	if name := b.past.names[subject]; name != "" {
		return name
	}
	return b.namesOf(kind).take(choices...)
}

// record notes what a new definition is for, and the comment that heads its file.
func (b *builder) record(kind defs.Kind, h semantic.Header, subject string, comment ...string) {
	id := defs.ID{Kind: kind, Name: h.Name}
	b.made[id], b.Comments[id] = provenance{subject, h.Description}, joinPresent("\n", comment...)
}

func (b *builder) skip(what, why string) { b.Skipped = append(b.Skipped, Skip{what, why}) }

// mayUse reports whether the policy lets the column be put to the use, without
// cells, and the database lets it be read.
func (b *builder) mayUse(t *catalog.Table, c *catalog.Column, use policy.Use) bool {
	return b.guard.Decide(c, use) == policy.Allow && maySelect(t, c)
}

// maySelect reports whether the indexing role may select the column, as far as
// the catalog tells: a sample leaves out only the columns that it may not.
func maySelect(t *catalog.Table, c *catalog.Column) bool { return c.Profile != nil || !isSampled(t) }

func isSampled(t *catalog.Table) bool {
	for _, c := range t.Columns {
		if c.Profile != nil {
			return true
		}
	}
	return false
}

func header(name string, inference semantic.Inference, description ...string) semantic.Header {
	return semantic.Header{Name: name, Description: joinPresent(" ", description...), Origin: semantic.Suggested, Inference: inference}
}
