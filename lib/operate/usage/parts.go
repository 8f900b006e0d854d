package usage

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/model"
	"sb/lib/query/bind"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
)

// parts are the expressions of a call's first stage, each written so that it can stand alone.
type parts struct {
	// figures are aggregates and formulas, and values are lets and computed groups.
	figures, values []part
	// conditions are those that and joins in where.
	conditions []part
}

// A part is one expression.
type part struct {
	text string
	// name is the one that the agent gave it, if any, and entity the one whose rows it is seen from.
	name, entity string
	// sql is its meaning, as a [prober] gives it. It is "" if the part may not be declared.
	sql string
	// timeColumn is the one that the call chose, if any.
	timeColumn string
	// isPeriod is set on a condition that picks a time.
	isPeriod bool
}

// outline returns a query that has the call's names and options, even if the call is not in order.
func (l loggedCall) outline() request.Query {
	metric, ok := l.call.(request.GetMetric)
	if !ok {
		return l.call.(request.Query)
	}
	q := request.Query{Options: metric.Options, Offset: metric.Offset}
	q.Select = slices.Concat(metric.MetricNames(), metric.GroupBy)
	for _, f := range metric.Formulas {
		q.Select = append(q.Select, f.Formula)
	}
	for _, f := range metric.Filters {
		q.Select = append(q.Select, f.Column)
	}
	return q
}

// names returns those of the metrics, columns and rows in the call's first stage, each once.
func (l loggedCall) names() (names []*syntax.Name) {
	q := l.outline()
	for _, text := range append(slices.Clip(q.Select), q.Where) {
		items, _ := syntax.ParseItems(text) // a text that cannot be read has no names
		for _, item := range items {
			for _, name := range model.NamesIn(item.X) {
				if !slices.ContainsFunc(names, sameName(name)) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

func sameName(a *syntax.Name) func(*syntax.Name) bool {
	return func(b *syntax.Name) bool { return strings.EqualFold(a.String(), b.String()) }
}

// partsOf takes apart a call that was answered. One that chose its own paths has no parts, since a
// definition would take the usual ones.
func (p *prober) partsOf(l loggedCall) (all parts) {
	q := l.outline()
	if metric, ok := l.call.(request.GetMetric); ok {
		q = metric.AsQuery()
	}
	owner := p.Model.Entities.Get(cmp.Or(q.From, l.Anchor.Value))
	if owner == nil || q.Via != nil {
		return all
	}
	w := writer{model: p.Model, owner: owner, items: map[string]string{}}
	for _, written := range q.Let {
		let, err := syntax.ParseLet(written)
		if err != nil {
			return parts{}
		}
		name, of := let.Name.Parts[len(let.Name.Parts)-1], cmp.Or(entityOf(p.Model, let.Name), owner)
		if !w.namesLet(let.X) {
			all.values = append(all.values, p.valuePart(of, name, textOf(written, let.X)))
		}
		w.lets = append(w.lets, strings.ToLower(name))
	}
	for _, written := range q.Select {
		items, _ := syntax.ParseItems(written) // a mask may have spoiled it
		for _, item := range items {
			text := w.write(written, item.X)
			w.items[strings.ToLower(item.Alias)] = text
			p.addItem(&all, w, part{text: text, name: item.Alias, entity: owner.Name, timeColumn: q.TimeDimension})
		}
	}
	if strings.TrimSpace(q.Where) != "" {
		all.conditions = p.conditionsOf(writer{model: p.Model, owner: owner, lets: w.lets}, q.Where)
	}
	return all
}

func (p *prober) valuePart(of *model.Entity, name, text string) part {
	return part{text: text, name: name, entity: of.Name, sql: p.value(of.Name, text)}
}

// addItem adds an item of select, unless it is a plain name, or depends on the call's other rows or on its lets.
func (p *prober) addItem(all *parts, w writer, item part) {
	tree, err := syntax.Parse(item.text)
	if _, isName := tree.(*syntax.Name); err != nil || isName || has(tree, expr.IsWindow) || w.namesLet(tree) {
		return
	}
	names := model.NamesIn(tree)
	switch {
	case has(tree, func(n syntax.Node) bool { return expr.IsAggregate(n) || p.Model.Metrics.Get(syntax.Word(n)) != nil }):
		item.sql = p.figure(item.text, "", item.timeColumn)
		all.figures = append(all.figures, item)
	case len(names) > 0:
		of := entityOf(p.Model, names[0])
		if of == nil || has(tree, isExists) || slices.ContainsFunc(names, func(n *syntax.Name) bool { return entityOf(p.Model, n) != of }) {
			of = w.owner
		}
		all.values = append(all.values, p.valuePart(of, item.name, item.text))
	}
}

func (p *prober) conditionsOf(w writer, where string) (conditions []part) {
	tree, err := syntax.Parse(where)
	if err != nil {
		return []part{{text: where}}
	}
	conjuncts := syntax.ArgsOf(tree, syntax.And)
	if conjuncts == nil {
		conjuncts = []syntax.Node{tree}
	}
	for _, n := range conjuncts {
		c := part{text: w.write(where, n)}
		if syntax.ArgsOf(n, syntax.Or) != nil {
			c.text = parenthesized(c.text)
		}
		// An exists starts from the call's own from, which a metric does not have.
		if own, err := syntax.Parse(c.text); err == nil && !has(own, isExists) && !w.namesLet(own) {
			c.isPeriod = p.picksTime(own)
			c.sql = p.sql(request.Query{Stage: request.Stage{Select: []string{c.text + " as probe"}}})
		}
		conditions = append(conditions, c)
	}
	return conditions
}

// picksTime reports whether a condition does more with a time than test it for NULL.
func (p *prober) picksTime(n syntax.Node) bool {
	if syntax.ArgsOf(n, syntax.IsNull) != nil {
		return false
	}
	if name, ok := n.(*syntax.Name); ok && !name.Star {
		target, err := bind.Lookup(p.Model, name.String())
		return err == nil && target.Ends[0].Column.Class().IsTime()
	}
	return slices.ContainsFunc(n.Operands(), p.picksTime)
}

// entityOf returns the entity that stands first in a name, or nil.
func entityOf(m *model.Model, name *syntax.Name) *model.Entity {
	if rows := model.RowsOf(name); len(rows) > 0 {
		return m.EntityOfRows(rows[0])
	}
	return nil
}

func textOf(text string, n syntax.Node) string { return text[n.Place().Start:n.Place().End] }

func isExists(n syntax.Node) bool {
	_, ok := n.(*syntax.Exists)
	return ok
}

func has(tree syntax.Node, test func(syntax.Node) bool) bool {
	return slices.ContainsFunc(slices.Collect(syntax.Walk(tree)), test)
}

func joinConditions(conditions []part) string {
	texts := make([]string, len(conditions))
	for i, c := range conditions {
		texts[i] = c.text
	}
	return strings.Join(texts, " and ")
}

func withCondition(formula, where string) string {
	if where == "" {
		return formula
	}
	return formula + " where " + where
}
