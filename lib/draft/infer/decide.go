package infer

import (
	"cmp"
	"fmt"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// decide gives a verdict on each reference, and keeps only the proposals that are worth telling of.
func (f *finder) decide() {
	for _, r := range f.references {
		f.decideReference(r)
	}
	f.doubtStrangeSchemas()
	f.dropCopies()
}

func (f *finder) decideReference(r *reference) {
	if len(r.proposals) == 0 {
		return
	}
	best := slices.MaxFunc(r.proposals, byStrength)
	standing := slices.DeleteFunc(slices.Clone(r.proposals), f.refute)
	r.proposals = nil
	if best.Verdict == Repeated || best.Verdict == Refuted && best.strength == joinguess.Plain && slices.Contains(best.targets(), f.names.Key(best.To)) {
		r.proposals = append(r.proposals, best)
	}
	rivals := f.strongest(standing)
	if len(rivals) == 1 {
		rivals = append(rivals, f.contesting(rivals[0], standing)...)
	}
	for _, p := range rivals {
		if p.strength < best.strength { // what the name meant first is not so
			p.strength = joinguess.Faint
		}
		p.Doubt = cmp.Or(f.doubtOf(r, p), doubtOfRivals(p, rivals))
		if p.Doubt == "" {
			p.Verdict, p.Weakness = Settled, f.weaknessOf(p)
		}
		if p.Verdict == Settled || isWorthAsking(p, len(rivals)) || p.isNamesake && p.Fit.holds() {
			r.proposals = append(r.proposals, p)
		}
	}
}

func byStrength(a, b *proposal) int { return cmp.Compare(a.strength, b.strength) }

// refute marks a proposal that the data is against, and reports whether it is. A plain name,
// or a fair one with distinctive values, survives many orphans.
func (f *finder) refute(p *proposal) bool {
	isSturdy := p.strength == joinguess.Plain || p.strength > joinguess.Faint && p.Fit.distinctive >= fewestDistinctive
	switch {
	case f.uniqueness[setOf(p.To, p.targets())].repeats || p.Fit.repeated > 0:
		p.Verdict, p.Doubt = Refuted, fmt.Sprintf("%s has several rows with one value", p.To.Relation)
		if p.Fit.holds() && f.isToOwnID(p) {
			p.Verdict = Repeated
		}
	case p.Fit.Fails() && (!isSturdy || p.Fit.Found*2 < p.Fit.Tried):
		p.Verdict, p.Doubt = Refuted, "only "+p.Fit.Rate()
	}
	return p.Verdict == Refuted || p.Verdict == Repeated
}

// strongest returns the proposals that no other beats.
func (f *finder) strongest(proposals []*proposal) []*proposal {
	beats := func(a, b *proposal) bool {
		switch {
		case f.isToCalendar(a) != f.isToCalendar(b) && a.Fit.dates > 0 && b.Fit.dates > 0 && b.strength < joinguess.Plain:
			return f.isToCalendar(a)
		case a.strength != b.strength:
			return a.strength > b.strength
		case a.Fit.holds() && b.Fit.Fails():
			return true
		case a.isObserved != b.isObserved:
			return a.isObserved && a.isNamed || a.isNamed && f.extends(b, a)
		}
		return a.Fit.holds() && f.extends(b, a) && !f.extends(a, b)
	}
	return slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool {
		return slices.ContainsFunc(proposals, func(other *proposal) bool { return beats(other, p) })
	})
}

// extends reports whether the key that p leads to refers in turn to the one that q does, as a
// profile's does to its user's.
func (f *finder) extends(p, q *proposal) bool {
	key := p.On[len(p.On)-1].Target
	if slices.ContainsFunc(p.To.ForeignKeys, func(k catalog.ForeignKey) bool { return k.Target == q.To.Relation && slices.Contains(k.Columns, key) }) {
		return true
	}
	r := f.byColumn[p.To.Column(key)]
	return r != nil && slices.ContainsFunc(r.proposals, func(next *proposal) bool {
		return next.To == q.To && next.strength == joinguess.Plain && next.Fit.holds()
	})
}

