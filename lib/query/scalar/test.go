package scalar

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// A Test is a filter whose values have been read by the type of its column.
type Test struct {
	Column *catalog.Column
	Op     semantic.Op
	// Values are as they were given.
	Values []string

	operands []operand
	asText   bool // compare the column's text, because a value is not a known label
}

// An operand is one value or, with until, the whole day that it begins.
type operand struct {
	Param
	until *Param
}

// NewTest reads the values of a filter. A time without an offset is in zone.
// An error never repeats a value, which may be personal.
func NewTest(c *catalog.Column, op semantic.Op, values []string, zone *time.Location) (*Test, error) {
	t := &Test{Column: c, Op: op, Values: values}
	if err := t.checkShape(); err != nil {
		return nil, err
	}
	for _, v := range values {
		if !utf8.ValidString(v) || strings.ContainsRune(v, 0) {
			return nil, errors.New("a value holds a byte that is not text")
		}
		o, err := t.read(v, zone)
		if err != nil {
			return nil, err
		}
		o.Column = c
		if o.until != nil {
			o.until.Column = c
		}
		t.operands = append(t.operands, o)
	}
	return t, nil
}

func (t *Test) checkShape() error {
	switch n, class := len(t.Values), t.Column.Class(); {
	case !slices.Contains(semantic.Ops, t.Op):
		return errors.New("op is one of eq, ne, lt, lte, gt, gte, in, not_in, is_null, not_null, contains, starts_with")
	case t.Op.TakesNone() && n > 0:
		return fmt.Errorf("%s takes no value", t.Op)
	case t.Op.TakesList() && n == 0:
		return fmt.Errorf("%s needs a list of one value or more", t.Op)
	case !t.Op.TakesNone() && !t.Op.TakesList() && n != 1:
		return fmt.Errorf("%s needs exactly one value; in and not_in take a list, and is_null finds NULL", t.Op)
	case t.matchesPart() && class != catalog.Text && class != catalog.Enum:
		return fmt.Errorf("%s works on text only", t.Op)
	}
	return nil
}

func (t *Test) matchesPart() bool { return t.Op == semantic.Contains || t.Op == semantic.StartsWith }

// IsRange reports whether the test can narrow a value down step by step.
func (t *Test) IsRange() bool {
	return t.matchesPart() || t.Op == semantic.Lt || t.Op == semantic.Lte || t.Op == semantic.Gt || t.Op == semantic.Gte
}

// KeepsNull reports whether NULL passes the test. Such a test is never unknown.
func (t *Test) KeepsNull() bool {
	return t.Op == semantic.Ne || t.Op == semantic.NotIn || t.Op == semantic.IsNull
}

var (
	decimal   = regexp.MustCompile(`^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?$`)
	uuid      = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)
	likeQuote = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
)

func (t *Test) read(v string, zone *time.Location) (operand, error) {
	class, trimmed := t.Column.Class(), strings.TrimSpace(v)
	switch {
	case t.matchesPart():
		t.asText = class == catalog.Enum
		if v = likeQuote.Replace(v) + "%"; t.Op == semantic.Contains {
			v = "%" + v
		}
	case class.IsNumber():
		p, err := readNumber(t.Column, trimmed)
		return operand{Param: p}, err
	case class.IsTime():
		return readTime(class, trimmed, zone)
	case class == catalog.Boolean:
		b, err := strconv.ParseBool(strings.ToLower(trimmed))
		if err != nil {
			return operand{}, errors.New("the value must be true or false")
		}
		v = strconv.FormatBool(b)
	case class == catalog.UUID:
		if v = trimmed; !uuid.MatchString(v) {
			return operand{}, errors.New("the value must be a UUID")
		}
	case class == catalog.Enum && !slices.Contains(t.Column.EnumLabels, v):
		if t.IsRange() {
			return operand{}, errors.New("the value must be one of the enum's labels")
		}
		t.asText = true // the label may be newer than the catalog
	}
	return operand{Param: Param{Text: v}}, nil
}

// maxDigits keeps a number, whatever its exponent, within what numeric can hold.
const maxDigits = 15_000

func readNumber(c *catalog.Column, v string) (Param, error) {
	special := c.Class() != catalog.Integer && (v == "NaN" || v == "Infinity" || v == "-Infinity")
	if !special && (len(v) > maxDigits || !decimal.MatchString(v)) {
		return Param{}, errors.New("the value must be a number, such as 12 or 0.5")
	}
	if c.Class() == catalog.Float {
		cast, bits := "float8", 64
		if c.BaseType == "float4" {
			cast, bits = "real", 32 // as a double, 0.1 would not equal the real 0.1
		}
		digits, _, _ := strings.Cut(strings.ToLower(v), "e")
		if f, err := strconv.ParseFloat(v, bits); err != nil || f == 0 && strings.ContainsAny(digits, "123456789") {
			return Param{}, errors.New("the value is out of the column's range")
		}
		return Param{Text: v, Cast: cast}, nil
	}
	if _, err := strconv.ParseInt(v, 10, 64); err == nil && c.Class() == catalog.Integer {
		return Param{Text: v, Cast: "bigint"}, nil // numeric would keep an index from being used
	}
	return Param{Text: v, Cast: "numeric"}, nil
}

// SQL writes the test of sql, which reads the column. The result needs no
// parentheses beside AND.
func (t *Test) SQL(sql string, bind Binder) string {
	switch {
	case t.Op == semantic.IsNull:
		return nullable(t.Column, sql) + " IS NULL"
	case t.Op == semantic.NotNull:
		return nullable(t.Column, sql) + " IS NOT NULL"
	case t.asText:
		sql += "::text"
	default:
		sql = Comparable(t.Column, sql)
	}
	first := t.operands[0]
	switch t.Op {
	case semantic.Eq, semantic.In:
		return t.equalsAny(sql, bind)
	case semantic.Ne, semantic.NotIn:
		return "(NOT " + t.equalsAny(sql, bind) + " OR " + sql + " IS NULL)"
	case semantic.Lt:
		return sql + " < " + bind(first.Param)
	case semantic.Gte:
		return sql + " >= " + bind(first.Param)
	case semantic.Lte:
		if first.until != nil {
			return sql + " < " + bind(*first.until)
		}
		return sql + " <= " + bind(first.Param)
	case semantic.Gt:
		if first.until != nil {
			return sql + " >= " + bind(*first.until)
		}
		return sql + " > " + bind(first.Param)
	}
	return sql + " LIKE " + bind(first.Param)
}

// nullable keeps IS NULL from looking at the fields of a composite value.
func nullable(c *catalog.Column, sql string) string {
	if c.Class() == catalog.Other {
		return Comparable(c, sql)
	}
	return sql
}

func (t *Test) equalsAny(sql string, bind Binder) string {
	var values, tests []string
	for _, o := range t.operands {
		switch {
		case o.until != nil:
			tests = append(tests, sql+" >= "+bind(o.Param)+" AND "+sql+" < "+bind(*o.until))
		case t.Column.Array || len(t.operands) == 1: // there is no array of arrays for IN to build
			tests = append(tests, sql+" = "+bind(o.Param))
		default:
			values = append(values, bind(o.Param))
		}
	}
	if values != nil {
		tests = append(tests, sql+" IN ("+strings.Join(values, ", ")+")")
	}
	if len(tests) == 1 && (values != nil || t.operands[0].until == nil) {
		return tests[0]
	}
	return "(" + strings.Join(tests, " OR ") + ")"
}
