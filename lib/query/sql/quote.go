package sql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sb/lib/catalog"
	"sb/lib/query/expr"
)

// Ident quotes a name as one printable line.
func Ident(name string) string {
	if strings.ContainsFunc(name, unprintable) {
		return "U&" + catalog.Quote(escape(name, `\+%06X`))
	}
	return catalog.Quote(name)
}

// Table quotes the name of a table.
func Table(r catalog.Relation) string { return Ident(r.Schema) + "." + Ident(r.Name) }

// quoteText writes a text out. It reads the same under any
// standard_conforming_strings, and is one printable line.
func quoteText(text string) string {
	s := strings.ReplaceAll(text, "'", "''")
	if escaped := escape(s, `\U%08X`); escaped != s {
		return "E'" + escaped + "'"
	}
	return "'" + s + "'"
}

func unprintable(r rune) bool { return !unicode.IsGraphic(r) }

func escape(s, format string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\\':
			b.WriteString(`\\`)
		case unprintable(r):
			fmt.Fprintf(&b, format, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// typeName names a type, beneath any domain.
func typeName(t expr.Type) string {
	c := t.Declared
	if c == nil {
		return t.String()
	}
	name := Ident(c.BaseType)
	if c.TypeSchema != "" {
		name = Ident(c.TypeSchema) + "." + name
	}
	if c.Array {
		name += "[]"
	}
	return name
}

func collationName(c *catalog.Collation) string {
	switch {
	case c == nil:
		return `"default"`
	case c.Schema == "pg_catalog":
		return Ident(c.Name)
	}
	return Ident(c.Schema) + "." + Ident(c.Name)
}

// names hands out names that differ within Postgres's 63 bytes.
type names []string

// base returns a name that has been handed out, without its quotes.
func (taken *names) base(quoted string) string {
	return (*taken)[slices.IndexFunc(*taken, func(name string) bool { return Ident(name) == quoted })]
}

func (taken *names) fresh(base string) string {
	base = strings.ToValidUTF8(base[:min(len(base), 58)], "")
	name := base
	for n := 2; slices.Contains(*taken, name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	*taken = append(*taken, name)
	return Ident(name)
}
