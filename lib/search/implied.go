package search

import (
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/catalog/nouns"
)

const (
	// maxTargets is the most tables that a column is linked to, when its name fits
	// them equally well.
	maxTargets = 3
	// maxSharers is the most tables that are linked by a key with no table of its
	// own. With more, it is a tenant's or an audit column.
	maxSharers = 8
)

// impliedJoins links each column to the tables that its name best fits. A pair of
// tables comes once. These joins only rank, so a doubtful one does little harm.
func impliedJoins(tables []*catalog.Table) []join {
	guesser := joinguess.New(nouns.Read(tables), joinguess.AllTargets(tables))
	var joins []join
	linked := map[[2]*catalog.Table]bool{}
	for _, t := range tables {
		for _, c := range t.Columns {
			for _, target := range likeliestTargets(guesser, t, c) {
				if target.Table != t && !linked[[2]*catalog.Table{t, target.Table}] && !linked[[2]*catalog.Table{target.Table, t}] {
					linked[[2]*catalog.Table{t, target.Table}] = true
					joins = append(joins, join{t.Relation, target.Relation})
				}
			}
		}
	}
	return joins
}

func likeliestTargets(guesser *joinguess.Guesser, t *catalog.Table, c *catalog.Column) []joinguess.Target {
	for candidate := range guesser.Candidates(t, c) {
		if isPlausible(candidate, t, c) {
			return candidate.Targets
		}
		if candidate.Evidence == joinguess.SpelledOutNoun {
			break // several tables have the very noun, and a weaker match would be none of them
		}
	}
	return nil
}

// isPlausible takes evidence of every kind, but allows the weaker kinds less ambiguity.
func isPlausible(candidate joinguess.Candidate, t *catalog.Table, c *catalog.Column) bool {
	first, count := candidate.Targets[0], len(candidate.Targets)
	if first.Schema != t.Schema {
		// Schemas may have nothing to do with each other, so this takes the key's very name.
		byKey := candidate.Evidence == joinguess.KeyName || candidate.Evidence == joinguess.CrypticKeyName
		return byKey && count == 1 && strings.HasSuffix(strings.ToLower(c.Name), strings.ToLower(first.Key))
	}
	switch candidate.Evidence {
	case joinguess.FamilyNoun: // product_id in order_products does not refer to that table
		return count == 1 && first.Table != t
	case joinguess.KeyNoun, joinguess.EndOfTableName:
		return count == 1
	case joinguess.SharedKeyName:
		return count <= maxSharers
	}
	return count <= maxTargets && candidate.Evidence < joinguess.SharedKeyName
}
