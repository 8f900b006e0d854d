package text

import "strings"

// A Set is a set of words.
type Set map[string]bool

// SetOf returns the words of a list that spaces divide.
func SetOf(words string) Set {
	s := Set{}
	for w := range strings.FieldsSeq(words) {
		s[w] = true
	}
	return s
}

// Has reports whether word is in s.
func (s Set) Has(word string) bool { return s[word] }
