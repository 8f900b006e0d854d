package query

import (
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/serve/envelope"
)

// An output is a metric or formula that the request names.
type output struct {
	name string
	// alias is its name in SQL, which is never the agent's text.
	alias   string
	def     *model.Metric // nil for a formula of the request
	formula string
	value   *value
	class   catalog.Class
	rounded bool
	hidden  bool // named only by a filter or order_by
}

func (p *Plan) addOutput(o *output) *output {
	o.class, o.rounded = o.value.class(), o.value.rounded()
	p.outputs = append(p.outputs, o)
	return o
}

// A value is arithmetic over readings. It is a reading, a number, or op
// applied to x and, unless it negates, y.
type value struct {
	reading
	number string
	op     byte
	x, y   *value
}

// A reading is a measure taken over a window.
type reading struct {
	metric *measured
	window window
}

// A measured is a metric with a measure, as one request sees it.
type measured struct {
	*model.Metric
	*view
	inFormula bool
	// time is nil when the request has no use for a time column.
	time     *model.Field
	inferred bool
	// people is what the small-group rule counts, with paths from the anchor.
	people []model.People
}

// An expander writes formulas out in terms of readings.
type expander struct {
	*Plan
	// local holds the request's formulas so far. Each may use earlier ones.
	local map[string]semantic.Expr
	terms int
}

