package suggest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/semantic"
	"sb/lib/policy"
)

// A deletion is how a table marks the rows that were deleted.
type deletion struct {
	filters []semantic.Filter
	notes   []string
	// missed names a column of which no filter could be made.
	missed string
}

func (b *builder) softDeletion(n *node) deletion {
	var d deletion
	for _, c := range n.table.Columns {
		if !marksDeletion(n, c) {
			continue
		}
		op, values := notDeletedTest(c)
		use := policy.Match
		switch op {
		case semantic.IsNull:
			use = policy.TestNull
		case semantic.Lt, semantic.Gte:
			use = policy.Range
		}
		if op == "" || !b.mayUse(n.table, c, use) {
			d.notes = append(d.notes, fmt.Sprintf("%s may mark deleted rows, and no filter could be made of it: they are counted.", catalog.Spell(c.Name)))
			d.missed = catalog.Spell(c.Name)
			continue
		}
		d.filters = append(d.filters, semantic.Filter{Column: semantic.Ref{Owner: n.Name, Column: c.Name}, Op: op, Values: values})
		d.notes = append(d.notes, fmt.Sprintf("By its name, %s marks deleted rows. Remove the filter if they should count.", catalog.Spell(c.Name)))
	}
	return d
}

func marksDeletion(n *node, c *catalog.Column) bool {
	rowWords := names.Rows()
	p := names.TimePhrase(n.withoutPrefix(c.Name))
	rest := slices.DeleteFunc(p.Without(rowWords.DeletedFillers), func(w string) bool { return slices.Contains(n.one, w) })
	return rowWords.DeletedNames[p.Snake()] || len(rest) == 1 && rowWords.Deleted[rest[0]]
}

// minEvidence is the fewest sampled rows from which "none is NULL" means anything.
const minEvidence = 20

// notDeletedTest returns the test that rows pass until they are deleted, or no
// operator where the column does not tell.
func notDeletedTest(c *catalog.Column) (semantic.Op, []string) {
	p, class := names.TimePhrase(c.Name), c.Class()
	dated := class.IsTime() || p.Has(names.Times().Generic)
	// A time that is never NULL holds some stand-in, such as 1970 or infinity.
	standIn := !c.Nullable || c.Profile != nil && c.Profile.Sampled >= minEvidence && c.Profile.Nulls == 0
	switch {
	case class == catalog.Boolean && c.Nullable:
		return semantic.Ne, []string{"true"}
	case class == catalog.Boolean:
		return semantic.Eq, []string{"false"}
	case class == catalog.Integer && (!c.Nullable || c.Default == "0" && standIn):
		return semantic.Eq, []string{"0"}
	case dated && !standIn && c.Default == "" && !hasStandIns(c):
		return semantic.IsNull, nil
	case dated:
		return standInTest(c)
	case class == catalog.Integer:
		return semantic.Ne, []string{"1"}
	case class == catalog.Text:
		return semantic.NotIn, names.Rows().TrueValues
	}
	return "", nil
}

func hasStandIns(c *catalog.Column) bool {
	return c.Profile != nil && (c.Profile.Ancient || c.Profile.Distant)
}

// standInTest returns the test for the stand-in that a time holds in place of
// NULL, if its sample or its default shows which that is.
func standInTest(c *catalog.Column) (semantic.Op, []string) {
	p := cmp.Or(c.Profile, new(catalog.Profile))
	ancient, distant := p.Ancient || ancientDefault.MatchString(c.Default), p.Distant || distantDefault.MatchString(c.Default)
	switch {
	case !c.Class().IsTime() || ancient == distant || p.Nulls > 0:
		return "", nil
	case ancient:
		return semantic.Lt, []string{"1971-01-01"}
	}
	return semantic.Gte, []string{"2099-01-01"}
}

var (
	ancientDefault = regexp.MustCompile(`^'(1970-01-01|1969-12-31|1900-|0001-|-infinity)`)
	distantDefault = regexp.MustCompile(`^'(2099-|2[1-9]\d\d-|[3-9]\d{3}-|infinity)`)
)
