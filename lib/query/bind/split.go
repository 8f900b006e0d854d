package bind

import (
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// A Split is a group that a metric's split_by has added to a request.
type Split struct {
	By    *Measure
	Field *model.Field

	group int // its place among the groups
}

// addSplits groups by each column across which a metric does not add up, such as its
// currency, unless the request keeps the values apart already.
func (n *resolved) addSplits() error {
	for _, m := range n.measures {
		for _, split := range m.Splits {
			t, err := n.target(split.Ref.String(), envelope.UnknownGroupByColumn, policy.Group)
			if err != nil {
				return err
			}
			oneValue := slices.ContainsFunc(n.columnFilters(), func(i int) bool {
				return sameTarget(n.filters[i].target, t) && n.req.Filters[i].LeavesOneValue()
			})
			if !n.isGroup(t) && !oneValue {
				n.splits, n.groups = append(n.splits, Split{m, split, len(n.groups)}), append(n.groups, t)
			}
		}
	}
	return nil
}

// checkSplits refuses what would mix those values all the same.
func (n *resolved) checkSplits() error {
	if err := n.checkSplitsAgree(); err != nil {
		return err
	}
	for _, r := range n.readings {
		m := r.Measure
		for _, split := range m.Splits {
			oneValue := false
			for k, i := range n.columnFilters() {
				oneValue = oneValue || m.filtered[k].Is(split) && n.req.Filters[i].LeavesOneValue()
			}
			switch {
			case oneValue:
			case !slices.ContainsFunc(m.Groups, split.Is):
				return request.Invalid("%s is kept apart by %s, and via leads to another. Leave via out.", m.Name, split.Ref)
			case r.Window.Total:
				return request.Invalid("total() would add %s across values of %s. Filter that to one value.", m.Name, split.Ref).About(split.Entity.Name)
			}
		}
	}
	return nil
}

// checkSplitsAgree refuses metrics whose rows would not line up. Grouped by a charge's
// currency and a refund's, euros would be set against yen.
func (n *resolved) checkSplitsAgree() error {
	covers := func(a, b *Measure) bool {
		return !slices.ContainsFunc(b.Splits, func(s *model.Field) bool {
			return !slices.ContainsFunc(a.Splits, func(t *model.Field) bool { return s.Column == t.Column })
		})
	}
	for i, a := range n.measures {
		for _, b := range n.measures[:i] {
			if !covers(a, b) && !covers(b, a) {
				return request.Invalid("%s is split by %s, and %s by %s, so their rows would not line up. Ask for each alone.",
					b.Name, strings.Join(semantic.Spell(b.Def.SplitBy), " and "), a.Name, strings.Join(semantic.Spell(a.Def.SplitBy), " and "))
			}
		}
	}
	for _, m := range n.measures {
		for _, s := range n.splits {
			if !m.Groups[s.group].Path.ToOne() {
				return request.Invalid("%s is split by %s, of which one %s can have several values or none. Ask for each metric alone, or group by that to count it under each.",
					s.By.Name, s.Field.Ref, m.Anchor.Name).MendedBy(func(r *request.GetMetric) { r.GroupBy = append(r.GroupBy, s.Field.Ref.String()) })
			}
		}
	}
	return nil
}
