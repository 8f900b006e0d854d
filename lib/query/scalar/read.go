// Package scalar carries single values between an agent and Postgres. It reads a
// filter's value by the type of its column, and turns Postgres's text into JSON
// that works as a filter value again. Begin with [Read] and [AppendJSON].
package scalar

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sb/lib/catalog"
)

// A Param is a value in Postgres's text form.
type Param struct {
	Text string
	// Cast is the type to read it as. Without one, it takes the type of what it is
	// compared with.
	Cast string
}

var (
	decimal = regexp.MustCompile(`^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?$`)
	uuid    = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)
)

// Read reads a value for comparison with a column of the class, which is single if
// it is a real. A time without an offset is in zone. A date against a timestamp is
// the whole day, and until is then where that ends.
//
// An error never repeats the value, which may be personal.
func Read(class catalog.Class, single bool, v string, zone *time.Location) (value Param, until *Param, err error) {
	if !utf8.ValidString(v) || strings.ContainsRune(v, 0) {
		return Param{}, nil, errors.New("a value holds a byte that is not text")
	}
	switch trimmed := strings.TrimSpace(v); {
	case class.IsNumber():
		value, err = readNumber(class, single, trimmed)
		return value, nil, err
	case class.IsTime():
		return readTime(class, trimmed, zone)
	case class == catalog.Boolean:
		b, err := strconv.ParseBool(strings.ToLower(trimmed))
		if err != nil {
			return Param{}, nil, errors.New("the value must be true or false")
		}
		v = strconv.FormatBool(b)
	case class == catalog.UUID:
		if !uuid.MatchString(trimmed) {
			return Param{}, nil, errors.New("the value must be a UUID")
		}
		v = trimmed
	}
	return Param{Text: v}, nil, nil
}

// maxDigits keeps a number, whatever its exponent, within what numeric can hold.
const maxDigits = 15_000

func readNumber(class catalog.Class, single bool, v string) (Param, error) {
	special := class != catalog.Integer && (v == "NaN" || v == "Infinity" || v == "-Infinity")
	if !special && (len(v) > maxDigits || !decimal.MatchString(v)) {
		return Param{}, errors.New("the value must be a number, such as 12 or 0.5")
	}
	if class == catalog.Float {
		cast, bits := "float8", 64
		if single {
			cast, bits = "real", 32 // as a double, 0.1 would not equal the real 0.1
		}
		digits, _, _ := strings.Cut(strings.ToLower(v), "e")
		if f, err := strconv.ParseFloat(v, bits); err != nil || f == 0 && strings.ContainsAny(digits, "123456789") {
			return Param{}, errors.New("the value is out of the column's range")
		}
		return Param{Text: v, Cast: cast}, nil
	}
	if _, err := strconv.ParseInt(v, 10, 64); err == nil && class == catalog.Integer {
		return Param{Text: v, Cast: "bigint"}, nil // numeric would keep an index from being used
	}
	return Param{Text: v, Cast: "numeric"}, nil
}
