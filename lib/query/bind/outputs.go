package bind

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/calendar"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/serve/envelope"
)

// An Output is a metric or a formula that the request names.
type Output struct {
	Name string
	// Alias is its name in SQL, which is never the agent's text.
	Alias string
	// Metric is nil for a formula of the request.
	Metric  *model.Metric
	Formula string
	// Value is arithmetic over readings.
	Value expr.Expr
	// Hidden is set if only a filter or order_by names it.
	Hidden bool
}

// Measures returns those that the output reads, each once.
func (o *Output) Measures() []*Measure {
	var measures []*Measure
	for _, r := range expr.All[Reading](o.Value) {
		if !slices.Contains(measures, r.Measure) {
			measures = append(measures, r.Measure)
		}
	}
	return measures
}

func (n *resolved) readOutputs() error {
	metrics := n.req.Metrics
	if n.req.Name != "" {
		metrics = append([]string{n.req.Name}, metrics...)
	}
	if len(metrics)+len(n.req.Formulas) == 0 {
		return request.Invalid("Say what to compute: give name, metrics or formulas.")
	}
	for _, name := range metrics {
		m := n.Model.Metrics.Get(strings.TrimSpace(name))
		if m == nil {
			return n.unknownMetric(name)
		}
		if _, err := n.outputOf(m, false); err != nil {
			return err
		}
	}
	earlier := map[string]syntax.Node{}
	for i := range n.req.Formulas {
		if err := n.readFormula(i, earlier); err != nil {
			return err
		}
	}
	return nil
}

func (n *resolved) unknownMetric(name string) error {
	near := n.Model.Metrics.Near(name)
	for _, m := range n.Model.Metrics.All { // "revenue" may be called payment_amount
		if len(near) < 3 && len(name) > 3 && !slices.Contains(near, m.Name) && strings.Contains(request.Fold(m.Def.Description), request.Fold(name)) {
			near = append(near, m.Name)
		}
	}
	return request.Errorf(envelope.UnknownMetric, "There is no metric %s%s.", request.Quote(name), model.DidYouMean(near)).Like(near...)
}

// outputOf returns the output of a defined metric, adding it if need be.
func (n *resolved) outputOf(m *model.Metric, hidden bool) (*Output, error) {
	if i := slices.IndexFunc(n.outputs, func(o *Output) bool { return o.Metric == m }); i >= 0 {
		return n.outputs[i], nil
	}
	value, err := formulaScope{resolved: n, terms: new(int)}.metric(m)
	if err != nil {
		return nil, err
	}
	o := &Output{Name: m.Name, Alias: m.Name, Metric: m, Formula: m.Def.Formula, Value: expr.WithLongQuotients(value), Hidden: hidden}
	n.outputs = append(n.outputs, o)
	return o, nil
}

// namedOutput returns the output that a filter or order_by names, or nil.
func (n *resolved) namedOutput(name string) (*Output, error) {
	name = strings.TrimSpace(name)
	if i := slices.IndexFunc(n.outputs, func(o *Output) bool { return o.Name == name }); i >= 0 {
		return n.outputs[i], nil
	}
	if m := n.Model.Metrics.Get(name); m != nil {
		return n.outputOf(m, true)
	}
	return nil, nil
}

// readFormula reads one of the request's formulas, which may name the earlier ones.
func (n *resolved) readFormula(i int, earlier map[string]syntax.Node) error {
	f := n.req.Formulas[i]
	alias := "formula_" + strconv.Itoa(i+1)
	for n.Model.Metrics.Get(alias) != nil {
		alias += "_"
	}
	if f.Name == "" || len(f.Name) > 63 || catalog.Spell(f.Name) != f.Name || model.IsRowKey(f.Name) ||
		n.Model.Metrics.Get(f.Name) != nil || earlier[f.Name] != nil {
		return request.Invalid("%s cannot name a formula. A name is up to 63 letters, digits and _, and differs from those of metrics and other formulas.", request.Quote(f.Name)).
			MendedBy(func(r *request.GetMetric) { r.Formulas[i].Name = alias })
	}
	tree, err := semantic.ParseFormula(f.Formula)
	if err != nil {
		return request.Invalid("The formula %s cannot be read: %v.", f.Name, err)
	}
	value, err := formulaScope{resolved: n, terms: new(int), formulas: earlier, argument: "formulas"}.bind(tree)
	if err != nil {
		return err
	}
	earlier[f.Name] = tree
	n.outputs = append(n.outputs, &Output{Name: f.Name, Alias: alias, Formula: f.Formula, Value: expr.WithLongQuotients(value)})
	return nil
}

