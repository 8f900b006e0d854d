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

// profile sums up the ith column of a sample. This is as far as any value gets.
func (rel *relation) profile(c *catalog.Column, rows []row, i int) {
	counts := make(map[string]int, len(rows))
	var documents []string
	for _, values := range rows {
		if values[i] == nil {
			continue
		}
		counts[*values[i]]++
		if holdsJSON(c) && c.Lineage == nil { // a derived column's keys are judged at its source
			documents = append(documents, *values[i])
		}
	}
	c.Profile, c.Unsampled = summarize(counts, len(rows), c.Class(), rel.mayHaveShape(c)), ""
	c.Keys = constantKeys(documents, len(rows))
	if isPrintedWhole(c) && c.Profile.Blanks > 0 && c.Profile.Filled() == 0 {
		rel.markUnsampled([]*catalog.Column{c}, catalog.SampleTooLarge)
	}
}

// summarize makes a profile from how often each value occurs in so many rows. It
// uses up counts.
func summarize(counts map[string]int, sampled int, class catalog.Class, withShapes bool) *catalog.Profile {
	p := &catalog.Profile{Sampled: sampled, Nulls: sampled, Distinct: len(counts)}
	for _, n := range counts {
		p.Nulls -= n
	}
	// Many applications write '' for NULL, which would water down the rest.
	p.Blanks = counts[""]
	delete(counts, "")
	if p.Filled() > 0 && class == catalog.Text {
		measure(p, counts, p.Filled())
	}
	if class.IsTime() {
		findStandIns(p, counts)
	}
	if class == catalog.Text || class == catalog.Enum {
		p.Currencies, p.Outflows = areCurrencies(counts), haveOutflows(counts)
	}
	if class.IsNumber() {
		p.Fractions, p.Negatives = areFractions(counts), haveNegatives(counts)
		maps.DeleteFunc(counts, func(value string, _ int) bool { return len(value) < minDigits })
	}
	if withShapes {
		p.Shapes = shares(counts, p.Filled())
	}
	return p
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

// haveNegatives also knows the parentheses in which some locales print money.
func haveNegatives(counts map[string]int) bool {
	for value := range counts {
		if strings.HasPrefix(value, "-") || strings.HasPrefix(value, "(") {
			return true
		}
	}
	return false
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
