package bind

import (
	"cmp"
	"fmt"
	"slices"

	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/request"
	"sb/lib/query/syntax"
)

// A survey is what the first stage's text says, before any path is chosen.
type survey struct {
	*statement
	// named are the entities that it names outside exists, and those of its metrics.
	named []*model.Entity
	// bare are the names with no dot that can only be columns.
	bare []phrase
	// ownerless is the first phrase that means nothing without from, as count(*) does.
	ownerless *phrase
	// aggregates are the calls that name a column, and anchors the entities of the metrics.
	aggregates []*syntax.Call
	anchors    []*model.Entity
	groups     bool
}

func (st *statement) survey() (*survey, error) {
	s := &survey{statement: st}
	results, rows := st.stages[0].phrases()
	for _, p := range rows {
		if err := s.row(p, p.tree, true); err != nil {
			return nil, err
		}
	}
	for i, p := range results {
		if err := s.result(p, min(i, len(st.stages[0].items))); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// result surveys an expression of the result, which may name that many of the items.
func (s *survey) result(p phrase, earlier int) error {
	for node := range semantic.Outside(p.tree) {
		var err error
		switch call, _ := node.(*syntax.Call); {
		case syntax.Word(node) != "":
			s.word(phrase{p.source, node}, earlier)
		case expr.IsAggregate(node):
			err = s.aggregate(p, call)
		case call != nil && (call.Func == syntax.Filtered || semantic.IsWindowCall(call)) && call.Filter != nil:
			err = s.row(p, call.Filter, false)
		case expr.IsStar(node) && node != p.tree: // in count(*) over ()
		case len(node.Operands()) == 0 || call == nil && !isCast(node):
			err = s.row(p, node, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isCast(n syntax.Node) bool {
	_, ok := n.(*syntax.Cast)
	return ok
}

func (s *survey) word(p phrase, earlier int) {
	word, stage := syntax.Word(p.tree), s.stages[0]
	switch m := s.scope.Model.Metrics.Get(word); {
	case syntax.Keyword(p.tree) != "", word == TimeKey, stage.itemNamed(word, earlier, earlier == len(stage.items)) != nil:
	case m != nil && !s.scope.HasColumn(s.from, word):
		s.groups = true
		for _, r := range expr.All[*model.Reading](m.Value) {
			s.named, s.anchors = addOnce(s.named, r.Of.Anchor), addOnce(s.anchors, r.Of.Anchor)
		}
	case stage.itemNamed(word, earlier, true) == nil || s.scope.HasColumn(s.from, word):
		s.bare = append(s.bare, p)
	}
}

func (s *survey) aggregate(p phrase, call *syntax.Call) error {
	s.groups = true
	arguments := &syntax.Call{Args: call.Args, Order: call.Order}
	if model.NamesIn(arguments) != nil {
		s.aggregates = append(s.aggregates, call)
	} else if s.ownerless == nil {
		s.ownerless = &phrase{p.source, call}
	}
	for _, operand := range call.Operands() {
		if err := s.row(p, operand, false); err != nil {
			return err
		}
	}
	return nil
}

// row surveys an expression that has a value for each row. With fromStarts, an exists in it starts from from.
func (s *survey) row(p phrase, tree syntax.Node, fromStarts bool) error {
	for node := range syntax.Walk(tree) {
		if _, isExists := node.(*syntax.Exists); fromStarts && s.ownerless == nil && (isExists || expr.IsStar(node)) {
			s.ownerless = &phrase{p.source, node}
		}
	}
	for _, name := range model.NamesIn(tree) {
		if word := syntax.Word(name); word != "" {
			if s.stages[0].itemNamed(word, len(s.stages[0].items), false) == nil || s.isColumn(word) {
				s.bare = append(s.bare, phrase{p.source, name})
			}
		} else {
			t, err := s.scope.Target(name)
			if err != nil {
				return p.fault(syntax.At(name, err))
			}
			s.named = addOnce(s.named, t.Start())
		}
	}
	return nil
}

func addOnce[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// inferFrom settles whose the bare names are, what count(*) counts, and whose rows a listing
// has, where the request does not say and only one entity fits.
func (st *statement) inferFrom() error {
	s, err := st.survey()
	if err != nil {
		return err
	}
	if st.from == nil {
		if st.scope.Owner, err = s.owner(); err != nil {
			return err
		}
	}
	if s.groups {
		return nil
	}
	if st.listed = cmp.Or(st.from, root(s.named)); st.listed == nil && s.named == nil {
		return request.Invalid("The call names no column. Say whose rows to list, with from.").See("list_entities")
	} else if st.listed == nil {
		return s.sayFrom(phrase{}, fmt.Errorf("none of %s reaches the others to-one, so it is not clear whose rows to list", spell(s.named)))
	}
	return nil
}

func (s *survey) owner() (*model.Entity, error) {
	var owner *model.Entity
	if s.bare != nil {
		var err error
		if owner, err = s.ownerOfBare(); err != nil {
			return nil, err
		}
		s.named = addOnce(s.named, owner)
	}
	if all := s.scope.Model.Entities.All; s.named == nil && len(all) == 1 {
		s.named = all
	}
	if len(s.named) == 1 {
		return s.named[0], nil
	}
	if s.ownerless == nil {
		return owner, nil
	}
	if finest := root(s.named); finest != nil && (owner == nil || owner == finest) && (!s.groups || s.onlyAnchor(owner) == finest) {
		return finest, nil
	}
	return nil, s.sayFrom(*s.ownerless, fmt.Errorf("this needs from, to say whose rows it is about"))
}

func (s *survey) ownerOfBare() (*model.Entity, error) {
	lacksOne := func(e *model.Entity) bool {
		return slices.ContainsFunc(s.bare, func(p phrase) bool { return !s.scope.HasColumn(e, syntax.Word(p.tree)) })
	}
	fits := slices.DeleteFunc(slices.Clone(s.named), lacksOne)
	if len(fits) == 0 {
		fits = slices.DeleteFunc(slices.Clone(s.scope.Model.Entities.All), func(e *model.Entity) bool {
			return lacksOne(e) || s.named != nil && !s.named[0].Reaches(e, false)
		})
	}
	switch {
	case len(fits) == 1:
		return fits[0], nil
	case len(fits) > 1:
		s.named = fits
		return nil, s.sayFrom(s.bare[0], fmt.Errorf("this could be a column of %s. Write entity.column, or give from", spell(fits)))
	case len(s.named) == 1:
		return s.named[0], nil // whose columns the error will suggest
	}
	for _, p := range s.bare {
		switch word := syntax.Word(p.tree); {
		case s.isColumn(word):
		case s.scope.Model.Metrics.Get(word) != nil:
			return nil, p.fault(syntax.At(p.tree, model.ErrAggregateHere))
		default:
			return nil, p.fault(syntax.At(p.tree, s.scope.UnknownWord(word, s.named)))
		}
	}
	return nil, s.bare[0].fault(syntax.At(s.bare[0].tree, fmt.Errorf("the names with no dot are not all of one entity. Write each as entity.column")))
}

// isColumn reports whether any entity has a column of that name.
func (s *survey) isColumn(word string) bool {
	return slices.ContainsFunc(s.scope.Model.Entities.All, func(e *model.Entity) bool { return s.scope.HasColumn(e, word) })
}

// onlyAnchor returns the anchor of all the other aggregates and metrics, or nil if they have none or several.
func (s *survey) onlyAnchor(owner *model.Entity) *model.Entity {
	scope := s.scope
	scope.Owner = owner
	if anchors := anchorsOf(scope, s.aggregates, s.anchors); len(anchors) == 1 {
		return anchors[0]
	}
	return nil
}

// anchorsOf adds the anchors of some aggregates to a list. It passes over those that have a fault.
func anchorsOf(scope model.Scope, aggregates []*syntax.Call, anchors []*model.Entity) []*model.Entity {
	for _, call := range aggregates {
		if rows, err := scope.CountedRows(call); err == nil {
			anchor, _, _ := scope.Root(rows)
			anchors = addOnce(slices.Clip(anchors), anchor)
		}
	}
	return anchors
}

// root returns the first of the entities that reaches all the others to-one, or nil.
func root(entities []*model.Entity) *model.Entity {
	for _, e := range entities {
		if !slices.ContainsFunc(entities, func(other *model.Entity) bool { return !e.Reaches(other, true) }) {
			return e
		}
	}
	return nil
}

// sayFrom refuses a call that needs from, and suggests the likeliest.
func (s *survey) sayFrom(p phrase, err error) error {
	if s.named != nil {
		likeliest := cmp.Or(root(s.named), s.named[0])
		err = &mendableError{fmt.Errorf("%w. The suggested call takes %s", err, likeliest.Name), func(r *request.Query) { r.From = likeliest.Name }}
	}
	if p.tree == nil {
		return p.fault(err)
	}
	return p.fault(syntax.At(p.tree, err))
}

func spell(entities []*model.Entity) string {
	names := make([]string, len(entities))
	for i, e := range entities {
		names[i] = e.Name
	}
	return text.Few(names, 6)
}
