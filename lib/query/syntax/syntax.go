// Package syntax is the compiler's first stage: it reads the text of an
// expression into a tree. Formulas, measures and dbt's SQL are all read here, and
// a JSON filter is shorthand for the same tree. Begin with [Parse].
//
// The grammar is a subset of Postgres's expressions. No word is reserved, so an
// entity may be called order, and a column end.
package syntax

import "iter"

// A Node is a [*Name], a [*Literal], a [*Call] or a [*Cast].
type Node interface {
	// Operands returns the nodes directly beneath this one.
	Operands() []Node
}

// A Name is a column or a metric, or a word such as the unit in prior(m, 1, year).
type Name struct {
	// Parts holds what stands between the dots.
	Parts []string
	// Quoted is set if the last part was in double quotes.
	Quoted bool
}

// A Literal is a number or a string, as it was written.
type Literal struct {
	Text     string
	IsString bool
}

// A Call applies a function or an operator.
type Call struct {
	// Func is a function's name in lower case, or one of the operators below.
	Func     string
	Args     []Node
	Distinct bool
}

// The operators that are not spelled as one sign. The negated forms, such as
// "not in" and "is not null", are a Not around these.
const (
	Negate     = "unary -"
	And        = "and"
	Or         = "or"
	Not        = "not"
	In         = "in"      // the value, then the list
	Between    = "between" // the value, then the two ends
	Like       = "like"
	ILike      = "ilike"
	IsNull     = "is null"
	IsTrue     = "is true"
	IsFalse    = "is false"
	IsDistinct = "is distinct from"
	Case       = "case"    // each condition and its result, then any else
	CaseOf     = "case of" // the subject, each value and its result, then any else
)

// A Cast is x::type, cast(x as type) or type 'x'.
type Cast struct {
	X Node
	// Type is Postgres's own name for it, such as float8 for double precision.
	Type string
	// Modifiers are the numbers in numeric(10, 2).
	Modifiers []string
}

// Operands implements [Node].
func (*Name) Operands() []Node { return nil }

// Operands implements [Node].
func (*Literal) Operands() []Node { return nil }

// Operands implements [Node].
func (c *Call) Operands() []Node { return c.Args }

// Operands implements [Node].
func (c *Cast) Operands() []Node { return []Node{c.X} }

// NewCall returns a call of a function or operator.
func NewCall(function string, args ...Node) *Call { return &Call{Func: function, Args: args} }

// NewName returns the name with these parts, which are never taken for keywords.
func NewName(parts ...string) *Name { return &Name{Parts: parts, Quoted: true} }

// Walk yields n and all the nodes beneath it, each before its operands.
func Walk(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) { walk(n, yield) }
}

func walk(n Node, yield func(Node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, operand := range n.Operands() {
		if !walk(operand, yield) {
			return false
		}
	}
	return true
}

// Word returns the name that n is, if it has only one part, and otherwise "".
func Word(n Node) string {
	if name, ok := n.(*Name); ok && len(name.Parts) == 1 {
		return name.Parts[0]
	}
	return ""
}

// ArgsOf returns the arguments of n if it calls the function, and otherwise nil.
func ArgsOf(n Node, function string) []Node {
	if call, ok := n.(*Call); ok && call.Func == function {
		return call.Args
	}
	return nil
}
