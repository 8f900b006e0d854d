package query

import (
	"fmt"
	"slices"
	"time"

	"sb/lib/model"
)

// A scan is one pass over an anchor and its joins, which aggregates the
// measures that can share it.
type scan struct {
	metrics []*measured
	window  window
	// shifts lists the whole numbers of buckets by which the result is moved,
	// once each. The unmoved result is the zero span.
	shifts []span
	role   scanRole
}

type scanRole int

const (
	measuring scanRole = iota
	// counting counts people beyond a to-many hop. It keeps the repeated rows
	// that a measure must not see.
	counting
	// dating only finds the buckets that hold rows, to give the periods their ends.
	dating
)

// A slot is a column of a scan's result: a measure, or a count of its people.
type slot struct {
	metric *measured
	people int // 1 + an index of metric.people, or 0 for the measure
}

func (s *scan) slots() []slot {
	var slots []slot
	for _, m := range s.metrics {
		if s.role == measuring {
			slots = append(slots, slot{metric: m})
		}
		if s.role == counting || s.role == measuring && !m.peopleFanOut() {
			for i := range m.people {
				slots = append(slots, slot{m, i + 1})
			}
		}
	}
	return slots
}

func (m *measured) peopleFanOut() bool {
	return slices.ContainsFunc(m.people, func(p model.People) bool { return !p.Path.Proven() })
}

// sociable reports whether the metric's own filters can be applied inside its
// aggregate, which lets it share a scan.
func (m *measured) sociable() bool {
	return m.Def.Snapshot == nil && !slices.ContainsFunc(m.Filters, func(f model.Filter) bool { return !f.Path.Proven() })
}

// planScans shares the readings out among as few scans as give the same rows.
func (p *Plan) planScans() {
	var own []*scan // of one metric each
	for _, r := range p.readings {
		s := p.scanOf(r)
		if i := slices.IndexFunc(own, func(t *scan) bool { return p.sameRowsMoved(t, s) }); i >= 0 {
			own[i].shifts = append(own[i].shifts, s.shifts[0])
		} else {
			own = append(own, s)
		}
	}
	for _, s := range own {
		m := s.metrics[0]
		if i := slices.IndexFunc(p.scans, func(t *scan) bool { return p.canShare(t, s) }); i >= 0 {
			p.scans[i].metrics = append(p.scans[i].metrics, m)
		} else {
			p.scans = append(p.scans, s)
		}
		if m.peopleFanOut() {
			p.scans = append(p.scans, &scan{[]*measured{m}, s.window, s.shifts, counting})
		}
	}
	if p.calendar.grain == "" || p.calendar.days.closed() {
		return
	}
	for _, m := range p.metrics {
		if !slices.Contains(p.readings, reading{metric: m}) {
			p.scans = append(p.scans, &scan{[]*measured{m}, window{total: true}, []span{{}}, dating})
		}
	}
}

// scanOf plans a reading by itself. Whole buckets are moved after they are
// aggregated, which keeps the 31st of a month in its bucket.
func (p *Plan) scanOf(r reading) *scan {
	s := &scan{metrics: []*measured{r.metric}, window: r.window, shifts: []span{{}}}
	if p.calendar.grain != "" && !p.calendar.slides(r.window) {
		s.window.back, s.shifts[0] = span{}, r.window.back
	}
	return s
}

// sameRowsMoved reports whether one wider scan serves both: it must cut no
// bucket at the start, and read no long gap between the two.
func (p *Plan) sameRowsMoved(s, t *scan) bool {
	if s.metrics[0] != t.metrics[0] || s.window != t.window {
		return false
	}
	rows, buckets := p.calendar.rows(), p.calendar.buckets()
	if rows.from == nil {
		return true
	}
	return rows.from.Equal(*buckets.from) && (rows.until == nil || !t.shifts[0].after(*rows.from).After(*buckets.until))
}

func (p *Plan) canShare(s, t *scan) bool {
	a, b := s.metrics[0], t.metrics[0]
	sameTime := a.time == b.time ||
		a.time != nil && b.time != nil && a.time.Column == b.time.Column && slices.Equal(a.time.Path, b.time.Path)
	return s.role == measuring && a.Anchor == b.Anchor && sameTime && a.sociable() && b.sociable() &&
		s.window == t.window && !p.calendar.slides(s.window) && slices.Equal(s.shifts, t.shifts)
}

// sweeps reports whether a sliding window can be added up from small cells of
// time, so that each row is read once however many buckets it counts towards.
func (p *Plan) sweeps(s *scan) bool {
	m := s.metrics[0]
	return p.calendar.slides(s.window) && m.time.Path.Proven() && m.Def.Snapshot == nil && m.people == nil && !m.interpolates()
}

// rowsOf returns the stretch of the axis that a scan reads.
func (p *Plan) rowsOf(s *scan) bounds {
	c := &p.calendar
	switch {
	case c.grain == "":
		return c.wholeRange(s.window)
	case c.slides(s.window):
		return c.reach(s.window)
	}
	var all bounds
	for _, shift := range s.shifts {
		b := c.rows()
		if !shift.isZero() {
			b = c.buckets().each(shift.before, shift.before)
		}
		all.from, all.until = extreme(all.from, b.from, time.Time.Before), extreme(all.until, b.until, time.Time.After)
	}
	return all
}

func extreme(a, b *time.Time, beyond func(time.Time, time.Time) bool) *time.Time {
	if a == nil || beyond(*b, *a) {
		return b
	}
	return a
}

func groupKey(i int) string { return fmt.Sprintf("group_col_%d", i) }
