package oracle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// toText casts a term that is no timestamp and no fraction.
func (w writer) toText(x *term) *term {
	return w.cast(x, "text", x.asText(), unary(func(v value) value {
		if x.kind == textKind {
			return asText(v)
		}
		return spell(v, x.kind)
	}))
}

// unpadded casts a char(n), so that it can stand beside other texts.
func (w writer) unpadded(x *term) *term {
	if x.textType == paddedText {
		return w.toText(x)
	}
	return x
}

// ofTexts makes a strict function of texts.
func ofTexts(f func(texts ...string) value) function {
	return strict(func(_ calendar, args []value) value { return f(each(args, textOf)...) })
}

// ofText returns an operation on a text.
func (w writer) ofText(x *term) *term {
	t, n, part := x.asText(), pick(w.dice, 1, 1, 2, 0, -1), pick(w.dice, "a", "b", "A", "k", "_")
	edit := func(name, format string, t valueType, f func(text []rune) value) *term {
		return enclosed(name, format, t, ofTexts(func(texts ...string) value { return f([]rune(texts[0])) }), x)
	}
	switch y := w.like(w.unpadded(x)); w.IntN(13) {
	case 0:
		return call("lower", t, recased(t, unicode.ToLower), x)
	case 1:
		return call("upper", t, recased(t, unicode.ToUpper), x)
	case 2:
		return edit("length", "length(%s)", wholeNumber, func(s []rune) value { return integer(len(s)) })
	case 3:
		return edit("left", fmt.Sprintf("left(%%s, %d)", n), t, func(s []rune) value { return string(s[:fromEnd(n, len(s))]) })
	case 4:
		return edit("right", fmt.Sprintf("right(%%s, %d)", n), t, func(s []rune) value { return string(s[len(s)-fromEnd(n, len(s)):]) })
	case 5:
		return edit("substring", fmt.Sprintf(pick(w.dice, "substr(%%s, %d, 2)", "substring(%%s from %d for 2)"), n), t, func(s []rune) value {
			return string(s[min(max(n-1, 0), len(s)):min(n+1, len(s))])
		})
	case 6:
		return edit("trim", pick(w.dice, "trim(both from %s)", "btrim(%s)"), t, func(s []rune) value { return strings.Trim(string(s), " ") })
	case 7:
		return edit("replace", "replace(%s, '"+part+"', 'b')", t, func(s []rune) value { return strings.ReplaceAll(string(s), part, "b") })
	case 8:
		return edit("split_part", "split_part(%s, '"+part+"', 2)", t, func(s []rune) value { return append(strings.Split(string(s), part), "")[1] })
	case 9:
		return apply("position", "position(%s in %s)", primary, symbolic, wholeNumber, ofTexts(func(texts ...string) value {
			before, _, found := strings.Cut(texts[1], texts[0])
			if !found {
				return integer(0)
			}
			return integer(len([]rune(before)) + 1)
		}), y, x)
	case 10:
		return edit("lpad", "lpad(%s, 3, '0')", t, func(s []rune) value { return string(slices.Concat([]rune("000")[min(len(s), 3):], s)[:3]) })
	case 11:
		return call("concat", textOfAll(x, y), func(_ calendar, args []value) value {
			return strings.Join(each(keep(args, func(v value) bool { return v != nil }), textOf), "")
		}, w.unpadded(x), y)
	default:
		return infix(x, "||", y, symbolic, textOfAll(x, y), ofTexts(func(texts ...string) value { return texts[0] + texts[1] }))
	}
}

// fromEnd returns how many of some letters left and right keep: n, or all but that many if it is negative.
func fromEnd(n, letters int) int {
	if n < 0 {
		return max(letters+n, 0)
	}
	return min(n, letters)
}

// recased changes the case of each letter. A collation that goes by bytes knows only those of ASCII.
func recased(t valueType, change func(rune) rune) function {
	return unary(func(v value) value {
		if c, ok := v.(caseless); ok {
			v = c.text // in whichever spelling
		}
		return strings.Map(func(r rune) rune {
			if t.textType == bytewiseText && r > unicode.MaxASCII {
				return r
			}
			return change(r)
		}, textOf(v))
	})
}

// likePatterns gives the regular expression of each.
var likePatterns = [][2]string{
	{"a%", `^a`}, {"%b", `b$`}, {"A%", `^A`}, {"_", `^.$`}, {"%", ``}, {`%\%`, `%$`}, {`a\_%`, `^a_`}, {`%\\%`, `\\`}, {"k_", `^k.$`}, {"%1%", `1`}, {"%e%", `e`},
}

// matching returns a test of a text against a pattern.
func (w writer) matching(x *term) *term {
	pattern, op := pick(w.dice, likePatterns...), pick(w.dice, "like", "like", "not like", "ilike", "~", "!~*", "contains", "starts_with")
	written, expression, p := pattern[0], pattern[1], worded
	switch op {
	case "~", "!~*":
		written, p = expression, symbolic
	case "contains":
		expression = regexp.QuoteMeta(written[:1])
	case "starts_with":
		expression = "^" + regexp.QuoteMeta(written[:1])
	}
	ignoresCase := op == "ilike" || op == "!~*" || x.textType == citextText
	if ignoresCase {
		expression = "(?i)" + expression
	}
	compiled := regexp.MustCompile(expression)
	matches := strict(func(_ calendar, args []value) value {
		text := spell(args[0], textKind)
		if !ignoresCase {
			text, _ = forMatching(args[0], "")
		}
		return compiled.MatchString(text) != (op == "not like" || op == "!~*")
	})
	if op == "contains" || op == "starts_with" {
		return call(op, boolean, matches, x, quoted(written[:1]))
	}
	return infix(x, op, quoted(written), p, boolean, matches)
}

// documents are the values of a JSON column.
var documents = []value{
	`{"n": 1, "in": {"tag": "b"}, "tag": "a", "list": ["a", "b"]}`, `{"n": 7, "tag": "it's", "list": []}`, `{"n": null, "in": {}, "tag": null}`,
	`{"n": "2", "in": "a", "tag": "a", "list": [2]}`, `{}`, `["a"]`, `null`,
}

// member returns a value from within a document.
func (w writer) member(document *term) *term {
	keys := pick(w.dice, []string{"tag"}, []string{"n"}, []string{"in", "tag"}, []string{"list", "0"})
	format := "%s"
	for i, key := range keys {
		format += ifElse(i == len(keys)-1, "->>", "->") + ifElse(key == "0", key, "'"+key+"'")
	}
	text := apply("JSON key", format, symbolic, primary, plainText, unary(func(text string) value {
		if found := gjson.Get(text, strings.Join(keys, ".")); found.Type != gjson.Null {
			return found.String()
		}
		return nil
	}), document)
	if keys[0] == "n" {
		return w.cast(text, "int", wholeNumber, unary(func(text string) value { return parseNumber(text) }))
	}
	return text
}