func doubtOfRivals(p *proposal, rivals []*proposal) string {
	var others []string
	for _, other := range rivals {
		if other != p {
			others = append(others, other.To.ColumnID(other.On[len(other.On)-1].Target).String())
		}
	}
	if others == nil {
		return ""
	}
	return "It could as well be " + text.Few(others, 2) + "."
}

// doubtOf says why a proposal is not settled by its own evidence, or is "".
func (f *finder) doubtOf(r *reference, p *proposal) string {
	fit := p.Fit
	switch {
	case fit.Tried == 0:
		return cmp.Or(p.Doubt, untried)
	case fit.Fails() && (p.strength == joinguess.Faint || fit.distinctive < fewestDistinctive || fit.Found*4 < fit.Tried*3):
		return "Too many values find no row."
	case p.Doubt != "" && (fit.distinctive < fit.Tried || fit.Tried < fewestDistinctive || p.TypeColumn != ""):
		return p.Doubt
	case r.column == nil:
		return f.doubtOfComposite(p)
	case fit.distinctive >= fewestDistinctive || fit.lettered > 0 && p.strength > joinguess.Faint || f.isToCalendar(p):
		return ""
	case fit.lettered >= fewestCodes && p.On[0].Source == p.On[0].Target:
		return ""
	case p.strength == joinguess.Faint:
		return "Such values would fit by chance, and the name says little."
	case fit.Found == 1 && !p.isObserved:
		return "One small number fits any table."
	case p.caveat != "" && !p.isObserved:
		return p.caveat
	case p.strength == joinguess.Possible && !fit.spans():
		return "Small numbers fit most tables, and the name does not clearly point to this one."
	case fit.isLowEnd() && p.mayBeCodes():
		return "It has only the lowest few of the target's numbers, as a list of codes would."
	case f.fillsLowEnd(p):
		return "It has only the target's lowest ids, so it may number something else."
	}
	return ""
}

// untried is the doubt of a proposal against which nothing else speaks.
const untried = "No value bears it out."

// So many distinctive values settle a join whatever its name, and so many short codes settle one
// between columns of the same name.
const fewestDistinctive, fewestCodes = 3, 5

// doubtOfComposite judges columns that are only named like those of a key. They must be a small
// part of all their combinations, and be used again and again.
func (f *finder) doubtOfComposite(p *proposal) string {
	const fewestValues = 20
	targetRows := max(int(p.To.RowEstimate), f.uniqueness[setOf(p.To, p.targets())].rows, p.To.Columns[0].Profile.Filled())
	switch fit := p.Fit; {
	case fit.Tried < fewestValues || fit.Found < fit.Tried || targetRows*2 > fit.combinations:
		return "Such combinations would fit by chance."
	case fit.rows == fit.values && p.From.RowEstimate < 2*int64(targetRows):
		return "The two tables may just share this key, without one referring to the other."
	}
	return ""
}

// isWorthAsking reports whether an unsettled proposal is likely enough to put before a person.
func isWorthAsking(p *proposal, rivals int) bool {
	const mostRivals = 3
	if p.Fit.Tried == 0 {
		return rivals == 1 && p.Doubt == untried && (p.strength >= joinguess.Likely || p.isObserved)
	}
	return rivals <= mostRivals && (p.strength > joinguess.Faint || p.Fit.lettered > 0 || p.Fit.spans())
}

func (f *finder) settled() (proposals []*proposal) {
	for _, r := range f.references {
		for _, p := range r.proposals {
			if p.Verdict == Settled {
				proposals = append(proposals, p)
			}
		}
	}
	return proposals
}

