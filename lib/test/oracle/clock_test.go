package oracle

import (
	"fmt"
	"math/big"
	"time"
)

var kindNames = map[kind]string{dateKind: "date", clockKind: "timestamp", instantKind: "timestamptz"}

// convert returns a time as one of another kind. A date stands for its midnight.
func (c calendar) convert(t time.Time, from, to kind) time.Time {
	switch {
	case from == to || isInfinite(t):
		return t
	case to == instantKind:
		return shifted(t, c.zone)
	case from == instantKind:
		t = clockAt(t, c.zone)
	}
	if to == dateKind {
		return t.Truncate(day)
	}
	return t
}

// aligned returns the values of some terms, with the times among them as the finest kind that one has.
func (c calendar) aligned(terms []*term, values []value) []value {
	finest, converted := commonType(terms...).kind, make([]value, len(values))
	for i, v := range values {
		converted[i] = v
		if t, ok := v.(time.Time); ok {
			converted[i] = c.convert(t, terms[i].kind, finest)
		}
	}
	return converted
}

// ofFinite makes a strict function of a time that leaves an infinite one as it is.
func ofFinite(f func(c calendar, t time.Time) time.Time) function {
	return strict(func(c calendar, args []value) value {
		if isInfinite(args[0]) {
			return args[0]
		}
		c.instants = false
		return f(c, args[0].(time.Time))
	})
}

// ofTime returns an operation on a date or a timestamp.
func (w writer) ofTime(x *term) *term {
	switch w.IntN(12) {
	case 0, 1, 2:
		return w.truncation(x)
	case 3, 4, 5:
		return w.extraction(x)
	case 6:
		to := pick(w.dice, dateKind, dateKind, clockKind, instantKind)
		return w.cast(x, kindNames[to], valueType{kind: to}, ofFinite(func(c calendar, t time.Time) time.Time { return c.convert(t, x.kind, to) }))
	case 7:
		if x.kind == dateKind {
			return w.toText(x)
		}
		if w.storedZone != nil && w.storedZone.String() == w.zone.String() { // in which a column stays as it is
			break
		}
		there, to := calendar{zone: w.zone}, clockKind+instantKind-x.kind
		format := fmt.Sprintf("%%s at time zone '%s'", w.zone)
		return apply("at time zone", format, zoned, primary, valueType{kind: to}, ofFinite(func(_ calendar, t time.Time) time.Time { return there.convert(t, x.kind, to) }), x)
	case 8, 9:
		if y := w.find(func(t *term) bool { return t.kind.isTime() }); y != nil && !w.endless { // Postgres cannot subtract infinite times
			return w.difference(x, y)
		}
	}
	return w.moved(x)
}

func (w writer) truncation(x *term) *term {
	unit := pick(w.dice, "hour", "day", "week", "week", "month", "quarter", "year", "fiscal_quarter", "fiscal_year")
	return enclosed("date_trunc to "+unit, "date_trunc('"+unit+"', %s)", x.valueType, ofFinite(func(c calendar, t time.Time) time.Time {
		c.instants = unit == "hour" && x.kind == instantKind
		if c.instants {
			return c.floor(t, unit)
		}
		return c.convert(c.floor(c.convert(t, x.kind, clockKind), unit), clockKind, x.kind)
	}), x)
}

// fields gives each part of a clock that extract can take.
var fields = map[string]func(c calendar, clock time.Time) int{
	"year":    func(_ calendar, t time.Time) int { return t.Year() },
	"quarter": func(_ calendar, t time.Time) int { return (int(t.Month()) + 2) / 3 },
	"month":   func(_ calendar, t time.Time) int { return int(t.Month()) },
	"day":     func(_ calendar, t time.Time) int { return t.Day() },
	"doy":     func(_ calendar, t time.Time) int { return t.YearDay() },
	"dow":     func(_ calendar, t time.Time) int { return int(t.Weekday()) },
	"isodow":  func(_ calendar, t time.Time) int { return (int(t.Weekday())+6)%7 + 1 },
	"hour":    func(_ calendar, t time.Time) int { return t.Hour() },
	"week": func(c calendar, t time.Time) int { // that of the Monday in it
		_, week := c.floor(t, "week").AddDate(0, 0, (8-int(c.weekStart))%7).ISOWeek()
		return week
	},
}

