package names

import (
	"slices"
	"strings"
	"sync"
)

// minSingular is the length of the shortest singular that a rule may leave.
const minSingular = 3

// Singular returns the singular of a word in lower case. A word that is no
// plural comes back unchanged.
func Singular(word string) string {
	plurals := Plurals()
	if singular, ok := plurals.Irregular[word]; ok {
		return singular
	}
	if len(word) <= minSingular {
		return word
	}
	for _, rule := range endingsByLastByte()[word[len(word)-1]] {
		if stem, ok := strings.CutSuffix(word, rule[0]); ok && !plurals.Invariant[word] {
			return stem + strings.Join(rule[1:], "")
		}
	}
	return word
}

// endingsByLastByte spares most words a look at any rule.
var endingsByLastByte = sync.OnceValue(func() *[256][][]string {
	var rules [256][][]string
	for _, rule := range Plurals().Endings {
		last := rule[0][len(rule[0])-1]
		rules[last] = append(rules[last], rule)
	}
	return &rules
})

// SingularAmong is [Singular] for a caller that knows some singulars. If the
// rules give none of those, it looks for one that makes the word with one of the
// suffixes. So "imeis" gives "imei" if that is known, though "basis" is no plural.
func SingularAmong(word string, known func(string) bool, suffixes ...string) string {
	byRule := Singular(word)
	for _, suffix := range suffixes {
		if stem, ok := strings.CutSuffix(word, suffix); ok && len(stem) >= minSingular && !known(byRule) && known(stem) {
			return stem
		}
	}
	return byRule
}

// Plural returns the plural of a phrase that is in the singular. Where the last
// word has no English plural, it adds "rows".
func (p Phrase) Plural() Phrase {
	w := p.Last()
	stem, endsInY := strings.CutSuffix(w, "y")
	switch {
	case w == "person":
		w = "people"
	case w == "" || Plurals().Invariant[w] || strings.Trim(w, "abcdefghijklmnopqrstuvwxyz") != "" || strings.HasSuffix(w, "ed"):
		return p.Then("rows")
	case endsInY && strings.TrimRight(stem, "aeiou") == stem:
		w = stem + "ies"
	case strings.TrimRight(w, "sxz") != w || strings.HasSuffix(w, "ch") || strings.HasSuffix(w, "sh"):
		w += "es"
	default:
		w += "s"
	}
	return append(slices.Clone(p[:len(p)-1]), w)
}
