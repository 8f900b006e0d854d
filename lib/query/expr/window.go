package expr

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/query/syntax"
)

// This file binds the calls that read many rows: aggregates and windows.

// Over says which rows a window function sees.
type Over struct {
	Partition []Expr
	Order     []Order
	// Frame is nil for the default: all rows up to those that sort with the current one.
	Frame *Frame
}

// A Frame is the part of a partition that a window function sees from one row.
type Frame struct {
	Unit       FrameUnit
	Start, End Edge
}

// FrameUnit says what the offsets of a frame count.
type FrameUnit string

// The units of a frame.
const (
	Rows   FrameUnit = "ROWS"
	Range  FrameUnit = "RANGE"
	Groups FrameUnit = "GROUPS"
)

// An Edge is one end of a frame. Its offset is a constant, or nil where it is unbounded.
type Edge struct {
	Side   syntax.Side
	Offset Expr
}

func (e Edge) isUnbounded() bool { return e.Side != syntax.CurrentRow && e.Offset == nil }

// An Order is one key of a sort. NULLs come last in both directions, unless it says otherwise.
type Order struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Ascending returns a sort by each of the values in turn.
func Ascending(values ...Expr) []Order {
	orders := make([]Order, len(values))
	for i, v := range values {
		orders[i].Expr = v
	}
	return orders
}

// ThenBy returns a sort with further keys, less those that it has.
func ThenBy(orders []Order, more ...Order) []Order {
	orders = slices.Clip(orders)
	for _, o := range more {
		if !slices.ContainsFunc(orders, func(known Order) bool { return Same(known.Expr, o.Expr) }) {
			orders = append(orders, o)
		}
	}
	return orders
}

// Orders binds the keys of a sort.
func (b Binder) Orders(nodes []syntax.Order) ([]Order, error) {
	var orders []Order
	for _, o := range nodes {
		e, err := b.Value(o.X)
		if err != nil {
			return nil, err
		}
		orders = append(orders, Order{Comparable(e), o.Descending, o.NullsFirst})
	}
	return orders, nil
}

func (b Binder) overRows(f *Function, n *syntax.Call) (Expr, error) {
	if err := checkClauses(f, n); err != nil {
		return nil, err
	}
	n = withinGroup(n)
	if f == Count && len(n.Args) == 1 && IsStar(n.Args[0]) {
		n = &syntax.Call{Filter: n.Filter, Over: n.Over}
	}
	args, err := b.operands(n.Args)
	if err != nil {
		return nil, err
	}
	call, err := f.Call(b.Clock.align(args)...)
	if err != nil {
		return nil, err
	}
	if n.Distinct && len(args) > 0 {
		call = call.OfDistinct()
	}
	if err := b.sort(call, n); err != nil {
		return nil, err
	}
	if call.Filter, err = b.Condition(n.Filter); err != nil {
		return nil, err
	}
	call.Requested = b.Argument != ""
	if n.Over == nil {
		return call.measured(), nil
	}
	if call.Over, err = b.over(n.Over); err != nil {
		return nil, err
	}
	if f == Count {
		return call.measured(), nil
	}
	return call.OrDefault(call.measured()), nil
}

// IsStar reports whether a node is * alone.
func IsStar(n syntax.Node) bool {
	name, ok := n.(*syntax.Name)
	return ok && name.Parts == nil
}

