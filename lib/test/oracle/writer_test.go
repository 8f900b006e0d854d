package oracle

import (
	"slices"
	"strings"

	"sb/lib/catalog"
)

// unfit is the panic of a random choice that the specification forbids, or leaves open.
type unfit string

// retry calls draft until it does not panic with an unfit.
func retry[T any](draft func() T) T {
	for range 100_000 {
		if result, ok := attempt(draft); ok {
			return result
		}
	}
	panic("nothing fits")
}

func attempt[T any](draft func() T) (result T, ok bool) {
	defer func() {
		cause := recover()
		if _, isUnfit := cause.(unfit); cause != nil && !isUnfit {
			panic(cause)
		}
	}()
	return draft(), true
}

func require(holds bool, what unfit) {
	if !holds {
		panic(what)
	}
}

// choose picks one of the items, of which there must be some.
func choose[T any](d dice, items []T) T {
	require(len(items) > 0, "there is nothing to choose from")
	return pick(d, items...)
}

// A writer makes random terms. Each grows from a leaf, so none is a constant.
type writer struct {
	dice
	*world
	// lets are the call's so far.
	lets []*column
	// Either row gives the rows whose columns may be named, or result gives the leaves.
	row    func() namedRow
	result func() *term
	// start is where an exists starts. It is nil where there can be none.
	start *namedRow
	// fixed are the rows of the subqueries around, and taken the entities whose names those give a meaning.
	fixed []namedRow
	taken []*entity
	// opened are those subqueries' own rows, by the names that opened them, which hold at any depth.
	opened  []namedRow
	nesting int
}

// A namedRow is a place, and what the text calls it.
type namedRow struct {
	*place
	entity *entity
	name   string
	// isBare is set if its columns need no name before them, and isPlain if it is the entity as the call means it.
	isBare, isPlain bool
	// barred are the hops that would lead back along the way to it.
	barred []hop
}

func (e *entity) row() namedRow {
	return namedRow{place: &place{goal: e}, entity: e, name: catalog.Spell(e.name), isPlain: true}
}

// hopName returns the name by which a step takes the hop.
func (w writer) hopName(h hop) string {
	if h.back && h.reverse != "" && (h.source == h.target || w.chance(70)) {
		return catalog.Spell(h.reverse)
	}
	return catalog.Spell(h.name)
}

// onward returns the row that lies up to n steps on, by hops that pass.
func (w writer) onward(r namedRow, n int, passes func(hop) bool) namedRow {
	for range n {
		hops := keep(w.hopsFrom(r.entity), func(h hop) bool { return passes(h) && !slices.Contains(r.barred, h) })
		if len(hops) == 0 {
			break
		}
		h, next := pick(w.dice, hops...), *r.place
		step := w.hopName(h)
		if p, ok := w.route(r.entity, h.far(), nil); ok && slices.Equal(p, path{h}) && w.chance(25) {
			step = catalog.Spell(h.far().name)
		}
		next.steps = next.steps.then(h)
		r = namedRow{place: &next, entity: h.far(), name: r.name + "." + step}
	}
	return r
}

func anyHop(hop) bool   { return true }
func anyPath(path) bool { return true }

// seenFrom returns a writer of what all the anchors reach by paths that pass. The owner of bare names may be nil.
func (w writer) seenFrom(anchors []*entity, owner *entity, passes func(path) bool) writer {
	w.result, w.row = nil, func() namedRow {
		for range 20 {
			r := pick(w.dice, anchors...).row()
			if hops := w.hopsFrom(pick(w.dice, w.entities...)); len(hops) > 0 && w.chance(15) {
				role := pick(w.dice, hops...)
				r = namedRow{place: &place{role: &role}, entity: role.far(), name: w.hopName(role)}
			} else if w.chance(55) {
				r = pick(w.dice, w.entities...).row()
			}
			r.isBare = r.goal == owner && owner != nil
			r = w.onward(r, pick(w.dice, 0, 0, 0, 0, 0, 1, 1, 2), anyHop)
			if w.allReach(anchors, r.place, passes) {
				return r
			}
		}
		panic(unfit("the anchors reach nothing in common"))
	}
	return w
}

func (w *world) allReach(anchors []*entity, target *place, passes func(path) bool) bool {
	return all(anchors, func(anchor *entity) bool {
		p, ok := w.pathTo(anchor, target)
		return ok && passes(p)
	})
}

