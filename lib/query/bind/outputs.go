package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/query/expr"
	"sb/lib/query/request"
)

// finish completes a stage whose leaves are settled. Where is what its rows have passed.
func (s *stageBinder) finish(where expr.Expr, isLast bool) error {
	st := s.stage
	var added []expr.Expr
	for _, split := range st.Splits {
		added = append(added, split.Key)
	}
	if err := s.checkAdditive(); err != nil {
		return err
	}
	st.Map(func(e expr.Expr) expr.Expr {
		if e = expr.KeptApart(e, where, added...); st.Groups {
			return expr.WithLongQuotients(e)
		}
		return e
	})
	st.Having = expr.Rewrite(st.Having, testedAsShown)
	for i, o := range st.Order {
		st.Order[i].Expr = expr.Comparable(o.Expr)
		isKey := func(shown *Output) bool { return expr.Same(expr.Comparable(shown.Value), st.Order[i].Expr) }
		if st.Distinct && !slices.ContainsFunc(st.Shown(), isKey) {
			return request.Invalid("With distinct, order_by takes only what select shows.").See("list_entities")
		}
	}
	for _, o := range st.Outputs {
		s.describe(o, where, isLast)
	}
	return nameOutputs(st.Outputs)
}

func (s *stageBinder) checkAdditive() error {
	for _, e := range s.stage.Exprs() {
		if err := s.Model.CheckAdditive(e); err != nil {
			return request.Invalid("%v.", err)
		}
	}
	return nil
}

// testedAsShown has a comparison with a constant take a number as the answer shows it.
func testedAsShown(e expr.Expr) expr.Expr {
	test, ok := e.(*expr.Call)
	if !ok || !test.Func.IsComparison() || !test.Args[0].Type().Rounded || !expr.IsConstant(test.Args[1]) {
		return nil
	}
	return test.Map(func(operand expr.Expr) expr.Expr {
		if operand == test.Args[0] {
			return expr.AsShown(operand)
		}
		return operand
	})
}

// describe gives an output its facts. For the next stage's sake, each split that where does not
// pin becomes an output too, hidden if it is new.
func (s *stageBinder) describe(o *Output, where expr.Expr, isLast bool) {
	facts := expr.FactsOf(o.Value)
	o.facts = facts
	o.facts.Splits = nil
	if o.Metric != nil {
		o.facts.Unit = cmp.Or(o.Metric.Def.Unit, facts.Unit)
	}
	for _, split := range facts.Splits {
		if isLast || expr.Pins(where, split) {
			continue
		}
		outputs := &s.stage.Outputs
		i := slices.IndexFunc(*outputs, func(known *Output) bool { return expr.Same(known.Value, split) })
		if i < 0 {
			i, *outputs = len(*outputs), append(*outputs, &Output{Value: split, Hidden: true, Written: columnName(split), shortName: columnName(split)})
		}
		o.facts.Splits = append(o.facts.Splits, (*outputs)[i])
	}
}

// columnName returns the name of the column that a leaf stands for, or "".
func columnName(leaf expr.Expr) string {
	switch leaf := expr.Unwrapped(leaf).(type) {
	case *model.Field:
		return leaf.Column.Name
	case *Key:
		return columnName(leaf.Value)
	case *Output:
		return leaf.Name
	}
	return ""
}

// maxOutputName is the most characters of an expression that serve as its name.
const maxOutputName = 60

// nameOutputs gives a name to each output that has none: that of its column or, where two are
// alike, what was written.
func nameOutputs(outputs []*Output) error {
	for i, o := range outputs {
		if o.Name != "" && (len(o.Name) > request.MaxName || slices.ContainsFunc(outputs[:i], func(p *Output) bool { return p.Name == o.Name })) {
			return request.Invalid("%s cannot name a column. A name has at most 63 bytes, and is used once.", request.Quote(o.Name)).See("list_entities")
		}
	}
	names := make([]string, len(outputs))
	for i, o := range outputs {
		alike := func(p *Output) bool { return p != o && !p.Hidden && cmp.Or(p.Name, p.shortName) == o.shortName }
		names[i] = cmp.Or(o.Name, text.Clip(o.Written, maxOutputName))
		if o.Name == "" && strings.HasSuffix(strings.TrimSuffix(o.Written, `"`), o.shortName) && o.shortName != "" && !slices.ContainsFunc(outputs, alike) {
			names[i] = o.shortName
		}
	}
	for i, o := range outputs {
		o.Name, o.Alias = names[i], cmp.Or(o.Alias, fmt.Sprintf("column_%d", i+1))
	}
	return nil
}
