package tagger

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/joinguess"
	"sb/lib/catalog/nouns"
)

// impliedKeys returns the foreign keys that names plainly imply and nothing declares. Whose record
// a row is must not depend on a constraint, since such a join may come to be served. Unlike a
// declared key, one does not show that its column is a mere id.
func impliedKeys(cat *catalog.Catalog) map[catalog.Relation][]catalog.ForeignKey {
	tables := slices.DeleteFunc(slices.Clone(cat.Tables), (*catalog.Table).IsView)
	guesser, keys := joinguess.WithOwnKeys(nouns.Read(tables), tables), map[catalog.Relation][]catalog.ForeignKey{}
	for _, t := range tables {
		for _, c := range t.Columns {
			if !guesser.MayBeKey(t, c) || isDeclaredKey(t, c) || guesser.TypeColumn(t, c) != nil {
				continue
			}
			matches := slices.DeleteFunc(guesser.Matches(t, c), func(m joinguess.Match) bool { return m.Strength < joinguess.Plain })
			if len(matches) == 1 && matches[0].Table != t && matches[0].Table.Schema == t.Schema && matches[0].Column.Name == guesser.Key(matches[0].Table) {
				k := catalog.ForeignKey{Columns: []string{c.Name}, Target: matches[0].Table.Relation, TargetColumns: []string{matches[0].Column.Name}, Inferred: true}
				keys[t.Relation] = append(keys[t.Relation], k)
			}
		}
	}
	return keys
}

func isDeclaredKey(t *catalog.Table, c *catalog.Column) bool {
	return slices.ContainsFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return !k.Inferred && slices.Contains(k.Columns, c.Name) })
}
