package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
)

// A link is a reference from the columns of one node to those of another.
type link struct {
	from, to *node
	on       []semantic.JoinKey
	// role is what the first node calls the second, if dbt says.
	role, basis string
	// fromOne and toOne are set where dbt says that a side has one row for a key.
	fromOne, toOne bool

	// The rest are set on a link between semantic models.
	target *semanticModel
	// where is what else a pair of rows must pass.
	where string
	// time names the dimension at which the target's version is valid, if it has versions.
	time string
	// isNarrowed is set if a partition or a time has a say, and isDefault if no other time could.
	isNarrowed, isDefault bool
	// join is the name that it got, or "".
	join string
}

// semanticLinks returns a link for each entity that two semantic models share, and by which
// MetricFlow would join them.
func (im *importer) semanticLinks() (links []*link) {
	var entities []*element
	byName := map[string][]*element{}
	for _, n := range im.ordered {
		for _, s := range n.semantic {
			for _, e := range s.sorted() {
				if e.isEntity() {
					entities, byName[e.name] = append(entities, e), append(byName[e.name], e)
				}
			}
		}
	}
	for _, from := range entities {
		for _, to := range byName[from.name] {
			s, target := from.model, to.model
			isVersioned := target.validFrom != nil && target.validTo != nil
			switch {
			case s == target || !to.isUnique() && (to.kind != "natural" || from.kind == "natural" || !isVersioned):
			case from.isUnique() && s.isOSI() && target.isOSI(): // two keys that are both called id
			case !isVersioned:
				links = im.appendLink(links, from, to, "")
			case s.times == nil:
				im.skip(fmt.Sprintf("join from %s to %s", s.node, target.node), errors.New("the first has no measure whose time could say which version of the second holds"))
			default:
				for _, time := range s.times {
					links = im.appendLink(links, from, to, time)
				}
			}
		}
	}
	return links
}

func (im *importer) appendLink(links []*link, from, to *element, time string) []*link {
	s, d := from.model, im.dialect()
	l := &link{
		from: s.node, to: to.model.node, target: to.model, role: from.json.Get("name").Str, basis: "the entity " + from.name + " of two semantic models",
		fromOne: from.isUnique() && time == "", toOne: true, time: time, isDefault: time == "" || len(s.times) == 1,
	}
	if !l.isDefault {
		l.role += "_at_" + time
	}
	conditions := l.equate(d, from, to)
	for _, own := range s.partitions() {
		if other := to.model.elements[own.name]; other != nil && other.isPartition() {
			conditions, l.isNarrowed = append(conditions, l.equate(d, own, other)...), true
		} else {
			l.fromOne = l.fromOne && l.from.uniqueOn([]string{from.column})
		}
	}
	if time != "" {
		at := s.element(d, time).at(d, "", l.from.entity)
		start, end := to.model.validFrom.at(d, "", l.to.entity), to.model.validTo.at(d, "", l.to.entity)
		conditions, l.isNarrowed = append(conditions, d.call(">=", at, start), d.call(syntax.Or, d.call("<", at, end), d.call(syntax.IsNull, end))), true
	}
	l.where = d.all(conditions...).text
	if l.where != "" && l.from.entity == l.to.entity {
		d.fail(errors.New("it joins a table to itself by more than equal columns"))
	}
	if d.err != nil {
		im.skip(fmt.Sprintf("join from %s to %s", l.from, l.to), d.err)
		return links
	}
	s.links[from.name] = append(s.links[from.name], l)
	return append(links, l)
}

// equate adds a pair of keys or, if they are more than columns, returns the condition that they are equal.
func (l *link) equate(d *dialect, from, to *element) []term {
	a, b := from.at(d, "", l.from.entity), to.at(d, "", l.to.entity)
	if a.text == spell(l.from.entity, from.column) && b.text == spell(l.to.entity, to.column) {
		l.on = append(l.on, semantic.JoinKey{Source: from.column, Target: to.column})
		return nil
	}
	if l.from.entity > l.to.entity { // so that the way back is the same join
		a, b = b, a
	}
	return []term{d.call("=", a, b)}
}

