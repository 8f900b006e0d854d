package query

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/scalar"
	"sb/lib/serve/envelope"
)

// A columnFilter is one of the request's filters on rows.
type columnFilter struct {
	at     int // in Request.Filters
	op     semantic.Op
	target model.Target
	test   *scalar.Test // once a path has settled which column is meant
}

// A metricFilter is one of the request's filters on result rows.
type metricFilter struct {
	output *output
	test   *scalar.Test
}

// opSpellings maps what agents write from habit to what they should.
var opSpellings = map[string]semantic.Op{
	"=": semantic.Eq, "==": semantic.Eq, "equals": semantic.Eq, "!=": semantic.Ne, "<>": semantic.Ne, "neq": semantic.Ne,
	"<": semantic.Lt, "<=": semantic.Lte, "le": semantic.Lte, ">": semantic.Gt, ">=": semantic.Gte, "ge": semantic.Gte,
	"not in": semantic.NotIn, "is null": semantic.IsNull, "is not null": semantic.NotNull, "is_not_null": semantic.NotNull,
}

func (p *Plan) readFilters() *envelope.Error {
	for i, f := range p.req.Filters {
		op := semantic.Op(fold(f.Op))
		if !slices.Contains(semantic.Ops, op) {
			return p.unknownOp(i)
		}
		o, err := p.namedOutput(f.Column)
		if err != nil {
			return err
		}
		if o != nil {
			test, err := p.test(i, o.value.column())
			if err != nil {
				return err
			}
			p.having = append(p.having, metricFilter{o, test})
			continue
		}
		t, err := p.target(f.Column, envelope.UnknownFilterColumn, filterUse(op))
		if err != nil {
			return err
		}
		p.filters = append(p.filters, &columnFilter{at: i, op: op, target: t})
	}
	return nil
}

func (p *Plan) unknownOp(i int) *envelope.Error {
	ops := make([]string, len(semantic.Ops))
	for i, op := range semantic.Ops {
		ops[i] = string(op)
	}
	given := fold(p.req.Filters[i].Op)
	err := invalid("filters[%d].op is one of %s.", i, strings.Join(ops, ", "))
	if op, ok := opSpellings[given]; ok {
		return p.retry(err.Near(string(op)), func(r *Request) { r.Filters[i].Op = string(op) })
	}
	return describe(err.Near(text.Nearest(given, ops, 3)...), p.anchor())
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

// column returns a column of the value's type, by which to read filter values.
func (v *value) column() *catalog.Column {
	switch class := v.class(); {
	case v.metric != nil && v.metric.keepsType():
		return v.metric.Measure.Column
	case class == catalog.Float:
		return &catalog.Column{BaseType: "float8", DataType: "double precision"}
	case class == catalog.Interval:
		return &catalog.Column{BaseType: "interval", DataType: "interval"}
	}
	return &catalog.Column{BaseType: "numeric", DataType: "numeric"}
}

// keepsType reports whether the metric's value has the type of its column.
func (m *measured) keepsType() bool {
	return m.picks() && !m.interpolates() && m.Measure.Column != nil && m.Measure.Class != catalog.Money
}

func (p *Plan) readFilterValues() *envelope.Error {
	for i, f := range p.filters {
		var err *envelope.Error
		if f.test, err = p.test(f.at, p.metrics[0].filters[i].Column); err != nil {
			if err.Recovery.Tool.Value == "list_metrics" {
				return describe(err, p.metrics[0].filters[i].Entity)
			}
			return err
		}
	}
	return nil
}

// test reads the values of a filter by the type of a column.
func (p *Plan) test(at int, c *catalog.Column) (*scalar.Test, *envelope.Error) {
	f := p.req.Filters[at]
	op := semantic.Op(fold(f.Op))
	bad := func(why any) *envelope.Error {
		return listMetrics(invalid("filters[%d], on %s of type %s: %v.", at, quoted(f.Column), c.DataType, why))
	}
	items, list := f.items()
	values, err := texts(items)
	if err != nil {
		return nil, bad(err)
	}
	if better, why := mend(op, items, list, c); why != "" {
		if better.TakesNone() {
			values = nil
		}
		return nil, p.retry(bad(why), func(r *Request) { r.Filters[at] = f.with(better, values) })
	}
	test, err := scalar.NewTest(c, op, values, p.calendar.zone)
	if err != nil {
		return nil, bad(err)
	}
	return test, nil
}

// mend spots a filter that is wrong but whose intent is plain. It returns the
// operator to use with the same values as strings, and what was wrong.
func mend(op semantic.Op, items []gjson.Result, list bool, c *catalog.Column) (semantic.Op, string) {
	textual := c.Class() == catalog.Text || c.Class() == catalog.Enum
	switch {
	case op == semantic.Eq && len(items) == 0 && !list:
		return semantic.IsNull, "eq needs a value, and is_null finds NULL"
	case op == semantic.Ne && len(items) == 0 && !list:
		return semantic.NotNull, "ne needs a value, and not_null leaves out NULL"
	case len(items) == 0:
	case op == semantic.Eq && list:
		return semantic.In, "eq takes one value, and in takes a list"
	case op == semantic.Ne && list:
		return semantic.NotIn, "ne takes one value, and not_in takes a list"
	case op.TakesList() && !list:
		return op, string(op) + " takes a list, in values"
	case textual && slices.ContainsFunc(items, func(v gjson.Result) bool { return v.Type != gjson.String }):
		return op, "the column holds text, so a value must be a string"
	}
	return op, ""
}
