// Package text handles text that people and databases supply: it decodes it,
// bounds it, makes it safe to print, and finds what a misspelt word meant.
package text

import (
	"io"
	"strconv"
	"strings"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader reads UTF-8, or whatever a byte-order mark announces, as UTF-8.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, utf.BOMOverride(transform.Nop))
}

// Clip cuts s to at most n characters, the last of which marks the cut.
func Clip(s string, n int) string {
	count, last := 0, 0
	for i := range s {
		count++
		if count > n {
			return s[:last] + "…"
		}
		last = i
	}
	return s
}

// Printable escapes each character that a terminal would act on or hide, line
// breaks included.
func Printable(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Count puts a number before a noun that takes a plain s: "1 row", "2 rows".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.FormatInt(int64(n), 10) + " " + noun
}

// Few joins the first n items, and counts the rest: "a, b and 3 more".
func Few(items []string, n int) string {
	if len(items) <= n {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:n], ", ") + " and " + strconv.Itoa(len(items)-n) + " more"
}
