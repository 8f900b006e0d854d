package tagger

import (
	"cmp"
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// unsampledReasons ends the reason of a column that has no sample.
var unsampledReasons = map[catalog.Unsampled]string{
	catalog.SampleLocked:      "its table was locked: index again",
	catalog.SampleTimedOut:    "the sample ran past its time limit: index again",
	catalog.SampleDenied:      "the database role may not read it",
	catalog.SampleRowSecurity: "row security hides every row from the database role",
	catalog.SampleForeign:     "its rows are on another server",
	catalog.SampleNotAsked:    "the index was made with --no-sample",
	catalog.SampleTooLarge:    "its values are too large",
}

// byUnseenValues guards what only a sample could clear.
func (c *column) byUnseenValues() catalog.Tag {
	unsampled := c.Unsampled != "" && c.Profile.Filled() == 0 && c.isText()
	untraced := c.derivation() == catalog.Untraced && (c.isText() || len(c.Lineage.Sources) == 0 && c.form&(textForm|numberForm) != 0)
	switch {
	case !unsampled && !untraced, c.isExplainedByName():
		return catalog.Tag{}
	case untraced:
		return catalog.Tag{Sensitivity: catalog.PII, Reason: "the view takes it from a source that cannot be seen"}
	}
	why := cmp.Or(unsampledReasons[c.Unsampled], "reading it failed")
	return catalog.Tag{Sensitivity: catalog.PII, Reason: "it is text that could not be sampled, as " + why}
}

func (c *column) isText() bool {
	return (&catalog.Column{BaseType: c.baseType}).Class() == catalog.Text
}

// isExplainedByName reports whether the name says enough of the values for the
// column to keep the tag that it earns without a sample.
func (c *column) isExplainedByName() bool {
	named := c.byOwnName()
	return named.Categories != 0 || named.Sensitivity != catalog.PII && c.hasHarmlessName()
}

// hasHarmlessName reports whether the name is that of a code, a time, a flag, a
// plain quantity, or the key or name of a thing.
func (c *column) hasHarmlessName() bool {
	name := c.name.trim(wrapper)
	noun := name.last()
	switch {
	case c.target != nil: // it inherits from its target
		return true
	case len(c.name) > 1 && c.name[0].role&flag != 0, noun.is(c.harmless):
		return true
	case c.form == numberForm && (c.isCount() || c.endsAsKey() || c.name.last().is(c.quantity) || noun.is(c.quantity)):
		return true
	case c.namedAsKey():
		owner := c.owner(c.name[:len(c.name)-1], nil)
		return owner.hasAny(c.impersonal.with(c.deal)) && !owner.hasAny(c.someone) && !c.name.any(filler)
	case c.name.last().text == "code" || noun.is(c.title):
		owner := c.owner(c.name[:len(c.name)-1], nil)
		return owner.hasAny(c.harmless.with(c.listed)) && !owner.hasAny(c.someone.with(c.reachable))
	}
	return false
}

// hasKnownName reports whether the name says anything at all, as agg_2 does not.
func (c *column) hasKnownName() bool {
	const shortest = 3
	q := names.Quantities()
	return slices.ContainsFunc(names.Words(c.Name), func(w string) bool {
		return names.IsFieldWord(w) || q.Amounts[w] || q.Counts[w] || q.Measurements[w] || q.Rates[w] || q.Balances[w]
	}) || slices.ContainsFunc(c.name, func(w *word) bool { return len(w.text) >= shortest && (w.role != 0 || w.subjects != noSubjects) })
}
