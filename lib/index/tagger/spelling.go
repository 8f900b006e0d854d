package tagger

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sb/lib/catalog"
)

// A phrase is a name, or part of one, in the vocabulary's own words.
type phrase []*word

// blank stands for the last word of a phrase that has none.
var blank = new(word)

func (p phrase) last() *word {
	if len(p) == 0 {
		return blank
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
		set |= w.subjects
	}
	return set
}

func (p phrase) hasPrefix(q phrase) bool { return len(p) >= len(q) && slices.Equal(p[:len(q)], q) }

// A speller turns names into phrases.
type speller struct {
	// known maps each spelling to what it stands for: "dob" to birth date.
	known map[string]phrase
	short map[string]bool
	stems []string
}

func newSpeller(src *source) speller {
	sp := speller{known: map[string]phrase{}, short: map[string]bool{}, stems: src.Spelling.Stems}
	for meaning := range src.Spelling.Synonyms {
		sp.learn(meaning)
	}
	for meaning, spellings := range src.Spelling.Synonyms {
		for _, s := range spellings {
			sp.known[s] = sp.learn(meaning)
		}
	}
	for _, s := range src.Spelling.Short {
		sp.short[s] = true
	}
	for _, s := range slices.Concat(src.Spelling.Short, src.Spelling.Plain) {
		sp.learn(s)
	}
	return sp
}

// learn reads a term of the vocabulary, and adds those of its words that are new.
func (sp speller) learn(s string) (p phrase) {
	for text := range strings.FieldsSeq(s) {
		if sp.lookup(text) == nil {
			sp.known[singular(text)] = phrase{{text: singular(text)}}
		}
		p = append(p, sp.lookup(text)...)
	}
	return p
}

func (sp speller) lookup(text string) phrase {
	if p, ok := sp.known[text]; ok {
		return p
	}
	return sp.known[singular(text)]
}

// singular need only give a word and its plural the same form.
func singular(s string) string {
	switch {
	case len(s) <= 3 || s[len(s)-1] != 's' || strings.HasSuffix(s, "ss") || strings.HasSuffix(s, "sis") || strings.HasSuffix(s, "tus"):
		return s
	case strings.HasSuffix(s, "ies") && !slices.Contains([]string{"cookies", "movies", "selfies"}, s):
		return s[:len(s)-3] + "y"
	case strings.HasSuffix(s, "sses"), strings.HasSuffix(s, "xes"), strings.HasSuffix(s, "ches"), strings.HasSuffix(s, "shes"):
		return s[:len(s)-2]
	}
	return s[:len(s)-1]
}

// read turns a name into a phrase. Digits count only where the vocabulary
// spells a word with them, as in last4.
func (sp speller) read(name string) (p phrase) {
	texts := catalog.Words(unaccent(name))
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

var plainLetters = strings.NewReplacer("ß", "ss", "ø", "o", "ł", "l", "æ", "ae")

func unaccent(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.String(plainLetters.Replace(s)))
}

func (sp speller) readWord(text string) phrase {
	const longest = 63 // bytes in a Postgres identifier
	if p := sp.lookup(text); p != nil || text == "" {
		return p
	}
	if len(text) <= longest {
		if p := sp.split(text); p != nil {
			return p
		}
		// Some schemas begin every name with the same few letters: txcustcity.
		for n := 1; n <= 3 && len(text)-n >= 8; n++ {
			if p := sp.split(text[n:]); len(p) > 1 {
				return p
			}
		}
		for _, stem := range sp.stems {
			if before, after, ok := strings.Cut(text, stem); ok {
				return slices.Concat(sp.readWord(before), sp.split(stem), sp.readWord(strings.TrimPrefix(after, "s")))
			}
		}
	}
	return phrase{{text: singular(text)}}
}

// split reads text as the fewest known words run together, or returns nil.
func (sp speller) split(text string) phrase {
	best := make([]phrase, len(text)+1) // best[i] reads text[:i]
	for end := 2; end <= len(text); end++ {
		for start := range end - 1 {
			piece := text[start:end]
			if start > 0 && best[start] == nil || len(singular(piece)) < 4 && !sp.short[singular(piece)] {
				continue
			}
			if p := sp.lookup(piece); p != nil && (best[end] == nil || len(best[start])+len(p) < len(best[end])) {
				best[end] = slices.Concat(best[start], p)
			}
		}
	}
	return best[len(text)]
}
