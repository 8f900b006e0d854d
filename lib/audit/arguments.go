package audit

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"sb/lib/cli/text"
	"sb/lib/serve/envelope"
)

// Arguments is the JSON of a call's arguments. It may have been clipped, or
// malformed from the start.
type Arguments string

// isJSON reports whether the arguments are JSON that any reader will take.
func (a Arguments) isJSON() bool {
	const maxDepth = 64 // or one call could stop jq from reading the rest of the log
	b := []byte(a)
	return utf8.Valid(b) && json.Valid(b) && depth(b) <= maxDepth
}

// MarshalJSON gives the arguments as they are if they are JSON that any reader
// will take, and otherwise as a string.
func (a Arguments) MarshalJSON() ([]byte, error) {
	if a.isJSON() {
		return []byte(a), nil
	}
	return envelope.Some(a).MarshalJSON()
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// Indented lays the arguments out as JSON, with only the escapes that JSON needs.
func (a Arguments) Indented() string {
	plain := jsonString.ReplaceAllStringFunc(string(a), func(s string) string { return string(envelope.Marshal(gjson.Parse(s).Str)) })
	var b bytes.Buffer
	if !a.isJSON() || json.Indent(&b, []byte(plain), "", "  ") != nil {
		return string(a)
	}
	return b.String()
}

// Summary gives the arguments on one line, without JSON's quotes and escapes, as in
// "name: revenue; filters: order.status eq paid".
func (a Arguments) Summary() string {
	if !a.isJSON() {
		return string(a)
	}
	v := gjson.Parse(string(a))
	if v.IsObject() {
		return summarizeMembers(v)
	}
	return summarize(v)
}

// filterKeys are those of a filter or an order, whose values read as a phrase without them.
var filterKeys = []string{"column", "op", "value", "values", "direction"}

func summarize(v gjson.Result) string {
	switch {
	case v.Type == gjson.String:
		return v.Str
	case v.IsArray():
		return "[" + summarizeItems(v, ", ") + "]"
	case !v.IsObject():
		return v.Raw
	}
	for key := range v.ForEach {
		if !slices.Contains(filterKeys, key.Str) {
			return "{" + summarizeMembers(v) + "}"
		}
	}
	return summarizeItems(v, " ")
}

func summarizeItems(v gjson.Result, separator string) string {
	var items []string
	for _, item := range v.ForEach {
		items = append(items, summarize(item))
	}
	return strings.Join(items, separator)
}

func summarizeMembers(object gjson.Result) string {
	var members []string
	for key, v := range object.ForEach {
		if v.IsArray() {
			members = append(members, key.Str+": "+summarizeItems(v, ", "))
		} else {
			members = append(members, key.Str+": "+summarize(v))
		}
	}
	return strings.Join(members, "; ")
}

// Excerpts returns the summary of each row's arguments, in at most n characters. One that is cut
// keeps the place where it parts from the most similar of the others.
func Excerpts(rows []Row, n int) []string {
	excerpts := make([]string, len(rows))
	for i, row := range rows {
		excerpts[i] = row.Arguments.Summary()
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(excerpts)))
	for i, summary := range excerpts {
		at, _ := slices.BinarySearch(sorted, summary)
		shared := 0
		for _, neighbour := range sorted[max(at-1, 0):min(at+2, len(sorted))] {
			if neighbour != summary {
				shared = max(shared, sharedPrefix(summary, neighbour))
			}
		}
		excerpts[i] = excerpt(summary, shared, n)
	}
	return excerpts
}

// sharedPrefix counts the characters with which two texts both begin.
func sharedPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return utf8.RuneCountInString(a[:n])
}

// excerpt cuts a text to n characters. If need be it cuts the middle, to keep what stands around a place.
func excerpt(s string, place, n int) string {
	runes, quarter := []rune(s), n/4
	if len(runes) <= n || place < n-quarter {
		return text.Clip(s, n)
	}
	rest := n - quarter - 1
	start := min(place-quarter, len(runes)-rest)
	return string(runes[:quarter]) + "…" + text.Clip(string(runes[start:]), rest)
}

// depth returns how deeply valid JSON nests.
func depth(b []byte) (deepest int) {
	level, quoted := 0, false
	for i := 0; i < len(b); i++ {
		switch c := b[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			level++
			deepest = max(deepest, level)
		case c == ']' || c == '}':
			level--
		}
	}
	return deepest
}
