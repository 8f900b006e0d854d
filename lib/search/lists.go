package search

import (
	_ "embed" // for the lists
	"iter"
	"strings"
	"sync"
)

var (
	//go:embed abbreviations.txt
	abbreviationList string
	//go:embed synonyms.txt
	synonymList string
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
