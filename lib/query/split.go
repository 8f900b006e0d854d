package query

import (
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/serve/envelope"
)

// An addedGroup is one that a metric's split put in the request.
type addedGroup struct {
	at    int // in Plan.groups
	by    *measured
	split model.Field
}

// addSplits groups by each column across which a metric does not add up, such
// as its currency, unless the request keeps the values apart already.
func (p *Plan) addSplits() *envelope.Error {
	for _, m := range p.metrics {
		for _, split := range m.Splits {
			t, err := p.target(split.Ref.String(), envelope.UnknownGroupByColumn, policy.Group)
			if err != nil {
				return err
			}
			grouped := slices.ContainsFunc(p.groups, func(g model.Target) bool { return sameTarget(g, t) })
			pinned := slices.ContainsFunc(p.filters, func(f *columnFilter) bool { return sameTarget(f.target, t) && p.pins(f) })
			if !grouped && !pinned {
				p.added, p.groups = append(p.added, addedGroup{len(p.groups), m, split}), append(p.groups, t)
			}
		}
	}
	return nil
}

// pins reports whether a filter leaves its column one value.
func (p *Plan) pins(f *columnFilter) bool {
	values, _ := p.req.Filters[f.at].items()
	return f.op == semantic.Eq || f.op == semantic.IsNull || f.op == semantic.In && len(values) == 1
}

// checkSplits refuses what would mix those values all the same.
func (p *Plan) checkSplits() *envelope.Error {
	if err := p.checkSplitsAgree(); err != nil {
		return err
	}
	for _, r := range p.readings {
		m := r.metric
		for _, split := range m.Splits {
			same := func(f model.Field) bool { return f.Column == split.Column && slices.Equal(f.Path, split.Path) }
			pinned := false
			for i, f := range p.filters {
				pinned = pinned || same(m.filters[i]) && p.pins(f)
			}
			switch {
			case pinned:
			case !slices.ContainsFunc(m.groups, same):
				return listMetrics(invalid("%s is kept apart by %s, and via leads to another. Leave via out.", m.Name, split.Ref))
			case r.window.total:
				return describe(invalid("total() would add %s across values of %s. Filter that to one value.", m.Name, split.Ref), split.Entity)
			}
		}
	}
	return nil
}

// checkSplitsAgree refuses metrics whose rows would not line up. Grouped by a
// charge's currency and a refund's, euros would be set against yen.
func (p *Plan) checkSplitsAgree() *envelope.Error {
	covers := func(a, b *measured) bool {
		return !slices.ContainsFunc(b.Splits, func(s model.Field) bool {
			return !slices.ContainsFunc(a.Splits, func(t model.Field) bool { return s.Column == t.Column })
		})
	}
	for i, a := range p.metrics {
		for _, b := range p.metrics[:i] {
			if !covers(a, b) && !covers(b, a) {
				return listMetrics(invalid("%s is split by %s, and %s by %s, so their rows would not line up. Ask for each alone.",
					b.Name, strings.Join(semantic.Spell(b.Def.SplitBy), " and "), a.Name, strings.Join(semantic.Spell(a.Def.SplitBy), " and ")))
			}
		}
	}
	for _, a := range p.metrics {
		for _, g := range p.added {
			if !a.groups[g.at].Path.ToOne() {
				err := invalid("%s is split by %s, of which one %s can have several values or none. Ask for each metric alone, or group by that to count it under each.",
					g.by.Name, g.split.Ref, a.Anchor.Name)
				return p.retry(err, func(r *Request) { r.GroupBy = append(r.GroupBy, g.split.Ref.String()) })
			}
		}
	}
	return nil
}
