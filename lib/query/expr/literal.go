package expr

import (
	"errors"
	"slices"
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
	// Until is set on a date that is compared with a timestamp. The literal then
	// stands for the whole day, which ends there.
	Until *Literal
	// Given is the text as it was written, and Argument where in a request.
	Given, Argument string

	typ Type
	// zone is set until the literal has been read by the type of what it is compared with.
	zone *time.Location
}

// Type implements [Expr].
func (l *Literal) Type() Type { return l.typ }

func (l *Literal) same(m *Literal) bool {
	return l.Param == m.Param && l.Constant == m.Constant && l.Null == m.Null && (l.Until == nil) == (m.Until == nil)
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

// Unread returns a text that takes its meaning from what it is compared with. A
// time in it that has no offset is in zone.
func Unread(text string, zone *time.Location) *Literal {
	return &Literal{Param: scalar.Param{Text: text}, Given: text, typ: Text, zone: zone}
}

// readAs gives a literal its meaning beside a value of the type.
func (l *Literal) readAs(t Type) (*Literal, error) {
	value, until, err := scalar.Read(t.Class, t.Is("float4"), l.Given, l.zone)
	if err != nil {
		return nil, err
	}
	read := &Literal{Param: value, Given: l.Given, Argument: l.Argument, typ: t}
	if until != nil {
		read.Until = &Literal{Param: *until, Argument: l.Argument, typ: t}
	}
	return read, nil
}

// unread returns e if it is a literal that has not been read yet, and otherwise nil.
func unread(e Expr) *Literal {
	if l, ok := e.(*Literal); ok && l.zone != nil {
		return l
	}
	return nil
}

// readOperands reads the literals among the operands of a comparison by the type
// of the first, which it makes comparable.
func readOperands(args []Expr, byOrder bool) error {
	t := args[0].Type()
	args[0] = Comparable(args[0])
	for i, arg := range args[1:] {
		l := unread(arg)
		if l == nil {
			args[i+1] = Comparable(arg)
			continue
		}
		if t.Class == catalog.Enum && !slices.Contains(t.Declared.EnumLabels, l.Given) {
			if byOrder {
				return errors.New("the value must be one of the enum's labels")
			}
			if args[0].Type().Class == catalog.Enum {
				args[0] = converted(args[0], Text) // the label may be newer than the catalog
			}
		}
		read, err := l.readAs(t)
		if err != nil {
			return err
		}
		args[i+1] = read
	}
	return nil
}
