package tagger

import (
	"fmt"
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

func TestAnyNumberOfSubjects(t *testing.T) {
	const count = 300
	noun := func(i int) string { return fmt.Sprintf("x%c%cx", 'a'+i/26, 'a'+i%26) }
	var yaml strings.Builder
	yaml.WriteString("subjects:\n")
	for i := range count {
		fmt.Fprintf(&yaml, "  s%d: {words: [%s, every]}\n", i, noun(i))
	}
	v, err := loadVocabulary(fstest.MapFS{"vocabulary/x.yaml": {Data: []byte(yaml.String())}})
	if err != nil {
		t.Fatal(err)
	}
	every, seen := v.read("every").subjects(), noSubjects
	for i := range count {
		one := v.read(noun(i)).subjects()
		if seen.hasAny(one) || every.among(one) != one || !every.hasAll(one) {
			t.Fatalf("the subject of %s is not one of its own", noun(i))
		}
		seen = seen.with(one)
	}
	if seen != every {
		t.Error("the union of all subjects lacks some")
	}
}

func BenchmarkLoadVocabulary(b *testing.B) {
	for b.Loop() {
		if _, err := loadVocabulary(vocabularyFiles); err != nil {
			b.Fatal(err)
		}
	}
}
