// Package policy decides who may see what. [Guard.Decide] is the one place that
// rules on the use of a column. [Guard.Check] puts every use in a plan to it, and
// only a plan that has passed can be printed as SQL.
package policy

import (
	"fmt"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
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
	return decide(g.sensitivity(c), c, use)
}

// Shows reports whether a field's values may be shown: for a computed one, those of all its parts.
func (g *Guard) Shows(f *model.Field) bool {
	if f.Computed != nil && f.Computed.Broken() != nil { // so not all its parts are known
		return false
	}
	return !slices.ContainsFunc(f.Stored(), func(c *catalog.Column) bool { return g.Decide(c, Show) != Allow })
}

func decide(s catalog.Sensitivity, c *catalog.Column, use Use) Verdict {
	switch s {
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
	return g.allowed(func(use Use) Verdict { return g.Decide(c, use) })
}

func (g *Guard) allowed(decide func(Use) Verdict) string {
	if decide(Show) == Allow {
		return "anything"
	}
	var uses []string
	suffix := ""
	for use := Join; use < Show; use++ {
		switch decide(use) {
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

// Explain tells an agent what the column is, what it may still be used for,
// and the least that an operator would write to allow the use.
func (g *Guard) Explain(t *catalog.Table, c *catalog.Column, use Use) string {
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
	line := OverrideLine(t.ColumnID(c.Name), catalog.Public, 0)
	if g.Blocked(c) == 0 && g.Decide(c, use) == Deny && decide(catalog.Confidential, c, use) == LargeGroups {
		line = OverrideLine(t.ColumnID(c.Name), catalog.Confidential, tag.Categories)
		more = fmt.Sprintf(", which allows it in groups of %d people or more", g.MinGroupSize)
	}
	return fmt.Sprintf("%s. Only the operator can change that, with `%s` under column_overrides in pii_policy.yaml%s.", what, line, more)
}
