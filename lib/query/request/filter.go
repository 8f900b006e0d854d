package request

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

// A Filter tests a column, or the value of a metric.
type Filter struct {
	Column string            `json:"column"`
	Op     string            `json:"op"`
	Value  json.RawMessage   `json:"value,omitempty"`
	Values []json.RawMessage `json:"values,omitempty"`
}

// Fold tidies a keyword.
func Fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

// Operator returns the filter's op, which may be unknown.
func (f Filter) Operator() semantic.Op { return semantic.Op(Fold(f.Op)) }

// items returns the filter's values, and whether they came as a list.
func (f Filter) items() (items []gjson.Result, list bool) {
	for _, v := range f.Values {
		items = append(items, gjson.ParseBytes(v))
	}
	value, op := gjson.ParseBytes(f.Value), f.Operator()
	if op.TakesList() && value.Type == gjson.String && json.Valid([]byte(value.Str)) && gjson.Parse(value.Str).IsArray() {
		value = gjson.Parse(value.Str) // hosts send a list inside a string where the schema says string
	}
	switch {
	case value.IsArray():
		return append(items, value.Array()...), true
	case value.Type == gjson.Null, value.Raw == `""` && (items != nil || op.TakesNone()): // as some hosts fill in an unused field
		return items, items != nil
	}
	return append(items, value), items != nil
}

// Texts returns each value exactly as it was written, so that no number is rounded.
func (f Filter) Texts() ([]string, error) {
	items, _ := f.items()
	values := make([]string, len(items))
	for i, item := range items {
		switch item.Type {
		case gjson.Null, gjson.JSON:
			return nil, errors.New("a value is a string, number or boolean; is_null and not_null test for NULL")
		case gjson.String:
			values[i] = item.Str
		default:
			values[i] = item.Raw
		}
	}
	return values, nil
}

// condition writes a filter that is in order as an expression.
func (f Filter) condition() string {
	values, _ := f.Texts()
	return f.Operator().Condition(f.Column, values)
}

// Slip spots a filter that is wrong but whose intent is plain. It returns what is wrong,
// or "", and the filter that was meant. Textual is whether the column holds words.
func (f Filter) Slip(textual bool) (why string, meant Filter) {
	items, list := f.items()
	switch op := f.Operator(); {
	case op == semantic.Eq && len(items) == 0 && !list:
		return "eq needs a value, and is_null finds NULL", f.with(semantic.IsNull)
	case op == semantic.Ne && len(items) == 0 && !list:
		return "ne needs a value, and not_null leaves out NULL", f.with(semantic.NotNull)
	case len(items) == 0:
	case op == semantic.Eq && list:
		return "eq takes one value, and in takes a list", f.with(semantic.In)
	case op == semantic.Ne && list:
		return "ne takes one value, and not_in takes a list", f.with(semantic.NotIn)
	case op.TakesList() && !list:
		return string(op) + " takes a list, in values", f.with(op)
	case textual && slices.ContainsFunc(items, func(v gjson.Result) bool { return v.Type != gjson.String }):
		return "the column holds text, so a value must be a string", f.with(op)
	}
	return "", f
}

// with returns the filter with another op, and its values in the form that the input schema gives.
func (f Filter) with(op semantic.Op) Filter {
	values, _ := f.Texts()
	f = Filter{Column: f.Column, Op: string(op)}
	if op.TakesNone() {
		return f
	}
	for _, v := range values {
		f.Values = append(f.Values, envelope.Marshal(v))
	}
	if !op.TakesList() && len(values) == 1 {
		f.Value, f.Values = f.Values[0], nil
	}
	return f
}

// Masked stands for a value that may not be shown.
const Masked = "<masked>"

// Mask returns the request for the audit log. A filter keeps its values only if shows is
// true of its column.
func (r GetMetric) Mask(shows func(column string) bool) GetMetric {
	r = r.Clone()
	for i, f := range r.Filters {
		if !shows(f.Column) && (f.Value != nil || f.Values != nil) {
			r.Filters[i] = Filter{Column: f.Column, Op: f.Op, Value: envelope.Marshal(Masked)}
		}
	}
	return r
}
