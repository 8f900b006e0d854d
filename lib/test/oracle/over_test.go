package oracle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A record is a row that windows run over, and that a stage sorts.
type record struct {
	*scope
	row  row
	keys []value
	// rank is its place by those keys. Records that tie have the same.
	rank int
}

// rank sorts records by their keys, and numbers them.
func rank(records []record, orders []ordering) {
	slices.SortStableFunc(records, func(a, b record) int { return compareBy(orders, a.keys, b.keys) })
	for i := range records {
		records[i].rank = i
		if i > 0 && compareBy(orders, records[i-1].keys, records[i].keys) == 0 {
			records[i].rank = records[i-1].rank
		}
	}
}

// An over is a window function. Its fold's order is that of the window.
type over struct {
	fold
	// n is the offset of lag and lead, and the number of ntile and nth_value.
	n                int
	fallback, filter *term
	partition        []*term
	frame            *frame
}

// A frame has a unit, and two offsets that are negative for what precedes.
type frame struct {
	unit       string
	start, end int
}

const unbounded = 1000

func (*over) valueIn(*scope, *term) value { panic("a window is read before it is computed") }

func (o *over) readsSplit() bool { return o.facts().isSplit }

// computeWindows makes those in some terms known to each record. Further gives one more value to partition by.
func computeWindows(records []record, further func(window *term, r record) value, terms ...*term) {
	for _, t := range slices.Backward(withMeaning[*over](terms...)) {
		o, partitions := t.meaning.(*over), map[string][]record{}
		for _, r := range records {
			key := fingerprint(append(r.values(o.partition), further(t, r))...)
			r.keys = r.values(termsOf(o.order))
			partitions[key] = append(partitions[key], r)
		}
		for _, members := range partitions {
			p := o.arrange(members)
			for i, r := range p.records {
				r.known[t] = t.hold(p.valueAt(i))
			}
		}
	}
}

// A partition is some records in the order of a window.
type partition struct {
	*over
	records []record
	// peers numbers the runs of records that sort alike.
	peers []int
}

// arrange sorts records that come by their rank, which settles any ties.
func (o *over) arrange(records []record) partition {
	slices.SortStableFunc(records, func(a, b record) int { return compareBy(o.order, a.keys, b.keys) })
	p := partition{o, records, make([]int, len(records))}
	for i := 1; i < len(records); i++ {
		p.peers[i] = p.peers[i-1]
		if compareBy(o.order, records[i-1].keys, records[i].keys) != 0 {
			p.peers[i]++
		} else if o.goesByPosition() && records[i-1].rank == records[i].rank {
			panic(undecided("a window ties on a repeated identity"))
		}
	}
	return p
}

func (o *over) goesByPosition() bool {
	return slices.Contains([]string{"row_number", "ntile", "lag", "lead", "first_value", "last_value", "nth_value"}, o.function) || o.frame != nil && o.frame.unit == "rows"
}

func (p partition) valueAt(i int) value {
	size, before := len(p.records), slices.Index(p.peers, p.peers[i])
	switch p.function {
	case "row_number":
		return integer(i + 1)
	case "rank":
		return integer(before + 1)
	case "dense_rank":
		return integer(p.peers[i] + 1)
	case "percent_rank":
		return arithmetic('/', integer(before), integer(max(size-1, 1)))
	case "cume_dist":
		return arithmetic('/', integer(len(keep(p.peers, func(run int) bool { return run <= p.peers[i] }))), integer(size))
	case "ntile": // the first tiles have one more
		least, larger := size/p.n, size%p.n
		if i < larger*(least+1) {
			return integer(i/(least+1) + 1)
		}
		return integer((i-larger)/least + 1)
	case "lag", "lead":
		return p.neighbour(i)
	}
	var samples []sample
	for k, r := range p.records {
		if p.frames(i, k) && r.passes(p.filter) {
			samples = append(samples, sample{r.value(p.argument)})
		}
	}
	at, picks := map[string]int{"first_value": 0, "last_value": len(samples) - 1, "nth_value": p.n - 1}[p.function]
	switch {
	case !picks:
		return fold{function: p.function, argument: p.argument}.of(samples)
	case at < 0 || at >= len(samples):
		return nil
	}
	return samples[at][0]
}

func (p partition) neighbour(i int) value {
	k := i + p.n
	if p.function == "lag" {
		k = i - p.n
	}
	switch {
	case k >= 0 && k < len(p.records):
		return p.records[k].value(p.argument)
	case p.fallback != nil:
		return p.records[i].value(p.fallback)
	}
	return nil
}

// frames reports whether the frame of one record holds another.
func (p partition) frames(i, k int) bool {
	f := cmp.Or(p.frame, &frame{"range", -unbounded, 0})
	return (f.start == -unbounded || p.side(f.unit, k, i, f.start) >= 0) && (f.end == unbounded || p.side(f.unit, k, i, f.end) <= 0)
}

// side tells whether a record lies before, at or after the point that is an offset on from another.
func (p partition) side(unit string, k, from, offset int) int {
	switch {
	case unit == "rows":
		return cmp.Compare(k, from+offset)
	case unit == "groups":
		return cmp.Compare(p.peers[k], p.peers[from]+offset)
	case offset == 0 || !isFinite(p.records[k].keys[0]) || !isFinite(p.records[from].keys[0]):
		return cmp.Compare(p.peers[k], p.peers[from])
	}
	if p.order[0].descending {
		offset = -offset
	}
	point := p.records[from].keys[0]
	if t, ok := point.(time.Time); ok {
		point = t.Add(time.Duration(offset) * day)
	} else {
		point = arithmetic('+', point, integer(offset))
	}
	return order(p.records[k].keys[0], point, p.order[0].descending)
}

