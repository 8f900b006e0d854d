package bind

import (
	"cmp"
	"fmt"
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

// A filterSubject is what one of the request's filters tests: an output, or else a column.
type filterSubject struct {
	output *Output
	target model.Target
}

// An OutputFilter keeps or drops rows of the result.
type OutputFilter struct {
	Output    *Output
	Condition expr.Expr
}

// opSpellings maps what agents write from habit to what they should.
var opSpellings = map[semantic.Op]semantic.Op{
	"=": semantic.Eq, "==": semantic.Eq, "equals": semantic.Eq, "!=": semantic.Ne, "<>": semantic.Ne, "neq": semantic.Ne,
	"<": semantic.Lt, "<=": semantic.Lte, "le": semantic.Lte, ">": semantic.Gt, ">=": semantic.Gte, "ge": semantic.Gte,
	"not in": semantic.NotIn, "is null": semantic.IsNull, "is not null": semantic.NotNull, "is_not_null": semantic.NotNull,
}

func (n *resolved) readFilters() error {
	for i, f := range n.req.Filters {
		if !slices.Contains(semantic.Ops, f.Operator()) {
			return n.unknownOp(i)
		}
		var subject filterSubject
		var err error
		subject.output, err = n.namedOutput(f.Column)
		if subject.output == nil && err == nil {
			subject.target, err = n.target(f.Column, envelope.UnknownFilterColumn, filterUse(f.Operator()))
		}
		if err != nil {
			return err
		}
		n.filters = append(n.filters, subject)
	}
	return nil
}

func (n *resolved) unknownOp(i int) error {
	ops := make([]string, len(semantic.Ops))
	for i, op := range semantic.Ops {
		ops[i] = string(op)
	}
	given := n.req.Filters[i].Operator()
	err := request.Invalid("filters[%d].op is one of %s.", i, strings.Join(ops, ", "))
	if op, ok := opSpellings[given]; ok {
		return err.Like(string(op)).MendedBy(func(r *request.GetMetric) { r.Filters[i].Op = string(op) })
	}
	return err.Like(text.Nearest(string(given), ops, 3)...).About(n.anchor().Name)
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

// columnFilters returns the places, among the request's filters, of those that test a column.
func (n *resolved) columnFilters() []int {
	var places []int
	for i, f := range n.filters {
		if f.output == nil {
			places = append(places, i)
		}
	}
	return places
}

// bindFilters reads the values of each filter, now that its path has settled its type. It
// gives each view its filters on rows, and returns those on outputs.
func (n *resolved) bindFilters() ([]OutputFilter, error) {
	var having []OutputFilter
	for i, f := range n.filters {
		if f.output == nil {
			continue
		}
		_, condition, err := n.bindFilter(i, semantic.Ref{}, expr.AsShown(f.output.Value))
		if err != nil {
			return nil, err
		}
		having = append(having, OutputFilter{f.output, condition})
	}
	for _, m := range n.measures {
		if m.first != m {
			continue
		}
		for k, i := range n.columnFilters() {
			field := m.filtered[k]
			if err := n.denyEarly(field, filterUse(n.req.Filters[i].Operator())); err != nil {
				return nil, err
			}
			def, condition, err := n.bindFilter(i, field.Ref, field)
			if err != nil {
				return nil, err.About(field.Entity.Name)
			}
			m.Where = append(m.Where, model.Filter{Field: field, Def: def, Condition: condition})
		}
	}
	return having, nil
}

func (n *resolved) bindFilter(at int, ref semantic.Ref, subject expr.Expr) (semantic.Filter, expr.Expr, *request.Error) {
	f, argument := n.req.Filters[at], fmt.Sprintf("filters[%d]", at)
	bad := func(why any) *request.Error {
		return request.Invalid("%s, on %s of type %s: %v.", argument, request.Quote(f.Column), subject.Type(), why)
	}
	values, err := f.Texts()
	def := semantic.Filter{Column: ref, Op: f.Operator(), Values: values}
	if err != nil {
		return def, nil, bad(err)
	}
	if why, meant := f.Slip(subject.Type().IsTextual()); why != "" {
		return def, nil, bad(why).MendedBy(func(r *request.GetMetric) { r.Filters[at] = meant })
	}
	condition, err := model.BindFilter(expr.Binder{Zone: n.calendar.Zone, Argument: argument}, def, subject)
	if err != nil {
		return def, nil, bad(err)
	}
	return def, condition, nil
}

// CheckHaving refuses a filter on a metric that can only have been meant to pick rows of an
// entity: "orgs with two documents or more". With nothing to group by, it would test the
// total of all documents, and keep or drop the count of all orgs.
func (q *Query) CheckHaving() error {
	if len(q.Groups()) > len(q.Splits) || q.Calendar.Grain != "" {
		return nil
	}
	for _, f := range q.Having {
		counted := q.OtherAnchor(f.Output)
		if counted == nil && !f.Output.Hidden {
			continue
		}
		counted = cmp.Or(counted, q.Anchor())
		var key []string
		for _, c := range counted.Key() {
			key = append(key, counted.Field(c).Ref.String())
		}
		return request.Invalid("A filter on %s keeps or drops rows of the result. With no group_by it would test the total, and not each %s. To test each, group by %s.",
			f.Output.Name, counted.Name, strings.Join(key, " and ")).About(counted.Name)
	}
	return nil
}

// OtherAnchor returns the entity of a measure that is shown, and that the filtered output
// reads no rows of. It returns nil if there is none.
func (q *Query) OtherAnchor(filtered *Output) *model.Entity {
	for _, o := range q.Outputs {
		for _, m := range o.Measures() {
			if !o.Hidden && !slices.ContainsFunc(filtered.Measures(), func(f *Measure) bool { return f.Anchor == m.Anchor }) {
				return m.Anchor
			}
		}
	}
	return nil
}
