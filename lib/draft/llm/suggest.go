package llm

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/draft/suggest"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

var (
	//go:embed suggest.txt
	suggestInstructions string
	//go:embed suggest.schema.json
	suggestSchema string
)

const (
	adviceTokens = 600
	// maxTargets bounds the other tables that a request names, so that its
	// size, and the chance that it changes, do not grow with the database.
	maxTargets = 20
)

// A brief is what the model is told of an entity.
type brief struct {
	Entity string `json:"entity"`
	Table
	Metrics []briefMetric `json:"metrics,omitempty"`
	Targets []string      `json:"other_tables,omitempty"`

	entity *semantic.Entity
	first  bool // of the table's parts
}

// A briefMetric has no filter values, since an operator's may be personal.
type briefMetric struct {
	Name     string       `json:"name"`
	Agg      semantic.Agg `json:"agg"`
	Column   string       `json:"column"`
	Filtered bool         `json:"filtered,omitempty"`
}

func (b *brief) column(name string) *Column {
	if i := slices.IndexFunc(b.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &b.Columns[i]
	}
	return nil
}

// Suggest improves a draft made from the catalog. It rewords the descriptions
// of the draft's entities, adds metrics marked llm_suggested to those and to
// the existing ones, and adds joins to the guesses. After [ErrUnfinished] the
// draft is sound, and has all that was answered.
func Suggest(ctx context.Context, client *Client, cat *catalog.Catalog, draft *suggest.Draft, opts suggest.Options) error {
	if err := RequireTags(cat); err != nil {
		return err
	}
	e := newEditor(cat, draft, opts)
	briefs := e.briefs()
	questions := make([]Question, len(briefs))
	for i, b := range briefs {
		questions[i] = Question{About: b.Name, Data: b, Tokens: adviceTokens}
	}
	answers, err := Ask[advice](ctx, client, Task{suggestInstructions, suggestSchema}, questions)
	if err != nil && !errors.Is(err, ErrUnfinished) {
		return err
	}
	for i, a := range answers {
		if a != nil {
			e.applyAdvice(briefs[i], a)
		}
	}
	e.finish()
	return err
}

// An editor adds a model's advice to a draft.
type editor struct {
	cat   *catalog.Catalog
	guard *policy.Guard
	draft *suggest.Draft
	// known is the existing definitions and the draft's, as they were.
	known    semantic.Definitions
	proposed semantic.Definitions

	entities map[string]*semantic.Entity   // the first on each table, by the table's name
	byWord   map[string][]string           // tables that a join can reach, by the last word of their entity
	people   []string                      // those of them that hold persons
	metrics  map[string][]*semantic.Metric // known and proposed, by entity
	names    map[string]*semantic.Metric   // the same, by lower-case name
	joined   map[semantic.Ref]bool
}

func newEditor(cat *catalog.Catalog, draft *suggest.Draft, opts suggest.Options) *editor {
	existing, drafted := cmp.Or(opts.Existing, new(semantic.Definitions)), draft.Definitions
	e := &editor{
		cat: cat, guard: cmp.Or(opts.Guard, policy.NewGuard(cat, policy.Rules{})), draft: draft,
		known: semantic.Definitions{
			Entities: slices.Concat(existing.Entities, drafted.Entities),
			Joins:    slices.Concat(existing.Joins, drafted.Joins),
			Metrics:  slices.Concat(existing.Metrics, drafted.Metrics),
			Calendar: existing.Calendar,
		},
		entities: map[string]*semantic.Entity{}, byWord: map[string][]string{},
		metrics: map[string][]*semantic.Metric{}, names: map[string]*semantic.Metric{}, joined: map[semantic.Ref]bool{},
	}
	defs.Sort(&e.known) // so that a request is the same once its draft has been applied
	for _, entity := range e.known.Entities {
		e.index(entity)
	}
	for _, m := range e.known.Metrics {
		e.metrics[m.Entity], e.names[strings.ToLower(m.Name)] = append(e.metrics[m.Entity], m), m
	}
	for _, j := range slices.Concat(e.known.Joins, draft.Guesses) {
		for _, k := range j.On {
			e.joined[semantic.Ref{Owner: j.Source, Column: k.Source}] = true
		}
	}
	return e
}

func (e *editor) index(entity *semantic.Entity) {
	t, name := e.cat.Table(entity.Table), entity.Table.String()
	if t == nil || e.entities[name] != nil {
		return
	}
	e.entities[name] = entity
	if words := names.Words(entity.Name); len(words) > 0 && len(entity.Identity) == 1 && t.UniqueOn(entity.Identity) != nil {
		last := words[len(words)-1]
		e.byWord[last] = append(e.byWord[last], name)
		if t.People {
			e.people = append(e.people, name)
		}
	}
}

func (e *editor) briefs() []*brief {
	var briefs []*brief
	for _, t := range e.cat.Tables {
		entity := e.entities[t.String()]
		if entity == nil {
			continue
		}
		for i, part := range Outline(t, e.guard) {
			b := &brief{Entity: entity.Name, Table: part, Targets: e.targets(part), entity: entity, first: i == 0}
			for _, m := range e.metrics[entity.Name] {
				// The model's own metrics are left out, or each run would be a new request.
				if m.Inference != semantic.FromLLM && b.column(m.Measure.Column) != nil {
					b.Metrics = append(b.Metrics, briefMetric{m.Name, m.Measure.Agg, m.Measure.Column, len(m.Filters) > 0 || m.Where != ""})
				}
			}
			briefs = append(briefs, b)
		}
	}
	return briefs
}

// targets lists the tables that the columns' names hint at, then those of
// persons, to which a column can refer by any role.
func (e *editor) targets(t Table) []string {
	var targets []string
	add := func(tables []string) {
		for _, name := range tables[:min(len(tables), maxTargets)] {
			if len(targets) < maxTargets && !slices.Contains(targets, name) {
				targets = append(targets, name)
			}
		}
	}
	for _, c := range t.Columns {
		if c.References == "" && !c.PrimaryKey {
			for _, word := range names.Words(c.Name) {
				add(e.byWord[word])
			}
		}
	}
	add(e.people)
	return targets
}

// finish vets the proposals. The joins go apart, so that no metric rests on one.
func (e *editor) finish() {
	d := e.draft
	metrics, skipped := suggest.Vet(e.cat, e.guard, &e.known, &semantic.Definitions{Metrics: e.proposed.Metrics})
	d.Skipped = append(d.Skipped, skipped...)
	e.known.Joins = append(e.known.Joins, d.Guesses...)
	joins, skipped := suggest.Vet(e.cat, e.guard, &e.known, &semantic.Definitions{Joins: e.proposed.Joins})
	d.Skipped = append(d.Skipped, skipped...)
	for _, m := range metrics.Metrics {
		d.Comments[defs.ID{Kind: defs.Metric, Name: m.Name}] = "Proposed by a language model, from metadata alone. Check that it means what its name says."
	}
	for _, j := range joins.Joins {
		d.Comments[defs.ID{Kind: defs.Join, Name: j.Name}] = "Guessed by a language model, from metadata alone. No foreign key backs it."
	}
	d.Definitions.Metrics = append(d.Definitions.Metrics, metrics.Metrics...)
	d.Guesses = append(d.Guesses, joins.Joins...)
	defs.Sort(d.Definitions)
}
