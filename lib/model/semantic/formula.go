package semantic

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// MaxPeriods is the largest N of prior and trailing.
const MaxPeriods = 10000

// Outside yields the nodes of an expression that stand outside its aggregates, each before
// its operands. It yields an aggregate and an exists, and not what is in them, nor the
// filter of a metric, nor the length of time in a call such as prior.
func Outside(n syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) { outside(n, yield) }
}

func outside(n syntax.Node, yield func(syntax.Node) bool) bool {
	if !yield(n) {
		return false
	}
	operands := n.Operands()
	call, isCall := n.(*syntax.Call)
	switch _, isExists := n.(*syntax.Exists); {
	case isExists || expr.IsAggregate(n):
		return true
	case isCall && (call.Func == syntax.Filtered || IsWindowCall(call)):
		operands = call.Args[:min(len(call.Args), 1)]
	}
	return !slices.ContainsFunc(operands, func(operand syntax.Node) bool { return !outside(operand, yield) })
}

// Names yields the metrics of a formula, from left to right, repeats included.
func Names(n syntax.Node) iter.Seq[string] {
	return func(yield func(string) bool) {
		for node := range Outside(n) {
			if name := syntax.Word(node); name != "" && syntax.Keyword(node) == "" && !yield(name) {
				return
			}
		}
	}
}

// A WindowCall evaluates X over other rows than those of the bucket and group.
type WindowCall struct {
	Func Func
	X    syntax.Node
	// N and Unit are a length of time, and zero where the call gives none.
	// Running has a Unit only.
	N    int
	Unit Grain
	// Keep lists the groups that Total does not take together.
	Keep []syntax.Node
}

// Func is a function that reads a metric over other rows.
type Func string

// The functions.
const (
	Prior    Func = "prior"
	Running  Func = "running"
	Trailing Func = "trailing"
	Total    Func = "total"
)

var usage = map[Func]string{
	Prior:    "prior(m) or prior(m, 1, year)",
	Running:  "running(m) or running(m, year)",
	Trailing: "trailing(m, 7, day)",
	Total:    "total(m), or total(m, product.category) to keep that group",
}

// IsWindowCall reports whether a call is of prior, running, trailing or total.
func IsWindowCall(call *syntax.Call) bool { return usage[Func(call.Func)] != "" }

// ReadWindow reads the arguments of prior, running, trailing or total.
func ReadWindow(call *syntax.Call) (WindowCall, error) {
	w := WindowCall{Func: Func(call.Func)}
	valid := false
	switch args := call.Args; {
	case len(args) == 1:
		valid = w.Func != Trailing
	case len(args) > 1 && w.Func == Total:
		w.Keep, valid = args[1:], true
	case len(args) == 2 && w.Func == Running:
		w.Unit = readUnit(args[1])
		valid = w.Unit != ""
	case len(args) == 3 && (w.Func == Prior || w.Func == Trailing):
		w.N, w.Unit = readCount(args[1]), readUnit(args[2])
		valid = w.Unit != "" && w.N >= 1 && w.N <= MaxPeriods
	}
	if !valid || call.Distinct || call.Order != nil || call.Over != nil {
		return w, fmt.Errorf("write %s; a length is 1 to %d of hour, day, week, month, quarter or year", usage[w.Func], MaxPeriods)
	}
	w.X = call.Args[0]
	return w, nil
}

func readCount(n syntax.Node) (count int) {
	if l, ok := n.(*syntax.Literal); ok && !l.IsString {
		count, _ = strconv.Atoi(l.Text) // a fraction gives 0, and an overflow the largest int
	}
	return count
}

// readUnit reads a grain, which people also write in the plural or in quotes. It
// returns "" for anything else.
func readUnit(n syntax.Node) Grain {
	word := syntax.Word(n)
	if l, ok := n.(*syntax.Literal); ok {
		word = strings.TrimSpace(l.Text)
	}
	if g := Grain(strings.TrimSuffix(strings.ToLower(word), "s")); slices.Contains(AllGrains, g) {
		return g
	}
	return ""
}
