package expr

import (
	"cmp"
	"strconv"
	"time"

	"sb/lib/catalog"
	"sb/lib/query/scalar"
)

// A Literal is a value. It reaches Postgres as a bound parameter, unless it is a constant.
type Literal struct {
	scalar.Param
	// Constant is set on a value that is written into the SQL: the compiler's own,
	// or a number in a definition's arithmetic.
	Constant bool
	// Null is set on the constant NULL.
	Null bool
	// Given is the text as it was written, and Argument where in a request.
	Given, Argument string

	typ Type
	// zone is set until the literal has been read by the type of what it stands beside.
	zone *time.Location
}

// Type implements [Expr].
func (l *Literal) Type() Type { return l.typ }

// Same implements [Leaf].
func (l *Literal) Same(e Expr) bool {
	m, ok := e.(*Literal)
	return ok && l.Param == m.Param && l.Constant == m.Constant && l.Null == m.Null && l.typ.Class == m.typ.Class
}

// Constant returns a value of the compiler's own.
func Constant(t Type, text string) *Literal {
	return &Literal{Param: scalar.Param{Text: text}, Constant: true, typ: t}
}

// Int returns a constant integer.
func Int(n int) *Literal { return Constant(integer, strconv.Itoa(n)) }

// Bool returns true or false.
func Bool(b bool) *Literal { return Constant(Boolean, strconv.FormatBool(b)) }

// Null returns the NULL of a type.
func Null(t Type) *Literal { return &Literal{Constant: true, Null: true, typ: t} }

// Param returns a bound value of a type.
func Param(t Type, p scalar.Param) *Literal { return &Literal{Param: p, typ: t} }

// TextParam returns a bound text.
func TextParam(text string) *Literal { return Param(Text, scalar.Param{Text: text, Cast: "text"}) }

// Unread returns a text that takes its meaning from what it stands beside. A time in it
// that has no offset is in zone.
func Unread(text string, zone *time.Location) *Literal {
	return &Literal{Param: scalar.Param{Text: text}, Given: text, typ: Text, zone: zone}
}

// unread returns e if it is a literal that has not been read yet, and otherwise nil.
func unread(e Expr) *Literal {
	if l, ok := e.(*Literal); ok && l.zone != nil {
		return l
	}
	return nil
}

// Settled returns e, as text if it is a literal to which nothing has given a type.
func Settled(e Expr) Expr {
	l := unread(e)
	if l == nil {
		return e
	}
	text := *l
	text.Cast, text.zone = "text", nil
	return &text
}

// read gives a literal that has no type yet its meaning as a value of the type. It
// returns any other expression as it is.
func read(e Expr, t Type) (Expr, error) {
	e, err := readBeside(e, t)
	if day := CallOf(e, WholeDay); day != nil {
		return day.Args[0], nil
	}
	return e, err
}

// readBeside is like read, for a comparison, in which a date can stand for its whole day.
func readBeside(e Expr, t Type) (Expr, error) {
	l := unread(e)
	switch {
	case l == nil:
		return e, nil
	case l.Null:
		return Null(t), nil
	}
	value, until, err := scalar.Read(t.Class, t.Is("float4"), l.Given, l.zone)
	if err != nil {
		return nil, err
	}
	if t.HoldsInstants() {
		value.Text = scalar.TimesInUTC(value.Text)
	}
	if t.Class == catalog.Integer && value.Cast != "bigint" {
		t = Numeric
	} else if t.Class == catalog.Integer {
		t.Bits = Bigint.Bits
	}
	start := &Literal{Param: value, Given: l.Given, Argument: l.Argument, typ: t}
	if until == nil {
		return start, nil
	}
	return newCall(WholeDay, t, start, &Literal{Param: *until, Given: l.Given, Argument: l.Argument, typ: t}), nil
}

// IsConstant reports whether e is the same for all rows: it reads no column.
func IsConstant(e Expr) bool {
	for node := range Walk(e) {
		call, isCall := node.(*Call)
		if _, isLiteral := node.(*Literal); !isLiteral && (!isCall || call.Func.Kind != Scalar) {
			return false
		}
	}
	return true
}

// unreadAgain returns a literal as it was written, to be read by another type.
func (l *Literal) unreadAgain(zone *time.Location) *Literal {
	again := Unread(l.Given, cmp.Or(zone, time.UTC))
	again.Argument = l.Argument
	return again
}
