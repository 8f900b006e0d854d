package names

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"sb/lib/cli/text"
)

// minAbbreviation is the length of the shortest abbreviation that is trusted
// with no context. Two letters have too many meanings.
const minAbbreviation = 3

// SpellOut replaces the abbreviations that have one likely meaning, and takes
// apart what is run together: prvdr and useracct give provider, user and account.
// It guesses more freely than [PhraseOf], so its words are for matching only.
func SpellOut(words []string) Phrase {
	spelled := make(Phrase, 0, len(words))
	for _, w := range words {
		if long := Expand(w); long != nil && len(w) >= minAbbreviation {
			spelled = append(spelled, long...)
		} else if pieces := dictionaryPieces(w); pieces != nil {
			spelled = append(spelled, SpellOut(pieces)...)
		} else {
			spelled = append(spelled, w)
		}
	}
	return spelled
}

// SpellOutListed replaces only the abbreviations that are on the list, however short: cr gives credit.
func SpellOutListed(words []string) (spelled Phrase) {
	for _, w := range words {
		spelled = append(spelled, strings.Fields(cmp.Or(Abbreviations().Meanings[w], w))...)
	}
	return spelled
}

// A dictionary holds the words of dictionary.txt, made ready for lookups.
type dictionary struct {
	words     text.Set
	byInitial [256][]entry
	// pieces adds the listed abbreviations, and what they stand for.
	pieces text.Set
}

type entry struct {
	word    string
	letters LetterSet
}

var commonWords = sync.OnceValue(func() *dictionary {
	words, meanings := dictionaryFile().Words, Abbreviations().Meanings
	d := &dictionary{words: make(text.Set, len(words)), pieces: make(text.Set, len(words)+len(meanings))}
	for _, w := range words {
		d.words[w], d.pieces[w] = true, true
		d.byInitial[w[0]] = append(d.byInitial[w[0]], entry{w, LettersOf(w)})
	}
	for short, long := range meanings {
		first, _, _ := strings.Cut(long, " ")
		d.pieces[first] = true
		if len(short) >= minAbbreviation {
			d.pieces[short] = true
		}
	}
	d.pieces["id"] = true
	return d
})

func (d *dictionary) has(word string) bool { return d.words[word] || d.words[Singular(word)] }

// CommonPieces returns the common words and abbreviations that run-together names
// are made of, in a new set to which the caller may add its own.
func CommonPieces() text.Set { return maps.Clone(commonWords().pieces) }

// dictionaryPieces takes apart a word such as hwmodel, of which all but the start
// is in the dictionary. It returns nil for any other.
func dictionaryPieces(word string) []string {
	d := commonWords()
	endsInPiece := false // most words fail here, for a tenth of the cost
	for i := 1; i < len(word) && !endsInPiece; i++ {
		endsInPiece = d.pieces[word[i:]]
	}
	if len(word) < minCompound || !endsInPiece || d.has(word) {
		return nil
	}
	pieces := PiecesWithin(word, d.pieces)
	if len(pieces) < 2 || slices.ContainsFunc(pieces[1:], func(p string) bool { return !d.pieces[p] }) {
		return nil
	}
	return pieces
}

// Expand returns the words that an abbreviation is listed for. Failing that, it
// returns the common word that keeps the largest share of its consonants in the
// abbreviation, or nil.
func Expand(short string) []string {
	const (
		minShare        = 0.55
		lastLetterBonus = 0.05 // people tend to keep the last letter
	)
	if long, ok := Abbreviations().Meanings[short]; ok {
		return strings.Fields(long)
	}
	d := commonWords()
	if short == "" || hasVowel(short[len(short)/2:]) || d.has(short) {
		return nil
	}
	var long []string
	best, letters := minShare, LettersOf(short)
	for _, e := range d.byInitial[short[0]] {
		if !letters.Within(e.letters) || Abbreviates(short, e.word) < consonantsStrength {
			continue
		}
		share := float64(countConsonants(short)) / float64(countConsonants(e.word))
		if short[len(short)-1] == e.word[len(e.word)-1] {
			share += lastLetterBonus
		}
		if share > best {
			long, best = []string{e.word}, share
		}
	}
	return long
}

// countConsonants counts a word's first letter and its consonants. A doubled
// consonant counts once.
func countConsonants(word string) (n int) {
	for i := range len(word) {
		if i == 0 || word[i] != word[i-1] && !hasVowel(word[i:i+1]) {
			n++
		}
	}
	return n
}

// How sure each way to abbreviate is. A short form that can be pronounced may be
// a word of its own: car is not career, and cost is not consultant.
const (
	consonantsStrength          = 0.9 // bldg
	prefixStrength              = 0.8 // cust
	shortPrefixStrength         = 0.6 // emp
	prefixAndConsonantsStrength = 0.3 // dept
)

// Abbreviates rates, from 0 to 1, how likely short is to stand for long. People
// shorten a word by cutting its end off (cust), or by keeping its start and then
// only consonants (acct, bldg). Anything else is rated 0.
func Abbreviates(short, long string) float32 {
	if len(short) < minAbbreviation || len(short) >= len(long) || short[0] != long[0] {
		return 0
	}
	start := 1
	for start < len(short) && short[start] == long[start] {
		start++
	}
	switch {
	case start == len(short) && len(short) == minAbbreviation:
		return shortPrefixStrength
	case start == len(short):
		return prefixStrength
	case hasVowel(short[start:]) || !isSubsequence(short[start:], long[start:]):
		return 0
	case hasVowel(short[1:]):
		return prefixAndConsonantsStrength
	}
	return consonantsStrength
}

func hasVowel(s string) bool { return strings.ContainsAny(s, "aeiou") }

func isSubsequence(short, long string) bool {
	for i := 0; i < len(long) && short != ""; i++ {
		if long[i] == short[0] {
			short = short[1:]
		}
	}
	return short == ""
}

// A LetterSet has a bit for each letter of a word. An abbreviation has no letter
// that its word lacks, so comparing sets rules most words out before [Abbreviates].
type LetterSet uint32

// LettersOf returns the letters of a word.
func LettersOf(word string) (set LetterSet) {
	for i := range len(word) {
		set |= 1 << (word[i] % 32)
	}
	return set
}

// Within reports whether other has every letter of s.
func (s LetterSet) Within(other LetterSet) bool { return s&^other == 0 }
