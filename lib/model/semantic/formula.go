package semantic

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/query/syntax"
)

// MaxPeriods is the largest N of prior and trailing.
const MaxPeriods = 10000

// ParseExpression reads arithmetic over the columns of one row.
func ParseExpression(s string) (syntax.Node, error) {
	return parseArithmetic(s, "column", func(*syntax.Call) (syntax.Node, error) {
		return nil, errors.New("an expression has columns, numbers, + - * / and parentheses, and no functions")
	})
}

// ParseFormula reads arithmetic over metrics, which may call prior, running,
// trailing and total.
func ParseFormula(s string) (syntax.Node, error) {
	return parseArithmetic(s, "metric", func(call *syntax.Call) (syntax.Node, error) {
		w, err := ReadWindow(call)
		return w.X, err
	})
}

// parseArithmetic reads + - * and / over numbers and names of one kind. Any other
// call goes to operandOf, which returns what in it is arithmetic again.
func parseArithmetic(s, kind string, operandOf func(*syntax.Call) (syntax.Node, error)) (syntax.Node, error) {
	root, err := syntax.Parse(s)
	if err != nil {
		return nil, err
	}
	for pending := []syntax.Node{root}; len(pending) > 0; pending = pending[1:] {
		call, isCall := pending[0].(*syntax.Call)
		literal, isLiteral := pending[0].(*syntax.Literal)
		switch {
		case isCall && IsArithmetic(call):
			pending = append(pending, call.Args...)
		case isCall:
			operand, err := operandOf(call)
			if err != nil {
				return nil, err
			}
			pending = append(pending, operand)
		case isLiteral && !literal.IsString, syntax.Word(pending[0]) != "":
		default:
			return nil, fmt.Errorf("each operand is a number or the name of a %s, with no dot in it", kind)
		}
	}
	for range Names(root) {
		return root, nil
	}
	return nil, fmt.Errorf("it names no %s", kind)
}

// IsArithmetic reports whether the call is one of + - * and /.
func IsArithmetic(call *syntax.Call) bool {
	return slices.Contains([]string{"+", "-", "*", "/", syntax.Negate}, call.Func)
}

// Names yields the columns of an expression or the metrics of a formula, from left
// to right, repeats included.
func Names(n syntax.Node) iter.Seq[string] {
	return func(yield func(string) bool) {
		var units []syntax.Node
		for node := range syntax.Walk(n) {
			if call, ok := node.(*syntax.Call); ok && usage[Func(call.Func)] != "" {
				units = append(units, call.Args[1:]...)
			}
			if name := syntax.Word(node); name != "" && !slices.Contains(units, node) && !yield(name) {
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
	Total:    "total(m)",
}

// ReadWindow reads the arguments of prior, running, trailing or total.
func ReadWindow(call *syntax.Call) (WindowCall, error) {
	w := WindowCall{Func: Func(call.Func)}
	if usage[w.Func] == "" {
		return w, fmt.Errorf("there is no function %q: use prior, running, trailing or total", text.Clip(call.Func, 40))
	}
	valid := false
	switch args := call.Args; {
	case len(args) == 1:
		valid = w.Func != Trailing
	case len(args) == 2 && w.Func == Running:
		w.Unit = readUnit(args[1])
		valid = w.Unit != ""
	case len(args) == 3 && (w.Func == Prior || w.Func == Trailing):
		w.N, w.Unit = readCount(args[1]), readUnit(args[2])
		valid = w.Unit != "" && w.N >= 1 && w.N <= MaxPeriods
	}
	if !valid || call.Distinct {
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
	if g := Grain(strings.TrimSuffix(strings.ToLower(word), "s")); slices.Contains(Grains, g) {
		return g
	}
	return ""
}