func (p *Plan) readOutputs() *envelope.Error {
	names := p.req.Metrics
	if p.req.Name != "" {
		names = append([]string{p.req.Name}, names...)
	}
	if len(names)+len(p.req.Formulas) == 0 {
		return listMetrics(invalid("Say what to compute: give name, metrics or formulas."))
	}
	for _, name := range names {
		m := p.Model.Metrics.Get(strings.TrimSpace(name))
		if m == nil {
			return p.unknownMetric(name)
		}
		if _, err := p.outputOf(m, false); err != nil {
			return err
		}
	}
	x := &expander{Plan: p, local: map[string]semantic.Expr{}}
	for i := range p.req.Formulas {
		if err := x.readFormula(i); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) unknownMetric(name string) *envelope.Error {
	near := p.Model.Metrics.Near(name)
	for _, m := range p.Model.Metrics.All { // "revenue" may be called payment_amount
		if len(near) < 3 && len(name) > 3 && !slices.Contains(near, m.Name) && strings.Contains(fold(m.Def.Description), fold(name)) {
			near = append(near, m.Name)
		}
	}
	return listMetrics(envelope.Errorf(envelope.UnknownMetric, "There is no metric %s%s.", quoted(name), model.DidYouMean(near)).Near(near...))
}

// outputOf returns the output of a defined metric, adding it if need be.
func (p *Plan) outputOf(m *model.Metric, hidden bool) (*output, *envelope.Error) {
	if i := slices.IndexFunc(p.outputs, func(o *output) bool { return o.def == m }); i >= 0 {
		return p.outputs[i], nil
	}
	v, err := (&expander{Plan: p}).metric(m, window{}, false)
	if err != nil {
		return nil, err
	}
	return p.addOutput(&output{name: m.Name, alias: m.Name, def: m, formula: m.Def.Formula, value: v, hidden: hidden}), nil
}

// namedOutput returns the output that a filter or order_by names, or nil.
func (p *Plan) namedOutput(name string) (*output, *envelope.Error) {
	name = strings.TrimSpace(name)
	if i := slices.IndexFunc(p.outputs, func(o *output) bool { return o.name == name }); i >= 0 {
		return p.outputs[i], nil
	}
	if m := p.Model.Metrics.Get(name); m != nil {
		return p.outputOf(m, true)
	}
	return nil, nil
}

func (x *expander) readFormula(i int) *envelope.Error {
	f := x.req.Formulas[i]
	alias := "formula_" + strconv.Itoa(i+1)
	for x.Model.Metrics.Get(alias) != nil {
		alias += "_"
	}
	if f.Name == "" || len(f.Name) > 63 || catalog.Spell(f.Name) != f.Name || model.IsRowKey(f.Name) ||
		x.Model.Metrics.Get(f.Name) != nil || x.local[f.Name] != nil {
		err := invalid("%s cannot name a formula. A name is up to 63 letters, digits and _, and differs from those of metrics and other formulas.", quoted(f.Name))
		return x.retry(err, func(r *Request) { r.Formulas[i].Name = alias })
	}
	expr, parseErr := semantic.ParseFormula(f.Formula)
	if parseErr != nil {
		return listMetrics(invalid("The formula %s cannot be read: %v.", f.Name, parseErr))
	}
	x.terms = 0
	v, err := x.expand(expr, window{}, x.local)
	if err != nil {
		return err
	}
	x.local[f.Name] = expr
	x.addOutput(&output{name: f.Name, alias: alias, formula: f.Formula, value: v})
	return nil
}

func (x *expander) expand(e semantic.Expr, w window, local map[string]semantic.Expr) (*value, *envelope.Error) {
	if x.terms++; x.terms > MaxFormulaTerms {
		return nil, listMetrics(invalid("Written out, a formula has at most %d terms.", MaxFormulaTerms))
	}
	var err *envelope.Error
	v := new(value)
	switch e := e.(type) {
	case semantic.Number:
		v.number = string(e)
	case semantic.Negation:
		v.op = '-'
		v.x, err = x.expand(e.X, w, local)
	case semantic.Binary:
		v.op = e.Op
		if v.x, err = x.expand(e.X, w, local); err == nil {
			v.y, err = x.expand(e.Y, w, local)
		}
	case semantic.Call:
		if w, err = x.within(w, e); err == nil {
			return x.expand(e.X, w, local)
		}
	case semantic.Name:
		if formula := local[string(e)]; formula != nil {
			return x.expand(formula, w, local)
		}
		if m := x.Model.Metrics.Get(string(e)); m != nil {
			return x.metric(m, w, true)
		}
		err = x.unknownMetric(string(e))
	}
	return v, err
}

func (x *expander) metric(m *model.Metric, w window, inFormula bool) (*value, *envelope.Error) {
	if err := drift(m.Broken()); err != nil {
		return nil, err
	}
	if m.Formula != nil {
		return x.expand(m.Formula, w, nil)
	}
	if inFormula && !m.Class().IsNumber() {
		return nil, listMetrics(invalid("%s is not a number, so no formula can use it.", m.Name))
	}
	i := slices.IndexFunc(x.metrics, func(seen *measured) bool { return seen.Metric == m })
	if i < 0 {
		i, x.metrics = len(x.metrics), append(x.metrics, &measured{Metric: m})
	}
	r := reading{x.metrics[i], w}
	r.metric.inFormula = r.metric.inFormula || inFormula
	if x.need(r); len(x.readings) > MaxReadings {
		return nil, listMetrics(invalid("A call reads at most %d metrics, counting each window over one. Split it into several.", MaxReadings))
	}
	return &value{reading: r}, nil
}

// need adds a reading, and those that decide which rows show it: a total is
// shown beside each group, and a past value beside the present one.
func (p *Plan) need(r reading) {
	if slices.Contains(p.readings, r) {
		return
	}
	if !r.window.back.isZero() {
		p.need(reading{metric: r.metric})
	}
	if r.window.total {
		grouped := r
		grouped.window.total = false
		p.need(grouped)
	}
	p.readings = append(p.readings, r)
}

// walk visits the value's nodes, parents first.
func (v *value) walk(visit func(*value)) {
	if v != nil {
		visit(v)
		v.x.walk(visit)
		v.y.walk(visit)
	}
}

// metrics returns the measures that the value reads, each once.
func (v *value) metrics() []*measured {
	var metrics []*measured
	v.walk(func(v *value) {
		if v.metric != nil && !slices.Contains(metrics, v.metric) {
			metrics = append(metrics, v.metric)
		}
	})
	return metrics
}

func (v *value) class() catalog.Class {
	switch {
	case v.metric != nil:
		return v.metric.Class()
	case slices.ContainsFunc(v.metrics(), func(m *measured) bool { return m.Class() == catalog.Float }):
		return catalog.Float
	}
	return catalog.Decimal
}

// rounded reports whether a quotient or percentile takes part in the value.
func (v *value) rounded() (rounded bool) {
	v.walk(func(v *value) {
		rounded = rounded || v.op == '/' || v.metric != nil && !v.metric.counts() &&
			(v.metric.agg() == semantic.Avg || v.metric.interpolates() || v.metric.Measure.Divides)
	})
	return rounded && v.class().IsNumber()
}

func (m *measured) agg() semantic.Agg { return m.Def.Measure.Agg }

func (m *measured) counts() bool {
	return m.agg() == semantic.Count || m.agg() == semantic.CountDistinct
}

func (m *measured) interpolates() bool {
	return m.agg() == semantic.Median || m.agg() == semantic.Percentile
}

// picks reports whether the metric can return the value of a single row.
func (m *measured) picks() bool {
	return m.agg() == semantic.Min || m.agg() == semantic.Max || m.interpolates()
}
