// Package policy decides who may see what. [Guard.Decide] is the one place that
// rules on the use of a column. [Guard.Check] puts every use in a plan to it, and
// only a plan that has passed can be printed as SQL.
package policy

import (
	"cmp"
	"fmt"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
)

// Use is something done with a column's values.
type Use int

// The uses.
const (
	Describe      Use = iota // tell of the column, but of none of its values
	Join                     // match it with another column
	Count                    // count its values
	CountDistinct            // count its distinct values
	TestNull                 // filter by is_null or not_null
	Test                     // filter by a condition of the operator's, which the agent cannot vary
	Equal                    // filter by eq
	Match                    // filter by ne, in or not_in
	Range                    // filter by order or by part of the text
	Group                    // return its values as groups or time buckets
	Sum                      // sum or average it
	Pick                     // return one row's value: min, max, a percentile
	Show                     // show values outside an aggregate: samples, defaults, logs
)

var useNames = [...]string{
	Describe: "describe", Join: "join", Count: "count", CountDistinct: "count distinct", TestNull: "null test", Test: "the operator's own tests", Equal: "eq",
	Match: "ne, in", Range: "range filter", Group: "group", Sum: "sum, avg", Pick: "min, max, percentile", Show: "sample",
}

func (u Use) String() string { return useNames[u] }

// Verdict is the answer to a use.
type Verdict int

// The verdicts.
const (
	Deny    Verdict = iota
	ByCells         // allowed only by way of a table of cells
	Allow
)

// Decide says whether the column may be put to the use.
func (g *Guard) Decide(c *catalog.Column, use Use) Verdict {
	switch sensitivity := g.sensitivity(c); {
	case g.Blocked(c) != 0:
		return Deny
	case sensitivity == catalog.Public, sensitivity == catalog.Internal:
		return Allow
	case sensitivity == catalog.Confidential && use == Describe:
		return Allow
	case sensitivity == catalog.Confidential && use < Pick:
		return ByCells
	case (use == Join || use == CountDistinct) && g.equalityTells(c):
		return Deny
	case sensitivity == catalog.PII && (use <= Test || use == Equal && c.Class() == catalog.Text && g.Lookup.Covers(g.Tag(c))):
		return Allow
	}
	return Deny
}

// equalityTells reports whether knowing which rows share a value of a pii column tells a fact about
// a person. The size of their class can be set against a table of cells, or against what is known of one member.
func (g *Guard) equalityTells(c *catalog.Column) bool {
	tag := g.Tag(c)
	hasFacts := tag.Categories&catalog.Facts != 0
	switch {
	case g.sensitivity(c) != catalog.PII, c.Class() == catalog.Text && g.Lookup.Covers(tag):
		return false
	case g.overridden[c] || c.Reason == model.OverrideReason:
		return hasFacts && tag.Categories&(catalog.Contact|catalog.OnlineIdentifier) == 0 || tag.Categories == 0 && c.TellsFact
	}
	return c.TellsFact || hasFacts && tag != c.Tag
}

// IsConfidential reports whether a column may be read by cells, and in no other way.
func (g *Guard) IsConfidential(c *catalog.Column) bool { return g.Decide(c, Group) == ByCells }

// Allowed says in words what the column may be used for.
func (g *Guard) Allowed(c *catalog.Column) string {
	return g.allowed(c, func(use Use) Verdict { return g.Decide(c, use) })
}

func (g *Guard) allowed(c *catalog.Column, decide func(Use) Verdict) string {
	cells := fmt.Sprintf(", in cells of %d people or more", g.MinGroupSize)
	switch {
	case decide(Show) == Allow:
		return "anything"
	case decide(Group) == ByCells && isAmount(c):
		return "sum, avg, count" + cells
	case decide(Group) == ByCells:
		return "group, filter" + cells
	}
	var uses []string
	for use := Join; use < Show; use++ {
		if use != Test && use != CountDistinct && decide(use) == Allow {
			uses = append(uses, use.String())
		}
	}
	return cmp.Or(strings.Join(uses, ", "), "nothing")
}

// OverrideLine is the line under column_overrides, in the policy file, that
// gives a column the tag.
func OverrideLine(id catalog.ColumnID, s catalog.Sensitivity, categories catalog.Categories) string {
	key := id.String()
	if strings.Contains(key, `"`) {
		key = fmt.Sprintf("%q", key)
	}
	if categories != 0 {
		return fmt.Sprintf("%s: {sensitivity: %s, categories: [%s]}", key, s, strings.Join(categories.Names(), ", "))
	}
	return fmt.Sprintf("%s: {sensitivity: %s}", key, s)
}
