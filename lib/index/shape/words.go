package shape

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:embed words.txt
var wordsFile string

// lists maps each word of words.txt to the lists that hold it.
var lists = sync.OnceValue(func() map[string]list {
	names := map[string]list{
		"[given]": given, "[family]": family, "[particle]": particle, "[firm]": firm, "[legal]": firm | legal,
		"[personal]": personal, "[street-last]": streetLast, "[street-first]": streetFirst, "[street-ending]": streetEnding,
	}
	words := map[string]list{}
	var current list
	for line := range strings.Lines(wordsFile) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			if l, ok := names[word]; ok {
				current = l
			} else {
				words[word] |= current
			}
		}
	}
	return words
})

type list uint16

const (
	given list = 1 << iota
	family
	particle
	firm
	legal
	personal
	streetLast
	streetFirst
	streetEnding
)

var streetEndings = sync.OnceValue(func() (endings []string) {
	for word, in := range lists() {
		if in&streetEnding != 0 {
			endings = append(endings, word)
		}
	}
	return endings
})

func listsOf(word string) list { return lists()[strings.ToLower(trimRight(word, ".,;:\")}"))] }

func isCapitalised(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(r)
}

// isPersonName accepts up to five capitalised words, of which the first two
// hold a common given name or the last is a common family name.
func isPersonName(s string) bool {
	foreign := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune(" .,'’-", r) }
	if len(s) > 60 || strings.ContainsFunc(s, foreign) {
		return false
	}
	words, known := 0, false
	var in list
	for word := range strings.FieldsSeq(s) {
		in = listsOf(word)
		words++
		if words > 5 || in&firm != 0 || in&(particle|given|family) == 0 && !isCapitalised(word) {
			return false
		}
		known = known || words <= 2 && in&given != 0
	}
	return known || in&family != 0
}

// IsPartOfName reports whether a lower-case word is a common given or family name.
func IsPartOfName(word string) bool { return lists()[word]&(given|family) != 0 }

// isPersonsThing accepts a short name that begins with whose it is: "Ann Lee's team".
func isPersonsThing(s string) bool {
	owner, thing, ok := strings.Cut(strings.ReplaceAll(s, "’", "'"), "'s ")
	return ok && strings.Count(thing, " ") < 2 && owner != "" && isPersonName(owner)
}

// isPersonalKind accepts a code that says that an account is one person's:
// PERSONAL, sole_trader, NaturalPerson.
func isPersonalKind(s string) bool {
	const longest = 24
	return len(s) <= longest && lists()[unspace.Replace(strings.ToLower(s))]&personal != 0
}

var unspace = strings.NewReplacer("_", "", "-", "", " ", "")

// isFirmName accepts a name with a legal form in it, and no common given name:
// "Ann Lee, Acme Ltd" is a person.
func isFirmName(s string) bool {
	first, rest, ok := strings.Cut(s, " ")
	if !ok || len(s) > 80 {
		return false
	}
	in := listsOf(first) &^ legal
	for word := range strings.FieldsSeq(rest) {
		if isCapitalised(word) {
			in |= listsOf(word)
		}
	}
	return in&(legal|given) == legal
}

// unquote blanks the quotes around a value in JSON or an array, and moves no byte.
var unquote = strings.NewReplacer(`"`, " ", `\`, " ")

// findStreets finds a house number beside the name of a street, in the orders
// of "12 Elm Road", "12 rue Victor Hugo", "Calle Mayor 12" and "Hauptstraße 12".
func findStreets(dst []match, s string) []match {
	const reach = 5 // words between the number and the kind of street
	number, kind, compound := -1, -1, -1
	sinceNumber, sinceKind, at := 0, 0, 0
	for word := range strings.SplitSeq(unquote.Replace(s), " ") {
		start, end := at, at+len(word)
		at = end + 1
		sinceNumber, sinceKind = sinceNumber+1, sinceKind+1
		if isHouseNumber(word) {
			if compound >= 0 {
				dst = append(dst, match{Street, compound, end})
			} else if kind >= 0 && sinceKind >= 2 && sinceKind <= reach {
				dst = append(dst, match{Street, kind, end})
			}
			number, sinceNumber, kind, compound = start, 0, -1, -1
			continue
		}
		capital := isCapitalised(word)
		if !capital && number < 0 && kind < 0 {
			compound = -1
			continue // most words of a sentence
		}
		in := listsOf(word)
		switch {
		case number < 0 || sinceNumber > reach:
		case in&streetLast != 0 && sinceNumber >= 2:
			dst = append(dst, match{Street, number, end})
		case kind >= 0 && sinceNumber == sinceKind+1 && capital:
			dst = append(dst, match{Street, number, end})
		}
		compound = -1
		if capital && isCompoundStreet(word) {
			compound = start
		}
		switch {
		case in&streetFirst != 0 && (capital || number >= 0 && sinceNumber == 1 && word != "via"):
			kind, sinceKind = start, 0
		case !capital && in&particle == 0 && (word == "" || !isDigit(word[0])):
			number, kind = -1, -1
		}
	}
	return dst
}

func isHouseNumber(word string) bool {
	word = trimRight(word, ".,;\"")
	n := span(word, isDigit)
	return n >= 1 && n <= 5 && (n == len(word) || n == len(word)-1 && isLetter(word[n]))
}

func isCompoundStreet(word string) bool {
	word = strings.ToLower(strings.TrimSuffix(word, ","))
	return slices.ContainsFunc(streetEndings(), func(ending string) bool { return strings.HasSuffix(word, ending) })
}
