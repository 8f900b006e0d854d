package names

import "strings"

// IsFieldWord reports whether a lower-case word is one that schemas commonly
// use, in the plural or as a participle too.
func IsFieldWord(word string) bool {
	known := func(w string) bool {
		return commonWords().has(w) || fieldsFile().Words[w] || fieldsFile().Words[Singular(w)]
	}
	for _, ending := range []string{"d", "ed", "led", "ped", "ing"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) > 3 && known(stem) {
			return true
		}
	}
	return known(word)
}

// IsNumberedField reports whether a number after the word tells fields apart, as
// in line1, and is no row's id.
func IsNumberedField(word string) bool { return fieldsFile().Numbered[word] }
