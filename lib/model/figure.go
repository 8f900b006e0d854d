package model

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Reading is an aggregate, within any calls such as prior. It is the leaf of a formula.
type Reading struct {
	Of *Aggregate
	// Calls are those around it, from the outermost.
	Calls []semantic.WindowCall
}

// Type implements [expr.Expr].
func (r *Reading) Type() expr.Type { return r.Of.Call.Type() }

// Terms returns its size. See [expr.Terms].
func (r *Reading) Terms() int {
	return expr.Terms(r.Of.Call) + expr.Terms(r.Of.Where) + expr.Terms(r.Of.Filter)
}

// Figures gives their meaning to the parts of an expression that are figures of many rows:
// aggregates, metrics, and the calls around those.
type Figures struct {
	// Scope needs no router.
	Scope
	// Rows returns the scope in which to bind an aggregate of the named rows, and the path to
	// those from that scope's anchor.
	Rows func(rows *syntax.Name) (Scope, Path, error)
}

// Within returns a function for [Figures.Rows], from one that returns the scope of an anchor.
func (s Scope) Within(scopeOf func(anchor *Entity) Scope) func(*syntax.Name) (Scope, Path, error) {
	return func(rows *syntax.Name) (Scope, Path, error) {
		root, _, err := s.Root(rows)
		if err != nil {
			return s, nil, err
		}
		anchored := scopeOf(root)
		p, err := anchored.routed(rows.Parts, "")
		return anchored, p.Path, err
	}
}

// An UnknownMetricError reports a bare name that is no metric.
type UnknownMetricError struct {
	Name string
	Near []string
}

func (e *UnknownMetricError) Error() string {
	return "there is no metric " + catalog.Spell(e.Name) + DidYouMean(e.Near)
}

// Resolve returns the meaning of a figure, in terms of [Reading] leaves, and nil for any other
// node. It takes a bare name for a metric. The binder is that of the whole expression.
func (f Figures) Resolve(b expr.Binder, n syntax.Node) (expr.Expr, error) {
	if name := syntax.Word(n); name != "" {
		return f.metric(name)
	}
	call, ok := n.(*syntax.Call)
	switch {
	case !ok:
		return nil, nil
	case expr.IsAggregate(call):
		a, err := f.aggregate(call)
		if err != nil {
			return nil, err
		}
		return &Reading{Of: a}, nil
	case call.Func == syntax.Filtered:
		return f.around(b, call.Args[0], call.Filter, nil)
	case semantic.IsWindowCall(call):
		w, err := semantic.ReadWindow(call)
		if err != nil {
			return nil, err
		}
		return f.around(b, w.X, call.Filter, []semantic.WindowCall{w})
	}
	return nil, nil
}

func (f Figures) metric(name string) (expr.Expr, error) {
	mt := f.Model.Metrics.Get(name)
	if mt == nil {
		return nil, &UnknownMetricError{name, f.Model.NearMetrics(name)}
	}
	if err := mt.need(); err != nil {
		return nil, err
	}
	f.Reads.Metrics = addOnce(f.Reads.Metrics, mt)
	f.Reads.add(mt.Reads)
	return mt.Value, nil
}

// around binds x, and gives each reading in it a filter, which may be nil, and more calls.
func (f Figures) around(b expr.Binder, x, filter syntax.Node, calls []semantic.WindowCall) (expr.Expr, error) {
	value, err := b.Value(x)
	switch {
	case err != nil:
		return nil, err
	case expr.HasWindow(value) || expr.All[*Reading](value) == nil:
		return nil, errors.New("prior, running, trailing, total and filter take an aggregate or a metric, such as sum(order.total)")
	}
	return mapReadings(value, func(r *Reading) (*Reading, error) {
		a := *r.Of
		if filter != nil {
			condition, err := f.condition(&a, filter)
			if err != nil {
				return nil, err
			}
			a.Filter = expr.AllOf(a.Filter, condition)
		}
		return &Reading{&a, slices.Concat(calls, r.Calls)}, nil
	})
}

// condition binds a condition on the rows of an aggregate.
func (f Figures) condition(a *Aggregate, tree syntax.Node) (expr.Expr, error) {
	rows := syntax.NewName(a.Anchor.Name)
	if a.inner != nil {
		rows.Parts = a.inner.name
	}
	s, _, err := f.Rows(rows)
	if err != nil {
		return nil, err
	}
	s.start, s.Owner = new(Place{Entity: a.Anchor}.then(a.At)), cmp.Or(s.Owner, a.Anchor)
	return s.Binder().Condition(tree)
}

// mapReadings returns e with each reading changed.
func mapReadings(e expr.Expr, change func(*Reading) (*Reading, error)) (_ expr.Expr, err error) {
	changed := map[*Reading]*Reading{}
	for _, r := range expr.All[*Reading](e) {
		if changed[r], err = change(r); err != nil {
			return nil, err
		}
	}
	return expr.Replace(e, func(leaf expr.Expr) expr.Expr {
		if r, ok := leaf.(*Reading); ok {
			return changed[r]
		}
		return leaf
	}), nil
}

// NearMetrics returns the metrics that name may be a slip for, or another word for: "revenue"
// may be called payment_amount.
func (m *Model) NearMetrics(name string) []string {
	near, word := m.Metrics.Near(name), strings.ToLower(strings.TrimSpace(name))
	for _, mt := range m.Metrics.All {
		isSynonym := slices.ContainsFunc(mt.Def.Synonyms, func(s string) bool { return strings.EqualFold(s, word) })
		if len(near) < 3 && (isSynonym || len(word) > 3 && strings.Contains(strings.ToLower(mt.Def.Description), word)) {
			near = addOnce(near, mt.Name)
		}
	}
	return near
}
