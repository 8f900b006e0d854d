package expr

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"sb/lib/catalog"
	"sb/lib/query/scalar"
	"sb/lib/query/syntax"
)

// castTypes are the types that a value may be cast to. Every integer is a bigint, so that none overflows.
var castTypes = map[string]Type{
	"int2": Bigint, "int4": Bigint, "int8": Bigint, "numeric": Numeric, "float4": builtin("float4", "real"), "float8": Double,
	"text": Text, "varchar": Text, "bool": Boolean, "uuid": builtin("uuid", "uuid"), "jsonb": {Class: catalog.JSON}, "json": {Class: catalog.JSON},
	"date": Date, "timestamp": Timestamp, "timestamptz": TimestampTZ, "time": builtin("time", "time"), "interval": Interval,
}

// castAs returns x as a cast in the syntax tree asks for it.
func (c Clock) castAs(x Expr, n *syntax.Cast) (Expr, error) {
	t, ok := castTypes[n.Type]
	if !ok {
		return nil, errors.New("a value can be cast to int, numeric, float, text, boolean, date, timestamp, timestamptz, time, interval, uuid or jsonb")
	}
	e, err := c.cast(x, t)
	switch {
	case err != nil || n.Modifiers == nil:
		return e, err
	case t != Numeric:
		return nil, errors.New("only numeric takes a precision")
	}
	scale, _ := strconv.ParseInt(append(n.Modifiers[1:], "0")[0], 10, 16) // out of range, it gives the nearest
	return Round.Call(e, Param(integer, scalar.Param{Text: strconv.Itoa(int(scale)), Cast: "bigint"}))
}

func (c Clock) cast(x Expr, t Type) (Expr, error) {
	if l := unread(x); l != nil {
		return castLiteral(l, t)
	}
	from := x.Type()
	switch {
	case t.Class == catalog.Text:
		return c.asText(x), nil
	case from.Class.IsTime() && t.Class.IsTime():
		return c.As(t.Class, x), nil
	case from.Class.IsTime() && t.Is("time"):
		return CastTo(c.As(catalog.Timestamp, x), t), nil
	case from.IsTextual() && t.Class == catalog.TimestampTZ:
		text := c.asText(x)
		return Case.Of(Matches.Of(text, TextParam(endsInOffset)), CastTo(text, t), c.Shift(CastTo(text, Timestamp))), nil
	case from.IsTextual():
		return CastTo(c.asText(x), t), nil
	case from.Class == catalog.Boolean && t.Class.IsNumber(), from.Class == catalog.Integer && t.Class == catalog.Boolean:
		return CastTo(CastTo(x, int4), t), nil
	case from.Class.IsNumber() && t.Class.IsNumber(), from.Class == t.Class && classNames[t.Class] != "" && t.Class != catalog.JSON, from.String() == t.String():
		return CastTo(Comparable(x), t), nil
	}
	if json, err := asJSONB(x); err == nil && (t.Class.IsNumber() || t.Class == catalog.Boolean || t.Class == catalog.JSON) {
		return CastTo(json, t), nil
	}
	return nil, fmt.Errorf("%s cannot be cast to %s", from, t)
}

// endsInOffset matches the text of a time that names its zone.
const endsInOffset = `:[0-9.]+ ?([+-][0-9:]+|Z|UTC)\s*$`

func (c Clock) asText(x Expr) Expr {
	if x.Type().Class != catalog.TimestampTZ {
		return CastTo(x, Text)
	}
	clock := CastTo(c.Shift(x), Text)
	if c.Zone != time.UTC {
		return clock
	}
	// As Postgres prints it in UTC: the offset stands before an era, and infinity has none.
	text := replace.Of(Append.Of(clock, Constant(Text, "+00")), Constant(Text, " BC+00"), Constant(Text, "+00 BC"))
	return replace.Of(text, Constant(Text, "infinity+00"), Constant(Text, "infinity"))
}

// castLiteral reads a text as a value of a type, which it then keeps wherever it stands.
func castLiteral(l *Literal, t Type) (Expr, error) {
	e, err := read(l, t)
	if err != nil || l.Null {
		return e, err
	}
	value := e.(*Literal)
	if value.Cast = cmp.Or(value.Cast, t.String()); value.Cast != t.String() {
		return nil, fmt.Errorf("the value is not a %s", t)
	}
	return value, nil
}
