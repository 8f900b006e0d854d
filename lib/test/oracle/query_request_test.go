package oracle

import (
	"fmt"
	"slices"

	"sb/lib/catalog"
	tool "sb/lib/query/request"
	"sb/lib/serve/envelope"
)

// A queryCall is a call of query, as the oracle knows it.
type queryCall struct {
	options
	lets []*column
	// from is nil if the call leaves it out, and listed if the first stage aggregates.
	from, listed *entity
	stages       []*clauses
	offset       int
	// bucket stands for time_bucket, and dimension for time_dimension. Each may be nil.
	bucket, dimension *term
}

// clauses are those of one stage.
type clauses struct {
	items []item
	// keepsAll is set if the stage has no select.
	keepsAll   bool
	aggregates bool
	// groups has those that are not shown too.
	groups        []*term
	where, having *term
	order         []ordering
	distinct      bool
	limit         int
	// splitter is the value by which the stage keeps a quantity apart, or nil. If isSplitAdded, it is a
	// group that the call did not ask for. The next stage reads it as carried.
	splitter, carried *term
	isSplitAdded      bool
}

// An item is a column of a result.
type item struct {
	*term
	// written is how select has it, or "" if it is implied.
	written string
	// output stands for it in the next stage. Its text is "" if it has no name there.
	output *term
}

func (c *clauses) itemTerms() []*term { return each(c.items, func(it item) *term { return it.term }) }

// results returns all that the stage computes for each row of its result.
func (c *clauses) results() []*term {
	return append(slices.Concat(c.itemTerms(), termsOf(c.order)), c.having)
}

func (q *queryCall) first() *clauses { return q.stages[0] }
func (q *queryCall) last() *clauses  { return q.stages[len(q.stages)-1] }

func (q *queryCall) readings() []reading { return readingsIn(q.first().results()...) }

// terms returns all that the agent has written, with the insides of aggregates.
func (q *queryCall) terms() (terms []*term) {
	for _, c := range q.stages {
		terms = append(append(terms, c.where), c.results()...)
	}
	for _, r := range q.readings() {
		terms = append(terms, r.metric.narrowing)
		if r.metric.name == "" {
			terms = append(terms, r.metric.terms()...)
		}
	}
	for _, f := range meanings[*summary](terms...) {
		terms = append(append(terms, f.filter), f.terms()...)
	}
	return append(terms, each(q.lets, func(c *column) *term { return c.computed.term })...)
}

// arguments writes the call as an agent would send it.
func (q *queryCall) arguments() []byte {
	stages := each(q.stages, (*clauses).argument)
	args := tool.Query{Stage: stages[0], Then: stages[1:], Options: q.argument(), Offset: q.offset}
	args.Let = each(q.lets, func(c *column) string {
		return fmt.Sprintf("%s.%s = %s", catalog.Spell(c.computed.entity.name), c.name, c.computed.term)
	})
	if q.from != nil {
		args.From = q.from.name
	}
	return envelope.Marshal(args)
}

func (c *clauses) argument() tool.Stage {
	stage := tool.Stage{Where: textOfTerm(c.where), Having: textOfTerm(c.having), OrderBy: each(c.order, ordering.String), Distinct: c.distinct}
	if !c.keepsAll {
		stage.Select = keep(each(c.items, func(it item) string { return it.written }), func(text string) bool { return text != "" })
	}
	if c.limit > 0 {
		stage.Limit = &c.limit
	}
	return stage
}

// A drafter makes a random call that the specification allows.
type drafter struct {
	writer
	*queryCall
	// owner is from, or what will be inferred in its place. It may be nil.
	owner *entity
	// viewers are the entities from which the groups and where are seen.
	anchors, viewers []*entity
}

