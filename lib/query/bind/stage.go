package bind

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
)

// An input is what a stage reads: the entities' rows, or the result of the stage before.
type input interface {
	// column is the [expr.Binder.Resolve] of an expression that has a value for each row.
	column(argument string, n syntax.Node) (expr.Expr, error)
	hasColumn(word string) bool
	// isFigure reports whether a node stands for an aggregate of rows, and figure binds one.
	// It returns nil for any other node.
	isFigure(n syntax.Node) bool
	figure(b expr.Binder, n syntax.Node) (expr.Expr, error)
	// fault words an error in one of the stage's texts.
	fault(s source, err error) error
}

// A stageBinder binds the clauses of one stage.
type stageBinder struct {
	*call
	*clauses
	in    input
	stage *Stage
	// values holds what the items stand for, as far as they are bound.
	values map[*item]expr.Expr
}

func (c *call) newStageBinder(clauses *clauses, in input, stage *Stage) *stageBinder {
	return &stageBinder{call: c, clauses: clauses, in: in, stage: stage, values: map[*item]expr.Expr{}}
}

// itemNamed returns the one of the first n items that has a name, or nil. With implied, an item
// that was given none goes by that of its column or function.
func (c *clauses) itemNamed(name string, n int, implied bool) *item {
	for _, equal := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		if i := slices.IndexFunc(c.items[:n], func(it *item) bool { return it.isNamed && equal(it.name, name) }); i >= 0 {
			return c.items[i]
		}
	}
	alike := slices.DeleteFunc(slices.Clone(c.items[:n]), func(it *item) bool { return it.isNamed || !strings.EqualFold(shortName(it.tree), name) })
	if implied && len(alike) == 1 {
		return alike[0]
	}
	return nil
}

// shortName returns what SQL would call an expression: its column, or its function.
func shortName(n syntax.Node) string {
	switch n := n.(type) {
	case *syntax.Name:
		if !n.Star {
			return n.Parts[len(n.Parts)-1]
		}
	case *syntax.Call:
		return n.Func
	}
	return ""
}

// meant returns the item that a bare name stands for, where the first n may be named, or nil.
func (s *stageBinder) meant(n syntax.Node, earlier int) *item {
	word := syntax.Word(n)
	if word == "" || syntax.Keyword(n) != "" {
		return nil
	}
	if word == TimeKey && s.stage.Bucket != nil { // and not a column of that name
		return s.itemNamed(word, earlier, false)
	}
	it := s.itemNamed(word, earlier, earlier == len(s.items))
	if m := s.Model.Metrics.Get(word); it != nil && it.isNamed && it.name != word && s.in.isFigure(n) && m != nil && m.Name == word {
		return nil // a metric that is spelled just so comes before an item in another letter case
	}
	if it != nil || s.in.hasColumn(word) || s.in.isFigure(n) {
		return it
	}
	return s.itemNamed(word, earlier, true)
}

// binder returns a binder of the result's expressions, which may name the first n items.
func (s *stageBinder) binder(from source, earlier int) expr.Binder {
	b := expr.Binder{Clock: s.calendar.Clock, Argument: from.argument}
	b.Resolve = func(n syntax.Node) (expr.Expr, error) {
		switch it := s.meant(n, earlier); {
		case it != nil:
			return s.value(it)
		case syntax.Word(n) == TimeKey && s.stage.Bucket != nil:
			return s.stage.Bucket, nil
		case expr.IsWindow(n):
			return b.Call(n.(*syntax.Call))
		}
		if figure, err := s.in.figure(b, n); figure != nil || err != nil {
			return figure, err
		}
		return s.in.column(from.argument, n)
	}
	return b
}

func (s *stageBinder) value(it *item) (expr.Expr, error) {
	if s.values[it] == nil {
		value, err := s.binder(it.source, slices.Index(s.items, it)).Value(it.tree)
		if err != nil {
			return nil, s.in.fault(it.source, err)
		}
		s.values[it] = value
	}
	return s.values[it], nil
}

// A reach says what an expression reads.
type reach struct{ columns, figures, others bool }

// isGroup reports whether it reads columns, and no figure, window or bucket.
func (r reach) isGroup() bool { return r == reach{columns: true} }

