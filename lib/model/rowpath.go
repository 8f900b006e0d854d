package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
)

// A RowPath says whose the rows of an entity are: it leads, to-one, to the column that a role's
// rule tests. Its entities are those of the whole model.
type RowPath struct {
	Rule   semantic.RowRule
	Entity *Entity
	// Joins lead from the entity to the rule's.
	Joins Path

	// Either the entity's own field holds the rule's value, or rest goes on from the first join.
	field *Field
	rest  *RowPath
	// isStructural is set if keys say whose each row of the table is. Otherwise that is known only
	// of the entity's rows: a comment's target_id is a ticket's only where target_type says so.
	isStructural bool
}

func (p *RowPath) String() string {
	rule := fmt.Sprintf("%s = claim.%s", p.Rule.Column, p.Rule.Claim)
	if p.Joins == nil {
		return rule
	}
	return rule + ", by " + strings.Join(p.Joins.Joins(), ", ")
}

// Condition returns the test, over the entity's table, that a row belongs to one of the values. Its
// error never repeats a value.
func (p *RowPath) Condition(values []string) (expr.Expr, error) {
	if p.field != nil {
		args := []expr.Expr{p.field}
		for _, v := range values {
			args = append(args, expr.Unread(v, time.UTC))
		}
		return expr.Clock{Zone: time.UTC}.Compare(expr.In, args...)
	}
	further, err := p.rest.Condition(values)
	if err != nil {
		return nil, err
	}
	h := p.Joins[0]
	far := h.To
	if p.rest.coversTable(h) {
		far = far.Unfiltered()
	}
	meets := func(where expr.Expr) expr.Expr {
		return &Exists{Subquery{Start: Place{Entity: h.From}, Entity: far, Back: Path{h.Back}, Where: where}}
	}
	if h.Proof != nil {
		return meets(further), nil
	}
	// The join is only declared to be to-one. A row that meets two tenants' rows is nobody's.
	return expr.And.Of(meets(further), expr.Not.Of(meets(expr.Not.Of(expr.IsTrue.Of(further))))), nil
}

// coversTable reports whether the rows that the entity leaves out have an owner too, for those who
// arrive by a hop. The lines of a deleted order are still its tenant's.
func (p *RowPath) coversTable(arrival *Hop) bool {
	return p.Entity.Where == nil || p.isStructural && arrival.Proof != nil
}

// Unfiltered returns the entity with all the rows of its table.
func (e *Entity) Unfiltered() *Entity {
	all := *e
	all.Where = nil
	return &all
}

// from returns the path that begins one hop earlier. Where that hop's key holds the value, it
// spares the join.
func (p *RowPath) from(h *Hop) *RowPath {
	longer := &RowPath{Rule: p.Rule, Entity: h.From, Joins: slices.Concat(Path{h}, p.Joins), rest: p, isStructural: h.isForeignKey() || h.Back.isForeignKey()}
	if p.field == nil || h.Where != nil || !p.coversTable(h) {
		return longer
	}
	for _, k := range h.Keys {
		if k.To == p.field.Column && expr.TypeOf(k.From).IsComparedLike(expr.TypeOf(k.To)) {
			longer.field, longer.rest = h.From.Field(k.From), nil
		}
	}
	return longer
}

// carriesRows reports whether a hop may say whose a row is. A broken one may have been to-one, and
// no other is to take its place.
func (h *Hop) carriesRows() bool {
	return h.From != h.To && !h.Join.Def.Inference.IsGuess() && (h.ToOne || h.Join.Broken() != nil && h.Join.Def.Cardinality == "")
}

// A rowRouter finds the paths of one rule.
type rowRouter struct {
	end *RowPath
	// reaching holds the entities that have some path.
	reaching map[*Entity]bool
	found    map[*Entity]foundRowPath
}

type foundRowPath struct {
	path *RowPath
	err  error
}

// newRowRouter returns the router to the field that a rule tests.
func newRowRouter(rule semantic.RowRule, f *Field) *rowRouter {
	t, names := f.Entity.Table, []string{f.Column.Name}
	isKey := t.UniqueOn(names) != nil || slices.ContainsFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return slices.Contains(k.Columns, f.Column.Name) })
	r := &rowRouter{end: &RowPath{Rule: rule, Entity: f.Entity, field: f, isStructural: isKey}, reaching: map[*Entity]bool{}}
	r.found = map[*Entity]foundRowPath{f.Entity: {path: r.end}}
	for v := range f.Entity.Walk(func(_ *Visit, h *Hop) bool { return h.Back.carriesRows() }) {
		r.reaching[v.Node] = true
	}
	return r
}

// pathFrom returns an entity's one path, or nil if it has none.
func (r *rowRouter) pathFrom(e *Entity) (*RowPath, error) {
	found, known := r.found[e]
	if !known && r.reaching[e] {
		r.found[e] = foundRowPath{err: fmt.Errorf("the joins with default: true lead from %s back to itself, and not to %s", e.Name, r.end.Rule.Column)}
		found.path, found.err = r.choose(r.waysOut(e))
		r.found[e] = found
	}
	return found.path, found.err
}

// waysOut returns the hops by which an entity reaches the rule's, without coming back.
func (r *rowRouter) waysOut(e *Entity) []*Hop {
	hops := slices.DeleteFunc(slices.Clone(e.Hops), func(h *Hop) bool { return !h.carriesRows() || !r.reaching[h.To] })
	if len(hops) == 1 {
		return hops
	}
	return slices.DeleteFunc(hops, func(out *Hop) bool {
		for v := range out.To.Walk(func(_ *Visit, h *Hop) bool { return h.carriesRows() && h.To != e }) {
			if v.Node == r.end.Entity {
				return false
			}
		}
		return true
	})
}

// choose takes the only way, or the default one. Ways that all test one column of the entity are one.
func (r *rowRouter) choose(hops []*Hop) (*RowPath, error) {
	if defaults := slices.DeleteFunc(slices.Clone(hops), func(h *Hop) bool { return !h.Join.Def.Default }); len(defaults) > 0 {
		hops = defaults
	}
	first, err := r.along(hops[0])
	differs := func(h *Hop) bool {
		other, otherErr := r.along(h)
		return errors.Join(err, otherErr) != nil || first.field == nil || other.field == nil || first.field.Column != other.field.Column
	}
	if slices.ContainsFunc(hops[1:], differs) {
		return nil, fmt.Errorf("%s reaches %s in more than one way, by %s; give default: true to the one join that says whose its rows are",
			hops[0].From.Name, r.end.Rule.Column, strings.Join(Path(hops).Joins(), " or "))
	}
	return first, err
}

func (r *rowRouter) along(h *Hop) (*RowPath, error) {
	if fault, broken := errors.AsType[Fault](Path{h}.Broken()); broken {
		return nil, fmt.Errorf("%s reaches %s through the %s %s, which has a fault", h.From.Name, r.end.Rule.Column, fault.Kind, fault.Name)
	}
	rest, err := r.pathFrom(h.To)
	if err != nil {
		return nil, err
	}
	return rest.from(h), nil
}
