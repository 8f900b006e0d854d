package bind

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// resultRows is the input of a later stage: the columns that the one before shows.
type resultRows []*Output

// find returns the column of a name: by its own, by what was written for it, or by SQL's.
func (in resultRows) find(name *syntax.Name) *Output {
	word := cmp.Or(syntax.Word(name), name.String())
	for _, is := range []func(*Output) bool{
		func(o *Output) bool { return o.Name == word },
		func(o *Output) bool { return strings.EqualFold(o.Name, word) },
		func(o *Output) bool { return strings.EqualFold(o.Written, name.String()) },
		func(o *Output) bool { return strings.EqualFold(o.shortName, word) },
	} {
		if found := slices.DeleteFunc(slices.Clone(in), func(o *Output) bool { return !is(o) }); len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

func (in resultRows) column(_ string, n syntax.Node) (expr.Expr, error) {
	switch n := n.(type) {
	case *syntax.Name:
		if o := in.find(n); o != nil {
			return o, nil
		}
		unknown := &unknownOutputError{name: n.String()}
		for _, o := range in {
			unknown.all = append(unknown.all, syntax.NewName(o.Name).String())
		}
		return nil, unknown
	case *syntax.Exists:
		return nil, errors.New("a later stage sees only the columns of the one before. Put exists in the first")
	case *syntax.Call:
		if semantic.IsWindowCall(n) {
			return nil, errors.New("prior, running, trailing and total belong in the first stage. Here, use lag(x) over (order by …) or sum(x) over (…)")
		}
		if expr.IsAggregate(n) || expr.IsWindow(n) || n.Func == syntax.Filtered {
			return nil, model.ErrAggregateHere
		}
	}
	return nil, nil
}

func (in resultRows) hasColumn(word string) bool { return in.find(syntax.NewName(word)) != nil }

func (resultRows) isFigure(n syntax.Node) bool { return expr.IsAggregate(n) }

func (in resultRows) figure(b expr.Binder, n syntax.Node) (expr.Expr, error) {
	if !expr.IsAggregate(n) {
		return nil, nil
	}
	b.Resolve = func(n syntax.Node) (expr.Expr, error) { return in.column("", n) }
	return b.Call(n.(*syntax.Call))
}

func (resultRows) fault(s source, err error) error { return s.fault(err) }

// bindLater binds the stages of then.
func (c *call) bindLater() error {
	for i, clauses := range c.stages[1:] {
		in := resultRows(c.q.Last().Shown())
		st := new(Stage)
		c.q.Stages = append(c.q.Stages, st)
		if err := c.bindStage(c.newStageBinder(in.expandStars(clauses), in, st), i+2 == len(c.stages)); err != nil {
			return err
		}
	}
	return nil
}

// expandStars returns the clauses with each * written out.
func (in resultRows) expandStars(c *clauses) *clauses {
	expanded := *c
	expanded.items = nil
	for _, it := range c.items {
		if !expr.IsStar(it.tree) {
			expanded.items = append(expanded.items, it)
			continue
		}
		for _, o := range in {
			expanded.items = append(expanded.items, &item{phrase: phrase{source{argument: it.argument}, syntax.NewName(o.Name)}})
		}
	}
	return &expanded
}

func (c *call) bindStage(s *stageBinder, isLast bool) (err error) {
	st := s.stage
	if st.Where, err = s.where(); err != nil {
		return err
	}
	groups, hasFigure := s.groupItems()
	if hasFigure {
		values, err := s.groupValues(groups)
		if err != nil {
			return err
		}
		st.Groups = true
		s.groupBy(groups, values)
	}
	if err := s.results(); err != nil {
		return err
	}
	if !st.Groups {
		return s.finish(st.Where, isLast)
	}
	if err := cmp.Or(s.useKeys(func(expr.Expr) *Key { return nil }), s.checkAdditive()); err != nil {
		return err
	}
	s.keepApart()
	return s.finish(nil, isLast)
}

// keepApart groups a later stage by the splits of what it aggregates, and makes a [Total] of each aggregate.
func (s *stageBinder) keepApart() {
	st := s.stage
	keysOf := func(name string, e, where expr.Expr) expr.Facts {
		facts := expr.FactsOf(e)
		splits := facts.Splits
		facts.Splits = nil
		for _, split := range splits {
			if expr.Pins(where, split) {
				continue
			}
			if st.keyOf(split) == nil {
				s.addSplit(name, columnName(split), columnName(split), st.addKey(split))
			}
			facts.Splits = append(facts.Splits, st.keyOf(split))
		}
		return facts
	}
	totals := map[*expr.Call]*Total{}
	for _, e := range st.Exprs() {
		for _, call := range expr.All[*expr.Call](e) {
			if call.Func.IsAggregate() && call.Over == nil {
				totals[call] = &Total{call, keysOf(call.Func.Name+"()", call, expr.AllOf(st.Where, call.Filter))}
			}
		}
	}
	for _, k := range st.Keys {
		k.facts = keysOf(columnName(k), k.Value, st.Where)
	}
	st.Map(func(e expr.Expr) expr.Expr {
		return expr.Rewrite(e, func(x expr.Expr) expr.Expr {
			if call, ok := x.(*expr.Call); ok && totals[call] != nil {
				return totals[call]
			}
			return nil
		})
	})
}