func checkClauses(f *Function, n *syntax.Call) error {
	sorts := f == Percentile || f == Discrete || f == Mode
	switch {
	case f.Kind == WindowOnly && (n.Over == nil || n.Filter != nil || n.Order != nil):
		return fmt.Errorf("write %s over (partition by … order by …), with no filter", f.Usage)
	case f.Kind == GroupOnly && n.Over != nil:
		return fmt.Errorf("%s cannot run over a window. For the first or last value there, use first_value or last_value", n.Func)
	case n.Over != nil && (n.Distinct || n.Order != nil):
		return errors.New("a window takes no distinct, and its order by stands in over (…). For a running count of distinct values, use running() or trailing()")
	case n.WithinGroup && (!sorts || len(n.Order) > 1):
		return errors.New("within group takes one key, and goes with percentile_cont, percentile_disc and mode")
	case f == First && (n.Order == nil || n.Distinct):
		return fmt.Errorf("write %s(x order by y)", n.Func)
	case n.Distinct && (sorts || f == Median || f.least > 1 && f != StringAgg):
		return fmt.Errorf("%s takes no distinct", n.Func)
	case n.Order != nil && !n.WithinGroup && f != First && f != StringAgg:
		return fmt.Errorf("%s takes no order by", n.Func)
	case n.WithinGroup && n.Order[0].Descending && f != Percentile:
		return fmt.Errorf("%s sorts upwards only", n.Func)
	}
	return nil
}

// withinGroup returns percentile_cont(0.9) within group (order by x) as percentile(x, 0.9).
func withinGroup(n *syntax.Call) *syntax.Call {
	if !n.WithinGroup {
		return n
	}
	plain := *n
	plain.Args, plain.Order = append([]syntax.Node{n.Order[0].X}, n.Args...), nil
	if fraction, ok := plain.Args[len(plain.Args)-1].(*syntax.Literal); ok && n.Order[0].Descending {
		p, _ := strconv.ParseFloat(fraction.Text, 64)
		plain.Args[len(plain.Args)-1] = &syntax.Literal{Text: strconv.FormatFloat(1-p, 'g', 15, 64), IsString: fraction.IsString}
	}
	return &plain
}

// sort gives first and string_agg their order. Ties go by the value, so that the result
// does not depend on how the rows are stored.
func (b Binder) sort(call *Call, n *syntax.Call) error {
	if call.Func != First && call.Func != StringAgg || n.Over != nil {
		return nil
	}
	orders, err := b.Orders(n.Order)
	if err != nil {
		return err
	}
	if call.Distinct && len(orders) > 0 {
		if len(orders) > 1 || !Same(Unwrapped(orders[0].Expr), Unwrapped(call.Args[0])) {
			return errors.New("with distinct, string_agg can only be ordered by the value itself")
		}
		orders[0].Expr = call.Args[0]
	}
	call.Order = ThenBy(orders, Order{Expr: call.Args[0]})
	for i := range call.Order {
		call.Order[i].Descending = call.Order[i].Descending != (n.Func == "last")
	}
	return nil
}

func (b Binder) over(n *syntax.Over) (*Over, error) {
	over := new(Over)
	for _, key := range n.Partition {
		e, err := b.Value(key)
		if err != nil {
			return nil, err
		}
		over.Partition = append(over.Partition, Comparable(e))
	}
	var err error
	if over.Order, err = b.Orders(n.Order); err != nil || n.Frame == nil {
		return over, err
	}
	over.Frame = &Frame{Unit: map[string]FrameUnit{"rows": Rows, "range": Range, "groups": Groups}[n.Frame.Unit]}
	if over.Frame.Start, err = b.edge(over, n.Frame.Start); err != nil {
		return nil, err
	}
	if over.Frame.End, err = b.edge(over, n.Frame.End); err != nil {
		return nil, err
	}
	switch start, end := over.Frame.Start, over.Frame.End; {
	case start.Side > end.Side, start.Side == syntax.Following && start.isUnbounded(), end.Side == syntax.Preceding && end.isUnbounded():
		return nil, errors.New("the frame ends before it starts")
	case over.Frame.Unit == Groups && over.Order == nil:
		return nil, errors.New("a frame of groups needs an order by")
	}
	return over, nil
}

var (
	// clockLength matches the usual spellings of an interval that has no days and no months.
	clockLength = regexp.MustCompile(`(?i)^(( *[\d.]+ *(h|hr|hour|m|min|minute|s|sec|second|millisecond|microsecond)s?)+|[\d:.]+|PT.*)$`)
	wholeDays   = regexp.MustCompile(`(?i)^(\d{1,6}) *days?$`)
)

