package catalog

import (
	"strings"
	"unicode"
)

// Words splits a name as a reader would, and lower-cases the pieces:
// "HTTPStatus_code2" gives http, status, code and 2.
func Words(name string) []string {
	var words []string
	runes := []rune(name)
	start := 0
	flush := func(end int) {
		if end > start {
			words = append(words, strings.ToLower(string(runes[start:end])))
		}
		start = end
	}
	for i, r := range runes {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
			flush(i)
			start++
		case i > start && beginsWord(runes[i-1], r, runes[i+1:]):
			flush(i)
		}
	}
	flush(len(runes))
	return words
}

func beginsWord(before, r rune, after []rune) bool {
	switch {
	case unicode.IsDigit(before) != unicode.IsDigit(r):
		return true
	case !unicode.IsUpper(r):
		return false
	case !unicode.IsUpper(before):
		return true
	}
	// The last capital of a run begins a word, unless a plural ends the run: "URLs".
	plural := len(after) > 0 && after[0] == 's' && (len(after) == 1 || !unicode.IsLower(after[1]))
	return len(after) > 0 && unicode.IsLower(after[0]) && !plural
}
