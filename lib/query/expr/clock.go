package expr

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/query/scalar"
)

// A Clock says how times are read. The SQL spells out each change of zone, so nothing
// depends on the session's.
type Clock struct {
	Zone      *time.Location
	WeekStart time.Weekday
	// FiscalStart is the first month of the fiscal year, or 0 for January.
	FiscalStart time.Month
}

// InUTC turns an instant into what a clock in UTC shows then, or the reverse. The
// zone is given as an offset, since a name would be looked up for each row.
func InUTC(t Expr) Expr { return AtTimeZone.Of(t, noOffset) }

// BeforeInUTC returns the time of which e is [InUTC], or nil.
func BeforeInUTC(e Expr) Expr {
	if shifted := CallOf(e, AtTimeZone); shifted != nil && Same(shifted.Args[1], noOffset) {
		return shifted.Args[0]
	}
	return nil
}

var noOffset = Constant(Interval, "0")

// Shift turns an instant into what the clock shows then, or the reverse.
func (c Clock) Shift(t Expr) Expr {
	if c.Zone == time.UTC {
		return InUTC(t)
	}
	return AtTimeZone.Of(t, TextParam(c.Zone.String()))
}

// As returns a time as one of another class. A date stands for its midnight.
func (c Clock) As(class catalog.Class, t Expr) Expr {
	switch from := t.Type().Class; {
	case from == class:
		return t
	case from == catalog.Date:
		return c.As(class, CastTo(t, Timestamp))
	case from == catalog.Timestamp && class == catalog.Date:
		return CastTo(t, Date)
	}
	return c.As(class, c.Shift(t))
}

// align brings the times among a function's arguments to the finest class that one has.
func (c Clock) align(args []Expr) []Expr {
	var finest catalog.Class
	for _, arg := range args {
		if class := arg.Type().Class; class.IsTime() {
			finest = max(finest, class)
		}
	}
	return c.Align(finest, args)
}

// Align brings the times among some values to one class, in place.
func (c Clock) Align(class catalog.Class, args []Expr) []Expr {
	for i, arg := range args {
		if day := CallOf(arg, WholeDay); day != nil && day.typ.Class != class {
			args[i] = newCall(WholeDay, Type{Class: class}, c.As(class, day.Args[0]), c.As(class, day.Args[1]))
		} else if arg.Type().Class.IsTime() {
			args[i] = c.As(class, arg)
		}
	}
	return args
}

func (c Clock) wholeDay(date Expr, class catalog.Class) Expr {
	if l, ok := date.(*Literal); ok && l.Given != "" {
		return l.unreadAgain(c.Zone)
	}
	return newCall(WholeDay, Type{Class: class}, c.startOf(date, class), c.startOf(Add.Of(date, Int(1)), class))
}

// startOf returns the first moment of a date. Of two midnights, Postgres would take the second.
func (c Clock) startOf(date Expr, class catalog.Class) Expr {
	if class != catalog.TimestampTZ || c.Zone == time.UTC {
		return c.As(class, date)
	}
	second := Constant(Interval, "1 second")
	return Least.Of(c.As(class, date), Add.Of(c.Shift(Subtract.Of(date, second)), second))
}

// add applies + or -. To an instant, days and months are added on the clock, and then
// hours as they pass.
func (c Clock) add(f *Function, args []Expr) (Expr, error) {
	sum, err := f.Call(c.align(args)...)
	if err != nil || sum.typ.Class != catalog.TimestampTZ {
		return sum, err
	}
	instant, length := sum.Args[0], sum.Args[1]
	if c.Zone == time.UTC {
		return InUTC(f.Of(InUTC(instant), length)), nil
	}
	days := DateTrunc.Of(Constant(Text, "day"), length)
	moved := f.Of(c.Shift(f.Of(c.Shift(instant), days)), Subtract.Of(length, days))
	months := DateTrunc.Of(Constant(Text, "month"), length) // to Postgres, a month less 30 days equals 0
	return Case.Of(And.Of(Equal.Of(days, noOffset), Equal.Of(months, noOffset)), sum, moved), nil
}

// Truncate returns the start of the period that holds a time on the clock. Where it serves,
// date_bin takes a third of the time of date_trunc.
func (c Clock) Truncate(unit string, clock Expr) Expr {
	origin, length := 1, "1 "+unit // 0001-01-01 was a Monday
	switch unit {
	case "week":
		origin, length = origin+int(c.WeekStart+6)%7, "7 days"
		fallthrough
	case "hour", "day":
		return DateBin.Of(Constant(Interval, length), clock, Constant(Timestamp, fmt.Sprintf("0001-01-%02d", origin)))
	}
	unit, fiscal := strings.CutPrefix(unit, "fiscal_")
	if !fiscal || c.FiscalStart <= time.January {
		return DateTrunc.Of(Constant(Text, unit), clock)
	}
	late := Constant(Interval, fmt.Sprintf("%d months", c.FiscalStart-1))
	return Add.Of(DateTrunc.Of(Constant(Text, unit), Subtract.Of(clock, late)), late)
}

var (
	clockUnits    = []string{"second", "minute", "hour"}
	calendarUnits = []string{"day", "week", "month", "quarter", "year", "decade", "fiscal_quarter", "fiscal_year"}
	lengthUnits   = []string{"second", "minute", "hour", "day", "month", "quarter", "year", "decade"}
	dateFields    = []string{"dow", "isodow", "doy", "week", "isoyear", "century"}
)

// unitIn returns the one of our own words that a constant names.
func unitIn(constant Expr, words ...[]string) (string, error) {
	all, given := slices.Concat(words...), strings.ToLower(strings.TrimSpace(constant.(*Literal).Text))
	if i := slices.Index(all, strings.TrimSuffix(given, "s")); i >= 0 {
		return all[i], nil
	}
	return "", fmt.Errorf("here the unit is one of %s", strings.Join(all, ", "))
}