var (
	rankings  = []string{"rank", "dense_rank", "percent_rank", "cume_dist"}
	positions = []string{"row_number", "ntile", "lag", "lag", "lead", "first_value", "last_value", "nth_value"}
)

// window returns a window function. Unless the rows have a key, it seldom goes by their position.
func (w writer) window(isKeyed bool) *term {
	o := &over{n: 1 + w.IntN(3)}
	o.argument, isKeyed = w.unpadded(w.term()), isKeyed || w.chance(10)
	for w.chance(40) && len(o.partition) < 2 {
		o.partition = append(o.partition, w.key())
	}
	for range pick(w.dice, 0, 1, 1, 1, 2) {
		o.order = append(o.order, w.ordering(w.key()))
	}
	switch {
	case w.chance(20):
		o.function = pick(w.dice, rankings...)
	case isKeyed && w.chance(45):
		o.function = pick(w.dice, positions...)
	default:
		o.function, o.filter = pick(w.dice, foldsOf(o.argument, true)...), w.narrowing(15)
	}
	t := w.windowCall(o)
	w.addFrame(o, isKeyed)
	t.text += filterClause(o.filter) + " over (" + o.clauses() + ")"
	t.operands = keep(slices.Concat([]*term{o.argument, o.fallback, o.filter}, o.partition, termsOf(o.order)), func(t *term) bool { return t != nil })
	return t
}

// windowCall returns the window's term, as far as the end of its arguments.
func (w writer) windowCall(o *over) *term {
	x := o.argument
	t := &term{text: x.text, valueType: x.valueType, facts: factsOf(x.valueType, x), construct: o.function + " over", meaning: o}
	switch o.function {
	case "row_number", "rank", "dense_rank", "ntile", "percent_rank", "cume_dist":
		t.text, t.valueType, t.facts, o.argument = ifElse(o.function == "ntile", fmt.Sprint(o.n), ""), wholeNumber, facts{}, numeral("1")
		if o.function == "percent_rank" || o.function == "cume_dist" {
			t.valueType = valueType{kind: numberKind, double: true, rounded: true}
		}
	case "lag", "lead":
		t.text += fmt.Sprint(", ", o.n)
		if w.chance(30) {
			o.fallback = w.literalLike(x)
			t.text, t.valueType = t.text+", "+o.fallback.text, commonType(x, o.fallback)
		}
	case "nth_value":
		t.text += fmt.Sprint(", ", o.n)
	case "first_value", "last_value":
	default:
		t.valueType, t.facts = o.valueType(), o.facts()
		if o.function == "count" && w.chance(50) {
			t.text, o.argument = "*", numeral("1")
		}
		if o.sumsLevel() {
			t.construct = sumOfLevel
		}
	}
	t.text = o.function + "(" + t.text + ")"
	return t
}

// addFrame may give a frame to a function that reads one. Only in a frame of rows, or of them
// all, is it settled which of several peers comes last.
func (w writer) addFrame(o *over, isKeyed bool) {
	picks := strings.HasSuffix(o.function, "_value")
	if !picks && (slices.Contains(slices.Concat(rankings, positions), o.function) || w.chance(40)) || o.function == "first_value" && w.chance(50) {
		return
	}
	f := &frame{"range", pick(w.dice, -unbounded, -unbounded, -2, -1, 0, 1), pick(w.dice, -1, 0, 0, 1, 3, unbounded)}
	f.end = max(f.start, f.end)
	hasOffset := func(edge int) bool { return edge%unbounded != 0 }
	switch {
	case picks && w.chance(30):
		f.start, f.end = -unbounded, unbounded
	case picks || isKeyed && w.chance(45):
		f.unit = "rows"
	case o.order != nil && w.chance(35):
		f.unit = "groups"
	case len(o.order) != 1 || !o.order[0].term.isExact() && !o.order[0].term.kind.isTime():
		if hasOffset(f.start) || hasOffset(f.end) {
			return
		}
	}
	o.frame = f
}

func (o *over) clauses() string {
	var clauses []string
	if o.partition != nil {
		clauses = append(clauses, "partition by "+list(o.partition, (*term).String))
	}
	if o.order != nil {
		clauses = append(clauses, "order by "+list(o.order, ordering.String))
	}
	if f := o.frame; f != nil {
		clauses = append(clauses, f.unit+" between "+o.edge(f.start)+" and "+o.edge(f.end))
	}
	return strings.Join(clauses, " ")
}

func (o *over) edge(offset int) string {
	n, side := max(offset, -offset), ifElse(offset < 0, " preceding", " following")
	switch {
	case n == 0:
		return "current row"
	case n == unbounded:
		return "unbounded" + side
	case o.frame.unit != "range" || o.order[0].term.kind == numberKind:
		return fmt.Sprint(n, side)
	case o.order[0].term.kind == instantKind:
		return fmt.Sprintf("interval '%d hours'%s", 24*n, side)
	}
	return fmt.Sprintf("interval '%d days'%s", n, side)
}
