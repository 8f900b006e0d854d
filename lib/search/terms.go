package search

import (
	"cmp"
	"slices"
	"strings"

	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// How sure it is that a word is meant, when it is not spelled the same.
const (
	derivedStrength   = 0.8 // the same stem: enrolled, enrollment
	listedStrength    = 0.9
	pieceStrength     = 0.9 // one of the words that a run-together one is made of
	substringStrength = 0.7
	acronymStrength   = 0.7
	synonymStrength   = 0.5
	// guessDiscount discounts a guess at a word that the corpus also spells in full.
	guessDiscount = 0.85
)

const (
	minSubstring           = 4
	minAcronym, maxAcronym = 3, 5
	// maxQuestion is how many characters of a question count.
	maxQuestion = 2000
)

// A term is what one word of a question may mean. It has each word of the
// corpus once at most.
type term []match

// add adds matches that hold with the given strength.
func (t *term) add(strength float32, matches ...match) {
	for _, m := range matches {
		m.strength *= strength
		*t = append(*t, m)
	}
}

// terms returns a term for each distinct keyword of the question.
func (l *lexicon) terms(question string) []term {
	words := splitText(text.Clip(question, maxQuestion))
	var terms []term
	var stems numbering
	termOf := make([]int32, len(words)) // or -1
	for i, w := range words {
		termOf[i] = -1
		if isKeyword(w) {
			s := stem(w)
			termOf[i] = stems.number(s)
			if int(termOf[i]) == len(terms) {
				terms = append(terms, l.lookUp(w, s))
			}
		}
	}
	addTo := func(numbers []int32, strength float32, matches []match) {
		for _, n := range numbers {
			if n >= 0 {
				terms[n].add(strength, matches...)
			}
		}
	}
	for i, w := range words {
		if i > 0 { // check in, checkin
			addTo(termOf[i-1:i+1], pieceStrength, l.byStem[words[i-1]+strings.TrimSuffix(w, "s")])
		}
		var initials []byte // net promoter score, nps
		for j := i; j < min(i+maxAcronym, len(words)) && (termOf[j] >= 0 || j > i && words[j] == "of"); j++ {
			initials = append(initials, words[j][0])
			if len(initials) >= minAcronym {
				addTo(termOf[i:j+1], acronymStrength, l.byStem[string(initials)])
			}
		}
	}
	for i, t := range terms {
		terms[i] = t.strongestMatches()
	}
	return terms
}

// strongestMatches keeps the strongest match of each word.
func (t term) strongestMatches() term {
	slices.SortFunc(t, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.word, b.word), cmp.Compare(b.strength, a.strength), cmp.Compare(b.share, a.share))
	})
	return slices.CompactFunc(t, func(a, b match) bool { return a.word == b.word })
}

// lookUp finds a word as it is, inside other words, and shortened.
func (l *lexicon) lookUp(word, wordStem string) term {
	t := term(slices.Clone(l.byStem[wordStem]))
	for i, m := range t {
		if m.strength == 1 && l.singulars[m.word] != names.Singular(word) {
			t[i].strength = derivedStrength
		}
	}
	if isNumber(word) {
		return t
	}
	guess := float32(1)
	if len(t) > 0 {
		guess = guessDiscount
	}
	for long := range strings.FieldsSeq(names.Abbreviations().Meanings[word]) {
		t.add(listedStrength, l.byStem[stem(long)]...)
	}
	t.add(substringStrength, l.containing(strings.TrimSuffix(wordStem, "i"))...) // the stem of salary is salari
	if len(t) == 0 {
		t = l.spelledOut(word)
	}
	for _, other := range synonyms()[wordStem] {
		t.add(synonymStrength, l.byStem[other]...)
	}
	letters := names.LettersOf(word)
	for _, f := range l.byInitial[word[0]] {
		if f.letters.Within(letters) {
			if strength := names.Abbreviates(f.text, word); strength > 0 {
				t.add(guess*strength, f.match)
			}
		}
	}
	return t
}

// spelledOut finds what the question shortens or runs together, and the corpus
// does not.
func (l *lexicon) spelledOut(word string) term {
	var t term
	letters := names.LettersOf(word)
	for _, f := range l.byInitial[word[0]] {
		if letters.Within(f.letters) {
			if strength := names.Abbreviates(word, f.text); strength > 0 {
				t.add(strength, f.match)
			}
		}
	}
	for _, w := range l.acronyms[word] {
		t.add(acronymStrength, match{w, 1, 1})
	}
	for cut := minPiece; cut <= len(word)-minPiece; cut++ {
		if head := l.byStem[word[:cut]]; head != nil {
			if tail := l.byStem[stem(word[cut:])]; tail != nil {
				t.add(substringStrength, slices.Concat(head, tail)...)
			}
		}
	}
	return t
}
