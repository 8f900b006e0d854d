package dictionary

import (
	"strings"

	"sb/lib/model/semantic"
)

// Roles gives each role a row, in the order in which a caller is matched with them.
func Roles(roles []*semantic.Role) Grid {
	g := Grid{Header: []string{"Role", "Members", "Entities", "Rows", "Adds to the policy"}}
	for _, r := range roles {
		var members, rows []string
		for _, m := range r.Members {
			members = append(members, m.String())
		}
		for _, rule := range r.Rows {
			rows = append(rows, rule.Column.String()+" in the claim "+rule.Claim)
		}
		entities, operator := "all", ""
		if r.Entities != nil {
			entities = names(r.Entities)
		}
		if r.Operator {
			operator = "operator"
		}
		adds := join("; ", listed("allow ", r.Allow.Names()), listed("lookup ", r.Lookup.Names()), listed("view ", r.View.Names()), listed("block ", r.Block.Names()), operator)
		g.Rows = append(g.Rows, []string{r.Name, listed("", members), join("; ", entities, labelled("shared ", names(r.Shared))), strings.Join(rows, " and "), adds})
	}
	return g
}

// Breakdowns gives each breakdown a row.
func Breakdowns(breakdowns []semantic.Breakdown) Grid {
	g := Grid{Header: []string{"Entity", "Cells by"}}
	for _, b := range breakdowns {
		g.Rows = append(g.Rows, []string{b.Entity, listed("", b.Parts)})
	}
	return g
}

func listed(label string, items []string) string { return labelled(label, strings.Join(items, ", ")) }
