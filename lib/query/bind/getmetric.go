package bind

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
	"sb/lib/serve/envelope"
)

// A metricReader reads get_metric as the statement that it is shorthand for.
type metricReader struct {
	Binder
	*statement
	req request.GetMetric
	// groups, with their items, and then figures make up the stage's items.
	groups              []model.Target
	groupItems, figures []*item
	// anchor is that of the first metric.
	anchor *model.Entity
}

func (b Binder) readGetMetric(req request.GetMetric) (*statement, error) {
	if err := req.Check(); err != nil {
		return nil, err
	}
	st, err := b.newStatement(req.Options, req.Offset, request.DefaultLimit)
	if err != nil {
		return nil, err
	}
	stage := &clauses{groupName: GroupKey, limit: valueOf(req.Limit)}
	st.stages = []*clauses{stage}
	r := &metricReader{Binder: b, statement: st, req: req}
	for _, read := range []func() error{r.readMetrics, r.readFormulas, r.readGroups, r.readFilters, r.readOrder, st.readVia} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	stage.items = slices.Concat(r.groupItems, r.figures)
	return st, nil
}

func valueOf(limit *int) int {
	if limit == nil {
		return 0
	}
	return *limit
}

// GroupKey returns the key of a group in the rows of get_metric.
func GroupKey(i int) string { return "group_col_" + strconv.Itoa(i) }

func (r *metricReader) readMetrics() error {
	if len(r.req.MetricNames())+len(r.req.Formulas) == 0 {
		return request.Invalid("Say what to compute: give name, metrics or formulas.")
	}
	for _, name := range r.req.MetricNames() {
		name = strings.TrimSpace(name)
		if r.Model.Metrics.Get(name) == nil {
			return unknownMetric(name, r.Model.NearMetrics(name))
		}
		if _, err := r.figure(name, false); err != nil {
			return err
		}
	}
	return nil
}

func unknownMetric(name string, near []string) error {
	return request.Errorf(envelope.UnknownMetric, "There is no metric %s%s.", request.Quote(name), model.DidYouMean(near)).Like(near...)
}

// figure returns the item of a metric or a formula, adding a metric's if need be. It returns nil for any other name.
func (r *metricReader) figure(name string, hidden bool) (*item, error) {
	m := r.Model.Metrics.Get(name)
	if i := slices.IndexFunc(r.figures, func(it *item) bool { return it.name == name || m != nil && it.name == m.Name }); i >= 0 {
		return r.figures[i], nil
	}
	if m == nil {
		return nil, nil
	}
	if err := Drift(m.Broken()); err != nil {
		return nil, err
	}
	r.anchor = cmp.Or(r.anchor, expr.All[*model.Reading](m.Value)[0].Of.Anchor)
	r.figures = append(r.figures, &item{phrase: phrase{tree: syntax.NewName(m.Name)}, name: m.Name, alias: m.Name, isNamed: true, hidden: hidden})
	return r.figures[len(r.figures)-1], nil
}

func (r *metricReader) readFormulas() error {
	for i, f := range r.req.Formulas {
		alias := "formula_" + strconv.Itoa(i+1)
		for r.Model.Metrics.Get(alias) != nil {
			alias += "_"
		}
		taken := r.Model.Metrics.Get(f.Name) != nil || slices.ContainsFunc(r.figures, func(it *item) bool { return it.name == f.Name })
		if f.Name == "" || len(f.Name) > request.MaxName || catalog.Spell(f.Name) != f.Name || model.IsRowKey(f.Name) || taken {
			return request.Invalid("%s cannot name a formula. A name is up to 63 letters, digits and _, and differs from those of metrics and other formulas.", request.Quote(f.Name)).
				MendMetric(func(r *request.GetMetric) { r.Formulas[i].Name = alias })
		}
		tree, err := syntax.Parse(f.Formula)
		if err == nil {
			err = r.checkFormula(tree)
		}
		if _, ours := errors.AsType[*request.Error](err); ours {
			return err
		} else if err != nil {
			return request.Invalid("The formula %s cannot be read: %v.", f.Name, err)
		}
		r.figures = append(r.figures, &item{phrase: phrase{source{request.Item("formulas", i), f.Formula}, tree}, name: f.Name, alias: alias, isNamed: true})
	}
	return nil
}

