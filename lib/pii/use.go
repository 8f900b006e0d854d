// Package pii decides what a column may be used for. [Guard.Decide] is the one
// place where that is decided, and everything that leaves sb asks it first.
package pii

import (
	"fmt"
	"strings"

	"sb/lib/catalog"
)

// Use is something done with a column's values.
type Use int

// The uses.
const (
	Describe Use = iota // tell of the column, but of none of its values
	Join                // match it with another column
	Count               // count its values, or its distinct values
	TestNull            // filter by is_null or not_null
	Equal               // filter by eq
	Match               // filter by ne, in or not_in
	Range               // filter by order or by part of the text
	Group               // return its values as groups or time buckets
	Sum                 // sum or average it
	Pick                // return one row's value: min, max, a percentile
	Show                // show values outside an aggregate: samples, defaults, logs
)

var useNames = [...]string{
	Describe: "describe", Join: "join", Count: "count", TestNull: "null test", Equal: "eq",
	Match: "ne, in", Range: "range filter", Group: "group", Sum: "sum, avg", Pick: "min, max, percentile", Show: "sample",
}

func (u Use) String() string { return useNames[u] }

// Verdict is the answer to a use.
type Verdict int

// The verdicts.
const (
	Deny        Verdict = iota
	LargeGroups         // allowed under the small-group rule
	Allow
)

// Decide says whether the column may be put to the use.
func (g *Guard) Decide(c *catalog.Column, use Use) Verdict {
	if g.Blocked(c) != 0 {
		return Deny
	}
	switch g.Tag(c).Sensitivity {
	case catalog.Public, catalog.Internal:
		return Allow
	case catalog.Confidential:
		switch use {
		case Describe:
			return Allow
		case Join, Count, TestNull, Equal, Match, Group, Sum:
			return LargeGroups
		}
	case catalog.PII:
		if use <= TestNull || use == Equal && c.Class() == catalog.Text {
			return Allow
		}
	}
	return Deny
}

// Allowed says in words what the column may be used for.
func (g *Guard) Allowed(c *catalog.Column) string {
	if g.Decide(c, Show) == Allow {
		return "anything"
	}
	var uses []string
	suffix := ""
	for use := Join; use < Show; use++ {
		switch g.Decide(c, use) {
		case LargeGroups:
			suffix = fmt.Sprintf(", in groups of %d people or more", g.MinGroupSize)
			fallthrough
		case Allow:
			uses = append(uses, use.String())
		}
	}
	if uses == nil {
		return "nothing"
	}
	return strings.Join(uses, ", ") + suffix
}

// OverrideLine is the line under column_overrides, in the policy file, that
// frees a column for every use.
func OverrideLine(id catalog.ColumnID) string {
	key := id.String()
	if strings.Contains(key, `"`) {
		key = fmt.Sprintf("%q", key)
	}
	return key + ": {sensitivity: public}"
}

// Explain tells an agent what the column is, what it may still be used for,
// and what an operator would write to allow more.
func (g *Guard) Explain(t *catalog.Table, c *catalog.Column) string {
	tag := g.Tag(c)
	what := "It is " + string(tag.Sensitivity)
	if tag.Categories != 0 {
		what += " (" + strings.Join(tag.Categories.Names(), ", ") + ")"
	}
	what += ", and may be used for: " + g.Allowed(c)
	if blocked := g.Blocked(c); blocked != 0 {
		what = "It is blocked (" + strings.Join(blocked.Names(), ", ") + "), so nothing may be done with it"
	}
	more := ""
	if tag.Categories&catalog.Floor != 0 {
		more = ", applied with --force-catastrophic-downgrade"
	}
	if blocked := g.Blocked(c); blocked != 0 && blocked&catalog.Floor == 0 {
		more = ", or by no longer blocking " + strings.Join(blocked.Names(), " and ")
	}
	return fmt.Sprintf("%s. Only the operator can change that, with `%s` under column_overrides in pii_policy.yaml%s.",
		what, OverrideLine(t.ColumnID(c.Name)), more)
}