func (w *world) newQuery(d dice) *queryCall {
	isListing, isTimed, stages := d.chance(28), d.chance(33), pick(d, 1, 1, 1, 1, 1, 2, 2, 3)
	lets := w.newLets(d)
	return retry(func() *queryCall {
		q := &drafter{writer: writer{dice: d, world: w, lets: lets}, queryCall: &queryCall{options: options{days: allTime}, lets: lets}}
		q.chooseAnchors(isListing)
		if d.chance(50) {
			q.timeZone = w.anyZone(d)
		}
		if isTimed && d.chance(99) {
			q.addTime(isListing)
		}
		if isListing {
			q.addListing()
		} else {
			q.addGrouping()
		}
		for range stages - 1 {
			q.addStage()
		}
		q.keepApart()
		if d.chance(10) {
			q.offset = 1 + d.IntN(3)
		}
		if q.owner != nil && (!q.impliesOwner() || d.chance(40)) {
			q.from = q.owner
		}
		q.timeOfFrom(q.queryCall)
		return q.queryCall
	})
}

func (w *world) newLets(d dice) (lets []*column) {
	if d.chance(8) {
		return w.newFunnel(d)
	}
	for i := range pick(d, 0, 0, 0, 0, 1, 1, 2, 3) {
		c := retry(func() *column {
			return writer{dice: d, world: w, lets: lets}.computedColumn(fmt.Sprint("let", i), pick(d, w.entities...))
		})
		c.computed.isLet, lets = true, append(lets, c)
	}
	return lets
}

// newFunnel returns up to three aggregates for the rows of one entity, each of which reads the one before.
func (w *world) newFunnel(d dice) (lets []*column) {
	e := pick(d, w.entities...)
	for try := 0; try < 2000 && len(lets) < 3; try++ {
		c, ok := attempt(func() *column {
			return writer{dice: d, world: w, lets: lets}.computedColumn(fmt.Sprint("let", len(lets)), e)
		})
		readsLast := func(r reference) bool { return r.column == lets[len(lets)-1] }
		if ok && meanings[*rollup](c.computed.term) != nil && (lets == nil || slices.ContainsFunc(meanings[reference](c.computed.term), readsLast)) {
			c.computed.isLet, lets = true, append(lets, c)
		}
	}
	return lets
}

func (q *drafter) chooseAnchors(isListing bool) {
	first := pick(q.dice, q.entities...)
	if lets := q.queryCall.lets; lets != nil && q.chance(70) {
		first = lets[len(lets)-1].computed.entity
	}
	near := func() *entity { return q.onward(first.row(), 1+q.IntN(2), anyHop).entity }
	q.anchors = []*entity{first}
	for !isListing && q.chance(35) {
		q.anchors = append(q.anchors, near())
	}
	q.viewers = q.anchors
	switch {
	case isListing:
		q.owner, q.listed = first, first
	case q.chance(35):
		q.owner = first
	case q.chance(30):
		q.owner = near()
		q.viewers = append(slices.Clip(q.anchors), q.owner)
	}
}

// rows returns a writer of what all the viewers reach by paths that pass.
func (q *drafter) rows(passes func(path) bool) writer {
	w := q.seenFrom(q.viewers, q.owner, passes)
	if q.owner != nil && q.allReach(q.viewers, q.owner.row().place, anyPath) {
		return w.startingAt(q.owner.row())
	}
	return w
}

// impliesOwner reports whether only the owner fits as from.
func (q *drafter) impliesOwner() bool {
	c := q.first()
	terms, named := append(c.results(), c.where), []*entity{}
	hasOtherAnchor, namesAnchor := false, q.listed != nil
	for _, r := range q.readings() {
		m := r.metric
		terms, hasOtherAnchor = append(terms, m.narrowing), hasOtherAnchor || m.anchor != q.owner
		if m.name == "" {
			terms = append(terms, m.terms()...)
		} else {
			named = append(named, m.anchor)
		}
		namesAnchor = namesAnchor || m.argument.construct != countOfAll
	}
	hasBare := false
	for _, t := range namedIn(terms...) {
		switch r := t.meaning.(reference); {
		case r.role != nil:
			return false
		case t.construct == bareName:
			hasBare = true
		case t.construct != countOfAll && t.construct != implied:
			named = append(named, r.goal)
		}
	}
	others := keep(named, func(e *entity) bool { return e != q.owner })
	isFinest := all(others, func(e *entity) bool { return q.reachesToOne(q.owner, e) && !q.reachesToOne(e, q.owner) })
	return slices.Contains(named, q.owner) && (len(others) == 0 || isFinest && !hasBare && !hasOtherAnchor && namesAnchor)
}

// implied is the construct of a reference that the text does not have.
const implied = "implied column"
