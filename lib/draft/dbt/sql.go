package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/syntax"
)

// parseSQL reads one expression. Its error does not quote the SQL, which may hold values.
func parseSQL(expression string) (syntax.Node, error) {
	n, err := syntax.ParseSQL(expression)
	if err != nil {
		return nil, errors.New("its SQL is not one expression that sb can read")
	}
	return n, nil
}

// A term is a piece of dbt's SQL, written so that it means the same in our grammar.
type term struct {
	text string
	// level says how tightly the text holds together.
	level precedence
	// value has the type that Postgres gives the SQL.
	value expr.Expr
	// isMidnight is set on a date that is a timestamp in dbt's SQL.
	isMidnight bool
	nulls      nulls
}

// typed stands for any value of a type.
type typed expr.Type

func (t typed) Type() expr.Type { return expr.Type(t) }

// named returns the term of a column or a metric.
func named(t expr.Type, parts ...string) term {
	return term{text: spell(parts...), level: atom, value: typed(t)}
}

func (t term) class() catalog.Class { return t.value.Type().Class }

func (t term) isTimestamp() bool { return t.class().IsTime() && t.class() != catalog.Date }

// isQuoted reports whether the term is a constant in single quotes, which takes its type from its place.
func (t term) isQuoted() bool { return t.level == atom && strings.HasPrefix(t.text, "'") }

// A dialect translates Postgres's expressions, making up for each difference that
// docs/expressions.md lists. It remembers its first fault, and from then on every term is zero.
type dialect struct {
	calendar *semantic.Calendar
	err      error
}

func (im *importer) dialect() *dialect {
	return &dialect{calendar: cmp.Or(im.existing.Calendar, new(semantic.Calendar))}
}

func (d *dialect) fail(err error) term {
	d.err = cmp.Or(d.err, err)
	return term{level: atom, value: typed{}}
}

// translate writes out a tree. The meaning of each name comes from lookup.
func (d *dialect) translate(n syntax.Node, lookup func(name string) term) term {
	if _, isLiteral := n.(*syntax.Literal); isLiteral || syntax.Keyword(n) != "" {
		return d.constant(n)
	}
	switch n := n.(type) {
	case *syntax.Name:
		if syntax.Word(n) == "" {
			return d.fail(fmt.Errorf("its SQL names %.60s, and only a bare name has a meaning there", n))
		}
		return lookup(syntax.Word(n))
	case *syntax.Cast:
		return d.cast(d.translate(n.X, lookup), n.Type, n.Modifiers...)
	case *syntax.Call:
		if !expr.IsAggregate(n) && !n.Distinct && n.Over == nil && len(n.Operands()) == len(n.Args) {
			var args []term
			for _, arg := range n.Args {
				args = append(args, d.translate(arg, lookup))
			}
			return d.call(n.Func, args...)
		}
	}
	return d.fail(errors.New("its SQL has an aggregate, a window or a subquery where one value is needed"))
}

// read is like translate, for SQL that has not been parsed.
func (d *dialect) read(sql string, lookup func(name string) term) term {
	n, err := parseSQL(sql)
	if err != nil {
		return d.fail(err)
	}
	return d.translate(n, lookup)
}

func (d *dialect) constant(n syntax.Node) term {
	t := term{text: syntax.Keyword(n), level: atom}
	if l, ok := n.(*syntax.Literal); ok && l.IsString {
		t.text = "'" + strings.ReplaceAll(l.Text, "'", "''") + "'"
	} else if ok {
		t.text = l.Text
	}
	return d.bind(t, n)
}

func (d *dialect) quoted(text string) term {
	return d.constant(&syntax.Literal{Text: text, IsString: true})
}

// A slot is an operand that has been bound already.
type slot struct {
	syntax.Name
	value expr.Expr
}

// bind has the compiler give t its type, which is that of n.
func (d *dialect) bind(t term, n syntax.Node) term {
	if d.err != nil {
		return d.fail(nil)
	}
	if len(t.text) > syntax.MaxLength {
		return d.fail(fmt.Errorf("its SQL is over the limit of %d bytes", syntax.MaxLength))
	}
	b := expr.Binder{Clock: expr.Clock{Zone: time.UTC, WeekStart: time.Monday}, Resolve: func(n syntax.Node) (expr.Expr, error) {
		if operand, ok := n.(*slot); ok {
			return operand.value, nil
		}
		return nil, nil
	}}
	value, err := b.Operand(n)
	if err != nil {
		return d.fail(fmt.Errorf("as for its SQL, %w", err))
	}
	t.value = value
	return t
}

func (d *dialect) cast(x term, to string, modifiers ...string) term {
	switch {
	case to == "numeric" && x.value.Type().Is("float4"):
		return d.fail(errors.New("it casts a real to numeric, where Postgres keeps six digits and sb all"))
	case x.isMidnight && (to == "text" || to == "varchar"):
		x = d.cast(x, "timestamp")
	}
	t := writeCast(x, to, modifiers)
	t.nulls = x.nulls
	return d.bind(t, &syntax.Cast{X: &slot{value: x.value}, Type: to, Modifiers: modifiers})
}

