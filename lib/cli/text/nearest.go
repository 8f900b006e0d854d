package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// Nearest returns up to n of the candidates that word may be a slip for, best
// first. It is never nil.
func Nearest(word string, candidates []string, n int) []string {
	near := []string{}
	for _, m := range rank(word, candidates) {
		if len(near) < n && m.distance <= 0.5 {
			near = append(near, m.text)
		}
	}
	return near
}

// Closest is like Nearest, but accepts a candidate however unlike word it is.
func Closest(word string, candidates []string, n int) []string {
	closest := []string{}
	for _, m := range rank(word, candidates)[:min(n, len(candidates))] {
		closest = append(closest, m.text)
	}
	return closest
}

type match struct {
	text     string
	distance float64 // from 0, equal but for letter case, to 1
}

func rank(word string, candidates []string) []match {
	const compared = 80 // characters; the edit distance is quadratic
	fold := func(s string) string { return strings.ToLower(norm.NFC.String(Clip(s, compared))) }
	a := fold(word)
	matches := make([]match, len(candidates))
	for i, candidate := range candidates {
		b := fold(candidate)
		d := float64(levenshtein.ComputeDistance(a, b)) / float64(max(utf8.RuneCountInString(a), utf8.RuneCountInString(b), 1))
		if min(len(a), len(b)) >= 3 && (strings.Contains(a, b) || strings.Contains(b, a)) {
			d *= 0.4
		}
		matches[i] = match{candidate, d}
	}
	slices.SortFunc(matches, func(x, y match) int {
		return cmp.Or(cmp.Compare(x.distance, y.distance), cmp.Compare(x.text, y.text))
	})
	return matches
}