func (w writer) extraction(x *term) *term {
	field := pick(w.dice, "year", "quarter", "month", "day", "doy", "dow", "isodow", "hour", "week", "week")
	require(field != "year" || !w.endless, "the year of infinity is no number")
	format := fmt.Sprintf(pick(w.dice, "extract(%s from %%s)", "date_part('%s', %%s)"), field)
	return enclosed("extract "+field, format, numeric, strict(func(c calendar, args []value) value {
		if isInfinite(args[0]) {
			return nil
		}
		c.instants = false
		return integer(fields[field](c, c.convert(args[0].(time.Time), x.kind, clockKind)))
	}), x)
}

// An interval is moved along the calendar, and then by some hours as they pass.
type interval struct {
	text  string
	days  length
	hours time.Duration
}

var intervals = []interval{
	{"1 day", units["day"], 0}, {"7 days", units["week"], 0}, {"1 month", units["month"], 0}, {"1 year", units["year"], 0},
	{"24 hours", length{}, day}, {"90 minutes", length{}, 90 * time.Minute}, {"1 day 2 hours", units["day"], 2 * time.Hour},
}

func (w writer) moved(x *term) *term {
	by, sign := pick(w.dice, intervals...), pick(w.dice, 1, -1)
	op := ifElse(sign > 0, " + ", " - ")
	if x.kind == dateKind && w.chance(50) {
		return apply("date plus days", "%s"+op+"30", sum, sum, x.valueType, ofFinite(func(_ calendar, t time.Time) time.Time { return t.AddDate(0, 0, 30*sign) }), x)
	}
	to := valueType{kind: max(x.kind, clockKind)}
	return apply("time plus interval", "%s"+op+"interval '"+by.text+"'", sum, sum, to, ofFinite(func(c calendar, t time.Time) time.Time {
		if by.days != (length{}) {
			t = c.convert(by.days.times(sign).after(c.convert(t, x.kind, clockKind)), clockKind, to.kind)
		}
		return t.Add(by.hours * time.Duration(sign))
	}), x)
}

// difference returns how far apart two times are, or a test of that.
func (w writer) difference(x, y *term) *term {
	in := func(unit time.Duration) function {
		return strict(func(c calendar, args []value) value {
			args = c.aligned([]*term{x, y}, args)
			return number{Rat: big.NewRat(int64(args[0].(time.Time).Sub(args[1].(time.Time))), int64(unit))}
		})
	}
	switch {
	case x.kind == dateKind && y.kind == dateKind:
		return infix(x, "-", y, sum, wholeNumber, in(day)).as("days between")
	case w.chance(30):
		return apply("seconds between", "extract(epoch from %s - %s)", primary, product, numeric, in(time.Second), x, y)
	case w.chance(40):
		return apply("interval compared", "%s - %s > interval '1 day'", comparison, product, boolean, strict(func(c calendar, args []value) value {
			return compare(in(day)(c, args), integer(1)) > 0
		}), x, y)
	}
	return apply("hours between", "(%s - %s) / interval '1 hour'", product, product, quotient, func(c calendar, args []value) value {
		return arithmetic('/', in(time.Second)(c, args), integer(3600))
	}, x, y)
}

// comparand is like literalLike. It writes a whole day in any of the ways to give a constant date.
func (w writer) comparand(x *term) *term {
	l := w.literalLike(x)
	if o := l.meaning.(operand); o.wholeDay && w.chance(60) {
		before := o.value.(time.Time).Add(-day).Format(time.DateOnly)
		l.text = pick(w.dice, "date "+l.text, l.text+"::date", "(date '"+before+"' + 1)", "(current_date - (current_date - date "+l.text+"))")
		return l.as("constant date")
	}
	return l
}
