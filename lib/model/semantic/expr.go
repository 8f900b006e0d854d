package semantic

import "iter"

// An Expr is a node of a measure's expression or of a formula. It is one of
// [Number], [Name], [Negation], [Binary] and, in formulas only, [Call].
type Expr interface{ isExpr() }

// A Number is a decimal literal, as written.
type Number string

// A Name is a column in an expression, and a metric in a formula.
type Name string

// A Negation is unary minus.
type Negation struct{ X Expr }

// A Binary is X Op Y, where Op is one of + - * and /.
type Binary struct {
	Op   byte
	X, Y Expr
}

// A Call evaluates X over other rows than those of the bucket and group.
type Call struct {
	Func Func
	X    Expr
	// N and Unit are a length of time, and zero where the call gives none.
	// Running has a Unit only.
	N    int
	Unit Grain
}

// Func is a function of the formula grammar.
type Func string

// The functions.
const (
	Prior    Func = "prior"
	Running  Func = "running"
	Trailing Func = "trailing"
	Total    Func = "total"
)

func (Number) isExpr()   {}
func (Name) isExpr()     {}
func (Negation) isExpr() {}
func (Binary) isExpr()   {}
func (Call) isExpr()     {}

// Names yields each name in e, from left to right, repeats included.
func Names(e Expr) iter.Seq[string] {
	return func(yield func(string) bool) { walkNames(e, yield) }
}

func walkNames(e Expr, yield func(string) bool) bool {
	switch e := e.(type) {
	case Name:
		return yield(string(e))
	case Negation:
		return walkNames(e.X, yield)
	case Binary:
		return walkNames(e.X, yield) && walkNames(e.Y, yield)
	case Call:
		return walkNames(e.X, yield)
	}
	return true
}
