package rewrite

import (
	"slices"

	"sb/lib/query/expr"
	"sb/lib/query/plan"
)

// rows is the input of an aggregate, laid flat: a first step, what is joined to it,
// the conditions, and any sliding window. Their order does not change the result.
type rows struct {
	root  plan.Step
	links []*link
	where []expr.Expr
	slide *plan.Slide
}

// A link is a join or a semi-join.
type link struct {
	step  plan.Step
	right plan.Step
	on    []plan.Pair
	// beside holds what else it reads of the rows before it, beside its keys.
	beside []expr.Expr
	// adds reports whether a column comes from it.
	adds func(*plan.Column) bool
	// branch is the first link that can repeat rows on the way to this one, or nil.
	branch *link
}

// flatten takes rows apart. It fails if a link joins two branches to each other, or
// begins a branch and has a condition beside its keys.
func flatten(s plan.Step) (r rows, ok bool) {
	switch s := s.(type) {
	case *plan.Filter:
		r, ok = flatten(s.In)
		r.where = append(r.where, expr.Conjuncts(s.Condition)...)
		return r, ok
	case *plan.Slide:
		r, ok = flatten(s.In)
		r.slide = s
		return r, ok
	case *plan.Join:
		r, ok = flatten(s.Left)
		l := &link{step: s, right: s.Right, on: s.On, adds: offeredBy(s.Right)}
		for _, c := range expr.All[*plan.Column](s.Where) {
			if !l.adds(c) {
				l.beside = append(l.beside, c)
			}
		}
		return r, ok && r.add(l, s.IsToOne()) && (l.branch != l || s.Where == nil)
	case *plan.SemiJoin:
		r, ok = flatten(s.Left)
		l := &link{step: s, right: s.Right, on: s.On, beside: s.Outer, adds: func(c *plan.Column) bool { return c == s.Found }}
		return r, ok && s.Where == nil && r.add(l, true)
	}
	return rows{root: s}, true
}

func offeredBy(s plan.Step) func(*plan.Column) bool {
	switch s := s.(type) {
	case *plan.Filter, *plan.Shared:
		return offeredBy(s.Inputs()[0])
	case *plan.Aggregate:
		columns := s.Columns()
		return func(c *plan.Column) bool { return slices.Contains(columns, c) }
	}
	return func(c *plan.Column) bool { return c.Scan == s }
}

func (r *rows) add(l *link, toOne bool) (ok bool) {
	l.branch, ok = r.branchOf(l.reads()...)
	if l.branch == nil && !toOne {
		l.branch = l
	}
	r.links = append(r.links, l)
	return ok
}

// reads returns all that the link reads of the rows before it.
func (l *link) reads() []expr.Expr {
	reads := slices.Clone(l.beside)
	for _, p := range l.on {
		reads = append(reads, p.Left)
	}
	return reads
}

func rightKeys(on []plan.Pair) (keys []expr.Expr) {
	for _, p := range on {
		keys = append(keys, p.Right)
	}
	return keys
}

// isToOne reports whether the link is a join that repeats no row.
func (l *link) isToOne() bool {
	join, ok := l.step.(*plan.Join)
	return ok && join.IsToOne()
}

// requiresMatch reports whether the link is a join that drops the rows that it finds no match for.
func (l *link) requiresMatch() bool {
	join, ok := l.step.(*plan.Join)
	return ok && !join.KeepsUnmatched
}

// sources returns the links whose columns the expressions read, each once. Nil stands for the root.
func (r *rows) sources(exprs ...expr.Expr) []*link {
	var sources []*link
	for _, e := range exprs {
		if r.slide != nil && e == r.slide.Bucket {
			e = r.slideTimes()
		}
		for _, c := range expr.All[*plan.Column](e) {
			var source *link
			if i := slices.IndexFunc(r.links, func(l *link) bool { return l.adds(c) }); i >= 0 {
				source = r.links[i]
			}
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// slideTimes returns an expression that reads all that the sliding window does.
func (r *rows) slideTimes() expr.Expr {
	if r.slide.Until == nil {
		return r.slide.Cell
	}
	return expr.Row.Of(r.slide.Cell, r.slide.Until)
}

// branchOf returns the branch that the expressions read, or nil if they read only
// what each root row has one of. It fails if they read more than one of those.
func (r *rows) branchOf(exprs ...expr.Expr) (branch *link, ok bool) {
	for i, source := range r.sources(exprs...) {
		var b *link
		if source != nil {
			b = source.branch
		}
		if i > 0 && b != branch {
			return nil, false
		}
		branch = b
	}
	return branch, true
}

// onTrunk reports whether each root row has one value of the expressions.
func (r *rows) onTrunk(exprs ...expr.Expr) bool {
	branch, ok := r.branchOf(exprs...)
	return ok && branch == nil
}

// build puts rows together again.
func (r *rows) build() plan.Step {
	s := r.root
	for _, l := range r.links {
		s = l.step.WithInputs([]plan.Step{s, l.right})
	}
	s = plan.Where(s, r.where...)
	if r.slide != nil {
		s = r.slide.WithInputs([]plan.Step{s, r.slide.Periods})
	}
	return s
}
