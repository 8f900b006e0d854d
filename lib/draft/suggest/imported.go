package suggest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/nouns"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// Deletion returns a function that gives the filters which would leave out an
// entity's deleted rows, and notes on them for its file.
func Deletion(cat *catalog.Catalog, opts Options) func(*semantic.Entity) ([]semantic.Filter, []string) {
	b, rowNouns := newBuilder(cat, opts), nouns.Read(cat.Tables)
	return func(e *semantic.Entity) ([]semantic.Filter, []string) {
		n := &node{Entity: e, table: tableOf(cat, e)}
		if n.table == nil {
			return nil, nil
		}
		n.one, n.many = rowNouns.Of(n.table)
		d := b.softDeletion(n)
		return d.filters, d.notes
	}
}

// Fill is [FromCatalog] for a folder that may hold imports from dbt. An entity
// that dbt's metrics rest on has to keep its deleted rows, so the metrics that
// are drafted on it leave those out themselves.
func Fill(cat *catalog.Catalog, opts Options) *Draft {
	existing := cmp.Or(opts.Existing, new(semantic.Definitions))
	if !slices.ContainsFunc(existing.Entities, func(e *semantic.Entity) bool { return e.Origin == semantic.DBTImport }) {
		return FromCatalog(cat, opts)
	}
	var lent map[string][]semantic.Filter
	opts.Existing, lent = withDeletionFilters(cat, opts, existing)
	d := FromCatalog(cat, opts)
	d.existing = existing
	for _, m := range d.Definitions.Metrics {
		own := lent[m.Entity]
		filters := slices.Concat(m.Filters, own)
		for _, f := range m.Filters {
			if f.Op == semantic.NotNull { // which asks of a line that its document was not deleted
				filters = append(filters, lent[f.Column.Owner]...)
			}
		}
		m.Filters = filters
		if own != nil {
			id := defs.ID{Kind: defs.Metric, Name: m.Name}
			m.Description, m.Inference = m.Description+" Deleted rows are left out.", semantic.FromNames
			d.made[id] = provenance{d.made[id].subject, m.Description}
		}
	}
	sound, dropped := vet(cat, orDefault(opts.Guard, cat), existing, cmp.Or(opts.past.inForce, existing), d.Definitions)
	d.Definitions, d.Skipped = sound, append(d.Skipped, dropped...)
	return d
}

// withDeletionFilters returns the definitions as they would be if no import counted
// deleted rows, and the filters that this adds to each entity. An import gives
// way to a suggested entity of its table.
func withDeletionFilters(cat *catalog.Catalog, opts Options, existing *semantic.Definitions) (*semantic.Definitions, map[string][]semantic.Filter) {
	suggested := map[catalog.Relation]string{}
	for _, e := range cmp.Or(opts.past.inForce, existing).Entities {
		if e.Origin == semantic.Suggested {
			suggested[e.Table] = e.Name
		}
	}
	deletion, lent := Deletion(cat, opts), map[string][]semantic.Filter{}
	seen := &semantic.Definitions{Joins: existing.Joins, Calendar: existing.Calendar}
	for _, e := range existing.Entities {
		if e.Origin == semantic.DBTImport && cmp.Or(suggested[e.Table], e.Name) != e.Name {
			continue
		}
		if e.Inference == semantic.FromDBT && e.Filters == nil {
			e = new(*e)
			e.Filters, _ = deletion(e)
			lent[e.Name] = e.Filters
		}
		seen.Entities = append(seen.Entities, e)
	}
	for _, m := range existing.Metrics {
		if lent[m.Entity] != nil && m.Origin == semantic.DBTImport { // it counts other rows than a draft of its measure would
			m = new(*m)
			m.Filters = slices.Concat(m.Filters, lent[m.Entity])
		}
		seen.Metrics = append(seen.Metrics, m)
	}
	return seen, lent
}

// AddMetrics adds to an import the facts and metrics that the catalog suggests for the
// named entities, and renews those that earlier runs suggested.
func (d *Draft) AddMetrics(cat *catalog.Catalog, opts Options, entities text.Set) {
	renewed := func(id defs.ID) bool { return id.Kind == defs.Metric && opts.past.isDraft(id) }
	others := keep(cmp.Or(opts.Existing, new(semantic.Definitions)), func(id defs.ID, _ semantic.Header) bool { return !renewed(id) })
	opts.Existing = merge(others, d.Definitions)
	settled := map[string]bool{}
	maps.Copy(settled, opts.past.settled)
	for _, t := range cat.Tables {
		settled[entitySubject(t)] = true // so that no table gets a new entity
	}
	opts.past.settled = settled
	d.addImportedFacts(cat, opts, entities)
	more := Fill(cat, opts)
	wanted := slices.DeleteFunc(more.Definitions.Metrics, func(m *semantic.Metric) bool {
		return !entities[m.Entity] && !renewed(defs.ID{Kind: defs.Metric, Name: m.Name})
	})
	sound, skipped := Vet(cat, opts.Guard, opts.Existing, &semantic.Definitions{Metrics: wanted})
	for id := range headers(sound) {
		d.Comments[id] = more.Comments[id]
	}
	d.Definitions, d.Skipped, d.made = merge(d.Definitions, sound), append(d.Skipped, skipped...), more.made
}

