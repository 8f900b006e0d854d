package oracle

// A computation is what a computed column stands for.
type computation struct {
	entity *entity
	term   *term
	isLet  bool
	isDone bool
}

// compute gives each of the entity's rows its value of a column, unless that is stored or known.
func (s *scope) compute(c *column) {
	own := c.computed
	if own == nil || own.isDone {
		return
	}
	e := own.entity
	j := s.ofDefinition(!own.isLet).from(e, s.world.rowsOf(e))
	j.includeSingle(nil, own.term)
	var records []record
	for _, t := range j.tuples {
		records = append(records, record{scope: j.scope(t), keys: t[0].values(e.table.key), row: t[0]})
	}
	rank(records, nil)
	computeWindows(records, func(window *term, r record) value {
		if window.meaning.(*over).readsSplit() {
			return r.row[e.splitter]
		}
		return nil
	}, own.term)
	for _, r := range records {
		r.row[c] = r.value(own.term)
	}
	own.isDone = true
}

func newComputed(name string, e *entity, t *term) *column {
	return &column{name: name, kind: t.kind, computed: &computation{entity: e, term: t}}
}

// computedColumn returns one of an entity: of its row, of those that it reaches, or over all its rows.
func (w writer) computedColumn(name string, e *entity) *column {
	own := e.row()
	own.isBare = true
	rows := w.seenFrom([]*entity{e}, e, path.isToOne).startingAt(own)
	reached := rows.row
	rows.row = func() namedRow {
		r := reached()
		r.isPlain = r.isPlain && r.entity == e
		return r
	}
	var t *term
	switch w.IntN(10) {
	case 0, 1, 2, 3:
		t = rows.deeper().rollup()
	case 4, 5:
		t = rows.deeper().window(e.table.provesUnique(e.table.key))
	case 6:
		t = rows.condition()
	default:
		t = rows.grow(rows.term())
	}
	if w.chance(25) {
		t = rows.deeper().grow(t)
	}
	return newComputed(name, e, t)
}