// checkFormula makes sure that a formula is a figure: one of metrics, earlier formulas and aggregates.
func (r *metricReader) checkFormula(tree syntax.Node) error {
	figures := 0
	for node := range semantic.Outside(tree) {
		name, isName := node.(*syntax.Name)
		_, isExists := node.(*syntax.Exists)
		if call, ok := node.(*syntax.Call); ok && semantic.IsWindowCall(call) {
			if _, err := semantic.ReadWindow(call); err != nil {
				return err
			}
		}
		switch word := syntax.Word(node); {
		case syntax.Keyword(node) != "":
		case word != "":
			m := r.Model.Metrics.Get(word)
			if m == nil && !slices.ContainsFunc(r.figures, func(it *item) bool { return it.name == word }) {
				return unknownMetric(word, r.Model.NearMetrics(word))
			}
			if m != nil && m.Value != nil {
				r.anchor = cmp.Or(r.anchor, expr.All[*model.Reading](m.Value)[0].Of.Anchor)
			}
			figures++
		case isName && !name.Star, isExists:
			return errors.New("each operand is a number, the name of a metric or an aggregate; a column has to stand within an aggregate")
		case r.Guard.DeclaredOnly && (expr.IsAggregate(node) || !isPlainFormula(node)):
			return errors.New("the operator allows only declared metrics, with arithmetic, prior, running, trailing and total")
		case expr.IsAggregate(node):
			figures++
		}
	}
	if figures == 0 {
		return errors.New("it names no metric")
	}
	return nil
}

func isPlainFormula(n syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	return !ok || call.Filter == nil && call.Over == nil
}

// Lookup finds the names in a reference to a column. One whose name needs quotes is
// found without them too.
func Lookup(m *model.Model, s string) (model.Target, error) {
	ref, err := semantic.ParseRef(s)
	if err == nil {
		return m.Target(ref)
	}
	if owner, column, ok := strings.Cut(s, "."); ok && column != "" {
		if t, err := m.Target(semantic.Ref{Owner: owner, Column: column}); err == nil {
			return t, nil
		}
	}
	return model.Target{}, err
}

func nameOf(t model.Target) *syntax.Name { return syntax.NewName(t.Owner, t.Ends[0].Column.Name) }

// target looks up a reference that the request will put to a use.
func (r *metricReader) target(s string, unknown envelope.Kind, use policy.Use) (model.Target, error) {
	t, err := Lookup(r.Model, s)
	if err != nil {
		return t, badReference(r.anchor, s, unknown, err)
	}
	if len(t.Ends) > 1 || r.anchor == nil { // only a path can tell which column is meant
		return t, nil
	}
	f := t.Ends[0].Entity.Field(t.Ends[0].Column)
	f.Ref.Owner = t.Owner
	return t, r.denyEarly(f, use)
}

func (r *metricReader) denyEarly(f *model.Field, use policy.Use) error {
	if f != nil && f.Computed == nil && r.Guard.Decide(f.Column, use) == policy.Deny {
		return Denied(r.Guard.Denial(r.Model, f, use), cmp.Or(r.anchor, f.Entity))
	}
	return nil
}

// badReference says what is wrong with the name of a column. The anchor may be nil.
func badReference(anchor *model.Entity, s string, unknown envelope.Kind, err error) error {
	if e, ok := errors.AsType[*model.UnknownOwnerError](err); ok {
		return request.Errorf(envelope.UnknownName, "In %s: %v.", request.Quote(s), e).Like(e.Near...).See("list_entities")
	}
	if e, ok := errors.AsType[*model.UnknownColumnError](err); ok {
		return request.Errorf(unknown, "%v.", e).Like(e.Near...).About(e.Entity.Name)
	}
	if drifted := Drift(err); drifted != nil {
		return drifted
	}
	malformed := request.Errorf(envelope.MalformedName, "%s is not a column: %v", request.Quote(s), err)
	if anchor != nil && anchor.Table != nil {
		for _, column := range model.NearColumns(anchor.Table, s) {
			malformed.Near = append(malformed.Near, anchor.Name+"."+column)
		}
		malformed.Entity = anchor.Name
	}
	malformed.Message += model.DidYouMean(malformed.Near) + "."
	return malformed
}