// only returns a writer of the columns of some rows.
func (w writer) only(rows ...namedRow) writer {
	w.result, w.row = nil, func() namedRow { return pick(w.dice, rows...) }
	return w
}

// startingAt returns a writer whose exists start from the row.
func (w writer) startingAt(r namedRow) writer {
	w.start = &r
	return w
}

// over returns a writer of the leaves of a result.
func (w writer) over(leaf func() *term) writer {
	w.result, w.row, w.start = leaf, nil, nil
	return w
}

func (w writer) columnsOf(e *entity) []*column {
	return slices.Concat(e.table.columns, e.computed, keep(w.lets, func(c *column) bool { return c.computed.entity == e }))
}

// column names one of a row's.
func (w writer) column(r namedRow, c *column) *term {
	isOther := c.name == "time_bucket" || slices.ContainsFunc(w.metrics, func(m *metric) bool { return strings.EqualFold(m.name, c.name) })
	switch t := r.entity.refer(r.name+".", r.place, c); {
	case r.isBare && !isOther && w.chance(40):
		return r.entity.refer("", r.place, c).as(bareName)
	case r.role != nil:
		return t.as("role")
	case r.within == nil && r.steps != nil:
		return t.as("chain")
	default:
		return t
	}
}

const bareName = "bare name"

func (w writer) leaf() *term {
	if w.result != nil {
		return w.result()
	}
	r := w.row()
	columns := keep(w.columnsOf(r.entity), func(c *column) bool {
		t := r.entity.own(c)
		return r.isPlain || !t.isSplit && !t.isSplitter
	})
	if favoured := keep(columns, func(c *column) bool { return c.computed != nil || r.entity.own(c).facts != facts{} }); len(favoured) > 0 && w.chance(30) {
		columns = favoured
	}
	t := w.column(r, pick(w.dice, columns...))
	if t.kind == jsonKind {
		return w.member(t)
	}
	return t
}

func (w writer) deeper() writer {
	w.nesting++
	return w
}

// term returns a leaf, most often with a few operations around it.
func (w writer) term() *term {
	x := w.leaf()
	for n := pick(w.dice, 0, 0, 0, 1, 1, 2, 3); n > w.nesting; n-- {
		x = w.deeper().grow(x)
	}
	return x
}

func (w writer) grow(x *term) *term {
	switch {
	case w.chance(8):
		return w.test(x)
	case w.chance(28):
		return w.choice(x)
	case x.kind == numberKind:
		return w.ofNumber(x)
	case x.kind == textKind:
		return w.ofText(x)
	case x.kind == labelKind:
		return w.ofText(w.toText(x))
	case x.kind == boolKind:
		return w.ofCondition(x)
	}
	return w.ofTime(x)
}

// find returns a term that passes, or nil if none turns up.
func (w writer) find(passes func(*term) bool) *term {
	for range 8 {
		if t := w.term(); passes(t) {
			return t
		}
	}
	return nil
}

// key returns a term that is fit to group or partition by: one whose equality rounding seldom decides.
func (w writer) key() *term {
	t := w.find(func(t *term) bool { return !t.rounded && (!t.double || t.operands == nil) || w.chance(5) })
	require(t != nil, "nothing is exact")
	return t
}

// like returns a term of the kind of another, or else a literal.
func (w writer) like(x *term) *term {
	if t := w.find(func(t *term) bool { return t.kind == x.kind }); t != nil && w.chance(70) {
		return w.unpadded(t)
	}
	return w.literalLike(x)
}

// literalLike returns a value that x may well have.
func (w writer) literalLike(x *term) *term {
	c := w.samples[x.kind]
	for _, r := range meanings[reference](x) {
		if r.column.kind == x.kind && r.column.pool != nil {
			c = r.column
		}
	}
	o := operands(w.dice, "eq", c)[0]
	if x.kind == textKind && x.textType != paddedText {
		o.text = textOf(o.value)
		o.value = o.text
	} else if x.kind == textKind {
		o.value = padded(o.text)
	}
	if x.kind == numberKind {
		o.value = parseNumber(o.text)
	}
	return literal(o, x.valueType)
}

// cast writes a cast in one of its two ways.
func (w writer) cast(x *term, name string, t valueType, f function) *term {
	if w.chance(30) {
		return enclosed("cast to "+name, "cast(%s as "+name+")", t, f, x)
	}
	return apply("cast to "+name, "%s::"+name, primary, primary, t, f, x)
}
