package dbt

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/syntax"
)

var (
	comparisons = map[string]semantic.Op{"=": semantic.Eq, "<>": semantic.Ne, "<": semantic.Lt, "<=": semantic.Lte, ">": semantic.Gt, ">=": semantic.Gte}
	mirrored    = map[string]string{"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
	opposites   = map[semantic.Op]semantic.Op{
		semantic.Eq: semantic.Ne, semantic.Ne: semantic.Eq, semantic.In: semantic.NotIn, semantic.NotIn: semantic.In,
		semantic.Lt: semantic.Gte, semantic.Gte: semantic.Lt, semantic.Gt: semantic.Lte, semantic.Lte: semantic.Gt,
		semantic.IsNull: semantic.NotNull, semantic.NotNull: semantic.IsNull,
	}

	errCondition = errors.New("its condition is more than tests of columns against constants, joined by AND")
)

// filters returns the filters that keep exactly the rows where v is true or,
// if negated, where it is false. SQL's unknown is neither.
func (v value) filters(negated bool) ([]semantic.Filter, error) {
	v = v.plain()
	if identifier(v.sql) != "" {
		return v.test(semantic.Eq, false, strconv.FormatBool(!negated))
	}
	call, ok := v.sql.(*syntax.Call)
	switch {
	case !ok || call.Args == nil:
		return nil, errCondition
	case call.Func == syntax.Not:
		return v.at(call.Args[0]).filters(!negated)
	case call.Func == syntax.And, call.Func == syntax.Or:
		return v.logic(call, negated)
	case call.Func == syntax.IsNull:
		return v.at(call.Args[0]).test(semantic.IsNull, negated)
	case !negated && (call.Func == syntax.IsTrue || call.Func == syntax.IsFalse):
		return v.at(call.Args[0]).filters(call.Func == syntax.IsFalse)
	}
	return v.comparison(call, negated)
}

// at returns a part of v.
func (v value) at(n syntax.Node) value { return value{sql: n, in: v.in} }

func (v value) logic(e *syntax.Call, negated bool) ([]semantic.Filter, error) {
	var all []semantic.Filter
	for _, arg := range e.Args {
		filters, err := v.at(arg).filters(negated)
		if err != nil {
			return nil, err
		}
		all = append(all, filters...)
	}
	if (e.Func == syntax.And) != negated {
		return all, nil
	}
	// The one OR that a filter can say is a list of values of one column.
	either := semantic.Filter{Column: all[0].Column, Op: semantic.In}
	for _, f := range all {
		if len(all) != len(e.Args) || f.Column != either.Column || f.Op != semantic.Eq && f.Op != semantic.In {
			return nil, errCondition
		}
		either.Values = append(either.Values, f.Values...)
	}
	return []semantic.Filter{either}, nil
}

func (v value) comparison(e *syntax.Call, negated bool) ([]semantic.Filter, error) {
	name, left, right := e.Func, v.at(e.Args[0]), e.Args[1:]
	if _, constantFirst := literal(e.Args[0]); constantFirst && mirrored[name] != "" {
		name, left, right = mirrored[name], v.at(e.Args[1]), e.Args[:1]
	}
	values, ok := literals(right)
	switch {
	case !ok:
	case (name == "=" || name == "<>") && syntax.Keyword(right[0]) != "":
		return left.filters(negated != (name == "<>") != (values[0] == "false"))
	case comparisons[name] != "":
		return left.test(comparisons[name], negated, values...)
	case name == syntax.In:
		return left.test(semantic.In, negated, values...)
	case name == syntax.Between && len(values) == 2 && !negated:
		from, err := left.test(semantic.Gte, false, values[0])
		if err != nil {
			return nil, err
		}
		to, err := left.test(semantic.Lte, false, values[1])
		return append(from, to...), err
	case name == syntax.IsDistinct && !negated:
		filters, err := left.test(semantic.Ne, false, values...)
		return filters[:min(len(filters), 1)], err // this one keeps NULL in SQL too
	}
	return nil, errCondition
}

// literals returns the texts of one constant or more.
func literals(items []syntax.Node) ([]string, bool) {
	var values []string
	for _, item := range items {
		text, ok := literal(item)
		if !ok {
			return nil, false
		}
		values = append(values, text)
	}
	return values, values != nil
}

func (v value) test(op semantic.Op, negated bool, values ...string) ([]semantic.Filter, error) {
	f, err := v.field()
	if err != nil {
		return nil, err
	}
	if negated {
		op = opposites[op]
	}
	if f.column.Class().IsTime() && !op.TakesNone() && !f.sameDays(op, values) {
		return nil, errors.New("it compares a time other than by whole days")
	}
	if f.column.BaseType == "float4" && slices.ContainsFunc(values, func(s string) bool { return strings.Contains(s, ".") }) {
		return nil, errors.New("it compares a real with a fraction, which SQL and sb round in different ways")
	}
	filters := []semantic.Filter{{Column: f.ref, Op: op, Values: values}}
	if op == semantic.Ne || op == semantic.NotIn { // which keep NULL here, and not in SQL
		filters = append(filters, semantic.Filter{Column: f.ref, Op: semantic.NotNull})
	}
	return filters, nil
}

// sameDays reports whether a test of a time keeps the same rows in both
// systems. Here a date means its whole day; in SQL it means midnight.
func (f field) sameDays(op semantic.Op, values []string) bool {
	if coarser(f.grain, "day") != "day" {
		return false
	}
	notDate := func(s string) bool {
		_, err := time.Parse(time.DateOnly, strings.TrimSpace(s))
		return err != nil
	}
	byDay := f.grain == "day" || f.column.Class() == catalog.Date
	return !slices.ContainsFunc(values, notDate) && (byDay || op == semantic.Gte || op == semantic.Lt)
}
