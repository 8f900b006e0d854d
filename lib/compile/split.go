package compile

import (
	"slices"

	"sb/lib/envelope"
	"sb/lib/model"
	"sb/lib/pii"
	"sb/lib/semantic"
)

// addSplits groups by each column across which a metric does not add up, such
// as its currency, unless the request keeps the values apart already.
func (p *Plan) addSplits() *envelope.Error {
	for _, m := range p.metrics {
		for _, split := range m.Splits {
			t, err := p.target(split.Ref.String(), envelope.UnknownGroupByColumn, pii.Group)
			if err != nil {
				return err
			}
			grouped := slices.ContainsFunc(p.groups, func(g model.Target) bool { return sameTarget(g, t) })
			pinned := slices.ContainsFunc(p.filters, func(f *columnFilter) bool { return sameTarget(f.target, t) && p.pins(f) })
			if !grouped && !pinned {
				p.groups = append(p.groups, t)
				p.splitNotes.add("%s does not add up across values of %s, so it is grouped by that too. Do not add those rows together.", m.Name, split.Ref)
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