func (im *importer) makeJoins() {
	im.joins = map[string]string{}
	for _, j := range im.existing.Joins {
		im.record(j)
	}
	links := im.semanticLinks() // these come first, having better names
	narrowed := slices.DeleteFunc(slices.Clone(links), func(l *link) bool { return !l.isNarrowed })
	for _, l := range append(links, im.declaredLinks()...) {
		if l.target == nil && slices.ContainsFunc(narrowed, l.isPartOf) {
			continue
		}
		// Where a table has two entities, each gets one join: dbt's semantic
		// models lead to dbt's rows, and all else to the live ones.
		j, live := l.definition(), l.definition()
		live.Source, live.Target = cmp.Or(l.from.live, j.Source), cmp.Or(l.to.live, j.Target)
		if l.from.semantic != nil || l.from.live != "" {
			l.join = im.makeJoin(l, j)
		}
		if (l.from.semantic == nil || l.from.live != "") && l.where == "" {
			im.makeJoin(l, live)
		}
	}
}

// isPartOf reports whether the link is another without its partition or time, and so would
// match rows that dbt does not.
func (l *link) isPartOf(other *link) bool {
	return l.from == other.from && l.to == other.to && !slices.ContainsFunc(l.on, func(k semantic.JoinKey) bool { return !slices.Contains(other.on, k) })
}

// makeJoin returns the name of the join, which it proposes unless there is one like it.
func (im *importer) makeJoin(l *link, j *semantic.Join) string {
	if j.Source == j.Target && !slices.ContainsFunc(j.On, func(k semantic.JoinKey) bool { return k.Source != k.Target }) {
		return j.Source // each row meets itself
	}
	if name := im.joins[signature(j)]; name != "" {
		return name
	}
	role := cmp.Or(l.role, strings.TrimSuffix(strings.ToLower(l.on[0].Source), "_id"))
	if role == "id" || l.role == "" && len(l.on) > 1 {
		role = j.Target
	}
	wanted := []string{j.Source + "_" + role, j.Source + "_to_" + j.Target}
	if earlier := im.opts.ImportedJoin(wanted[1]); earlier != nil && signature(earlier) == signature(j) {
		wanted = wanted[1:] // it keeps its name, though a better may have come free
	}
	name := claim(im.taken, wanted...)
	j.Header = im.header(defs.Join, name, "", "From "+l.basis+" in dbt.")
	im.record(j)
	im.proposed.Joins = append(im.proposed.Joins, j)
	return name
}

// definition returns the link as a join with no name.
func (l *link) definition() *semantic.Join {
	j := &semantic.Join{Source: l.from.entity, Target: l.to.entity, On: l.on, Where: l.where, Default: l.isNarrowed && l.isDefault, Cardinality: semantic.ManyToMany}
	var sources, targets []string
	for _, k := range l.on {
		sources, targets = append(sources, k.Source), append(targets, k.Target)
	}
	switch fromOne, toOne := l.fromOne || l.from.uniqueOn(sources), l.toOne || l.to.uniqueOn(targets) || slices.Equal(l.to.apparentKey, targets); {
	case fromOne && toOne:
		j.Cardinality = semantic.OneToOne
	case fromOne:
		j.Cardinality = semantic.OneToMany
	case toOne:
		j.Cardinality = semantic.ManyToOne
	}
	return j
}

// record notes that a join links its columns. A self-join does so one way only.
func (im *importer) record(j *semantic.Join) {
	im.joins[signature(j)] = j.Name
	if j.Source != j.Target {
		back := &semantic.Join{Source: j.Target, Target: j.Source, Where: j.Where}
		for _, k := range j.On {
			back.On = append(back.On, semantic.JoinKey{Source: k.Target, Target: k.Source})
		}
		im.joins[signature(back)] = j.Name
	}
}

func signature(j *semantic.Join) string {
	on := slices.SortedFunc(slices.Values(j.On), func(a, b semantic.JoinKey) int { return cmp.Compare(a.Source, b.Source) })
	return fmt.Sprintf("%s %s %q %s", j.Source, j.Target, on, j.Where)
}
