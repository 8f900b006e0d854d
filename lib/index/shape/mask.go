package shape

import "slices"

// Lookalikes gives, for each shape that ordinary numbers and codes can have by chance, the shape
// of those.
var Lookalikes = map[string]string{Card: LongNumber, NationalNumber: LongNumber, NationalCode: Code}

// Mask puts a [Placeholder] for each value of a column that has or holds a shape which wanted accepts,
// and returns those shapes. It replaces the whole value, since a name often stands beside an address.
// A value may be nil.
//
// The values are evidence about each other. One order number in ten passes the check of a card, so
// a match does not count where more values of its length fail that check than pass it.
func Mask(values []*string, wanted func(shape, value string) bool) (masked []string) {
	matches, seen := make([][]match, len(values)), tally{}
	for i, value := range values {
		if value == nil {
			continue
		}
		matches[i] = find(nil, *value)
		if isNationalNumber(*value) {
			matches[i] = append(matches[i], match{NationalNumber, 0, len(*value)})
		}
		seen.add(*value, matches[i])
	}
	for i, found := range matches {
		first := slices.IndexFunc(found, func(m match) bool { return wanted(m.shape, *values[i]) && !seen.isChance(m) })
		if first < 0 {
			continue
		}
		values[i] = new(Placeholder(found[first].shape))
		if !slices.Contains(masked, found[first].shape) {
			masked = append(masked, found[first].shape)
		}
	}
	return masked
}

// Placeholder returns what stands in place of a masked value.
func Placeholder(shape string) string { return "[" + shape + "]" }

// A tally holds the different texts that had each shape, by their length.
type tally map[sizedShape]map[string]bool

type sizedShape struct {
	shape  string
	length int
}

func (t tally) add(value string, matches []match) {
	for _, m := range matches {
		key := sizedShape{m.shape, m.end - m.start}
		if t[key] == nil {
			t[key] = map[string]bool{}
		}
		t[key][value[m.start:m.end]] = true
	}
}

// isChance reports whether the other values show a match to be a coincidence.
func (t tally) isChance(m match) bool {
	lookalike, ok := Lookalikes[m.shape]
	if !ok {
		return false
	}
	passed, all := len(t[sizedShape{m.shape, m.end - m.start}]), len(t[sizedShape{lookalike, m.end - m.start}])
	if m.shape == NationalNumber { // up to a third of all numbers pass the check of some country
		const enough = 8
		return passed < enough || passed*10 < all*9
	}
	return passed*2 < all
}
