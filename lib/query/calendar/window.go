package calendar

import (
	"time"

	"sb/lib/model/semantic"
	"sb/lib/query/scalar"
)

// A Window says which rows a metric is read over, for a given bucket and group.
// The zero Window is that bucket and group.
type Window struct {
	// Back moves the bucket into the past.
	Back Span
	// Kind is Running, Trailing or empty. It widens the bucket, up to its end.
	Kind semantic.Func
	// Length is that of Trailing. Since is where Running starts afresh, if it does.
	Length Span
	Since  semantic.Grain
	// Total takes groups together: all but those whose bit is set in Keep.
	Total bool
	Keep  uint64
}

// InTime reports whether the window holds rows of other times than its bucket's.
func (w Window) InTime() bool { return !w.Back.IsZero() || w.Kind != "" }

// Keeps reports whether the window keeps the values of a group apart.
func (w Window) Keeps(group int) bool { return !w.Total || w.Keep&(1<<group) != 0 }

// Slides reports whether a window is anything but one whole bucket, so that a row
// may count towards several.
func (c *Calendar) Slides(w Window) bool {
	return c.Grain != "" && (w.Kind != "" || !w.Back.isMultipleOf(c.Grain))
}

// Cell returns the unit on which every edge of a sliding window falls.
func (c *Calendar) Cell(w Window) semantic.Grain {
	if c.Grain == semantic.Hour || w.Since == semantic.Hour || w.Back.Hours%24 != 0 || w.Length.Hours%24 != 0 {
		return semantic.Hour
	}
	return semantic.Day
}

// WindowLength returns the length of a sliding window other than Running.
func (c *Calendar) WindowLength(w Window) Span {
	if w.Kind == semantic.Trailing {
		return w.Length
	}
	return c.Step()
}

// Rows returns the stretch of the axis that is read for a window. One that does not
// slide is read once for all the shifts, by whole buckets, that are wanted of it.
func (c *Calendar) Rows(w Window, shifts []Span) Bounds {
	switch {
	case c.Grain == "":
		return c.wholeRange(w)
	case c.Slides(w):
		return c.Around(w)
	}
	var all Bounds
	for _, shift := range shifts {
		b := c.Range()
		if !shift.IsZero() {
			b = c.Buckets().moved(shift.Before, shift.Before)
		}
		if all.From == nil || b.From.Before(*all.From) {
			all.From = b.From
		}
		if all.Until == nil || b.Until.After(*all.Until) {
			all.Until = b.Until
		}
	}
	return all
}

// ReadsOnce reports whether the buckets that a shift brings into time_range can be
// read together with those of time_range itself. The range must cut no bucket at its
// start, and no long gap may lie between the two.
func (c *Calendar) ReadsOnce(shift Span) bool {
	rows, buckets := c.Range(), c.Buckets()
	return rows.From == nil ||
		rows.From.Equal(*buckets.From) && (rows.Until == nil || !shift.After(*rows.From).After(*buckets.Until))
}

// wholeRange returns the rows of a window when the one bucket is time_range. A range
// of whole months moves to whole months, and any other keeps its days of the month.
func (c *Calendar) wholeRange(w Window) Bounds {
	b := c.Days.moved(w.Back.Before, func(until time.Time) time.Time {
		if until.Day() == 1 && (c.Days.From == nil || c.Days.From.Day() == 1) {
			return w.Back.Before(until)
		}
		return w.Back.Before(until.AddDate(0, 0, -1)).AddDate(0, 0, 1)
	})
	switch {
	case w.Kind == semantic.Trailing:
		b.From = new(w.Length.Before(*b.Until))
	case w.Since != "":
		b.From = new(c.floor(w.Since, b.Until.Add(-time.Hour)))
	case w.Kind == semantic.Running:
		b.From = nil
	}
	return b
}

// Around returns bounds around all rows that a sliding window can need. They only
// spare Postgres the reading of others, and so may be generous.
func (c *Calendar) Around(w Window) Bounds {
	slack := Span{Hours: 4 * 24 * min(w.Back.Months, 1)} // a move by months stretches a bucket's end by up to that
	b := c.Buckets().moved(w.Back.Plus(slack).Before, func(t time.Time) time.Time { return slack.After(w.Back.Before(t)) })
	if end := c.Range().Until; end != nil && end.Before(*b.Until) {
		b.Until = end
	}
	switch {
	case b.From == nil:
	case w.Kind == semantic.Trailing:
		b.From = new(w.Length.Plus(Span{Hours: 24 * min(w.Length.Months, 1)}).Before(*b.From))
	case w.Since != "" && c.AxisIsUTC():
		b.From = new(c.toAxis(c.floor(w.Since, scalar.Clock(*b.From, c.Zone))))
	case w.Since != "":
		b.From = new(c.floor(w.Since, *b.From))
	case w.Kind == semantic.Running:
		b.From = nil
	}
	return b
}

// Reach returns a span that is as long as any by which one of the windows moves an
// edge of its bucket.
func Reach(windows []Window) Span {
	var reach Span
	for _, w := range windows {
		s := w.Back.Plus(w.Length)
		reach = Span{max(reach.Months, s.Months), max(reach.Hours, s.Hours+24*min(s.Months, 1))} // several days can move to a month's last
	}
	return reach
}
