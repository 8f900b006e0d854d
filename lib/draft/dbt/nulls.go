package dbt

import (
	"errors"
	"slices"
	"strconv"

	"sb/lib/query/syntax"
)

// nulls says what a term is here where dbt's SQL gives NULL. The two differ only in
// formulas, since a count or sum of no rows is 0 here. A formula may pass that difference
// on, but must not turn it into another number than dbt's.
type nulls int

const (
	alike       nulls = iota // NULL
	zeroOrFalse              // NULL, 0 or false
	anything
)

// keepsZero lists the functions that give 0 or NULL if their first operand is 0.
var keepsZero = []string{"*", "/", "div", syntax.Negate, "abs", "round", "trunc", "floor", "ceil", "ceiling", "nullif"}

var errNulls = errors.New("its expr would tell NULL from 0, and a count or sum of no rows is NULL in dbt and 0 here; give its inputs fill_nulls_with: 0")

func nullsOf(function string, args []term) (nulls, error) {
	worst := func(terms []term) (n nulls) {
		for _, t := range terms {
			n = max(n, t.nulls)
		}
		return n
	}
	switch all := worst(args); {
	case all == alike:
		return alike, nil
	case function == "coalesce" && len(args) == 2 && all == zeroOrFalse && isZero(args[1]):
		return alike, nil
	case function == syntax.Case:
		return nullsOfCase(args)
	case function == "nullif" && args[len(args)-1].nulls != alike:
	case function == "*", function == "/", function == "div", function == syntax.And && all == zeroOrFalse:
		return all, nil
	case slices.Contains(keepsZero, function) && worst(args[1:]) == alike:
		return all, nil
	case (function == ">" || function == "<>") && args[0].nulls == zeroOrFalse && isZero(args[1]):
		return zeroOrFalse, nil
	case !slices.Contains(nullAware, function):
		return anything, nil
	}
	return alike, errNulls
}

// nullAware lists the functions that may have a value where an operand has none.
var nullAware = []string{
	"coalesce", "least", "greatest", "concat", syntax.And, syntax.Or, syntax.In, syntax.Between,
	syntax.IsNull, syntax.IsTrue, syntax.IsFalse, syntax.IsDistinct, syntax.CaseOf,
}

// nullsOfCase allows the conditions that take the same branch on NULL as on 0.
func nullsOfCase(args []term) (result nulls, err error) {
	for i, arg := range args {
		if isCondition := i%2 == 0 && i < len(args)-1; !isCondition {
			result = max(result, arg.nulls)
		} else if arg.nulls == anything {
			return result, errNulls
		}
	}
	return result, nil
}

func isZero(t term) bool {
	x, err := strconv.ParseFloat(t.text, 64)
	return err == nil && x == 0
}
