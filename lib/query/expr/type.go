package expr

import (
	"cmp"

	"sb/lib/catalog"
)

// A Type is what is known of an expression's values.
type Type struct {
	Class catalog.Class
	// Declared is the column whose very type the values have, if there is one.
	// Without it they have the widest type of their class.
	Declared *catalog.Column
	// Collation is that of a text, or nil for the database's default.
	Collation *catalog.Collation
	// Bits bounds an Integer: its magnitude is at most 2 to that power.
	Bits int
	// Rounded is set once a quotient or a percentile has had a part in a number.
	// An answer shows it to 15 significant digits.
	Rounded bool
	// HoursApart is about how far apart the values of a time bucket lie.
	HoursApart int
}

// The types that the compiler itself makes values of.
var (
	Boolean     = Type{Class: catalog.Boolean}
	Bigint      = Type{Class: catalog.Integer, Bits: 63}
	Numeric     = Type{Class: catalog.Decimal}
	Double      = Type{Class: catalog.Float}
	Text        = Type{Class: catalog.Text}
	Date        = Type{Class: catalog.Date}
	Timestamp   = Type{Class: catalog.Timestamp}
	TimestampTZ = Type{Class: catalog.TimestampTZ}
	Interval    = Type{Class: catalog.Interval}

	integer       = Type{Class: catalog.Integer, Bits: 31}
	int4          = builtin("int4", "integer")
	wholeNumeric  = Type{Class: catalog.Integer, Bits: 200}
	roundedDouble = Type{Class: catalog.Float, Rounded: true}
)

// builtin returns one of Postgres's types that is not the widest of its class.
func builtin(base, name string) Type { return TypeOf(&catalog.Column{BaseType: base, DataType: name}) }

var integerBits = map[string]int{"int2": 15, "int4": 31, "int8": 63}

// TypeOf returns the type of a column.
func TypeOf(c *catalog.Column) Type {
	return Type{Class: c.Class(), Declared: c, Collation: c.Collation, Bits: integerBits[c.BaseType]}
}

var classNames = map[catalog.Class]string{
	catalog.Boolean: "boolean", catalog.Integer: "bigint", catalog.Decimal: "numeric", catalog.Float: "float8", catalog.Text: "text",
	catalog.Date: "date", catalog.Timestamp: "timestamp", catalog.TimestampTZ: "timestamptz", catalog.Interval: "interval", catalog.JSON: "jsonb",
}

// String names the type as Postgres would.
func (t Type) String() string {
	switch {
	case t.Declared != nil:
		return cmp.Or(t.Declared.DataType, t.Declared.BaseType)
	case t.Class == catalog.Integer && t.Bits > 63:
		return "numeric"
	}
	return classNames[t.Class]
}

// Column returns a column that holds values of the type.
func (t Type) Column(name string) catalog.Column {
	c := catalog.Column{Name: name, DataType: t.String(), BaseType: t.String(), Collation: t.Collation, Nullable: true}
	if d := t.Declared; d != nil {
		c.BaseType, c.TypeSchema, c.Array, c.EnumLabels = d.BaseType, d.TypeSchema, d.Array, d.EnumLabels
	} else if base := map[string]string{"bigint": "int8", "boolean": "bool"}[c.BaseType]; base != "" {
		c.BaseType = base
	}
	return c
}

// IsComparedLike reports whether values of the type that differ cannot both equal a value of the other,
// and those that are equal cannot differ to it.
func (t Type) IsComparedLike(other Type) bool {
	a, b := t.Column(""), other.Column("")
	return t.Class == catalog.Integer && other.Class == catalog.Integer ||
		a.BaseType == b.BaseType && a.TypeSchema == b.TypeSchema && a.Array == b.Array && t.Collation.Is(other.Collation)
}

// Is reports whether the values have that base type, such as "float4", and are not arrays of it.
func (t Type) Is(baseType string) bool {
	return t.Declared != nil && !t.Declared.Array && t.Declared.BaseType == baseType
}

// HoldsInstants reports whether the values are arrays or ranges of timestamptz.
func (t Type) HoldsInstants() bool {
	c := t.Declared
	return c != nil && (c.BaseType == "tstzrange" || c.Array && c.BaseType == "timestamptz")
}

// IsTextual reports whether the values are words: text, or an enum's labels.
func (t Type) IsTextual() bool { return t.Class == catalog.Text || t.Class == catalog.Enum }

