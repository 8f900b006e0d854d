// Package syntax is the compiler's first stage: it reads the text of an
// expression into a tree. Requests, definitions and dbt's SQL are all read here, and
// a JSON filter is shorthand for the same tree. Begin with [Parse].
//
// The grammar is a subset of Postgres's expressions. No word is reserved, so an
// entity may be called order, and a column end.
package syntax

import (
	"iter"
	"slices"
	"strings"

	"sb/lib/catalog"
)

// A Node is a [*Name], a [*Literal], a [*Call], a [*Cast] or an [*Exists].
type Node interface {
	// Operands returns the nodes directly beneath this one.
	Operands() []Node
	// Place returns where the node stands in its text.
	Place() Span
	setPlace(Span)
}

// A Span is a stretch of a text, in bytes. It is zero for a node that was not read from one.
type Span struct{ Start, End int }

// Place implements [Node].
func (s Span) Place() Span { return s }

func (s *Span) setPlace(place Span) { *s = place }

// A Name is a column, a metric or an entity, or a word such as the unit in prior(m, 1, year).
type Name struct {
	Span
	// Parts holds what stands between the dots.
	Parts []string
	// Quoted is set if the last part was in double quotes.
	Quoted bool
	// Star is set on order.*, and on * alone, which has no parts.
	Star bool
}

func (n *Name) String() string {
	parts := make([]string, len(n.Parts), len(n.Parts)+1)
	for i, part := range n.Parts {
		parts[i] = catalog.Spell(part)
	}
	if n.Star {
		parts = append(parts, "*")
	}
	return strings.Join(parts, ".")
}

// A Literal is a number or a string, as it was written.
type Literal struct {
	Span
	Text     string
	IsString bool
}

// A Call applies a function or an operator.
type Call struct {
	Span
	// Func is a function's name in lower case, or one of the operators below.
	Func     string
	Args     []Node
	Distinct bool
	// Order stands within the parentheses or, with WithinGroup, after them.
	Order       []Order
	WithinGroup bool
	// Filter and Over are nil unless they were written.
	Filter Node
	Over   *Over
}

// The operators that are not spelled as one sign. The negated forms, such as
// "not in" and "is not null", are a Not around these.
const (
	Negate     = "unary -"
	And        = "and"
	Or         = "or"
	Not        = "not"
	In         = "in"      // the value, then the list
	Any        = "= any"   // the value, then an array
	Between    = "between" // the value, then the two ends
	Like       = "like"
	ILike      = "ilike"
	IsNull     = "is null"
	IsTrue     = "is true"
	IsFalse    = "is false"
	IsDistinct = "is distinct from"
	Case       = "case"    // each condition and its result, then any else
	CaseOf     = "case of" // the subject, each value and its result, then any else
	AtTimeZone = "at time zone"
	Filtered   = "with filter" // a metric, to carry the filter that follows it
)

// An Order is one key of a sort.
type Order struct {
	X                      Node
	Descending, NullsFirst bool
}

// Over says which rows a window function sees.
type Over struct {
	Partition []Node
	Order     []Order
	// Frame is nil for the default.
	Frame *Frame
}

// A Frame is the part of a partition that a window function sees from one row.
type Frame struct {
	// Unit is rows, range or groups.
	Unit       string
	Start, End Edge
}

// An Edge is one end of a frame.
type Edge struct {
	Side Side
	// Offset is nil for the current row, and for an edge that is unbounded.
	Offset Node
}

// Side says where an edge lies from the current row.
type Side int

// The sides.
const (
	Preceding Side = iota - 1
	CurrentRow
	Following
)

// A Cast is x::type, cast(x as type) or type 'x'.
type Cast struct {
	Span
	X Node
	// Type is Postgres's own name for it, such as float8 for double precision.
	Type string
	// Modifiers are the numbers in numeric(10, 2).
	Modifiers []string
}

// An Exists is exists(order as later where …).
type Exists struct {
	Span
	Rows *Name
	// Alias is empty, and Where nil, unless they were written.
	Alias string
	Where Node
}

// Operands implements [Node].
func (*Name) Operands() []Node { return nil }

// Operands implements [Node].
func (*Literal) Operands() []Node { return nil }

// Operands implements [Node]. The offsets of a frame are not among them.
func (c *Call) Operands() []Node {
	operands, order := slices.Clip(c.Args), slices.Clip(c.Order)
	if c.Over != nil {
		operands, order = append(operands, c.Over.Partition...), append(order, c.Over.Order...)
	}
	for _, o := range order {
		operands = append(operands, o.X)
	}
	if c.Filter != nil {
		operands = append(operands, c.Filter)
	}
	return operands
}

// Operands implements [Node].
func (c *Cast) Operands() []Node { return []Node{c.X} }

// Operands implements [Node].
func (e *Exists) Operands() []Node {
	if e.Where == nil {
		return nil
	}
	return []Node{e.Where}
}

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
	if name, ok := n.(*Name); ok && len(name.Parts) == 1 && !name.Star {
		return name.Parts[0]
	}
	return ""
}

var valueKeywords = []string{"true", "false", "null", "current_date", "current_timestamp"}

// Keyword returns the word that n is, in lower case, if that stands for a value, as null
// and current_date do. Otherwise it returns "".
func Keyword(n Node) string {
	word := Word(n)
	for _, keyword := range valueKeywords {
		if strings.EqualFold(word, keyword) && !n.(*Name).Quoted {
			return keyword
		}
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
