package bind

import (
	"slices"
	"strings"

	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// opSpellings maps what agents write from habit to what they should.
var opSpellings = map[semantic.Op]semantic.Op{
	"=": semantic.Eq, "==": semantic.Eq, "equals": semantic.Eq, "!=": semantic.Ne, "<>": semantic.Ne, "neq": semantic.Ne,
	"<": semantic.Lt, "<=": semantic.Lte, "le": semantic.Lte, ">": semantic.Gt, ">=": semantic.Gte, "ge": semantic.Gte,
	"not in": semantic.NotIn, "is null": semantic.IsNull, "is not null": semantic.NotNull, "is_not_null": semantic.NotNull,
}

// readFilters makes each of get_metric's filters a condition on rows or, if it names a figure, on the result.
func (r *metricReader) readFilters() error {
	stage := r.stages[0]
	for i, f := range r.req.Filters {
		if !slices.Contains(semantic.Ops, f.Operator()) {
			return r.unknownOp(i)
		}
		c := condition{test: func(b expr.Binder, subject expr.Expr) (expr.Expr, error) { return r.bindFilter(i, b, subject) }}
		it, err := r.figure(strings.TrimSpace(f.Column), true)
		if err != nil {
			return err
		}
		if it != nil {
			c.tree = itemName(it)
			stage.having = append(stage.having, c)
			continue
		}
		t, err := r.target(f.Column, envelope.UnknownFilterColumn, filterUse(f.Operator()))
		if err != nil {
			return err
		}
		c.tree = nameOf(t)
		stage.where = append(stage.where, c)
	}
	return nil
}

func (r *metricReader) unknownOp(i int) error {
	ops := make([]string, len(semantic.Ops))
	for i, op := range semantic.Ops {
		ops[i] = string(op)
	}
	given := r.req.Filters[i].Operator()
	err := request.Invalid("filters[%d].op is one of %s.", i, strings.Join(ops, ", "))
	if op, ok := opSpellings[given]; ok {
		return err.Like(string(op)).MendMetric(func(r *request.GetMetric) { r.Filters[i].Op = string(op) })
	}
	if r.anchor != nil {
		err.Entity = r.anchor.Name
	}
	return err.Like(text.Nearest(string(given), ops, 3)...)
}

func filterUse(op semantic.Op) policy.Use {
	switch op {
	case semantic.IsNull, semantic.NotNull:
		return policy.TestNull
	case semantic.Eq:
		return policy.Equal
	case semantic.Ne, semantic.In, semantic.NotIn:
		return policy.Match
	}
	return policy.Range
}

// bindFilter reads the values of a filter, now that its path has settled its type.
func (r *metricReader) bindFilter(at int, b expr.Binder, subject expr.Expr) (expr.Expr, error) {
	f, field := r.req.Filters[at], model.FieldIn(subject)
	if err := r.denyEarly(field, filterUse(f.Operator())); err != nil {
		return nil, err
	}
	b.Argument = request.Item("filters", at)
	bad := func(why any) *request.Error {
		err := request.Invalid("%s, on %s of type %s: %v.", b.Argument, request.Quote(f.Column), subject.Type(), why)
		if field != nil {
			err.Entity = field.Entity.Name
		}
		return err
	}
	values, err := f.Texts()
	if err != nil {
		return nil, bad(err)
	}
	if why, meant := f.Slip(subject.Type().IsTextual()); why != "" {
		return nil, bad(why).MendMetric(func(r *request.GetMetric) { r.Filters[at] = meant })
	}
	test, err := model.BindFilter(b, semantic.Filter{Op: f.Operator(), Values: values}, subject)
	if err != nil {
		return nil, bad(err)
	}
	return test, nil
}
