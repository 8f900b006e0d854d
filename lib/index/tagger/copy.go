package tagger

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// markCopies names the original of each column in a history, a backup or a copy of a table:
// employees_history, employees_2024, archive.employees.
func markCopies(cat *catalog.Catalog) {
	originals := map[string][]*catalog.Table{}
	for _, t := range cat.Tables {
		if stem, isCopy := stemOf(t); !isCopy && !t.IsView() {
			originals[stem] = append(originals[stem], t)
		}
	}
	for _, t := range cat.Tables {
		var original *catalog.Table
		if stem, isCopy := stemOf(t); isCopy && !t.IsView() {
			original = originalOf(t, originals[stem])
		}
		for _, c := range t.Columns {
			c.CopyOf = nil
			if original != nil && original.Column(c.Name) != nil {
				c.CopyOf = new(original.ColumnID(c.Name))
			}
		}
	}
}

// stemOf returns a table's name without the words and numbers that mark a copy, and whether it or its schema has any.
func stemOf(t *catalog.Table) (stem string, isCopy bool) {
	lists := names.Tables()
	words := names.Words(t.Name)
	rest := slices.DeleteFunc(slices.Clone(words), func(w string) bool {
		return lists.Copies[w] || lists.Histories[w] || lists.Trails[w] || !names.StartsWithLetter(w)
	})
	return names.PhraseOf(names.Phrase(rest).Snake()).String(), len(rest) < len(words) || names.Phrase(names.Words(t.Schema)).Has(lists.Copies)
}

// originalOf returns the first of some tables, those of its own schema first, that has mostly the same columns as a copy.
func originalOf(t *catalog.Table, candidates []*catalog.Table) (original *catalog.Table) {
	for _, other := range candidates {
		shared := 0
		for _, c := range t.Columns {
			if other.Column(c.Name) != nil {
				shared++
			}
		}
		if 2*shared >= min(len(t.Columns), len(other.Columns)) && (original == nil || other.Schema == t.Schema) {
			original = other
		}
	}
	return original
}
