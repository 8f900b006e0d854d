package suggest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/draft/infer"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
	"sb/lib/source"
)

// These begin the subject of a join that no constraint declares, so that turning one down does not
// also turn down a foreign key that is declared later.
const (
	inferredPrefix = "inferred: "
	// An earlier version promised that its guesses would be served only if they were moved. One
	// may lie there because it was found wrong, so it stays a guess whatever the data says.
	earlierGuessPrefix = "guess: "
)

// FindJoins asks the database about the keys and joins that it does not declare, for the draft
// that is then made with these options. After an error it has still learnt what it could.
func (o *Options) FindJoins(ctx context.Context, db *source.DB, cat *catalog.Catalog) (err error) {
	o.found, err = infer.Find(ctx, db, cat, orDefault(o.Guard, cat))
	return err
}

// takeFindings chooses among what was found, and has the builder see each join that will be
// served as if a foreign key declared it.
func (b *builder) takeFindings(found *infer.Findings) {
	if found == nil {
		found, _ = infer.Find(context.Background(), nil, b.cat, b.guard) // with no database nothing fails
	}
	b.found = found
	keys, joined := map[catalog.Relation][]catalog.ForeignKey{}, map[string]bool{}
	serve := func(j *infer.Join, where string) {
		joined[referenceOf(j, where)], joined[subjectOf(j)] = true, true
		k := infer.ForeignKey(j.To, j.On)
		isKnown := func(known catalog.ForeignKey) bool { return slices.Equal(known.Columns, k.Columns) }
		if where == "" && j.From.HasColumns(k.Columns) && j.To.HasColumns(k.TargetColumns) && !slices.ContainsFunc(j.From.ForeignKeys, isKnown) {
			keys[j.From.Relation] = append(keys[j.From.Relation], k)
		}
	}
	entities := entitiesByName(b.existing.Entities, cmp.Or(b.past.inForce, b.existing).Entities)
	for _, def := range b.existing.Joins {
		if j := entities.inferred(b.cat, def); j != nil && (def.Cardinality == semantic.ManyToOne || j.To.UniqueOn(targetColumns(def)) != nil) {
			serve(j, def.Where)
		}
	}
	for _, j := range slices.Concat(b.servedEarlier(entities), b.withConditions(found.Joins)) {
		subject := subjectOf(j.Join)
		if joined[referenceOf(j.Join, j.where)] || joined[subject] || b.isTurnedDown(subject) {
			continue
		}
		j.isServed = j.Verdict == infer.Settled && b.past.names[earlierGuessPrefix+subject] == ""
		if j.isServed {
			serve(j.Join, j.where)
		}
		b.inferred = append(b.inferred, j)
	}
	b.cat = b.cat.WithForeignKeys(keys)
}

// An inferredJoin is one that no constraint declares.
type inferredJoin struct {
	*infer.Join
	where    string
	isServed bool
}

// A weakJoin is served, on less evidence than most.
type weakJoin struct {
	def      *semantic.Join
	evidence *infer.Join
}

func subjectOf(j *infer.Join) string { return joinSubject(j.From, j.To, j.On) }

// referenceOf is the same for joins that compete for some columns.
func referenceOf(j *infer.Join, where string) string {
	return fmt.Sprintf("%s %q %s", j.From.Relation, infer.ForeignKey(j.To, j.On).Columns, where)
}

func (b *builder) isTurnedDown(subject string) bool {
	return b.past.settled[subject] || b.past.settled[inferredPrefix+subject] || b.past.settled[earlierGuessPrefix+subject]
}

// inferred returns a definition's join between tables, or nil if one of them is gone.
func (index entityIndex) inferred(cat *catalog.Catalog, def *semantic.Join) *infer.Join {
	from, to := index.table(cat, def.Source), index.table(cat, def.Target)
	if from == nil || to == nil {
		return nil
	}
	return &infer.Join{From: from, To: to, On: def.On, Inference: def.Inference}
}

// withConditions writes the where of each polymorphic join.
func (b *builder) withConditions(joins []*infer.Join) []inferredJoin {
	all := make([]inferredJoin, len(joins))
	for i, j := range joins {
		all[i].Join = j
		var values []string
		for _, name := range j.TypeNames {
			values = append(values, syntax.Quote(name))
		}
		if len(values) == 1 {
			all[i].where = catalog.Quote(j.TypeColumn) + " = " + values[0]
		} else if values != nil {
			all[i].where = catalog.Quote(j.TypeColumn) + " in (" + strings.Join(values, ", ") + ")"
		}
	}
	return all
}