// reachOf tells what a tree reads, from its text. Items are looked up in known.
func (s *stageBinder) reachOf(tree syntax.Node, known []reach) (r reach) {
	for node := range semantic.Outside(tree) {
		_, isName := node.(*syntax.Name)
		_, isExists := node.(*syntax.Exists)
		switch it := s.meant(node, len(known)); {
		case it != nil:
			its := known[slices.Index(s.items, it)]
			r = reach{r.columns || its.columns, r.figures || its.figures, r.others || its.others}
		case expr.IsWindow(node), syntax.Word(node) == TimeKey && s.stage.Bucket != nil:
			r.others = true
		case s.in.isFigure(node):
			r.figures = true
		case isExists, isName && syntax.Keyword(node) == "":
			r.columns = true
		}
	}
	return r
}

// groupItems returns the items that are groups, and whether the stage has any figure.
func (s *stageBinder) groupItems() (groups []*item, hasFigure bool) {
	var known []reach
	results, _ := s.phrases()
	for i, p := range results {
		r := s.reachOf(p.tree, known)
		hasFigure = hasFigure || r.figures
		if i >= len(s.items) {
			continue
		}
		if known = append(known, r); r.isGroup() {
			groups = append(groups, s.items[i])
		}
	}
	return groups, hasFigure
}

// conditions binds some that must all hold.
func (s *stageBinder) conditions(list []condition, binder func(source) expr.Binder) (expr.Expr, error) {
	var all []expr.Expr
	for _, c := range list {
		b := binder(c.source)
		var e expr.Expr
		var err error
		if c.test == nil {
			e, err = b.Condition(c.tree)
		} else if e, err = b.Value(c.tree); err == nil {
			e, err = c.test(b, e)
		}
		if err = cmp.Or(err, s.count(e)); err != nil {
			return nil, s.in.fault(c.source, err)
		}
		all = append(all, e)
	}
	if len(all) == 1 { // as it was written, since a part of it may be a group
		return all[0], nil
	}
	return expr.AllOf(all...), nil
}

// where binds the conditions on the rows that the stage reads.
func (s *stageBinder) where() (expr.Expr, error) {
	return s.conditions(s.clauses.where, func(from source) expr.Binder {
		resolve := func(n syntax.Node) (expr.Expr, error) { return s.in.column(from.argument, n) }
		return expr.Binder{Resolve: resolve, Clock: s.calendar.Clock, Argument: from.argument}
	})
}

// results binds the items, having and order_by, with the leaves that the input gives them.
func (s *stageBinder) results() (err error) {
	st := s.stage
	if st.Bucket != nil {
		st.Outputs = append(st.Outputs, &Output{Name: TimeKey, Alias: TimeKey, Value: st.Bucket})
	}
	for _, it := range s.items {
		value, err := s.value(it)
		if err = cmp.Or(err, s.count(value)); err != nil {
			return err
		}
		if value == st.Bucket && !it.isNamed { // which is shown anyway
			continue
		}
		if value.Type().Class == catalog.Money { // whose text has a currency's sign
			value = expr.Comparable(value)
		}
		o := &Output{Name: it.name, Alias: it.alias, Value: value, Hidden: it.hidden, Written: it.written(), shortName: shortName(it.tree)}
		if word := syntax.Word(it.tree); s.in.isFigure(it.tree) && s.meant(it.tree, slices.Index(s.items, it)) == nil {
			o.Metric = s.Model.Metrics.Get(word)
		}
		st.Outputs = append(st.Outputs, o)
	}
	ofResult := func(from source) expr.Binder { return s.binder(from, len(s.items)) }
	if st.Having, err = s.conditions(s.having, ofResult); err != nil {
		return err
	}
	for _, o := range s.order {
		key, err := s.orderKey(ofResult(o.source), o.tree)
		if err = cmp.Or(err, s.count(key)); err != nil {
			return s.in.fault(o.source, err)
		}
		st.Order = append(st.Order, expr.Order{Expr: key, Descending: o.descending, NullsFirst: o.nullsFirst})
	}
	st.Distinct, st.Limit = s.distinct, s.limit
	return nil
}

// orderKey binds one of order_by, where a number is the place of an item, as in SQL.
func (s *stageBinder) orderKey(b expr.Binder, tree syntax.Node) (expr.Expr, error) {
	l, ok := tree.(*syntax.Literal)
	if !ok {
		return b.Value(tree)
	}
	place, err := strconv.Atoi(l.Text)
	if l.IsString || err != nil || place < 1 || place > len(s.items) {
		return nil, syntax.At(l, errors.New("sort by a name, an expression, or the place of an item in select"))
	}
	return s.value(s.items[place-1])
}

