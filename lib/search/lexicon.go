package search

import (
	"slices"
	"strings"

	"sb/lib/catalog/names"
)

// A lexicon finds the words of a corpus that a spelling may mean. Besides the
// words themselves it knows other forms of them: the pieces of a run-together
// word, and what a listed abbreviation stands for.
type lexicon struct {
	byStem    map[string][]match
	singulars []string // by word
	byInitial [256][]form
	// acronyms gives the words of a name for their initials.
	acronyms map[string][]int32
	// joined has every word with a space after it. starts says where each
	// begins, and where the last ends.
	joined string
	starts []int
}

// A match leads to a word of the corpus.
type match struct {
	word int32
	// strength is how sure it is that the word is meant, and share is how much
	// of the word is matched. Both are at most 1.
	strength, share float32
}

// A form is a spelling that may be a short form of something.
type form struct {
	text    string
	letters names.LetterSet
	match
}

// minPiece is the length of the shortest word of a corpus that counts as part of
// a run-together one.
const minPiece = 3

func newLexicon(words []string, phrases []phrase) *lexicon {
	l := &lexicon{byStem: map[string][]match{}, acronyms: map[string][]int32{}, joined: strings.Join(words, " "), starts: []int{0}}
	// Run-together names are made of listed words, and of those that the corpus has on their own.
	pieces := names.CommonPieces()
	for _, w := range words {
		pieces[w] = pieces[w] || len(w) >= minPiece
	}
	for i, w := range words {
		l.starts = append(l.starts, l.starts[i]+len(w)+1)
		l.singulars = append(l.singulars, names.Singular(w))
		l.addForm(w, match{int32(i), 1, 1})
		for _, piece := range names.PiecesWithin(w, pieces) {
			if len(piece) > 1 {
				l.addForm(piece, match{int32(i), pieceStrength, float32(len(piece)) / float32(len(w))})
			}
		}
	}
	for _, p := range phrases {
		if n := len(p.words); n >= minAcronym && n <= maxAcronym {
			initials := make([]byte, n)
			for i, word := range p.words {
				initials[i] = words[word][0]
			}
			l.acronyms[string(initials)] = p.words
		}
	}
	return l
}

func (l *lexicon) addForm(text string, m match) {
	s := stem(text)
	l.byStem[s] = append(l.byStem[s], m)
	if len(text) > 3 && text == s+"s" {
		text = s
	}
	l.byInitial[text[0]] = append(l.byInitial[text[0]], form{text, names.LettersOf(text), m})
	expansion := names.Expand(text)
	for _, long := range expansion {
		s := stem(long)
		l.byStem[s] = append(l.byStem[s], match{m.word, m.strength * listedStrength, m.share / float32(len(expansion))})
	}
}

// containing returns the words that have s inside them.
func (l *lexicon) containing(s string) []match {
	var found []match
	for at := 0; len(s) >= minSubstring; at += len(s) {
		i := strings.Index(l.joined[at:], s)
		if i < 0 {
			break
		}
		at += i
		next, _ := slices.BinarySearch(l.starts, at+1)
		length := l.starts[next] - l.starts[next-1] - 1
		found = append(found, match{int32(next - 1), 1, float32(len(s)) / float32(length)})
	}
	return found
}