// edge binds one end of a frame. It casts the key of a range to what its offset needs.
func (b Binder) edge(over *Over, n syntax.Edge) (Edge, error) {
	if n.Offset == nil {
		return Edge{Side: n.Side}, nil
	}
	offset, err := b.Operand(n.Offset)
	if l := unread(offset); l != nil {
		offset, err = castLiteral(l, Interval)
	}
	l, ok := offset.(*Literal)
	if err != nil || !ok || l.Null || strings.HasPrefix(l.Text, "-") {
		return Edge{}, cmp.Or(err, errors.New("the offset of a frame is a constant, and not negative"))
	}
	if over.Frame.Unit != Range {
		return Edge{n.Side, l}, need(l, "a whole number", l.typ.Class == catalog.Integer)
	}
	if len(over.Order) != 1 {
		return Edge{}, errors.New("a range with an offset needs one key in order by")
	}
	switch key := &over.Order[0].Expr; {
	case (*key).Type().Class.IsNumber() && l.typ.Class.IsNumber():
		*key, _ = asNumeric(*key)
		return Edge{n.Side, CastTo(l, Numeric)}, nil
	case l.typ.Class != catalog.Interval || !(*key).Type().Class.IsTime() && (*key).Type().Class != catalog.Interval:
		return Edge{}, errors.New("a range over a number takes a number, and one over a time takes an interval, as in range interval '6 days' preceding")
	case (*key).Type().Class != catalog.TimestampTZ || clockLength.MatchString(l.Text):
	case b.Clock.Zone == time.UTC && wholeDays.MatchString(l.Text): // the key stays bare, for an index to sort by
		days, _ := strconv.Atoi(wholeDays.FindStringSubmatch(l.Text)[1])
		hours := *l
		hours.Text = fmt.Sprint(24*days, " hours")
		return Edge{n.Side, &hours}, nil
	default: // Postgres would count days in the session's zone
		*key = b.Clock.Shift(*key)
	}
	return Edge{n.Side, l}, nil
}

// OverWindow returns the call as a window function.
func (c *Call) OverWindow(over *Over) *Call {
	windowed := *c
	windowed.Over = over
	return &windowed
}

// wholePartition is one frame for all, since [Same] knows a frame by its address.
var wholePartition = &Frame{Rows, Edge{Side: syntax.Preceding}, Edge{Side: syntax.Following}}

// WithTieBreak returns a window function whose value depends on the order of rows that sort
// alike, with that order settled. It returns any other as it is.
func (c *Call) WithTieBreak(order []Order) *Call {
	over, f := *c.Over, c.Over.Frame
	over.Order = ThenBy(over.Order, slices.DeleteFunc(slices.Clone(order), func(o Order) bool { return Holds(over.Partition, o.Expr) })...)
	picks := c.Func == StringAgg || c.Func.Kind == WindowOnly && len(c.Args) > 0
	switch {
	case len(over.Order) == len(c.Over.Order), c.Func.Kind == WindowOnly && !picks && c.Func != RowNumber:
		return c
	case slices.Contains([]*Function{RowNumber, Ntile, Lag, Lead}, c.Func), f == nil && c.Func == FirstValue, f != nil && f.Unit == Rows:
		return c.OverWindow(&over)
	case !picks:
		return c
	case len(c.Over.Order) == 0 || f != nil && f.Start.isUnbounded() && f.End.isUnbounded():
		over.Frame = wholePartition
		return c.OverWindow(&over)
	}
	// More keys would change the frame. But Postgres sorts once for two windows if the order of one
	// begins with that of the other, so a second window can settle the ties of this one.
	over.Frame = nil
	return newCall(Case, c.typ, NotNull(RowNumber.Of().OverWindow(&over)), c)
}

// HasWindow reports whether a call in e runs over a window.
func HasWindow(e Expr) bool {
	for node := range Walk(e) {
		if call, ok := node.(*Call); ok && call.Over != nil {
			return true
		}
	}
	return false
}