// CastTo returns e as a value of another type.
func CastTo(e Expr, t Type) Expr {
	from := e.Type()
	t.Rounded, t.HoursApart = from.Rounded && (t.Class == catalog.Decimal || t.Class == catalog.Float), from.HoursApart
	if t.Class == catalog.Text {
		t.Collation = from.Collation
	}
	if l, ok := e.(*Literal); ok && !l.Constant && from.Class.IsNumber() && t.Class.IsNumber() && (t.Class != catalog.Integer || from.Class == catalog.Integer) {
		cast := *l
		cast.Cast, cast.typ = t.String(), t
		return &cast
	}
	if from.Is("float4") && t.Class == catalog.Decimal {
		e = newCall(Cast, Text, e) // or Postgres would keep six digits, and make 123457 of 123456.79
	}
	return newCall(Cast, t, e)
}

func converted(e Expr, t Type) Expr {
	if t.Class == catalog.Text {
		t.Collation = e.Type().Collation
	}
	return newCall(Convert, t, e)
}

// Collated returns e as text that is compared by the collation.
func Collated(e Expr, c *catalog.Collation) Expr {
	t := e.Type()
	t.Collation = c
	return newCall(Collate, t, e)
}

// Spaced marks a time bucket with how many hours lie between its values.
func Spaced(e Expr, hours int) Expr {
	call, ok := e.(*Call)
	if !ok {
		return e
	}
	spaced := *call
	spaced.typ.HoursApart = hours
	return &spaced
}

// ordered lists the built-in types of no class that Postgres can sort.
var ordered = map[string]bool{
	"time": true, "timetz": true, "inet": true, "cidr": true, "macaddr": true, "macaddr8": true,
	"bit": true, "varbit": true, "oid": true, "pg_lsn": true,
	"int4range": true, "int8range": true, "numrange": true, "daterange": true, "tsrange": true, "tstzrange": true,
}

// Comparable returns e in a type that can be grouped, sorted and compared. A type
// with no order of its own goes by its text.
func Comparable(e Expr) Expr {
	t := e.Type()
	c := t.Declared
	if c == nil || CallOf(e, Convert) != nil {
		return e
	}
	switch element := c.ElementClass(); {
	case t.Class == catalog.Money:
		return converted(e, Numeric)
	case t.Class == catalog.Enum && c.Domain != "":
		return converted(e, t) // enum operators do not see through a domain
	case t.Is("json") || t.Is("jsonb"):
		return converted(e, Type{Class: catalog.JSON})
	case element == catalog.JSON, element == catalog.Other && (c.TypeSchema != "" || !ordered[c.BaseType]):
		return converted(e, Text)
	}
	return e
}

// Identical is like [Comparable], and tells apart values that are equal but can be seen to differ:
// 'a' and 'A' where letter case is ignored, or a day and 24 hours.
func Identical(e Expr) Expr {
	if t := e.Type(); t.Is("citext") || t.Class == catalog.Interval {
		e = CastTo(e, Text)
	}
	return searchable(Comparable(e))
}

// Joinable reports whether two columns can be equated exactly.
func Joinable(a, b *catalog.Column) bool {
	exact := func(c catalog.Class) bool { return c == catalog.Integer || c == catalog.Decimal }
	x, y := a.Class(), b.Class()
	return exact(x) && exact(y) || x.IsTime() && y.IsTime() || x == catalog.Text && y == catalog.Text ||
		a.BaseType == b.BaseType && a.TypeSchema == b.TypeSchema && a.Array == b.Array
}

// JoinKey returns one side of a join's equality. Both sides then agree on what is
// equal, also when one of them is grouped first. With padded, spaces at the end do not count.
func JoinKey(column Expr, other *catalog.Column, by *catalog.Collation, padded bool) Expr {
	t := column.Type()
	key := Comparable(column)
	if padded && !t.Is("bpchar") {
		key = CastTo(column, builtin("bpchar", "character"))
	} else if !padded && (t.Is("citext") || t.Is("bpchar")) && t.Declared.BaseType != other.BaseType {
		key = converted(column, Text)
	}
	// Postgres takes any collation over the default, and all exact ones agree on equality.
	implied := t.Collation.IsExact() && by.IsExact() && (t.Collation == nil || by == nil)
	if t.Collation.Is(by) || implied {
		return key
	}
	return Collated(key, by)
}

// Unwrapped returns what lies beneath [Comparable] and [JoinKey], if
// values that are distinct there are still distinct in e. Otherwise it returns e.
func Unwrapped(e Expr) Expr {
	call, ok := e.(*Call)
	if ok && (call.Func == Convert || call.Func == Collate && call.typ.Collation.IsExact()) {
		return Unwrapped(call.Args[0])
	}
	return e
}

// AsShown returns a number with only the digits that an answer shows of it, so
// that a filter by a shown value finds its row.
func AsShown(e Expr) Expr {
	if !e.Type().Rounded {
		return e
	}
	return CastTo(CastTo(e, Double), Numeric) // Postgres keeps 15 digits of a double
}
