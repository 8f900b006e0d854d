package rewrite

import (
	"math"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// hoursOfData is a guess at how long a table's times stretch.
const hoursOfData = 3 * 365 * 24

// distinctValues estimates how many values an expression has, or is infinite. It goes by each
// column's profile, if they repeat there, and else by the rows that the column is a key of.
func distinctValues(e expr.Expr) float64 {
	if apart := e.Type().HoursApart; apart > 0 {
		return hoursOfData / float64(apart)
	}
	values := 1.0
	for _, c := range expr.All[*plan.Column](e) {
		if c.Stored == nil {
			return math.Inf(1)
		}
		if p := c.Stored.Profile; p != nil && p.Distinct > 0 && p.Distinct*2 <= p.Sampled {
			values *= float64(p.Distinct)
		} else {
			values *= rowsOfKey(c)
		}
	}
	return values
}

// groupValues is like [distinctValues], and also guesses at a column whose values seldom repeat in its
// sample: among d values, n rows have about n²/2d repeats.
func groupValues(e expr.Expr) float64 {
	values := distinctValues(e)
	if c, ok := expr.Unwrapped(e).(*plan.Column); ok && c.Stored != nil && c.Stored.Profile != nil && math.IsInf(values, 1) {
		n := float64(c.Stored.Profile.Filled())
		return min(n*n/2/max(n-float64(c.Stored.Profile.Distinct), 1), float64(c.Scan.Entity.Table.RowEstimate))
	}
	return values
}

// rowsOfKey returns the size of the table whose rows a stored column tells apart, or is infinite.
func rowsOfKey(c *plan.Column) float64 {
	e := c.Scan.Entity
	if e.Table.UniqueOn([]string{c.Name}) != nil && e.Table.RowEstimate > 0 {
		return float64(e.Table.RowEstimate)
	}
	for _, h := range e.Hops {
		if h.ToOne && len(h.Keys) == 1 && h.Keys[0].From == c.Stored && h.To.Table.RowEstimate > 0 {
			return float64(h.To.Table.RowEstimate)
		}
	}
	return math.Inf(1)
}
