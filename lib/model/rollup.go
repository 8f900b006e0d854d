package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// A Rollup is an aggregate in a computed column: it is taken over the rows that one row reaches.
type Rollup struct {
	// Subquery starts from the column's own row. Its Where holds all the aggregate's conditions.
	Subquery
	Of *Aggregate
}

// Type implements [expr.Expr].
func (r *Rollup) Type() expr.Type { return r.Of.Call.Type() }

// Terms returns its size. See [expr.Terms].
func (r *Rollup) Terms() int { return subqueryTerms + expr.Terms(r.Of.Call) + expr.Terms(r.Where) }

// Facts implements [expr.Described]. Of its splits, those remain that its own row settles.
func (r *Rollup) Facts() expr.Facts {
	facts := expr.Facts{Unit: r.Of.Unit(), IsQuantity: true}
	for _, split := range r.Of.Splits() {
		own := *split
		switch {
		case split.Up > 0:
			own.Up--
		case split.Path.StartsWith(r.Back):
			own.Path = split.Path[len(r.Back):]
		case r.isKeyedBy(split):
			keys := r.Back[0].Keys
			own = *r.Start.Entity.Field(keys[slices.IndexFunc(keys, func(k KeyPair) bool { return k.From == split.Column })].To)
		default:
			continue
		}
		facts.Splits = append(facts.Splits, &own)
	}
	return facts
}

// isKeyedBy reports whether a field is one of the keys by which the rows are reached.
func (r *Rollup) isKeyedBy(f *Field) bool {
	return len(r.Back) == 1 && len(f.Path) == 0 && slices.ContainsFunc(r.Back[0].Keys, func(k KeyPair) bool { return k.From == f.Column })
}

// reached returns the scope inside an aggregate of a computed column. See [Figures].
func (s Scope) reached(rows *syntax.Name) (Scope, Path, error) {
	if len(rows.Parts) == 1 && s.Model.EntityOfRows(rows.Parts[0]) == s.Owner {
		return s, nil, fmt.Errorf("an aggregate here is taken over the rows that one %s reaches, and this one reads %[1]s itself. "+
			"For a figure over all of them, add over (), or over (partition by …)", s.Owner.Name)
	}
	inside, err := s.open(&syntax.Exists{Rows: rows})
	return inside, nil, err
}

// rollUp makes a rollup of each reading in the value of a computed column.
func (s Scope) rollUp(value expr.Expr) (_ expr.Expr, err error) {
	value = expr.Replace(value, func(leaf expr.Expr) expr.Expr {
		r, ok := leaf.(*Reading)
		if !ok || err != nil {
			return leaf
		}
		var rollup *Rollup
		if rollup, err = s.rollup(r); err != nil {
			return leaf
		}
		return rollup
	})
	return value, err
}

func (s Scope) rollup(r *Reading) (_ *Rollup, err error) {
	a := r.Of
	switch {
	case r.Calls != nil:
		return nil, fmt.Errorf("%s() reads the buckets and groups of a call, which a column does not have. Over an entity's rows, use over (…)", r.Calls[0].Func)
	case a.At != nil:
		return nil, fmt.Errorf("%s counts the far side of a join, so no column can use it", a.Name)
	case a.Snapshot != nil && a.Time == nil:
		return nil, errors.New("a snapshot in a column needs a time_dimension of its own")
	}
	in := a.inner
	if in == nil {
		inside, _, err := s.reached(syntax.NewName(a.Anchor.Name))
		if err != nil {
			return nil, err
		}
		in = inside.inner
	}
	rollup := &Rollup{in.Subquery, a}
	rollup.Where = expr.AllOf(a.Where, a.Filter)
	if a.Active != nil {
		rollup.Where = expr.AllOf(rollup.Where, a.Active.At(s.Model, s.Model.Calendar.Clock, expr.Now.Of()))
	}
	outer := Outer(rollup.Where, a.Call, in.Back[len(in.Back)-1].Back.Where)
	for _, f := range outer {
		err = cmp.Or(err, checkSingle(f, nil))
	}
	if outer != nil { // the plan then reads the entity a second time
		err = cmp.Or(err, s.Owner.need())
	}
	return rollup, cmp.Or(err, a.Broken())
}
