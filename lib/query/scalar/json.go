package scalar

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
)

func init() { gjson.SetEscapeHTML(false) } // R&D is not to reach an agent as R\u0026D

// exactDigits is how many digits a double always keeps.
const exactDigits = 15

// AppendJSON appends a value that Postgres gave as text, or nil for NULL.
// Instants are shown in zone. What it writes works as a filter value.
func AppendJSON(dst []byte, class catalog.Class, value *string, zone *time.Location) []byte {
	switch {
	case value == nil:
		return append(dst, "null"...)
	case class == catalog.Boolean:
		return strconv.AppendBool(dst, *value == "t")
	case class == catalog.Float && decimal.MatchString(*value):
		return append(dst, *value...)
	case class == catalog.Integer && len(*value) <= exactDigits && strings.Trim(*value, "-0123456789") == "":
		return append(dst, *value...)
	case class.IsNumber():
		return appendNumber(dst, *value)
	case class.IsTime() && len(*value) > len(time.DateOnly):
		return gjson.AppendJSONString(dst, isoTime(*value, zone))
	}
	return gjson.AppendJSONString(dst, *value)
}

// appendNumber writes a JSON number where a double keeps every digit, and
// else the exact text, since hosts round what a double cannot hold.
func appendNumber(dst []byte, s string) []byte {
	plain := s
	if strings.Contains(s, ".") {
		plain = strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	f, err := strconv.ParseFloat(plain, 64)
	if err == nil && plain != "NaN" && strconv.FormatFloat(f, 'f', -1, 64) == plain {
		return append(dst, plain...)
	}
	return gjson.AppendJSONString(dst, s)
}

// AppendRounded is like [AppendJSON] for a quotient or a percentile, which gets the 15
// significant digits that every reader of JSON can hold. One that lies outside the range of
// a double is written in full.
func AppendRounded(dst []byte, class catalog.Class, value *string) []byte {
	if value != nil && decimal.MatchString(*value) {
		exact, _ := strconv.ParseFloat(*value, 64)
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(exact, 'e', 14, 64), 64)
		if !math.IsInf(rounded, 0) && (rounded != 0 || !strings.ContainsAny(*value, "123456789")) {
			return strconv.AppendFloat(dst, rounded, 'f', -1, 64)
		}
	}
	return AppendJSON(dst, class, value, nil)
}
