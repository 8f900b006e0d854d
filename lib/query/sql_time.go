package query

import (
	"fmt"
	"time"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/scalar"
)

// keepTime puts the scan's bounds and bucket on the node of t that holds its
// time column, and returns that column's SQL.
func (r *reader) keepTime(t *tree) string {
	c, w := &r.calendar, r.scan.window
	n, class := t.at(r.metric.time.Path), r.metric.time.Column.Class()
	column := t.column(n, r.metric.time.Column)

	// The column stands bare, so that an index or a partition's bounds can serve.
	rows := r.rowsOf(r.scan)
	if rows.from != nil {
		n.where = append(n.where, column+" >= "+r.bound(class, *rows.from))
	}
	if rows.until != nil {
		n.where = append(n.where, column+" < "+r.bound(class, *rows.until))
	}
	n.strict = n.strict || rows.isSet() || c.slides(w)

	var bucket string
	switch {
	case c.grain == "":
		return column
	case !c.slides(w):
		bucket = r.bucket(c.grain, class, column)
	case r.sweeps(r.scan):
		bucket = r.bucket(c.cell(w), class, column)
	default:
		bucket, n.joins = "periods.time_bucket", append(n.joins, r.joinPeriods(w, r.bucket(c.cell(w), class, column)))
	}
	t.keys = append(t.keys, &key{"time_bucket", bucket, n})
	return column
}

// joinPeriods pairs a row, by its cell, with each bucket that it counts towards.
func (p *Plan) joinPeriods(w window, cell string) string {
	step := length(1, p.calendar.cell(w)).sql()
	if w.kind != semantic.Running {
		end := p.windowEnd(w, "time_bucket")
		cells := &selection{from: []string{"periods"}, columns: []string{"time_bucket"}}
		cells.add(fmt.Sprintf("generate_series(%s - %s, %[1]s - %[3]s, %[3]s)", end, p.windowLength(w).sql(), step), "cell")
		return "JOIN " + nested(cells) + " AS periods ON periods.cell = " + cell
	}
	end := p.windowEnd(w, "periods.time_bucket")
	join := "JOIN periods ON " + cell + " < " + end
	if w.since != "" {
		join += " AND " + p.era(w, cell) + " = " + p.era(w, "("+end+" - "+step+")")
	}
	return join
}

// windowEnd writes where the window of a bucket ends.
func (p *Plan) windowEnd(w window, bucket string) string {
	c := &p.calendar
	step := length(1, c.grain).sql()
	if !w.back.isZero() {
		return bucket + " - " + w.back.sql() + " + " + step
	}
	if end := c.rows().until; end != nil && end.Before(*c.buckets().until) {
		return "least(" + bucket + " + " + step + ", " + p.point(*end) + ")"
	}
	return bucket + " + " + step
}

// windowLength returns the length of a sliding window other than Running.
func (p *Plan) windowLength(w window) span {
	if w.kind == semantic.Trailing {
		return w.length
	}
	return length(1, p.calendar.grain)
}

// era writes the period, since whose start a running window adds up, that holds
// a point of the axis.
func (p *Plan) era(w window, point string) string {
	if w.since == semantic.Hour {
		return point // on the clock, a repeated hour would be one period
	}
	if p.calendar.offClock() {
		point = p.inZone(point + " AT TIME ZONE 'UTC'")
	}
	return p.truncate(w.since, point)
}

// bucket writes the start of the period, on the axis, that holds a column's value.
func (p *Plan) bucket(g semantic.Grain, class catalog.Class, column string) string {
	switch {
	case class == catalog.Date && !semantic.Day.Finer(g):
		return column + "::timestamp"
	case class == catalog.Date:
		column += "::timestamp" // else date_trunc would give it the session's zone
	case p.calendar.offClock():
		return "(date_trunc('hour', " + column + ", " + p.zone() + ") AT TIME ZONE 'UTC')"
	case class == catalog.TimestampTZ:
		column = p.inZone(column)
	}
	return p.truncate(g, column)
}

func (p *Plan) inZone(instant string) string {
	if p.calendar.zone == time.UTC {
		return instant + " AT TIME ZONE interval '0'" // 'UTC' would be looked up for each row
	}
	return instant + " AT TIME ZONE " + p.zone()
}

func (p *Plan) zone() string {
	return p.statement.bind(scalar.Param{Text: p.calendar.zone.String(), Cast: "text"})
}

// truncate writes the start of the period that holds a clock time. Where it
// serves, date_bin takes a third of the time of date_trunc.
func (p *Plan) truncate(g semantic.Grain, clock string) string {
	if spans[g].months > 0 {
		return "date_trunc('" + string(g) + "', " + clock + ")"
	}
	origin := 1 // 0001-01-01 was a Monday
	if g == semantic.Week {
		origin += int(p.calendar.weekStart+6) % 7
	}
	return fmt.Sprintf("date_bin(%s, %s, timestamp '0001-01-%02d')", length(1, g).sql(), clock, origin)
}

// point binds a point of the axis.
func (p *Plan) point(t time.Time) string {
	return p.statement.bind(scalar.TimeParam(catalog.Timestamp, t))
}

// bound binds a point of the axis for comparison with a column.
func (p *Plan) bound(class catalog.Class, t time.Time) string {
	if class == catalog.TimestampTZ && !p.calendar.offClock() {
		t = scalar.Instant(t, p.calendar.zone)
	}
	return p.statement.bind(scalar.TimeParam(class, t))
}

// shownBucket writes a bucket as the answer shows it.
func (p *Plan) shownBucket(bucket string) string {
	switch {
	case p.calendar.instants:
		return bucket + " AT TIME ZONE 'UTC'"
	case p.calendar.grain == semantic.Hour:
		return bucket
	}
	return bucket + "::date"
}
