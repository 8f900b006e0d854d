package tagger

import (
	"slices"
	"strings"

	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// A phrase is a name, or part of one, in the vocabulary's own words.
type phrase []*word

// noWord stands for the last word of a phrase that has none.
var noWord = new(word)

func (p phrase) last() *word {
	if len(p) == 0 {
		return noWord
	}
	return p[len(p)-1]
}

// any reports whether a word of the phrase plays one of the roles.
func (p phrase) any(r role) bool {
	return slices.ContainsFunc(p, func(w *word) bool { return w.role&r != 0 })
}

// trim drops the last words for as long as they play one of the roles.
func (p phrase) trim(r role) phrase {
	for p.last().role&r != 0 {
		p = p[:len(p)-1]
	}
	return p
}

func (p phrase) subjects() (set subjects) {
	for _, w := range p {
		set = set.with(w.subjects)
	}
	return set
}

// has reports whether a word of the phrase is in one of the subjects.
func (p phrase) has(s subjects) bool {
	return slices.ContainsFunc(p, func(w *word) bool { return w.is(s) })
}

func (p phrase) String() string {
	texts := make([]string, len(p))
	for i, w := range p {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

func (p phrase) hasPrefix(q phrase) bool { return len(p) >= len(q) && slices.Equal(p[:len(q)], q) }

// A speller turns names into phrases.
type speller struct {
	// known maps each spelling to what it stands for: "dob" to birth date.
	known map[string]phrase
	// short and stems are the lists of those names in spelling.yaml.
	short, stems text.Set
	endings      []ending
}

// An ending gives a subject to the words that no list has: a "cardiologist" is a person.
type ending struct {
	text     string
	subjects subjects
}

func newSpeller(src *source) speller {
	sp := speller{known: map[string]phrase{}, short: text.Set{}, stems: text.Set{}}
	for meaning := range src.Spelling.Synonyms {
		sp.define(meaning)
	}
	for meaning, spellings := range src.Spelling.Synonyms {
		for _, s := range spellings {
			sp.known[s] = sp.define(meaning)
		}
	}
	for _, s := range src.Spelling.Short {
		sp.short[s] = true
	}
	for _, s := range src.Spelling.Stems {
		sp.stems[s] = true
	}
	for _, s := range slices.Concat(src.Spelling.Short, src.Spelling.Plain) {
		sp.define(s)
	}
	return sp
}

// define reads a term of the vocabulary, and adds those of its words that are new.
func (sp speller) define(s string) (p phrase) {
	for text := range strings.FieldsSeq(s) {
		if singular := names.Singular(text); !sp.knows(text) && !sp.knows(singular) {
			sp.known[singular] = phrase{{text: singular}}
		}
		p = append(p, sp.lookup(text)...)
	}
	return p
}

func (sp speller) knows(text string) bool { return sp.known[text] != nil }

// singular also finds the singulars of the vocabulary that no rule gives: imei, for imeis.
func (sp speller) singular(text string) string { return names.SingularAmong(text, sp.knows, "s") }

// lookup returns what a word or its singular stands for, or nil.
func (sp speller) lookup(text string) phrase {
	if p, ok := sp.known[text]; ok {
		return p
	}
	return sp.known[sp.singular(text)]
}

// read turns a name into a phrase. Digits count only where the vocabulary
// spells a word with them, as in last4.
func (sp speller) read(name string) (p phrase) {
	texts := names.Words(names.Unaccent(name))
	for i := 0; i < len(texts); i++ {
		isNumber := func(i int) bool { return texts[i][0] <= '9' }
		if i+1 < len(texts) && isNumber(i) != isNumber(i+1) {
			if both, ok := sp.known[texts[i]+texts[i+1]]; ok {
				p = append(p, both...)
				i++
				continue
			}
		}
		if !isNumber(i) {
			p = append(p, sp.readWord(texts[i])...)
		}
	}
	return p
}

// readWord looks a word up, and failing that tries to take it apart.
func (sp speller) readWord(text string) phrase {
	if p := sp.lookup(text); p != nil {
		return p
	}
	if p := sp.readPieces(text); p != nil {
		return p
	}
	// Some schemas begin every name with the same few letters: txcustcity.
	const longestPrefix, shortestRest = 3, 8
	for n := 1; n <= longestPrefix && len(text)-n >= shortestRest; n++ {
		if p := sp.readPieces(text[n:]); len(p) > 1 {
			return p
		}
	}
	if p := sp.readAroundStems(text); p != nil {
		return p
	}
	// A word may have lost its vowels: slry, pnsn.
	const shortestSkeleton = 4
	if len(text) >= shortestSkeleton && !strings.ContainsAny(text[1:], "aeiou") {
		if long := names.Expand(text); len(long) == 1 && sp.lookup(long[0]) != nil {
			return sp.lookup(long[0])
		}
	}
	unknown := &word{text: names.Singular(text)}
	for _, e := range sp.endings {
		if len(unknown.text) > len(e.text) && strings.HasSuffix(unknown.text, e.text) {
			unknown.subjects = unknown.subjects.with(e.subjects)
		}
	}
	return phrase{unknown}
}

// readPieces reads text as known words run together, or returns nil.
func (sp speller) readPieces(text string) (p phrase) {
	for _, piece := range names.Split(text, sp.wordsInPiece) {
		p = append(p, sp.lookup(piece)...)
	}
	return p
}

// wordsInPiece is the [names.Lexicon] of the words that may be part of a longer one.
func (sp speller) wordsInPiece(text string) int {
	const shortest = 4
	p := sp.lookup(text)
	if p == nil {
		return 0
	}
	if singular := sp.singular(text); len(singular) < shortest && !sp.short[singular] {
		return 0
	}
	return len(p)
}

// readAroundStems cuts the stems out of text, and reads what is left around
// them. It returns nil if text has none.
func (sp speller) readAroundStems(text string) (p phrase) {
	pieces := names.SplitPartly(text, names.LexiconOf(sp.stems))
	if !slices.ContainsFunc(pieces, sp.stems.Has) {
		return nil
	}
	for i, piece := range pieces {
		switch {
		case sp.stems[piece]:
			p = append(p, sp.readPieces(piece)...)
		case i == 0:
			p = sp.readWord(piece)
		case piece != "s": // which makes the stem before it a plural
			p = append(p, sp.readWord(strings.TrimPrefix(piece, "s"))...)
		}
	}
	return p
}
