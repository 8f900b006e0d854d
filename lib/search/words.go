package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	unorm "golang.org/x/text/unicode/norm"

	"sb/lib/catalog"
	"sb/lib/cli/text"
)

var stopWords = text.SetOf(`a about after all also an and any are as at be been before between both but by can
did do does each find for from give had has have how if in include into is it its least list many me more
most much my no not of on one only or other our per return same show some than that the their them there
these they this those to was we were what when where which who whose will with without you`)

// split returns the words of a name or a sentence, in lower case and without
// accents. Chinese and Japanese, which have no spaces, give each pair of
// neighbouring characters.
func split(text string) []string {
	if isASCII(text) {
		return catalog.Words(text)
	}
	var words []string
	for _, w := range catalog.Words(unorm.NFKC.String(strings.Map(dropAccent, unorm.NFD.String(text)))) {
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

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func dropAccent(r rune) rune {
	if '\u0300' <= r && r <= '\u036f' {
		return -1
	}
	return r
}

func isUnspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }

// keywords returns the words of a text that can tell tables apart.
func keywords(text string) []string {
	return slices.DeleteFunc(split(text), func(w string) bool { return !isKeyword(w) })
}

func isKeyword(w string) bool { return len(w) > 1 && !stopWords[w] }

func stem(word string) string { return english.Stem(word, true) }

// noun is the same for a singular and its plural, and for little else. A stem
// is also the same for custom and customer.
func noun(word string) string {
	n := len(word)
	for n > 2 && (word[n-1] == 's' || word[n-1] == 'e') {
		n--
	}
	if strings.HasSuffix(word[:n], "i") {
		return word[:n-1] + "y"
	}
	return word[:n]
}

func isNumber(w string) bool { return '0' <= w[0] && w[0] <= '9' }
