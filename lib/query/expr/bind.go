package expr

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"sb/lib/catalog"
	"sb/lib/query/syntax"
)

// A Binder gives syntax trees their types.
type Binder struct {
	// Resolve returns the meaning of a name, or of any other node that the caller
	// has a meaning for. For the rest it returns nil. It is also where a caller refuses
	// the aggregates and windows that have no place in its expressions.
	Resolve func(syntax.Node) (Expr, error)
	Clock   Clock
	// Argument names the part of a request that the tree comes from, such as
	// "filters[0]". It is empty for a definition.
	Argument string
	// Declares is set if the tests that it binds are [Call.Declared].
	Declares bool
	// Check, if set, is shown what each call has become, with its operands, and may refuse it.
	Check func(made Expr, operands []Expr) error
}

// Value returns the typed expression that a tree stands for. Its error is placed by [syntax.At].
func (b Binder) Value(n syntax.Node) (Expr, error) {
	e, err := b.Operand(n)
	return Settled(e), err
}

// Condition is like [Binder.Value], for a tree that must be true or false. Of nil it gives nil.
func (b Binder) Condition(n syntax.Node) (Expr, error) {
	if n == nil {
		return nil, nil
	}
	e, err := b.Operand(n)
	if err != nil {
		return nil, err
	}
	e, err = AsCondition(e)
	return e, syntax.At(n, err)
}

// Operand is like [Binder.Value], and leaves a literal to take its type from where it is put.
func (b Binder) Operand(n syntax.Node) (Expr, error) {
	e, err := b.node(n)
	if err == nil && Terms(e) > MaxTerms {
		err = fmt.Errorf("an expression has at most %d terms, once the names in it are expanded", MaxTerms)
	}
	if err != nil {
		return nil, syntax.At(n, err)
	}
	return e, nil
}

func (b Binder) node(n syntax.Node) (Expr, error) {
	switch word := syntax.Keyword(n); word {
	case "":
	case "null":
		return &Literal{Constant: true, Null: true, typ: Text, zone: b.Clock.Zone}, nil
	case "true", "false":
		return Bool(word == "true"), nil
	default:
		return b.Call(syntax.NewCall(word))
	}
	if e, err := b.Resolve(n); e != nil || err != nil {
		return e, err
	}
	switch n := n.(type) {
	case *syntax.Literal:
		return b.literal(n.Text, n.IsString)
	case *syntax.Call:
		return b.Call(n)
	case *syntax.Cast:
		x, err := b.Operand(n.X)
		if err != nil {
			return nil, err
		}
		cast, err := b.Clock.castAs(x, n)
		if err != nil {
			return nil, err
		}
		return b.written(cast, []Expr{x}), nil
	}
	return nil, errors.New("this has no meaning here")
}

func (b Binder) literal(written string, isString bool) (Expr, error) {
	l := Unread(written, b.Clock.Zone)
	l.Argument = b.Argument
	if isString {
		_, err := read(l, Text)
		return l, err
	}
	l.typ, l.zone = Numeric, nil
	if _, err := strconv.ParseInt(written, 10, 32); err == nil {
		l.typ = integer
	} else if _, err := strconv.ParseInt(written, 10, 64); err == nil {
		l.typ = Bigint
	}
	l.Cast, l.Constant = l.typ.String(), b.Argument == ""
	return l, nil
}

// written marks what a node has become as the agent's, if it is: the outermost call, and the
// tests that lie between that and its operands.
func (b Binder) written(e Expr, operands []Expr) Expr {
	if b.Declares {
		return declared(e)
	}
	if b.Argument == "" {
		return e
	}
	var mark func(x Expr) Expr
	mark = func(x Expr) Expr {
		call, ok := x.(*Call)
		if !ok || slices.Contains(operands, x) {
			return x
		}
		requested := *call.Map(mark)
		requested.Requested = call.Requested || x == e || call.Func.Tells != TellsValue
		return &requested
	}
	return mark(e)
}

// declared marks e, if it is a test. The parts of an and are marked too, since they may be taken apart.
func declared(e Expr) Expr {
	call, ok := e.(*Call)
	if !ok || call.typ.Class != catalog.Boolean || call.Func.Tells == TellsValue {
		return e
	}
	if call.Func == And {
		call = call.Map(declared)
	}
	test := *call
	test.Declared = true
	return &test
}

// IsAggregate reports whether a node folds the rows of a group into one value.
func IsAggregate(n syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	return ok && call.Over == nil && byName[call.Func] != nil && byName[call.Func].IsAggregate()
}

// IsWindow reports whether a node runs over a window.
func IsWindow(n syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	return ok && call.Over != nil
}

// Call binds a call, without asking Resolve for the meaning of the call itself.
func (b Binder) Call(n *syntax.Call) (Expr, error) {
	f := byName[n.Func]
	if f == nil {
		return nil, unknownFunction(n.Func)
	}
	if f.Kind != Scalar {
		return b.overRows(f, n)
	}
	if n.Distinct || n.Order != nil || n.Filter != nil || n.Over != nil {
		return nil, fmt.Errorf("%s is no aggregate, so it takes no distinct, order by, filter or over", n.Func)
	}
	if f == Negate {
		if l, ok := n.Args[0].(*syntax.Literal); ok && !l.IsString {
			return b.literal("-"+l.Text, false)
		}
	}
	args, err := b.operands(n.Args)
	if err != nil {
		return nil, err
	}
	e, err := b.Clock.apply(f, args)
	if err == nil && b.Check != nil {
		err = b.Check(e, args)
	}
	if err != nil {
		return nil, err
	}
	if _, ofColumn := firstOf(n.Args).(*syntax.Name); ofColumn && isShiftedBack(e, args[0]) {
		return args[0], nil // it has been given the zone that it was stored in already
	}
	return b.written(e, args), nil
}

func firstOf(nodes []syntax.Node) syntax.Node {
	if len(nodes) == 0 {
		return nil
	}
	return nodes[0]
}

// isShiftedBack reports whether e only undoes the change of zone that its operand is.
func isShiftedBack(e, operand Expr) bool {
	outer, inner := CallOf(e, AtTimeZone), CallOf(operand, AtTimeZone)
	return outer != nil && inner != nil && !inner.Requested && outer.Args[0] == operand && Same(outer.Args[1], inner.Args[1])
}

func (b Binder) operands(nodes []syntax.Node) ([]Expr, error) {
	operands := make([]Expr, len(nodes))
	for i, n := range nodes {
		var err error
		if operands[i], err = b.Operand(n); err != nil {
			return nil, err
		}
	}
	return operands, nil
}

// apply calls a function that reads one row.
func (c Clock) apply(f *Function, args []Expr) (Expr, error) {
	switch {
	case f.expand != nil:
		prepared, err := f.prepare(args)
		if err != nil {
			return nil, err
		}
		return f.expand(c, prepared)
	case f.IsComparison():
		return c.Compare(f, args...)
	case f == Add, f == Subtract:
		return c.add(f, args)
	case f == Divide:
		return quotient(args[0], args[1])
	}
	return f.Call(c.align(args)...)
}
