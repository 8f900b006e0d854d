package search

import (
	"slices"
	"strings"
)

// A lexicon finds the words of a corpus that a question's word may mean.
type lexicon struct {
	words  []string
	byStem map[string][]int32
	// joined holds every word with a space after it, and starts says where.
	joined string
	starts []int
}

// A match is a word of the corpus, and how sure it is, from 0 to 1, that a term
// means it.
type match struct {
	word     int32
	strength float32
}

func newLexicon(words []string, _ []phrase) *lexicon {
	l := &lexicon{words: words, byStem: map[string][]int32{}, joined: strings.Join(words, " ")}
	at := 0
	for i, w := range words {
		s := stem(w)
		l.byStem[s] = append(l.byStem[s], int32(i))
		l.starts = append(l.starts, at)
		at += len(w) + 1
	}
	return l
}

// terms returns the matches of each distinct word of the question.
func (l *lexicon) terms(question string) [][]match {
	var terms [][]match
	seen := map[string]bool{}
	for _, w := range keywords(question) {
		s := stem(w)
		if seen[s] {
			continue
		}
		seen[s] = true
		var found []match
		for _, word := range l.byStem[s] {
			found = append(found, match{word, 1})
		}
		s = strings.TrimSuffix(s, "i")
		for at := 0; len(s) >= 4; at += len(s) {
			i := strings.Index(l.joined[at:], s)
			if i < 0 {
				break
			}
			at += i
			word, _ := slices.BinarySearch(l.starts, at+1)
			found = append(found, match{int32(word - 1), 1})
		}
		terms = append(terms, found)
	}
	return terms
}