// integerFunctions give an integer in Postgres if all their operands are integers.
var integerFunctions = []string{"+", "-", "*", "/", "%", "mod", "abs", syntax.Negate}

func (d *dialect) call(function string, args ...term) term {
	if err := d.checkCalendar(function, args); err != nil {
		return d.fail(err)
	}
	args = d.aligned(function, args)
	isInteger := slices.Contains(integerFunctions, function) &&
		!slices.ContainsFunc(args, func(t term) bool { return t.class() != catalog.Integer && !t.isQuoted() })
	if isInteger && function == "/" {
		function = "div"
	}
	call := syntax.NewCall(function)
	for _, arg := range args {
		call.Args = append(call.Args, &slot{value: arg.value})
	}
	t := d.bind(writeCall(function, args), call)
	nulls, err := nullsOf(function, args)
	t.nulls = nulls
	switch {
	case err != nil:
		return d.fail(err)
	case isInteger:
		t.value = typed(expr.Bigint)
	case function == "date_part": // which rounds as a float does
		return d.cast(t, "float8")
	case t.class() == catalog.Date && function != "date":
		t.isMidnight = function == "date_trunc" || slices.ContainsFunc(args, func(arg term) bool { return arg.isMidnight })
	}
	return t
}

var comparisons = []string{"=", "<>", "<", "<=", ">", ">=", syntax.In, syntax.Between, syntax.IsDistinct, syntax.CaseOf, "nullif"}

// aligned spells out the casts that Postgres makes among operands and sb does not.
func (d *dialect) aligned(function string, args []term) []term {
	args = slices.Clone(args)
	hasClock := slices.ContainsFunc(args, func(t term) bool { return t.isQuoted() && strings.Contains(t.text, ":") })
	for i, arg := range args {
		if arg.isMidnight && (hasClock || function == "-" || function == "||" || function == "concat") {
			args[i] = d.cast(arg, "timestamp")
		}
	}
	compared := func(i int) bool {
		return slices.Contains(comparisons, function) && (function != syntax.CaseOf || i == 0 || i%2 == 1 && i < len(args)-1)
	}
	var timestamp string
	var hasNumber bool
	for i, arg := range args {
		if compared(i) && arg.isTimestamp() {
			timestamp = map[catalog.Class]string{catalog.Timestamp: "timestamp", catalog.TimestampTZ: "timestamptz"}[arg.class()]
		}
		hasNumber = hasNumber || compared(i) && arg.class().IsNumber() && !arg.value.Type().Is("float4")
	}
	for i, arg := range args {
		switch {
		case compared(i) && timestamp != "" && (arg.class() == catalog.Date || arg.isQuoted()):
			args[i] = d.cast(arg, timestamp) // here a date would stand for its whole day
		case compared(i) && hasNumber && arg.value.Type().Is("float4") && (function != syntax.In || len(args) == 2):
			args[i] = d.cast(arg, "float8") // here the number would become a real, as in Postgres only a list does
		}
	}
	return args
}

// checkCalendar refuses a call to which the operator's calendar gives another meaning.
func (d *dialect) checkCalendar(function string, args []term) error {
	start, _ := semantic.Weekday(d.calendar.WeekStart)
	switch function {
	case "date_trunc", "extract", "date_part":
		if start != time.Monday && len(args) > 0 && slices.Contains([]string{"'week'", "'weeks'", "'isoyear'"}, strings.ToLower(args[0].text)) {
			return errors.New("its weeks begin on Monday, and the calendar's do not")
		}
	case syntax.AtTimeZone:
		if zone := d.calendar.StoredTimeZone; zone != "" && args[0].class() == catalog.Timestamp && args[1].text != "'"+zone+"'" {
			return errors.New("it gives a timestamp another zone than the calendar's stored_time_zone")
		}
	}
	return nil
}

// truncated returns the start of the period that holds a time. With no grain it returns the time.
func (d *dialect) truncated(t term, grain string) term {
	switch {
	case grain == "" || grain == "nanosecond" || grain == "microsecond":
		return t
	case t.class() == catalog.Date && !isCoarser(grain, "day"):
	case grain == "day":
		t = d.cast(t, "date")
	default:
		return d.call("date_trunc", d.quoted(grain), t)
	}
	t.isMidnight = true
	return t
}

// all joins conditions by and. Of none it gives the zero term.
func (d *dialect) all(conditions ...term) term {
	switch len(conditions) {
	case 0:
		return term{}
	case 1:
		return conditions[0]
	}
	return d.call(syntax.And, conditions...)
}

// grains lists dbt's own, from the finest.
var grains = []string{"", "nanosecond", "microsecond", "millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"}

func isCoarser(a, b string) bool { return slices.Index(grains, a) > slices.Index(grains, b) }