func sameTarget(a, b model.Target) bool { return a.Owner == b.Owner && a.Ends[0] == b.Ends[0] }

func (r *metricReader) readGroups() error {
	for i, s := range r.req.GroupBy {
		if request.Fold(s) == TimeKey {
			return request.Invalid("time_grain groups by time, so group_by need not name time_bucket.").MendMetric(func(r *request.GetMetric) {
				r.GroupBy, r.TimeGrain = slices.Delete(r.GroupBy, i, i+1), cmp.Or(r.TimeGrain, string(semantic.Month))
			})
		}
		t, err := r.target(s, envelope.UnknownGroupByColumn, policy.Group)
		if err != nil {
			return err
		}
		r.group(t)
	}
	return nil
}

// group adds a group, unless it is one already.
func (r *metricReader) group(t model.Target) {
	if !slices.ContainsFunc(r.groups, func(g model.Target) bool { return sameTarget(g, t) }) {
		key := GroupKey(len(r.groups))
		r.groups, r.groupItems = append(r.groups, t), append(r.groupItems, &item{phrase: phrase{tree: nameOf(t)}, name: key, alias: key, isNamed: true})
	}
}

func (r *metricReader) readOrder() error {
	stage := r.stages[0]
	for i, by := range r.req.OrderBy {
		tree, err := r.orderKey(i)
		if err != nil {
			return err
		}
		direction := request.Fold(by.Direction)
		if direction != "" && direction != "asc" && direction != "desc" {
			return request.Invalid("direction is asc or desc.").MendMetric(func(r *request.GetMetric) {
				r.OrderBy[i].Direction = text.Closest(by.Direction, []string{"asc", "desc"}, 1)[0]
			})
		}
		stage.order = append(stage.order, ordering{phrase: phrase{tree: tree}, descending: direction == "desc"})
	}
	return nil
}

func (r *metricReader) orderKey(at int) (syntax.Node, error) {
	name := r.req.OrderBy[at].Column
	if it, err := r.figure(strings.TrimSpace(name), true); it != nil || err != nil {
		return itemName(it), err
	}
	var allowed []string
	if r.calendar.Grain != "" {
		if request.Fold(name) == TimeKey {
			return syntax.NewName(TimeKey), nil
		}
		allowed = append(allowed, TimeKey)
	}
	t, err := Lookup(r.Model, name)
	for i, g := range slices.Concat(r.groups, r.splitTargets()) {
		if name == GroupKey(i) || err == nil && sameTarget(g, t) {
			return nameOf(g), nil
		}
		allowed = append(allowed, nameOf(g).String())
	}
	for _, it := range r.figures {
		allowed = append(allowed, it.name)
	}
	near := text.Nearest(name, allowed, 3)
	unknown := request.Errorf(envelope.UnknownOrderByColumn, "order_by cannot name %s. It can name %s.", request.Quote(name), strings.Join(allowed, ", "))
	return nil, unknown.Like(near...).MendMetric(func(r *request.GetMetric) {
		if len(near) > 0 {
			r.OrderBy[at].Column = near[0]
		} else {
			r.OrderBy = slices.Delete(r.OrderBy, at, at+1)
		}
	})
}

func itemName(it *item) syntax.Node {
	if it == nil {
		return nil
	}
	return syntax.NewName(it.name)
}

// splitTargets returns the columns that the metrics are split by, and that are no groups.
func (r *metricReader) splitTargets() (targets []model.Target) {
	var phrases []phrase
	for _, it := range r.figures {
		phrases = append(phrases, it.phrase)
	}
	for _, t := range r.splitsOfMetrics(phrases) {
		if !slices.ContainsFunc(slices.Concat(r.groups, targets), func(g model.Target) bool { return sameTarget(g, t) }) {
			targets = append(targets, t)
		}
	}
	return targets
}
