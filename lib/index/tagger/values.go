package tagger

import (
	"math"
	"strings"

	"sb/lib/catalog"
	"sb/lib/index/shape"
)

// byValues judges the column by its profile, given the tag that it has so far.
func (c *column) byValues(sofar catalog.Tag) (tag catalog.Tag) {
	if c.form != textForm && c.form != numberForm && c.form != enumForm {
		return tag
	}
	// A city may look like a person's name. No other free column has that excuse.
	unexplained := !sofar.Sensitivity.AtLeast(catalog.Confidential) && sofar.Categories&(catalog.Contact|catalog.Location) == 0
	if c.Profile.Filled() > 0 && len(c.Profile.Shapes) > 0 {
		for _, r := range c.shapes {
			if (!r.Unsure || sofar.Categories == 0 || unexplained) && c.hasShape(r) {
				tag = tag.Join(r.because("sampled values hold"))
			}
		}
	}
	switch {
	case !unexplained || tag.Sensitivity != "" || c.form != textForm:
		return tag
	case c.holdsProse():
		return catalog.Tag{Sensitivity: catalog.PII, Reason: "sampled values are free text"}
	case c.differsForEachPerson():
		return catalog.Tag{Sensitivity: catalog.PII, Reason: "it is text that differs from person to person"}
	}
	return tag
}

func (c *column) hasShape(r *rule) bool {
	p := c.Profile
	if r.unless.hasAny(c.subject()) || r.Reference && (c.keyed || c.namedAsKey()) || r.Address && c.isBusinessAddress() {
		return false
	}
	seen, share, whole := false, 0.0, 1.0
	for _, name := range r.Names {
		part, ok := p.Shapes[name] // which may be rounded to 0
		seen, share = seen || ok, share+part
	}
	if r.Among != "" {
		whole = p.Shapes[r.Among]
	}
	values := min(p.Distinct, int(math.Round(share*float64(c.Profile.Filled()))))
	if p.Filled() <= r.Distinct { // so small a sample has no room for a value of another shape
		values++
	}
	return seen && share >= r.Share*whole && values >= r.Distinct
}

// hasFractions reports whether the type is one for amounts: a number that identifies has none.
func (c *column) hasFractions() bool {
	_, scale, _ := strings.Cut(c.DataType, ",")
	return c.baseType == "money" || c.baseType == "numeric" && scale != "" && scale != "0)"
}

// holdsCodes reports whether the sample shows a short list of short values that
// recur: what a program writes, and not a person.
func (c *column) holdsCodes() bool {
	p, n := c.Profile, c.Profile.Filled()
	if n == 0 {
		return false
	}
	short := p.MeanWords < 4 && (p.Distinct <= 20 && p.MaxLength <= 60 || p.Distinct <= 100 && p.MaxLength <= 30)
	return short && (n >= 5*p.Distinct || p.MeanWords == 1 && n > p.Distinct)
}

// holdsProse reports whether the values are long, varied and of many words.
func (c *column) holdsProse() bool {
	if c.Profile.Filled() == 0 || c.holdsCodes() || c.name.trim(wrapper).last().is(c.title) {
		return false
	}
	return c.Profile.Shapes[shape.Prose] >= 0.05 || c.Profile.MeanWords >= 8
}

// differsForEachPerson reports whether nearly every person in a table of people has a
// value of their own. Whatever it is, it identifies them; it can still be
// counted and joined.
func (c *column) differsForEachPerson() bool {
	if !c.table.People || c.isReference() || c.subject().hasAny(c.thing.with(c.firm)) {
		return false
	}
	// Of the ids, only a person's in another system counts: stripe_customer_id.
	if c.namedAsKey() && (len(c.name) == 1 || len(c.name) == 2 && !c.party.hasAll(c.name[0].subjects) || c.addsNoMeaning(c.name[:1]) && !c.name.any(filler)) {
		return false
	}
	const enough = 10
	n := c.Profile.Filled()
	return n >= enough && c.Profile.Distinct*10 >= n*8 || c.table.UniqueOn([]string{c.Name}) != nil
}

// isVariedFigure reports whether the column is a number that each person has
// their own of: one with a fraction, or a whole one of many values.
func (c *column) isVariedFigure() bool {
	const many = 20
	if !c.table.People || c.form != numberForm || c.namedAsKey() {
		return false
	}
	n := c.Profile.Filled()
	return !strings.HasPrefix(c.baseType, "int") || n > 0 && c.Profile.Distinct >= min(max(n/2, 5), many) && c.Profile.Distinct*10 >= n
}
