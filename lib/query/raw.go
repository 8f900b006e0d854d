package query

import (
	"time"

	"sb/lib/catalog"
)

// Raw is the result of a call in Postgres's text form, to compare with other rows.
type Raw struct {
	Columns []RawColumn
	Rows    [][]*string
	// Zone is that of the call.
	Zone *time.Location
	// Empty is as in [Compiled.Empty], and Cut as in [Sheet].
	Empty, Cut bool
}

// A RawColumn says what one place in each row holds.
type RawColumn struct {
	Name  string
	Class catalog.Class
	// IsInexact is set if the last digits depend on how the number is computed.
	IsInexact bool
}

// Raw returns the result, from the rows of [Compiled.Query].
func (q *Compiled) Raw(rows [][]*string) Raw {
	raw := Raw{Zone: q.bound.Calendar.Zone, Empty: q.Empty(rows), Cut: len(rows) > q.bound.Limit && q.bound.Limit != q.bound.Asked}
	shown := q.bound.Last().Shown()
	for _, o := range shown {
		t := o.Type()
		raw.Columns = append(raw.Columns, RawColumn{o.Name, t.Class, t.Rounded || t.Class == catalog.Float})
	}
	for _, row := range rows[:min(len(rows), q.bound.Limit)] {
		raw.Rows = append(raw.Rows, row[:len(shown)])
	}
	return raw
}