// A formulaScope writes formulas out in terms of readings.
type formulaScope struct {
	*resolved
	// window is that of the calls around the node at hand.
	window calendar.Window
	// formulas and argument are set within the request's own text.
	formulas map[string]syntax.Node
	argument string
	// terms counts the nodes of one output.
	terms *int
}

func (s formulaScope) bind(tree syntax.Node) (expr.Expr, error) {
	value, err := expr.Binder{Resolve: s.resolve, Zone: s.calendar.Zone, Argument: s.argument}.Bind(tree)
	if _, ours := errors.AsType[*request.Error](err); err != nil && !ours {
		return nil, request.Invalid("A formula cannot be computed: %v.", err)
	}
	return value, err
}

func (s formulaScope) resolve(node syntax.Node) (expr.Expr, error) {
	*s.terms++
	if *s.terms > request.MaxFormulaTerms {
		return nil, request.Invalid("Written out, a formula has at most %d terms.", request.MaxFormulaTerms)
	}
	if call, ok := node.(*syntax.Call); ok && !semantic.IsArithmetic(call) {
		inner, err := semantic.ReadWindow(call)
		if err == nil {
			s.window, err = within(s.calendar, s.window, inner)
		}
		if err != nil {
			return nil, err
		}
		return s.bind(inner.X)
	}
	name := syntax.Word(node)
	switch m := s.Model.Metrics.Get(name); {
	case name == "":
		return nil, nil
	case s.formulas[name] != nil:
		return s.bind(s.formulas[name])
	case m == nil:
		return nil, s.unknownMetric(name)
	case m.Measure != nil && !m.Measure.Type().Class.IsNumber():
		return nil, request.Invalid("%s is not a number, so no formula can use it.", m.Name)
	default:
		return s.metric(m)
	}
}

func (s formulaScope) metric(m *model.Metric) (expr.Expr, error) {
	if err := drift(m.Broken()); err != nil {
		return nil, err
	}
	if m.Formula != nil {
		s.formulas, s.argument = nil, ""
		return s.bind(m.Formula)
	}
	i := slices.IndexFunc(s.measures, func(seen *Measure) bool { return seen.Metric == m })
	if i < 0 {
		i, s.measures = len(s.measures), append(s.measures, &Measure{Metric: m})
	}
	s.measures[i].inFormula = s.measures[i].inFormula || *s.terms > 0
	return Reading{s.measures[i], s.window}, nil
}

// listReadings lists those of all the outputs, once the groups are known.
func (n *resolved) listReadings() error {
	for _, o := range n.outputs {
		o.Value = expr.Replace(o.Value, func(leaf expr.Expr) expr.Expr {
			r, ok := leaf.(Reading)
			if !ok {
				return leaf
			}
			r.Window.Total = r.Window.Total && len(n.groups) > 0
			n.need(r)
			return r
		})
		if len(n.readings) > request.MaxReadings {
			return request.Invalid("A call reads at most %d metrics, counting each window over one. Split it into several.", request.MaxReadings)
		}
	}
	return nil
}

// need adds a reading, and those that decide which rows show it: a total is shown beside
// each group, and a past value beside the present one.
func (n *resolved) need(r Reading) {
	if slices.Contains(n.readings, r) {
		return
	}
	if !r.Window.Back.IsZero() {
		n.need(Reading{Measure: r.Measure})
	}
	if r.Window.Total {
		grouped := r
		grouped.Window.Total = false
		n.need(grouped)
	}
	n.readings = append(n.readings, r)
}
