// Package scalar carries single values between an agent and Postgres. It reads
// a filter's values by the type of its column, writes the test as SQL with
// bound parameters, and turns Postgres's text into JSON that works as a filter
// value again. Begin with [NewTest] and [AppendJSON].
package scalar

import (
	"fmt"
	"strings"
	"unicode"

	"sb/lib/catalog"
)

// A Param is a bound value, in Postgres's text form.
type Param struct {
	Text string
	// Cast is the type to read it as. Without one, it takes that of Column.
	Cast   string
	Column *catalog.Column
}

// A Binder returns the SQL that stands for a value.
type Binder func(Param) string

// Typed adds the parameter's cast, if it has one, to its placeholder or literal.
func (p Param) Typed(sql string) string {
	if p.Cast == "" {
		return sql
	}
	return sql + "::" + p.Cast
}

// Literal writes the value out, for a query that a person will run. It reads
// the same under any standard_conforming_strings, and is one printable line.
func (p Param) Literal() string {
	s := strings.ReplaceAll(p.Text, "'", "''")
	if escaped := escape(s, `\U%08X`); escaped != s {
		return p.Typed("E'" + escaped + "'")
	}
	return p.Typed("'" + s + "'")
}

// Ident quotes a name as one printable line.
func Ident(name string) string {
	if strings.ContainsFunc(name, unprintable) {
		return "U&" + catalog.Quote(escape(name, `\+%06X`))
	}
	return catalog.Quote(name)
}

// Table quotes the name of a table.
func Table(r catalog.Relation) string { return Ident(r.Schema) + "." + Ident(r.Name) }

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

// TypeName names the type of a column that is not an array, beneath any domain.
func TypeName(c *catalog.Column) string {
	if c.TypeSchema == "" {
		return Ident(c.BaseType)
	}
	return Ident(c.TypeSchema) + "." + Ident(c.BaseType)
}

// ordered lists the built-in types of no class that Postgres can sort.
var ordered = map[string]bool{
	"time": true, "timetz": true, "inet": true, "cidr": true, "macaddr": true, "macaddr8": true,
	"bit": true, "varbit": true, "oid": true, "pg_lsn": true,
	"int4range": true, "int8range": true, "numrange": true, "daterange": true, "tsrange": true, "tstzrange": true,
}

// Comparable wraps sql, which reads the column, so that it can be grouped,
// sorted and compared. A type with no order of its own goes by its text.
func Comparable(c *catalog.Column, sql string) string {
	switch class := c.ElementClass(); {
	case c.Class() == catalog.Money:
		return sql + "::numeric"
	case c.Class() == catalog.Enum && c.Domain != "":
		return sql + "::" + TypeName(c) // enum operators do not see through a domain
	case !c.Array && (c.BaseType == "json" || c.BaseType == "jsonb"):
		return sql + "::jsonb"
	case class == catalog.JSON, class == catalog.Other && (c.TypeSchema != "" || !ordered[c.BaseType]):
		return sql + "::text"
	}
	return sql
}

// Joinable reports whether two columns can be equated exactly.
func Joinable(a, b *catalog.Column) bool {
	exact := func(c catalog.Class) bool { return c == catalog.Integer || c == catalog.Decimal }
	x, y := a.Class(), b.Class()
	return exact(x) && exact(y) || x.IsTime() && y.IsTime() || x == catalog.Text && y == catalog.Text ||
		a.BaseType == b.BaseType && a.TypeSchema == b.TypeSchema && a.Array == b.Array
}

// Key wraps sql, which reads the column c, for a join with other. Both sides
// then agree on what is equal, also under DISTINCT.
func Key(c, other *catalog.Column, sql string) string {
	if c.BaseType != other.BaseType && (c.BaseType == "citext" || c.BaseType == "bpchar") {
		return sql + "::text"
	}
	return Comparable(c, sql)
}
