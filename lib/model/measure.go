package model

import (
	"iter"
	"strconv"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// An Operand is a measure's expression, or a part of it, with its type. It is
// a column, a number, or Op applied to X and, unless it negates, Y.
type Operand struct {
	Column *catalog.Column
	Number string
	Op     byte
	X, Y   *Operand

	Class catalog.Class
	// Bits bounds an Integer: its magnitude is at most 2 to that power.
	// Arithmetic that could pass 62 bits has the class Decimal.
	Bits int
	// Divides is set when a division takes part, so that the value is rounded.
	Divides bool
}

// Columns yields the columns that the operand reads.
func (o *Operand) Columns() iter.Seq[*catalog.Column] {
	return func(yield func(*catalog.Column) bool) { o.walk(yield) }
}

func (o *Operand) walk(yield func(*catalog.Column) bool) bool {
	switch {
	case o == nil:
		return true
	case o.Column != nil:
		return yield(o.Column)
	}
	return o.X.walk(yield) && o.Y.walk(yield)
}

// Class returns the class of the metric's value.
func (mt *Metric) Class() catalog.Class {
	switch agg, class := mt.Def.Measure.Agg, mt.Measure.Class; {
	case agg == semantic.Count || agg == semantic.CountDistinct:
		return catalog.Integer
	case class == catalog.Money, class.IsNumber() && (agg == semantic.Median || agg == semantic.Percentile):
		return catalog.Decimal
	case class == catalog.Integer && agg == semantic.Avg:
		return catalog.Decimal
	}
	return mt.Measure.Class
}

func (mt *Metric) bindMeasure() {
	measure := mt.Def.Measure
	key, expr := "measure.column", semantic.Expr(semantic.Name(measure.Column))
	if measure.Expression != "" {
		var err error
		key = "measure.expression"
		if expr, err = semantic.ParseExpression(measure.Expression); err != nil {
			mt.faultf(key, "%v", err)
			return
		}
	}
	o := mt.operand(key, expr)
	if o == nil {
		return
	}
	fits := o.Class.IsNumber() || o.Class == catalog.Interval
	switch measure.Agg {
	case semantic.Count, semantic.CountDistinct:
		fits = true
	case semantic.Min, semantic.Max:
		fits = fits || o.Class.IsTime() || o.Class == catalog.Text || o.Class == catalog.Enum
	}
	if !fits {
		mt.faultf(key, "there is no %s of %s, which is %s", measure.Agg, catalog.Spell(o.Column.Name), o.Column.DataType)
		return
	}
	mt.Measure = o
}

var integerBits = map[string]int{"int2": 15, "int4": 31, "int8": 63}

// operand types an expression. It returns nil once it has recorded a fault.
func (mt *Metric) operand(key string, e semantic.Expr) *Operand {
	var o *Operand
	switch e := e.(type) {
	case semantic.Name:
		if c := mt.column(key, mt.Anchor.Table, string(e)); c != nil {
			return &Operand{Column: c, Class: c.Class(), Bits: integerBits[c.BaseType]}
		}
		return nil
	case semantic.Number:
		if _, err := strconv.ParseInt(string(e), 10, 32); err == nil {
			return &Operand{Number: string(e), Class: catalog.Integer, Bits: 31}
		}
		return &Operand{Number: string(e), Class: catalog.Decimal}
	case semantic.Negation:
		if o = (&Operand{Op: '-', X: mt.operand(key, e.X)}); o.X == nil {
			return nil
		}
		o.infer(o.X, o.X)
		if o.X.Class.IsTime() {
			o.Class = catalog.Other
		}
	case semantic.Binary:
		if o = (&Operand{Op: e.Op, X: mt.operand(key, e.X), Y: mt.operand(key, e.Y)}); o.X == nil || o.Y == nil {
			return nil
		}
		o.infer(o.X, o.Y)
	}
	if o.Class == catalog.Other {
		mt.faultf(key, "%c works on numbers and intervals, and - on two times of one type", o.Op)
		return nil
	}
	return o
}

// infer sets the type of x Op y, and leaves it Other if there is none.
func (o *Operand) infer(x, y *Operand) {
	adds := o.Op == '+' || o.Op == '-'
	o.Divides = o.Op == '/' || x.Divides || y.Divides
	if o.Bits = x.Bits + y.Bits; adds {
		o.Bits = max(x.Bits, y.Bits) + 1
	}
	switch numbers := x.Class.IsNumber() && y.Class.IsNumber(); {
	case numbers && (x.Class == catalog.Float || y.Class == catalog.Float):
		o.Class = catalog.Float
	case x.Class == catalog.Integer && y.Class == catalog.Integer && o.Op != '/' && o.Bits <= 62:
		o.Class = catalog.Integer
	case numbers:
		o.Class = catalog.Decimal
	case o.Op == '-' && x.Class == catalog.Date && y.Class == catalog.Date:
		o.Class, o.Bits = catalog.Integer, 31
	case o.Op == '-' && x.Class.IsTime() && x.Class == y.Class,
		x.Class == catalog.Interval && (adds && y.Class == catalog.Interval || !adds && y.Class.IsNumber()),
		o.Op == '*' && x.Class.IsNumber() && y.Class == catalog.Interval:
		o.Class = catalog.Interval
	}
}
