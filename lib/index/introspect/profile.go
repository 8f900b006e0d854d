package introspect

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sb/lib/catalog"
	"sb/lib/index/shape"
)

// minDigits is the least that a number needs to identify anybody.
const minDigits = 7

// profile sums up a sample. This is as far as any value gets.
func (rel *relation) profile(rows []row) {
	if len(rows) == 0 {
		return
	}
	counts := make(map[string]int, len(rows))
	for i, c := range rel.grantedColumns {
		clear(counts)
		p := &catalog.Profile{Sampled: len(rows)}
		for _, values := range rows {
			if values[i] == nil {
				p.Nulls++
			} else {
				counts[*values[i]]++
			}
		}
		p.Distinct = len(counts)

		// Many applications write '' for NULL, which would water down the rest.
		p.Blanks = counts[""]
		filled := p.Sampled - p.Nulls - p.Blanks
		delete(counts, "")
		if filled > 0 && c.Class() == catalog.Text {
			measure(p, counts, filled)
		}
		if c.Class().IsTime() {
			findStandIns(p, counts)
		}
		if c.Class().IsNumber() {
			p.Fractions = areFractions(counts)
			maps.DeleteFunc(counts, func(value string, _ int) bool { return len(value) < minDigits })
		}
		if rel.mayHaveShape(c) {
			p.Shapes = shares(counts, filled)
		}
		c.Profile = p
	}
}

func measure(p *catalog.Profile, counts map[string]int, total int) {
	var characters, words int
	for value, n := range counts {
		length := utf8.RuneCountInString(value)
		p.MaxLength, characters = max(p.MaxLength, length), characters+n*length
		for range strings.FieldsSeq(value) {
			words += n
		}
	}
	p.MeanLength, p.MeanWords = ratio(characters, total, 10), ratio(words, total, 10)
}

func areFractions(counts map[string]int) (between bool) {
	for value := range counts {
		x, err := strconv.ParseFloat(value, 64)
		if err != nil || !(0 <= x && x <= 1) {
			return false
		}
		between = between || 0 < x && x < 1
	}
	return between
}

// findStandIns compares times as ISO text, in which -infinity and infinity sort well too.
func findStandIns(p *catalog.Profile, counts map[string]int) {
	for value := range counts {
		epoch := "1969-12-31" <= value && value < "1970-01-02" // in any zone
		p.Ancient, p.Distant = p.Ancient || epoch || value < "1901", p.Distant || value >= "2099"
	}
}

func shares(counts map[string]int, total int) map[string]float64 {
	found := map[string]int{}
	for value, n := range counts {
		for _, name := range shape.Of(value) {
			found[name] += n
		}
	}
	if len(found) == 0 {
		return nil
	}
	shares := make(map[string]float64, len(found))
	for name, n := range found {
		shares[name] = ratio(n, total, 1000)
	}
	return shares
}

func ratio(n, total int, precision float64) float64 {
	return math.Round(float64(n)/float64(total)*precision) / precision
}

// mayHaveShape leaves out the types that cannot hold text or a long number,
// and numeric keys, which pass checksums by chance.
func (rel *relation) mayHaveShape(c *catalog.Column) bool {
	switch c.ElementClass() {
	case catalog.Text, catalog.JSON, catalog.Other:
		return true
	case catalog.Integer, catalog.Decimal:
		refers := func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, c.Name) }
		return !c.Array && !slices.Contains(rel.PrimaryKey(), c.Name) && !slices.ContainsFunc(rel.ForeignKeys, refers)
	}
	return false
}