// addImportedFacts gives the named entities their time, and what is true of their figures.
func (d *Draft) addImportedFacts(cat *catalog.Catalog, opts Options, entities text.Set) {
	opts.past.withoutJoins = true // but for those of the import
	b := newJoinedBuilder(cat, opts)
	b.Definitions = new(semantic.Definitions)
	for _, a := range b.anchors() {
		a.isDrafted = entities[a.Name] && slices.Contains(d.Definitions.Entities, a.Entity)
		if !a.isDrafted {
			continue
		}
		if a.Time == "" {
			a.addTime()
		}
		for _, f := range a.figures {
			a.addFigure(f)
		}
	}
	b.dropBrokenFacts()
}

// Displace takes out of what exists each unedited inferred join that one of the imports contradicts, by
// leading from its columns to somewhere else. [Draft.Write] then removes its file.
func (d *Draft) Displace(opts Options, imports *semantic.Definitions) {
	entities := entitiesByName(d.existing.Entities, imports.Entities)
	d.existing.Joins = slices.DeleteFunc(slices.Clone(d.existing.Joins), func(def *semantic.Join) bool {
		old := entities.inferred(d.cat, def)
		if old == nil || !opts.past.servedInferred(def.Name) {
			return false
		}
		isContradicted := false
		for _, imported := range imports.Joins {
			j := entities.inferred(d.cat, imported)
			if j != nil && subjectOf(j) == subjectOf(old) {
				return false
			}
			isContradicted = isContradicted || j != nil && referenceOf(j, "") == referenceOf(old, def.Where)
		}
		if isContradicted {
			d.displaced = append(d.displaced, defs.ID{Kind: defs.Join, Name: def.Name})
		}
		return isContradicted
	})
}

// ImportedJoin returns the join of that name which an earlier import left in the folder, or nil.
func (o Options) ImportedJoin(name string) *semantic.Join {
	joins := cmp.Or(o.past.inForce, new(semantic.Definitions)).Joins
	if i := slices.IndexFunc(joins, func(j *semantic.Join) bool { return j.Name == name && j.Origin == semantic.DBTImport }); i >= 0 {
		return joins[i]
	}
	return nil
}

// MayTakeOver reports whether an import may take the filters off an entity and
// change no number. That is so when no join reaches it, and it and its metrics
// are as they were drafted, for [Draft.AddMetrics] then moves the filters to those.
func (o Options) MayTakeOver(entity string) bool {
	if o.past.partial || !o.past.isDraft(defs.ID{Kind: defs.Entity, Name: entity}) {
		return false
	}
	is := func(name string) bool { return strings.EqualFold(name, entity) }
	all := merge(o.past.inForce, cmp.Or(o.past.stored, new(semantic.Definitions)))
	resting := &semantic.Definitions{
		Entities: slices.DeleteFunc(all.Entities, func(e *semantic.Entity) bool { return !is(e.Name) }),
		Metrics:  slices.DeleteFunc(all.Metrics, func(m *semantic.Metric) bool { return !is(m.Entity) }),
	}
	return !slices.ContainsFunc(all.Joins, func(j *semantic.Join) bool { return is(j.Source) || is(j.Target) }) &&
		!slices.ContainsFunc(defs.Files(resting), func(f defs.File) bool { return o.past.drafts[f.ID].Defines != hashDefinition(f) })
}

// TakenOver returns the name of the suggested entity of a table, if an earlier
// import took that over, and otherwise "".
func (o Options) TakenOver(t *catalog.Table) string { return o.past.takenOver[entitySubject(t)] }

// MayExtend reports whether an import may put its own entity in the place of one that has all
// its table's rows, to give it computed columns. That is so of an unedited draft that has none.
func (o Options) MayExtend(e *semantic.Entity) bool {
	return !o.past.partial && e.Origin == semantic.Suggested && o.past.isDraft(defs.ID{Kind: defs.Entity, Name: e.Name}) &&
		!slices.ContainsFunc(e.Columns, func(c semantic.Column) bool { return c.Expr != "" })
}

// KeepFacts gives an imported entity what the draft whose place it has taken said of the
// table's time and columns, since other definitions may rest on that. The draft may be "".
func (o Options) KeepFacts(e *semantic.Entity, t *catalog.Table, draft string) {
	if draft == "" || o.past.inForce == nil {
		return
	}
	old := entitiesByName(o.past.inForce.Entities)[strings.ToLower(draft)]
	if old == nil {
		return
	}
	if t.Column(old.Time) != nil {
		e.Time = old.Time
	}
	e.Synonyms = old.Synonyms
	for _, c := range old.Columns {
		if t.Column(c.Name) != nil && (c.Unit != "" || c.SplitBy != nil || c.Additive != nil) {
			e.Columns = append(e.Columns, semantic.Column{Name: c.Name, Unit: c.Unit, SplitBy: c.SplitBy, Additive: c.Additive})
		}
	}
}

// ApparentKey returns the columns that seem to tell apart the rows of a table that has no key.
func ApparentKey(t *catalog.Table) []string { return apparentKey(t) }
