package semantic

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sb/lib/query/syntax"
)

// Syntax returns the aggregate that the measure is shorthand for.
func (m Measure) Syntax() (*syntax.Call, error) {
	var operand syntax.Node = syntax.NewName(m.Column)
	if m.Expression != "" {
		var err error
		if operand, err = syntax.Parse(m.Expression); err != nil {
			return nil, err
		}
	}
	call := syntax.NewCall(string(m.Agg), operand)
	switch m.Agg {
	case CountDistinct:
		call.Func, call.Distinct = string(Count), true
	case Percentile:
		call.Args = append(call.Args, &syntax.Literal{Text: strconv.FormatFloat(m.Percentile, 'f', -1, 64)})
	}
	return call, nil
}

// operators gives the operator that each op tests, and whether it negates that.
var operators = map[Op]struct {
	function string
	negated  bool
}{
	Eq: {"=", false}, Ne: {syntax.IsDistinct, false}, Lt: {"<", false}, Lte: {"<=", false}, Gt: {">", false}, Gte: {">=", false},
	In: {syntax.In, false}, NotIn: {syntax.In, true}, IsNull: {syntax.IsNull, false}, NotNull: {syntax.IsNull, true},
	Contains: {"contains", false}, StartsWith: {"starts_with", false},
}

// Syntax returns the condition that the filter is shorthand for. Its only name
// stands for the filter's column.
func (f Filter) Syntax() (syntax.Node, error) {
	switch n := len(f.Values); {
	case !slices.Contains(Ops, f.Op):
		return nil, errors.New("op is one of eq, ne, lt, lte, gt, gte, in, not_in, is_null, not_null, contains, starts_with")
	case f.Op.TakesNone() && n > 0:
		return nil, fmt.Errorf("%s takes no value", f.Op)
	case f.Op.TakesList() && n == 0:
		return nil, fmt.Errorf("%s needs a list of one value or more", f.Op)
	case !f.Op.TakesNone() && !f.Op.TakesList() && n != 1:
		return nil, fmt.Errorf("%s needs exactly one value; in and not_in take a list, and is_null finds NULL", f.Op)
	}
	test := syntax.NewCall(operators[f.Op].function, syntax.NewName(f.Column.Owner, f.Column.Column))
	for _, v := range f.Values {
		test.Args = append(test.Args, &syntax.Literal{Text: v, IsString: true})
	}
	if f.Op == NotIn { // which keeps NULL
		test = syntax.NewCall(syntax.IsTrue, test)
	}
	if operators[f.Op].negated {
		test = syntax.NewCall(syntax.Not, test)
	}
	return test, nil
}

// conditions gives each op as a condition on a column and a list of values.
var conditions = map[Op]string{
	Eq: "%s = %s", Ne: "%s is distinct from %s", Lt: "%s < %s", Lte: "%s <= %s", Gt: "%s > %s", Gte: "%s >= %s",
	In: "%s in (%s)", NotIn: "(%s in (%s)) is not true", IsNull: "%s is null%s", NotNull: "%s is not null%s",
	Contains: "contains(%s, %s)", StartsWith: "starts_with(%s, %s)",
}

// Condition writes a filter with this op as an expression.
func (op Op) Condition(column string, values []string) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = syntax.Quote(v)
	}
	return fmt.Sprintf(conditions[op], column, strings.Join(quoted, ", "))
}