// doubtStrangeSchemas reopens the joins between two schemas that nothing else connects. Those may
// hold unrelated applications, each with users who are numbered from 1.
func (f *finder) doubtStrangeSchemas() {
	const fewestValues = 20
	pair := func(a, b string) [2]string { return [2]string{min(a, b), max(a, b)} }
	related := map[[2]string]bool{}
	for _, t := range f.cat.Tables {
		for _, k := range t.ForeignKeys {
			related[pair(t.Schema, k.Target.Schema)] = true
		}
	}
	firstTarget := map[[2]string]*catalog.Table{}
	for _, p := range f.settled() {
		schemas, fit, key := pair(p.From.Schema, p.To.Schema), p.Fit, p.On[len(p.On)-1]
		if p.strength == joinguess.Plain && fit.spans() {
			firstTarget[schemas] = cmp.Or(firstTarget[schemas], p.To)
			related[schemas] = related[schemas] || firstTarget[schemas] != p.To
		}
		if p.isObserved || fit.distinctive >= fewestDistinctive || fit.Found >= fewestValues && (fit.above*20 <= fit.below || fit.Found == sampleValues && key.Source == key.Target) {
			related[schemas] = true
		}
	}
	for _, p := range f.settled() {
		if p.From.Schema != p.To.Schema && !related[pair(p.From.Schema, p.To.Schema)] {
			p.Verdict, p.Doubt = Open, "Nothing else connects the two schemas."
		}
	}
}

// dropCopies drops a join that says again what another does, as customer_code does beside
// customer_id. With both, each question would have to choose between them.
func (f *finder) dropCopies() {
	type role struct {
		from *catalog.Table
		to   catalog.Relation
		stem string
	}
	roleOf := func(t *catalog.Table, to catalog.Relation, column string) role {
		words := names.PhraseOf(column)
		if names.Joins().Labels[words.Last()] {
			return role{t, to, words[:len(words)-1].Joined()}
		}
		return role{t, to, names.KeyStem(column).Joined()}
	}
	taken := map[role]bool{}
	for _, t := range f.tables {
		for _, k := range t.ForeignKeys {
			taken[roleOf(t, k.Target, k.Columns[len(k.Columns)-1])] = true
		}
	}
	kept := map[*proposal]bool{}
	for _, p := range f.ranked() {
		r := roleOf(p.From, p.To.Relation, p.On[len(p.On)-1].Source)
		kept[p] = !taken[r]
		taken[r] = taken[r] || p.Verdict == Settled
	}
	for _, r := range f.references {
		r.proposals = slices.DeleteFunc(r.proposals, func(p *proposal) bool { return !kept[p] })
	}
}

// ranked returns all proposals: the settled ones first, and then by how likely they are and how much they would open up.
func (f *finder) ranked() []*proposal {
	linked := map[[2]catalog.Relation]bool{}
	for _, p := range f.settled() {
		linked[[2]catalog.Relation{p.From.Relation, p.To.Relation}] = true
	}
	var all []*proposal
	ranks := map[*proposal][]int{}
	for _, r := range f.references {
		for _, p := range r.proposals {
			isNew := !linked[[2]catalog.Relation{p.From.Relation, p.To.Relation}] && p.From != p.To
			isToKey := p.On[len(p.On)-1].Target == f.names.Key(p.To)
			all, ranks[p] = append(all, p), []int{
				rank(p.Verdict == Settled), rank(p.Verdict == Held), rank(p.Fit.holds() && p.strength > joinguess.Faint), int(p.strength),
				rank(isNew), rank(isToKey), int(p.From.RowEstimate), p.Fit.below * 100 / max(p.Fit.below+p.Fit.above, 1),
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *proposal) int { return slices.Compare(ranks[b], ranks[a]) })
	return all
}

func rank(good bool) int {
	if good {
		return 1
	}
	return 0
}

func (f *finder) joins() (joins []*Join) {
	for _, p := range f.ranked() {
		if p.Doubt == untried { // its fit says so
			p.Doubt = ""
		}
		joins = append(joins, &p.Join)
	}
	return joins
}
