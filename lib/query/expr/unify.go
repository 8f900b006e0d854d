package expr

import (
	"errors"
	"fmt"
	"slices"

	"sb/lib/catalog"
)

// commonType returns a type that holds all of the values, among which literals that have
// no type yet have no say.
func commonType(values []Expr) (Type, error) {
	common, found := Text, false
	for _, v := range values {
		switch t := v.Type(); {
		case unread(v) != nil:
		case !found:
			common, found = t, true
		default:
			wider, ok := widerType(common, t)
			if !ok {
				return common, mismatch(common, t)
			}
			common = wider
		}
	}
	unlisted := func(v Expr) bool {
		l := unread(v)
		return l != nil && !l.Null && !slices.Contains(common.Declared.EnumLabels, l.Given)
	}
	if common.Class == catalog.Enum && slices.ContainsFunc(values, unlisted) {
		return Text, nil // the label may be newer than the catalog
	}
	return common, nil
}

func widerType(a, b Type) (Type, bool) {
	switch {
	case a.Class == b.Class && a.Declared != nil && b.Declared != nil && a.Declared.BaseType == b.Declared.BaseType && a.Declared.TypeSchema == b.Declared.TypeSchema:
		return a, true
	case a.Class == catalog.Integer && b.Class == catalog.Integer:
		return Type{Class: catalog.Integer, Bits: max(a.Bits, b.Bits)}, true
	case a.Class.IsNumber() && b.Class.IsNumber():
		return arithmeticType('+', arithmeticType('+', a, Numeric), b), true
	case a.IsTextual() && b.IsTextual():
		return Text, true
	}
	return Type{Class: a.Class}, a.Class == b.Class && classNames[a.Class] != ""
}

func mismatch(a, b Type) error {
	hint := "cast one of them"
	switch {
	case a.IsTextual() && b.Class.IsNumber():
		hint = "put a text in single quotes, or cast one of them"
	case a.Class == catalog.Interval && b.Class.IsNumber():
		hint = "write a length of time as interval '2 hours'"
	case a.Class == catalog.JSON:
		hint = "->> gives text, which can be cast"
	}
	return fmt.Errorf("%s and %s do not go together; %s", a, b, hint)
}

// asCommonText makes text of an enum or a citext that stands beside text of another type.
func asCommonText(e Expr, common Type) Expr {
	if t := e.Type(); common.Class == catalog.Text && common.Declared == nil && (t.Class == catalog.Enum || t.Is("citext")) {
		return converted(e, Text)
	}
	return e
}

// compared prepares the operands of a comparison. It casts no column that an index could serve.
func compared(args []Expr, byOrder bool) (Type, error) {
	first := args[0].Type()
	for i, arg := range args {
		if l, ok := arg.(*Literal); ok && first.Is("float4") && l.Given != "" && l.typ.Class.IsNumber() {
			args[i] = l.unreadAgain(nil) // as a double, 0.1 would not equal the real 0.1
		} else if ok && l.Constant && l.Given != "" {
			bound := *l
			bound.Constant, args[i] = false, &bound // so that the policy can mask it
		}
	}
	common, err := commonType(args)
	if err != nil {
		return Boolean, err
	}
	if byOrder && first.Class == catalog.Enum && common.Class != catalog.Enum {
		return Boolean, errors.New("the value must be one of the enum's labels")
	}
	if unread(args[0]) != nil && common == Text {
		args[0] = Settled(args[0])
	}
	for i, arg := range args {
		switch {
		case unread(arg) == nil:
			args[i] = Comparable(asCommonText(arg, common))
		case i == 0:
			args[i], err = read(arg, common)
		default:
			args[i], err = readBeside(arg, common)
		}
		if err != nil {
			return Boolean, err
		}
		if l, ok := args[i].(*Literal); ok && l.Null {
			args[i] = Comparable(l)
		}
	}
	return Boolean, nil
}

// unify brings values to their common type, for a function that returns one of them.
func unify(values ...*Expr) (Type, error) {
	list := make([]Expr, len(values))
	for i, v := range values {
		if unread(*v) == nil {
			*v = Comparable(*v)
		}
		list[i] = *v
	}
	common, err := commonType(list)
	for _, v := range values {
		switch {
		case err != nil:
			return common, err
		case unread(*v) == nil && common.Declared == nil && common.Class != catalog.Integer:
			*v = widened(asCommonText(*v, common), common)
		case unread(*v) == nil:
		case common == Text:
			*v = Settled(*v)
		default:
			*v, err = read(*v, common)
		}
	}
	if err == nil && common.Class.IsNumber() { // a literal may be wider than what it stands beside
		for i, v := range values {
			list[i] = *v
		}
		return commonType(list)
	}
	return common, err
}

// shareCollation has all the texts among a function's arguments compared by the first
// collation that one of them has, since Postgres refuses to choose. It returns the type of
// the result, which has that collation too.
func shareCollation(result Type, args []Expr) Type {
	var shared *catalog.Collation
	for i, arg := range args {
		switch own := arg.Type().Collation; {
		case own == nil || arg.Type().Class != catalog.Text:
		case shared == nil:
			shared = own
		case !own.Is(shared):
			args[i] = Collated(arg, shared)
		}
	}
	if result.Class == catalog.Text {
		result.Collation = shared
	}
	return result
}
