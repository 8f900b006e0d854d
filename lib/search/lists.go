package search

import (
	_ "embed" // for the lists
	"iter"
	"strings"
	"sync"

	"sb/lib/cli/text"
)

var (
	//go:embed abbreviations.txt
	abbreviationList string
	//go:embed synonyms.txt
	synonymList string
	//go:embed words.txt
	wordList string
)

// expansions gives the words that a well-known short form stands for.
var expansions = sync.OnceValue(func() map[string][]string {
	m := map[string][]string{}
	for line := range entries(abbreviationList) {
		long, shorts, _ := strings.Cut(line, ":")
		for short := range strings.FieldsSeq(shorts) {
			m[short] = strings.Fields(long)
		}
	}
	return m
})

// synonyms gives the stems of a group for each of them.
var synonyms = sync.OnceValue(func() map[string][]string {
	m := map[string][]string{}
	for line := range entries(synonymList) {
		group := strings.Fields(line)
		for i, w := range group {
			group[i] = stem(w)
			m[group[i]] = group
		}
	}
	return m
})

// A dictionary holds the listed words.
type dictionary struct {
	words     text.Set
	byInitial [256][]form
	// pieces adds the listed short forms, and what they stand for.
	pieces text.Set
}

func (d *dictionary) has(word string) bool {
	return d.words[word] || d.words[strings.TrimSuffix(word, "s")]
}

var listed = sync.OnceValue(func() *dictionary {
	d := &dictionary{words: text.Set{}, pieces: text.Set{"id": true}}
	for line := range entries(wordList) {
		for w := range strings.FieldsSeq(line) {
			d.words[w], d.pieces[w], d.byInitial[w[0]] = true, true, append(d.byInitial[w[0]], form{text: w, letters: lettersOf(w)})
		}
	}
	for short, long := range expansions() {
		d.pieces[long[0]] = true
		if len(short) >= minPiece {
			d.pieces[short] = true
		}
	}
	return d
})

// entries yields the lines of a list that are not comments.
func entries(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(list) {
			if line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}
