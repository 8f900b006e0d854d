package search

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"

	"sb/lib/catalog/names"
)

// splitText returns the words of a name or a sentence, in lower case and without
// accents. Chinese and Japanese, which have no spaces, give each pair of
// neighbouring characters.
func splitText(text string) []string {
	all := names.Words(names.Unaccent(text))
	if !strings.ContainsFunc(text, isUnspaced) {
		return all
	}
	var words []string
	for _, w := range all {
		runes := []rune(w)
		if len(runes) < 3 || !slices.ContainsFunc(runes, isUnspaced) {
			words = append(words, w)
			continue
		}
		for i := range runes[1:] {
			words = append(words, string(runes[i:i+2]))
		}
	}
	return words
}

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// keywords returns the words of a text that can tell tables apart.
func keywords(text string) []string {
	return slices.DeleteFunc(splitText(text), func(w string) bool { return !isKeyword(w) })
}

func isKeyword(w string) bool { return len(w) > 1 && !names.Prose().StopWords[w] }

func stem(word string) string { return english.Stem(word, true) }

// synonyms gives, for the stem of each listed synonym, the stems of its whole group.
var synonyms = sync.OnceValue(func() map[string][]string {
	groups := map[string][]string{}
	for _, words := range names.Prose().Synonyms {
		stems := make([]string, len(words))
		for i, w := range words {
			stems[i] = stem(w)
			groups[stems[i]] = stems
		}
	}
	return groups
})

func isNumber(w string) bool { return '0' <= w[0] && w[0] <= '9' }
