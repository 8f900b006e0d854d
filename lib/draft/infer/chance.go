package infer

import (
	"fmt"
	"slices"

	"sb/lib/catalog/joinguess"
	"sb/lib/catalog/names"
)

// This file weighs small numbers, which fit most tables by chance.

// spans reports whether the numbers reach into the upper half of the target's.
func (f Fit) spans() bool {
	return f.Found > 1 && f.below > 0 && f.above <= f.below && f.above < maxRanked
}

// isLowEnd reports whether the numbers look like the codes of an application's own list.
func (f Fit) isLowEnd() bool {
	const mostCodes = 20
	return f.below <= mostCodes && f.above > 9*f.below
}

// mayBeCodes reports whether the name leaves room for that, as status_id does beside a table of statuses.
func (p *proposal) mayBeCodes() bool {
	if p.evidence == joinguess.SelfRole || p.TypeColumn != "" || p.isObserved {
		return false
	}
	return p.strength < joinguess.Plain || names.Joins().GenericNouns[names.KeyStem(p.On[len(p.On)-1].Source).Last()]
}

// reachesEnd reports whether the numbers run to the last tenth of the target's.
func (f Fit) reachesEnd() bool { return f.Found > 1 && f.below > 0 && f.above*9 <= f.below }

// fillsLowEnd reports whether many rows have most of the lowest third of the target's numbers, or of
// less, and no other. Rows of only some types, and rows that refer to their own table, may well do so.
// And a column that has the very name of the key is believed.
func (f *finder) fillsLowEnd(p *proposal) bool {
	const fewestRows = 50
	fit, key := p.Fit, p.On[len(p.On)-1]
	isSameName := f.names.NameOf(p.From, p.From.Column(key.Source)) == f.names.NameOf(p.To, p.To.Column(key.Target))
	isFairSample := p.From.RowEstimate > 0 && !p.From.IsView() || fit.rows < sampleRows
	return isFairSample && !isSameName && p.From != p.To && p.TypeColumn == "" && !p.isObserved &&
		fit.rows >= fewestRows && fit.below > 0 && fit.above >= 2*fit.below && 2*fit.values >= fit.below
}

// isToCalendar reports whether the values are days of a calendar table, written as numbers.
func (f *finder) isToCalendar(p *proposal) bool {
	return p.Fit.holds() && p.Fit.dates >= fewestDistinctive && p.Fit.dates*100 >= p.Fit.Found*minMatch && f.names.IsCalendar(p.To)
}

// restsOnSmallNumbers reports whether only a name tells a proposal from chance.
func (f *finder) restsOnSmallNumbers(p *proposal) bool {
	return p.Fit.holds() && !p.isObserved && p.Fit.lettered == 0 && p.Fit.distinctive < fewestDistinctive && !f.isToCalendar(p)
}

// contesting returns the weaker proposals that the best one's name does not outweigh. A namesake contests
// unless the numbers run to the end of the best target and not of its own. Any other with a fair name
// does if it is the other way round.
func (f *finder) contesting(best *proposal, standing []*proposal) []*proposal {
	const fewestValues = 10
	return slices.DeleteFunc(slices.Clone(standing), func(p *proposal) bool {
		if p == best || !f.restsOnSmallNumbers(best) || !p.Fit.holds() || p.To == best.To {
			return true
		}
		if p.isNamesake {
			return best.Fit.reachesEnd() && !p.Fit.reachesEnd() || isDeclared(p.To, p.On[len(p.On)-1].Target)
		}
		endsTogether := p.Fit.Found >= fewestValues && p.Fit.below > 0 && p.Fit.above == 0
		return p.strength == joinguess.Faint || !endsTogether || best.Fit.above <= best.Fit.below || f.extends(p, best)
	})
}

// weaknessOf says what leaves room for a settled join to be false, or is "".
func (f *finder) weaknessOf(p *proposal) string {
	key := p.On[len(p.On)-1]
	switch fit := p.Fit; {
	case !f.restsOnSmallNumbers(p) || p.From == p.To || p.TypeColumn != "":
		return ""
	case fit.below > 0 && fit.above > fit.below:
		return "Its small numbers are all in the lower half of the target's."
	case p.strength < joinguess.Plain:
		return "Small numbers fit most tables, and the name does not say which is meant."
	case p.From.Column(key.Source).BaseType != p.To.Column(key.Target).BaseType:
		return fmt.Sprintf("Small numbers fit most tables, and it is %s where the key is %s.", p.From.Column(key.Source).DataType, p.To.Column(key.Target).DataType)
	}
	return ""
}
