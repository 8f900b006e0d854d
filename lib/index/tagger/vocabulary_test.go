package tagger

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestSlipsInTheVocabularyAreNamed(t *testing.T) {
	for rule, want := range map[string]string{
		`{what: x, tag: pii contcat}`:       `unknown category "contcat"`,
		`{what: x, tag: pii, of: [persn]}`:  `"persn" is not defined`,
		`{what: x, tag: pii, word: [x]}`:    "field word not found",
		`{what: x, tag: pii, ends: [$nom]}`: `"$nom" is not defined`,
		`{what: x}`:                         `needs a "what" and a "tag"`,
	} {
		_, err := loadVocabulary(fstest.MapFS{"vocabulary/x.yaml": {Data: []byte("rules: [" + rule + "]")}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", rule, err, want)
		}
	}
}

func BenchmarkLoadVocabulary(b *testing.B) {
	for b.Loop() {
		if _, err := loadVocabulary(vocabularyFiles); err != nil {
			b.Fatal(err)
		}
	}
}