func truncated(c Clock, args []Expr) (Expr, error) {
	if args[1].Type().Class == catalog.Interval {
		unit, err := unitIn(args[0], lengthUnits)
		return DateTrunc.Of(Constant(Text, unit), args[1]), err
	}
	t, timeErr := asTime(args[1])
	unit, unitErr := unitIn(args[0], clockUnits, calendarUnits)
	if err := cmp.Or(timeErr, unitErr); err != nil {
		return nil, err
	}
	class := t.Type().Class
	if class == catalog.TimestampTZ && slices.Contains(clockUnits, unit) { // a clock shows some hours twice
		return DateTrunc.Of(Constant(Text, unit), t, TextParam(c.Zone.String())), nil
	}
	return Spaced(c.As(class, c.Truncate(unit, c.As(catalog.Timestamp, t))), hoursIn[strings.TrimPrefix(unit, "fiscal_")]), nil
}

var hoursIn = map[string]int{"hour": 1, "day": 24, "week": 7 * 24, "month": 730, "quarter": 3 * 730, "year": 12 * 730, "decade": 120 * 730}

func extracted(c Clock, args []Expr) (Expr, error) {
	x, fields := args[1], [][]string{lengthUnits, {"epoch"}}
	switch t := x.Type(); {
	case t.Is("time"):
		fields[0] = clockUnits
	case t.Class.IsTime():
		fields = append(fields, dateFields)
	case t.Class == catalog.Integer:
		return nil, errors.New("extract needs a time or an interval, and has a number. One date less another is a count of days already")
	case t.Class != catalog.Interval:
		return nil, need(x, "a time or an interval", false)
	}
	field, err := unitIn(args[0], fields...)
	if err != nil {
		return nil, err
	}
	if class := x.Type().Class; class == catalog.TimestampTZ && field != "epoch" || class == catalog.Date && slices.Contains(clockUnits, field) {
		x = c.As(catalog.Timestamp, x)
	}
	if early := (8 - int(c.WeekStart)) % 7; early > 0 && (field == "week" || field == "isoyear") {
		x = Add.Of(x, Constant(Interval, fmt.Sprintf("%d days", early))) // to the Monday in the week
	}
	return Extract.Of(Constant(Text, field), x), nil
}

func formatted(c Clock, args []Expr) (Expr, error) {
	x, class := Comparable(args[0]), args[0].Type().Class
	if class.IsTime() {
		x = c.As(catalog.Timestamp, x)
	} else if !class.IsNumber() && class != catalog.Interval {
		return nil, need(x, "a time, an interval or a number", false)
	}
	if len(args[1].(*Literal).Text) > MaxPattern {
		return nil, fmt.Errorf("a format has at most %d bytes", MaxPattern)
	}
	return toChar.Call(x, args[1])
}

// offsetInFormat finds TZH, TZM, TZ or OF, outside double quotes.
var offsetInFormat = regexp.MustCompile(`(?i)^([^"]|"[^"]*")*(tz|of)`)

func timestampOf(c Clock, args []Expr) (Expr, error) {
	if len(args) == 1 {
		epoch, err := asNumber(args[0])
		if err != nil {
			return nil, err
		}
		return toTimestamp.Of(widened(epoch, Double)), nil
	}
	text, err := asText(args[0])
	if err != nil {
		return nil, err
	}
	if offsetInFormat.MatchString(args[1].(*Literal).Text) {
		return toTimestamp.Of(text, args[1]), nil
	}
	// With no offset it would be read in the session's zone, whose clocks may skip that time.
	parsed := toTimestamp.Of(Append.Of(Constant(Text, "+00|"), text), Append.Of(Constant(Text, "TZH|"), args[1]))
	return c.Shift(InUTC(parsed)), nil
}

// ReadsTime reports whether a call's value may depend on the time of day. A cast's does if it is
// given the text "now".
func ReadsTime(c *Call) bool {
	if c.Func == Cast {
		return c.Args[0].Type().IsTextual() && (c.Type().Class.IsTime() && c.Type().Class != catalog.Date || c.Type().Is("time"))
	}
	return c.Func == Now
}

// nowWord finds that word however the text of an array, a range or a row may quote it.
var nowWord = regexp.MustCompile(`(?i)(^|[^a-z])n["\\]*o["\\]*w($|[^a-z])`)

// MayBeNow reports whether Postgres may read the present time into a value, as it does for a time of day or a range.
func (l *Literal) MayBeNow() bool { return !l.Type().IsTextual() && nowWord.MatchString(l.Text) }

func currentDate(c Clock, _ []Expr) (Expr, error) { return c.As(catalog.Date, Today.Of()), nil }

func dateOf(c Clock, args []Expr) (Expr, error) { return c.cast(args[0], Date) }

func ageOf(c Clock, args []Expr) (Expr, error) {
	if len(args) == 1 {
		args = []Expr{c.As(catalog.Date, Today.Of()), args[0]}
	}
	return age.Call(c.As(catalog.Timestamp, args[0]), c.As(catalog.Timestamp, args[1]))
}

func inZone(c Clock, args []Expr) (Expr, error) {
	zone, err := scalar.Zone(args[1].(*Literal).Text)
	if err != nil {
		return nil, errors.New("a zone is UTC or an Area/City name such as Europe/Paris")
	}
	t := args[0]
	if t.Type().Class == catalog.Date {
		t = c.As(catalog.TimestampTZ, t)
	}
	return Clock{Zone: zone}.Shift(t), nil
}
