package oracle

import (
	"math"
	"slices"
	"strings"
)

// A fold is an aggregate function with its arguments.
type fold struct {
	function string
	distinct bool
	// fraction is that of a percentile.
	fraction string
	argument *term
	// order is that of first, last and string_agg.
	order []ordering
}

// A sample is what one row gives to a fold: its argument, and then the keys of its order.
type sample []value

func (f fold) terms() []*term { return append([]*term{f.argument}, termsOf(f.order)...) }

func (f fold) valueType() valueType {
	t := f.argument.valueType
	switch f.function {
	case "count":
		return wholeNumber
	case "avg", "var_pop", "variance":
		return valueType{kind: numberKind, double: t.double, rounded: true}
	case "median", "percentile":
		return quotient
	case "string_agg":
		return t.asText()
	}
	return t
}

// facts returns those of the result, which adds up again.
func (f fold) facts() facts {
	return facts{isSplit: f.function != "count" && factsOf(f.valueType(), f.argument).isSplit}
}

// of folds the samples of some rows.
func (f fold) of(samples []sample) value {
	switch f.function {
	case "first", "last":
		return f.firstOf(samples)
	case "string_agg":
		samples = each(samples, func(s sample) sample { return append(sample{f.valueType().hold(asText(s[0]))}, s[1:]...) })
		f.sort(samples)
	}
	values := keep(each(samples, func(s sample) value { return s[0] }), func(v value) bool { return v != nil })
	if f.distinct {
		slices.SortStableFunc(values, compare)
		values = slices.CompactFunc(values, equal)
	}
	switch {
	case f.function == "count":
		return integer(len(values))
	case f.function == "sum":
		return total(values)
	case len(values) == 0:
		return nil
	}
	return anySpelling(f.ofSome(values))
}

// ofSome folds one value or more, of which none is NULL.
func (f fold) ofSome(values []value) value {
	switch f.function {
	case "avg":
		return arithmetic('/', total(values), integer(len(values)))
	case "var_pop":
		return variance(values, len(values))
	case "variance":
		return variance(values, len(values)-1)
	case "string_agg":
		return f.valueType().hold(strings.Join(each(values, func(v value) string { return spell(v, textKind) }), "-"))
	case "mode":
		slices.SortFunc(values, compare)
		count := func(v value) int { return len(keep(values, func(o value) bool { return equal(o, v) })) }
		return slices.MaxFunc(values, func(a, b value) int { return count(a) - count(b) })
	}
	slices.SortFunc(values, func(a, b value) int {
		if a, ok := a.(number); ok {
			return a.Cmp(b.(number).Rat) // near ties give near results
		}
		return compare(a, b)
	})
	switch f.function {
	case "min", "bool_and":
		return widened(values[0], values)
	case "max", "bool_or":
		return widened(values[len(values)-1], values)
	case "median":
		return interpolate(values, parseNumber("0.5"))
	case "percentile_disc":
		return widened(values[max(int(math.Ceil(parseNumber(f.fraction).size()*float64(len(values)))), 1)-1], values)
	}
	return interpolate(values, parseNumber(f.fraction))
}

// widened returns one of some values with the slack of those that may be taken in its place.
func widened(v value, among []value) value {
	n, ok := v.(number)
	if !ok {
		return v
	}
	for _, other := range among {
		if other := other.(number); other.slack > 0 && distance(n, other) <= 2*(n.slack+other.slack) {
			n.slack, n.rounded = max(n.slack, other.slack), true
		}
	}
	return n
}

// sort puts samples in the fold's order, where ties go by the value. For last, all is turned round but the NULLs.
func (f fold) sort(samples []sample) {
	orders := append(slices.Clone(f.order), ordering{})
	for i := range orders {
		orders[i].descending = orders[i].descending != (f.function == "last")
	}
	slices.SortFunc(samples, func(a, b sample) int {
		return compareBy(orders, slices.Concat(a[1:], a[:1]), slices.Concat(b[1:], b[:1]))
	})
}

func (f fold) firstOf(samples []sample) value {
	if len(samples) == 0 {
		return nil
	}
	f.sort(samples)
	return anySpelling(samples[0][0])
}

func total(values []value) value {
	var sum value = integer(0)
	for _, v := range values {
		sum = arithmetic('+', sum, v)
	}
	return sum
}

// variance divides the squared distances of exact numbers from their mean.
func variance(values []value, divisor int) value {
	n, sum := integer(len(values)), total(values)
	squares := total(each(values, func(v value) value { return arithmetic('*', v, v) }))
	return arithmetic('/', arithmetic('-', arithmetic('*', n, squares), arithmetic('*', sum, sum)), integer(len(values)*divisor))
}

func interpolate(sorted []value, percentile number) value {
	rank := arithmetic('*', percentile, integer(len(sorted)-1)).(number)
	below := int(rank.size())
	lo, hi := sorted[below].(number).asDouble(), sorted[min(below+1, len(sorted)-1)].(number).asDouble()
	share := arithmetic('-', rank, integer(below)).(number)
	result := arithmetic('+', lo, arithmetic('*', share, arithmetic('-', hi, lo))).(number)
	result.slack *= 5                   // it has 15 digits, where a double has 16
	if percentile.blurred().slack > 0 { // so the rank itself is inexact
		result.slack += 1e-14 * distance(sorted[0].(number), sorted[len(sorted)-1].(number))
	}
	return result
}

// An ordering is one key of a sort.
type ordering struct {
	term                   *term
	descending, nullsFirst bool
}

func (o ordering) String() string {
	text := o.term.text
	if o.descending {
		text += " desc"
	}
	if o.nullsFirst {
		text += " nulls first"
	}
	return text
}

func termsOf(orders []ordering) []*term {
	return each(orders, func(o ordering) *term { return o.term })
}

// compareBy orders two lists of values. Any past the last of the orders go upwards.
func compareBy(orders []ordering, a, b []value) int {
	for i := range a {
		var o ordering
		if i < len(orders) {
			o = orders[i]
		}
		c := order(a[i], b[i], o.descending)
		if o.nullsFirst && (a[i] == nil || b[i] == nil) {
			c = -c
		}
		if c != 0 {
			return c
		}
	}
	return 0
}
