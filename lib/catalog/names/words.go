// Package names reads the names of tables and columns. It splits a name into
// words ([Words]), takes apart words that are run together ([Split]), makes
// singulars ([Singular]) and writes out abbreviations ([SpellOut]). Begin with
// [PhraseOf].
//
// The word lists that give names their meaning are data, in vocabulary/, and are
// reached through [Keys], [Tables], [Times] and the like. Only the words for
// personal data are elsewhere, with the tagger.
package names

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Words splits a name as a reader would, and lower-cases the pieces:
// "HTTPStatus_code2" gives http, status, code and 2.
func Words(name string) []string {
	var words []string
	start, before := 0, rune(0)
	flush := func(end int) {
		if end > start {
			words = append(words, strings.ToLower(name[start:end]))
		}
		start = end
	}
	for i := 0; i < len(name); {
		r, size := utf8.DecodeRuneInString(name[i:])
		switch {
		case isSeparator(r):
			flush(i)
			start += size
		case i > start && beginsWord(before, r, name[i+size:]):
			flush(i)
		}
		i, before = i+size, r
	}
	flush(len(name))
	return words
}

func isSeparator(r rune) bool {
	return (r < 'a' || r > 'z') && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

func beginsWord(before, r rune, after string) bool {
	switch {
	case unicode.IsDigit(before) != unicode.IsDigit(r):
		return true
	case !unicode.IsUpper(r):
		return false
	case !unicode.IsUpper(before):
		return true
	}
	// The last capital of a run begins a word, unless a plural ends the run: "URLs".
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "s"))
	return unicode.IsLower(next)
}

// Unaccent takes the accents off a name, and replaces letters and signs that
// have a plainer spelling: "Straße_Nº" gives "Strasse_No".
func Unaccent(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return name
	}
	// Other marks, such as those of Japanese, are part of their letters.
	dropAccent := func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}
	return plainLetters.Replace(norm.NFKC.String(strings.Map(dropAccent, norm.NFD.String(name))))
}

var plainLetters = strings.NewReplacer("ß", "ss", "ø", "o", "ł", "l", "æ", "ae")

// StartsWithLetter reports whether the first character of a word is a letter.
func StartsWithLetter(word string) bool { return strings.IndexFunc(word, unicode.IsLetter) == 0 }
