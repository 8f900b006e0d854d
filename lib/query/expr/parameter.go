package expr

import (
	"errors"
	"fmt"
	"strconv"

	"sb/lib/catalog"
)

// The limits on constants that decide how much work a function does.
const (
	MaxPattern = 500  // bytes
	MaxPad     = 1000 // characters
)

// parameters says what each name in a function's usage accepts. Each returns the argument
// as the function needs it.
var parameters = map[string]func(Expr) (Expr, error){
	"value":     func(e Expr) (Expr, error) { return Settled(e), nil }, //nolint:unparam // the map gives the signature
	"condition": AsCondition,
	"text":      asText,
	"number":    asNumber,
	"numeric":   asNumeric,
	"integer":   asInteger,
	"time":      asTime,
	"json":      asJSON,
	"jsonb":     asJSONB,
	"array":     func(e Expr) (Expr, error) { return e, need(e, "an array", e.Type().Class == catalog.Array) },
	"constant":  asTextConstant,
	"key":       asKey,
	"fraction":  constantBetween(0, 1, "a constant from 0 to 1", Double),
	"positive":  constantBetween(1, 1e9, "a constant of 1 or more", int4),
	"width":     constantBetween(0, MaxPad, fmt.Sprintf("a constant of at most %d", MaxPad), int4),
}

func need(e Expr, what string, ok bool) error {
	if ok {
		return nil
	}
	return fmt.Errorf("this needs %s, and has a value of type %s", what, e.Type())
}

// AsCondition checks that e is true, false or NULL.
func AsCondition(e Expr) (Expr, error) {
	e, err := read(e, Boolean)
	if err != nil {
		return nil, err
	}
	return e, need(e, "a condition", e.Type().Class == catalog.Boolean)
}

func asText(e Expr) (Expr, error) {
	e = Settled(e)
	switch t := e.Type(); {
	case t.Class == catalog.Enum, t.Is("citext"):
		return converted(e, Text), nil
	case t.Class != catalog.Text:
		return nil, fmt.Errorf("%w; cast it with ::text", need(e, "text", false))
	}
	return e, nil
}

func asNumber(e Expr) (Expr, error) {
	e, err := read(e, Numeric)
	if err != nil {
		return nil, err
	}
	return Comparable(e), need(e, "a number", e.Type().Class.IsNumber())
}

func asNumeric(e Expr) (Expr, error) {
	e, err := asNumber(e)
	if err != nil || e.Type().Class == catalog.Decimal {
		return e, err
	}
	return CastTo(e, Numeric), nil
}

func asInteger(e Expr) (Expr, error) {
	e, err := asNumber(e)
	if err != nil || e.Type().Is("int4") {
		return e, err
	}
	return CastTo(e, int4), nil
}

func asTime(e Expr) (Expr, error) {
	e, err := read(e, Timestamp)
	if err != nil {
		return nil, err
	}
	return e, need(e, "a date or a timestamp", e.Type().Class.IsTime())
}

func asJSON(e Expr) (Expr, error) {
	t := e.Type()
	return e, need(e, "JSON", t.Class == catalog.JSON && !t.Is("xml") && !t.Is("hstore"))
}

func asJSONB(e Expr) (Expr, error) {
	e, err := asJSON(e)
	return Comparable(e), err
}

func asTextConstant(e Expr) (Expr, error) {
	l, ok := Settled(e).(*Literal)
	if !ok || l.Null || l.typ.Class != catalog.Text {
		return nil, errors.New("this needs a constant in single quotes")
	}
	return l, nil
}

func asKey(e Expr) (Expr, error) {
	if l, ok := e.(*Literal); ok && l.typ.Class == catalog.Integer {
		return asInteger(e)
	}
	return asTextConstant(e)
}

func constantBetween(least, most float64, what string, t Type) func(Expr) (Expr, error) {
	return func(e Expr) (Expr, error) {
		if n, ok := NumberIn(e); !ok || n < least || n > most {
			return nil, errors.New("this needs " + what)
		}
		if e.(*Literal).Constant && t == Double {
			return e, nil
		}
		return CastTo(e, t), nil
	}
}

// NumberIn returns the value of e if it is a number as it was written.
func NumberIn(e Expr) (float64, bool) {
	l, ok := e.(*Literal)
	if !ok || !l.typ.Class.IsNumber() {
		return 0, false
	}
	n, err := strconv.ParseFloat(l.Text, 64)
	return n, err == nil
}