// servedEarlier returns the inferred joins that an earlier run served, and that nothing now speaks
// against. A run with no database, or with a busy one, must not take them away.
func (b *builder) servedEarlier(entities entityIndex) (joins []inferredJoin) {
	now := map[string]*infer.Join{}
	for _, j := range b.found.Joins {
		now[subjectOf(j)] = j
	}
	for _, def := range cmp.Or(b.past.inForce, b.existing).Joins {
		j := entities.inferred(b.cat, def)
		if j == nil || !b.past.servedInferred(def.Name) {
			continue
		}
		isDeclared := slices.ContainsFunc(j.From.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Equal(k.Columns, sourceColumns(def)) })
		if again := now[subjectOf(j)]; !isDeclared && (again == nil || again.Verdict == infer.Open && !again.Fit.Fails()) {
			j.Verdict, j.Basis = infer.Settled, "An earlier run found that the data supports it."
			joins = append(joins, inferredJoin{Join: j, where: def.Where})
		}
	}
	return joins
}

func (h history) servedInferred(name string) bool {
	return strings.HasPrefix(h.drafts[defs.ID{Kind: defs.Join, Name: name}].Subject, inferredPrefix)
}

// linkOf returns nil for a join whose tables have no entities, and for one from a view that has its one join.
func (b *builder) linkOf(j inferredJoin) *link {
	from, to := b.byTable[j.From.Relation], b.byTable[j.To.Relation]
	if from == nil || to == nil || j.From.IsView() && b.carriedKey(from.table) != nil {
		return nil
	}
	k := infer.ForeignKey(j.To, j.On)
	l := newLink(from, to, k.Columns, k.TargetColumns, j.Inference, "")
	l.subjectPrefix, l.Where = inferredPrefix, j.where
	if j.where != "" {
		l.Cardinality = semantic.ManyToOne
	}
	if j.TypeColumn != "" && to.table.MatchColumn(j.TypeColumn) != nil {
		l.Where = catalog.Spell(from.Name) + "." + l.Where
	}
	return l
}

// settledLinks returns the inferred joins that are served.
func (b *builder) settledLinks() (links []*link) {
	for _, j := range b.inferred {
		l := b.linkOf(j)
		if !j.isServed || l == nil || !b.markIfNew(l) {
			continue
		}
		l.basis = "No foreign key declares it. " + j.Basis
		if j.Fit.Tried > 0 {
			l.basis += "\n" + j.Fit.String() + " No value matched two rows, and no other table fits as well."
		}
		l.basis += "\nEach answer that uses it says so. If it is wrong, delete this file and run sb-init."
		if l.Where == "" { // only some rows have a polymorphic parent
			l.from.parents = append(l.from.parents, l)
		}
		if j.Weakness != "" {
			b.weak = append(b.weak, weakJoin{l.Join, j.Join})
		}
		links = append(links, l)
	}
	return links
}

// keepToCurrent narrows a link to the current versions of its target, and reports whether there are such.
func (l *link) keepToCurrent() bool {
	v := l.to.versions
	if v == nil || v.current.Op == "" {
		return false
	}
	l.Where, l.Cardinality, l.isToCurrent = v.current.Op.Condition(v.current.Column.String(), v.current.Values), semantic.ManyToOne, true
	return true
}

// addGuesses drafts the inferred joins that a person must decide on.
func (b *builder) addGuesses() {
	var links []*link
	for _, j := range b.inferred {
		l := b.linkOf(j)
		if j.isServed || l == nil {
			continue
		}
		if j.Verdict == infer.Repeated && l.keepToCurrent() {
			j.Verdict, j.Doubt = infer.Open, fmt.Sprintf("%s keeps versions, and this takes the current one, also for old rows.", j.To.Relation)
		}
		if j.Verdict == infer.Refuted || j.Verdict == infer.Repeated || b.past.servedInferred(b.past.names[inferredPrefix+l.subject()]) {
			b.skip(fmt.Sprintf("guessed join from %s to %s", j.From.ColumnID(j.On[len(j.On)-1].Source), j.To.Relation), j.Doubt)
			continue
		}
		if !b.markIfNew(l) {
			continue
		}
		if b.past.names[earlierGuessPrefix+l.subject()] != "" {
			l.subjectPrefix = earlierGuessPrefix
		}
		l.basis = "A guess: no foreign key declares it."
		links, b.evidence[l.Join] = append(links, l), j.Join
	}
	b.Guesses = b.finishLinks(links)
}