// Map changes each expression of the stage's result.
func (st *Stage) Map(change func(expr.Expr) expr.Expr) {
	for _, o := range st.Outputs {
		o.Value = change(o.Value)
	}
	if st.Having != nil {
		st.Having = change(st.Having)
	}
	for i, o := range st.Order {
		st.Order[i].Expr = change(o.Expr)
	}
}

// Exprs returns each expression of the stage's result.
func (st *Stage) Exprs() (all []expr.Expr) {
	for _, o := range st.Outputs {
		all = append(all, o.Value)
	}
	for _, o := range st.Order {
		all = append(all, o.Expr)
	}
	if st.Having != nil {
		all = append(all, st.Having)
	}
	return all
}

// groupValues binds the items that are groups.
func (s *stageBinder) groupValues(groups []*item) (values []expr.Expr, err error) {
	for _, it := range groups {
		value, err := s.value(it)
		if err != nil {
			return nil, err
		}
		values = append(values, expr.Comparable(value))
	}
	return values, nil
}

// groupBy makes a key of each of those, which its item then stands for.
func (s *stageBinder) groupBy(groups []*item, values []expr.Expr) {
	for i, it := range groups {
		s.values[it] = s.stage.addKey(values[i])
	}
}

func (st *Stage) addKey(value expr.Expr) *Key {
	st.Keys = append(st.Keys, &Key{Value: expr.Comparable(value)})
	return st.Keys[len(st.Keys)-1]
}

// keyOf returns the key that a value is, or is grouped as. It returns nil if there is none. Two groups may
// be one column to the first aggregate and differ for another, so among such the names decide.
func (st *Stage) keyOf(value expr.Expr) (found *Key) {
	for _, k := range st.Keys {
		switch {
		case k == value:
			return k
		case !expr.Same(k.Value, expr.Comparable(value)):
		case found == nil, !namesAlike(found.Value, value) && namesAlike(k.Value, value):
			found = k
		}
	}
	return found
}

// namesAlike reports whether two expressions call their columns by the same names.
func namesAlike(a, b expr.Expr) bool {
	return slices.EqualFunc(model.NamedIn(a), model.NamedIn(b), func(f, g *model.Field) bool { return slices.Equal(f.Name().Parts, g.Name().Parts) })
}

// useKeys writes the result in terms of the keys. A leaf that is a row's and no key goes to
// loose, which returns its key or nil.
func (s *stageBinder) useKeys(loose func(leaf expr.Expr) *Key) (err error) {
	inKeys := func(e expr.Expr) expr.Expr {
		return expr.Rewrite(e, func(x expr.Expr) expr.Expr {
			if k := s.stage.keyOf(x); k != nil {
				return k
			}
			switch x := x.(type) {
			case *expr.Call:
				if x.Func.IsAggregate() && x.Over == nil {
					return x
				}
			case *model.Field, *model.Exists, *Output:
				if k := loose(x); k != nil {
					return k
				}
				err = cmp.Or(err, ungrouped(x))
			}
			return nil
		})
	}
	if s.distinct { // an item and the sort by it must come out alike, so all keys are found first
		for _, e := range s.stage.Exprs() {
			inKeys(e)
		}
	}
	s.stage.Map(inKeys)
	return err
}

func ungrouped(leaf expr.Expr) error {
	name := "exists(…)"
	switch leaf := leaf.(type) {
	case *model.Field:
		name = leaf.Ref.String()
	case *Output:
		name = leaf.Name
	}
	return request.Invalid("%s has no one value in a group. Put it in select on its own, which makes it a group, or within an aggregate such as max(). To test each row, use where.", name).See("list_entities")
}

// addSplit makes a key a column of the result, after the last group.
func (s *stageBinder) addSplit(of, by, column string, k *Key) {
	st := s.stage
	last := -1
	for i, o := range st.Outputs {
		if _, ok := o.Value.(*Key); ok {
			last = i
		}
	}
	o := &Output{Value: k, Written: by, shortName: column}
	if s.groupName != nil {
		o.Name = s.groupName(len(st.Keys) - 1)
		o.Alias = o.Name
	}
	st.Outputs, st.Splits = slices.Insert(st.Outputs, last+1, o), append(st.Splits, Split{of, by, k})
}
