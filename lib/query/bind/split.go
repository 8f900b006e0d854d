package bind

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// looseSplits returns the fields across whose values a measure does not add up, such as its
// currency, less those of which the request leaves one value.
func (c *call) looseSplits(m *Measure) []*model.Field {
	where := expr.AllOf(m.View.Where, m.Filter)
	return slices.DeleteFunc(slices.Clone(m.Splits()), func(f *model.Field) bool { return expr.Pins(where, c.Model.Value(f)) || reachesNone(where, f) })
}

// reachesNone reports whether a condition keeps only rows that reach no value of a field.
func reachesNone(where expr.Expr, f *model.Field) bool {
	return slices.ContainsFunc(expr.Conjuncts(where), func(condition expr.Expr) bool {
		not := expr.CallOf(condition, expr.Not)
		if not == nil {
			return false
		}
		test, ok := not.Args[0].(*model.Exists)
		return ok && slices.Equal(test.Back.Reversed(), f.Path) && expr.IsNotNull(test.Where, f.Entity.Field(f.Column))
	})
}

// groupOf returns the place of a field among a view's groups, or -1.
func (v *View) groupOf(f *model.Field) int {
	at := -1
	for i, g := range v.Groups {
		if group := model.FieldIn(g); group != nil && group.Is(f) && (at < 0 || group.Ref == f.Ref) {
			at = i
		}
	}
	return at
}

// addSplits groups by each split that the request does not keep apart already. Where a later
// stage may add up a group, that goes for the group's splits too.
func (c *call) addSplits(s *stageBinder) (err error) {
	for _, m := range c.q.Measures {
		if m.splitKeys, err = c.splitKeys(s, m, m.Name, c.looseSplits(m)); err != nil {
			return err
		}
	}
	for _, k := range s.stage.Keys {
		k.facts = expr.FactsOf(k.Value)
		splits := model.SplitsOf(k.Value)
		k.facts.Splits = nil
		if len(c.stages) == 1 {
			continue
		}
		splits = slices.DeleteFunc(splits, func(f *model.Field) bool { return expr.Pins(c.firstView().Where, c.Model.Value(f)) })
		if k.facts.Splits, err = c.splitKeys(s, c.q.Measures[0], cmp.Or(columnName(k), "A group"), splits); err != nil {
			return err
		}
	}
	return nil
}

// splitKeys returns the keys of some fields of a measure's view, adding those that are missing.
func (c *call) splitKeys(s *stageBinder, m *Measure, of string, splits []*model.Field) (keys []expr.Expr, err error) {
	for _, split := range splits {
		// The columns of get_metric go by their number, so there it matters by which name.
		if i := m.View.groupOf(split); i >= 0 && (s.groupName == nil || model.FieldIn(m.View.Groups[i]).Ref == split.Ref) {
			keys = append(keys, s.stage.Keys[i])
			continue
		}
		byName, err := m.View.scope.Field(split.Name())
		if (err != nil || !byName.Is(split)) && (m.Metric != nil || len(c.usedViews()) > 1) {
			return nil, request.Invalid("%s is kept apart by %s, and via or a join's name leads to another. Leave via out, or ask for it alone.", of, split.Ref)
		}
		k, err := c.addGroup(m.View, split, func(v *View, err error) error {
			if e, ok := errors.AsType[*model.RouteError](err); ok && len(e.Choices) == 0 {
				return request.Errorf(envelope.UnreachableEntity, "%s is split by %s, which %s cannot reach. Ask for each alone.", of, split.Ref, c.nameOf(v))
			}
			return c.viewFault(v, source{}, err)
		})
		if err != nil {
			return nil, err
		}
		s.addSplit(of, split.Ref.String(), split.Column.Name, k)
		keys = append(keys, k)
	}
	return keys, nil
}

// checkSplits refuses what would mix those values all the same.
func (c *call) checkSplits() error {
	if err := c.checkSplitsAgree(); err != nil {
		return err
	}
	for _, r := range c.q.Readings {
		m := r.Measure
		for _, split := range c.looseSplits(m) {
			if !r.Window.Keeps(m.View.groupOf(split)) && !expr.Pins(m.Where, c.Model.Value(split)) {
				return request.Invalid("total() would add %s across values of %s. Filter that to one value, or keep it, as in total(m, %[2]s).", m.Name, split.Ref).About(split.Entity.Name)
			}
		}
	}
	return nil
}

// checkSplitsAgree refuses figures whose rows would not line up. Grouped by a charge's
// currency and a refund's, euros would be set against yen.
func (c *call) checkSplitsAgree() error {
	splitsOf := func(m *Measure) []*model.Field {
		return slices.DeleteFunc(slices.Clone(m.Splits()), func(f *model.Field) bool { return expr.Pins(m.Filter, c.Model.Value(f)) })
	}
	covers := func(a, b *Measure) bool {
		return !slices.ContainsFunc(splitsOf(b), func(s *model.Field) bool {
			return !slices.ContainsFunc(splitsOf(a), func(t *model.Field) bool { return s.Column == t.Column })
		})
	}
	for i, a := range c.q.Measures {
		for _, b := range c.q.Measures[:i] {
			if !covers(a, b) && !covers(b, a) {
				return request.Invalid("%s is split by %s, and %s by %s, so their rows would not line up. Ask for each alone.", b.Name, spellFields(splitsOf(b)), a.Name, spellFields(splitsOf(a)))
			}
		}
	}
	st := c.q.First()
	for _, m := range c.q.Measures {
		for _, s := range st.Splits {
			if f := model.FieldIn(m.View.Groups[slices.Index(st.Keys, s.Key)]); !f.Path[f.Path.Shared(m.At):].ToOne() {
				err := request.Invalid("%s is split by %s, of which one %s can have several values or none. Ask for each metric alone, or group by that to count it under each.", s.Of, s.By, m.Anchor.Name)
				return err.MendMetric(func(r *request.GetMetric) { r.GroupBy = append(r.GroupBy, s.By) }).
					MendQuery(func(r *request.Query) { r.Select = append([]string{s.By}, r.Select...) })
			}
		}
	}
	return nil
}

func spellFields(fields []*model.Field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Ref.String()
	}
	return strings.Join(names, " and ")
}
