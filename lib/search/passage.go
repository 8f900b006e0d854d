package search

import (
	"cmp"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// maxAbout is the most characters of a table's description that its passage
// has, so that there is room left for columns.
const maxAbout = 160

// Passage returns the text that a table's vector encodes: its name, what it is
// for, and the names of its columns, with abbreviations written out.
func Passage(t *catalog.Table) string {
	var b strings.Builder
	if t.Schema != "public" {
		b.WriteString(readable(t.Schema) + " ")
	}
	b.WriteString(readable(t.Name) + ":")
	if about := cmp.Or(t.Description, t.Comment); about != "" {
		b.WriteString(" " + text.Clip(about, maxAbout))
	}
	for i, c := range t.Columns {
		if i > 0 {
			b.WriteByte(',')
		}
		b.WriteString(" " + readable(c.Name))
	}
	return b.String()
}

func readable(name string) string { return names.SpellOut(names.Words(name)).String() }
