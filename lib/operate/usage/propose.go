package usage

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
	"sb/lib/serve/envelope"
)

// proposals returns the changes that the failures point to, those with the most first.
func (s *suggester) proposals(failures []failure) (changes []change) {
	waiting, _ := defs.Read(filepath.Join(s.Dir, defs.SuggestedDir)) // there may be no drafts
	joins := joinsOfForeignKeys(s.now.Model)
	if waiting != nil {
		joins = append(joins, waiting.Joins...)
	}
	var all []change
	for _, f := range failures {
		if f.ErrorKind.Value == envelope.UnreachableEntity {
			all = append(all, s.missingJoins(f, joins)...)
		} else if f.retry != nil {
			all = append(append(all, s.missingNames(f)...), s.missingDefaults(f)...)
		}
	}
	groups := largestFirst(groupBy(all, func(c change) string { return c.what }), min(minProposals, s.MinCalls))
	for _, same := range groups[:min(len(groups), maxChanges)] {
		changes = append(changes, same[0])
	}
	return changes
}

// missingNames proposes that a name which the retry dropped means what the retry put in its place.
func (s *suggester) missingNames(f failure) (changes []change) {
	asked, retried := f.names(), f.retry.names()
	own := s.now.partsOf(*f.retry)
	dropped, added := without(asked, retried), without(retried, asked)
	if len(dropped) != 1 || dropped[0].Star {
		return nil
	}
	name, entity := dropped[0].Parts[len(dropped[0].Parts)-1], entityOf(s.now.Model, dropped[0])
	isMetric, what := len(dropped[0].Parts) == 1, fmt.Sprintf("asked for %s, and then ", dropped[0])
	switch {
	case isMetric && s.now.Model.Metrics.Get(name) != nil:
	case isMetric && len(own.figures) == 1 && own.figures[0].sql != "":
		// The conditions that the retry added are part of what it took the name to mean.
		conditions := slices.DeleteFunc(own.conditions, func(c part) bool {
			return !slices.ContainsFunc(added, func(n *syntax.Name) bool { return strings.Contains(c.text, n.String()) })
		})
		formula, where := own.figures[0].text, joinConditions(conditions)
		if !slices.ContainsFunc(conditions, func(c part) bool { return c.sql == "" || c.isPeriod }) {
			changes = append(changes, addMetric(name, formula, where, what+"computed "+withCondition(formula, where)))
		}
	case len(added) != 1 || added[0].Star:
	case isMetric && s.now.Model.Metrics.Get(syntax.Word(added[0])) != nil:
		changes = append(changes, addMetric(name, added[0].String(), "", what+"for "+added[0].String()))
	case entity != nil:
		changes = append(changes, addColumn(entity.Name, name, added[0].String(), what+"for "+added[0].String()))
	}
	return changes
}

func without(names, others []*syntax.Name) []*syntax.Name {
	return slices.DeleteFunc(slices.Clone(names), func(n *syntax.Name) bool { return slices.ContainsFunc(others, sameName(n)) })
}

// missingDefaults proposes that the path or the time column which the retry chose be the usual one.
func (s *suggester) missingDefaults(f failure) (changes []change) {
	chosen := f.retry.outline().Options
	switch f.ErrorKind.Value {
	case envelope.AmbiguousPath, envelope.AmbiguousJoin:
		for _, name := range chosen.Via {
			if j := s.now.Model.Joins.Get(name); j != nil {
				changes = append(changes, editJoin(j.Name, "had to choose a path, and then chose "+j.Name, func(j *semantic.Join) { j.Default = true }))
			}
		}
	case envelope.AmbiguousTimeDimension:
		ref, _ := semantic.ParseRef(chosen.TimeDimension) // with none, there is no such entity
		if e := s.now.Model.Entities.Get(ref.Owner); e != nil && e.Def.Time == "" {
			changes = append(changes, editEntity(e.Name, "had to choose a time column, and then chose "+ref.String(), func(e *semantic.Entity) { e.Time = ref.Column }))
		}
	}
	return changes
}

// missingJoins proposes those of some joins that would link an entity which the call names to one that it cannot reach.
func (s *suggester) missingJoins(f failure, joins []*semantic.Join) (changes []change) {
	m, named := s.now.Model, map[string]bool{}
	for _, name := range f.names() {
		if e := entityOf(m, name); e != nil {
			named[e.Name] = true
		}
	}
	for _, j := range joins {
		source, target := m.Entities.Get(j.Source), m.Entities.Get(j.Target)
		if (named[j.Source] || named[j.Target]) && source != nil && target != nil && !source.Reaches(target, false) && m.Joins.Get(j.Name) == nil {
			changes = append(changes, addJoin(j, fmt.Sprintf("needed a path between %s and %s, such as %s", j.Source, j.Target, j.Name)))
		}
	}
	return changes
}

// joinsOfForeignKeys returns a join for each key that is the only one between its two tables.
func joinsOfForeignKeys(m *model.Model) (joins []*semantic.Join) {
	for _, source := range m.Entities.All {
		if source.Table == nil {
			continue
		}
		for _, keys := range groupBy(source.Table.ForeignKeys, func(k catalog.ForeignKey) string { return k.Target.String() }) {
			for _, target := range m.EntitiesOf(m.Catalog.Table(keys[0].Target)) {
				j := &semantic.Join{Header: header(source.Name + "_" + target.Name), Source: source.Name, Target: target.Name, Cardinality: semantic.ManyToOne}
				j.Inference = semantic.FromConstraint
				for i, column := range keys[0].Columns {
					j.On = append(j.On, semantic.JoinKey{Source: column, Target: keys[0].TargetColumns[i]})
				}
				if len(keys) == 1 {
					joins = append(joins, j)
				}
			}
		}
	}
	return joins
}
