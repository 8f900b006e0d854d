package expr

import (
	"fmt"
	"strconv"
	"time"

	"sb/lib/cli/text"
	"sb/lib/query/syntax"
)

// A Binder gives syntax trees their types.
type Binder struct {
	// Resolve returns the meaning of a name, or of any other node that the caller
	// has a meaning for. For the rest it returns nil.
	Resolve func(syntax.Node) (Expr, error)
	// Zone is that of a time which is written with no offset.
	Zone *time.Location
	// Argument names the part of a request that the tree comes from, such as
	// "filters[0]". It is empty for a definition.
	Argument string
}

// Bind returns the typed expression that a tree stands for.
func (b Binder) Bind(n syntax.Node) (Expr, error) {
	if e, err := b.Resolve(n); e != nil || err != nil {
		return e, err
	}
	switch n := n.(type) {
	case *syntax.Literal:
		return b.literal(n), nil
	case *syntax.Call:
		return b.call(n)
	}
	return nil, fmt.Errorf("a %T has no meaning here", n)
}

func (b Binder) literal(n *syntax.Literal) *Literal {
	l := Unread(n.Text, b.Zone)
	l.Argument = b.Argument
	if n.IsString {
		return l
	}
	l.typ = Numeric
	if _, err := strconv.ParseInt(n.Text, 10, 32); err == nil {
		l.typ = integer
	}
	l.Cast, l.Constant = l.typ.String(), b.Argument == ""
	return l
}

func (b Binder) call(n *syntax.Call) (Expr, error) {
	f := byName[n.Func]
	if f == nil {
		return nil, fmt.Errorf("there is no function %q", text.Clip(n.Func, 40))
	}
	args := make([]Expr, len(n.Args))
	for i, arg := range n.Args {
		var err error
		if args[i], err = b.Bind(arg); err != nil {
			return nil, err
		}
	}
	call, err := f.Call(args...)
	if err != nil {
		return nil, err
	}
	if n.Distinct {
		call = call.OfDistinct()
	}
	call.Requested = b.Argument != ""
	return call, nil
}
