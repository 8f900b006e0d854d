package model

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sb/lib/catalog/names"
)

// This file keeps the names that are hidden from a role out of the prose that it is shown.

// hiddenNames finds a name in any form: service_bill is also ServiceBill, "service bills" and Service-Bill.
type hiddenNames struct {
	// isHidden holds the spellings of the hidden names, and those of the role's own as false.
	isHidden map[string]bool
	// mostBytes is the length of the longest.
	mostBytes int
	// unspaced holds the hidden names that no space or sign sets off in a text.
	unspaced []string
}

// wordsOf returns the words of a text in lower case, as written and in the singular.
func wordsOf(text string) (written, singular []string) {
	written = names.Words(names.Unaccent(text))
	for _, word := range written {
		singular = append(singular, names.Singular(word))
	}
	return written, singular
}

// names returns those of the tables and the definitions, and those of the tables' columns.
func (m *Model) names() (objects, columns []string) {
	objects = slices.Concat(m.Entities.Names, m.Joins.Names, m.Reverses.Names, m.Metrics.Names)
	for _, t := range m.Catalog.Tables {
		objects = append(objects, t.Name)
		for _, left := range t.LeftOut {
			if m.role == nil {
				objects = append(objects, left.Name)
			}
		}
		for _, c := range t.Columns {
			columns = append(columns, c.Name)
		}
	}
	for _, e := range m.Entities.All {
		for _, c := range e.Columns {
			if c.IsComputed() {
				objects = append(objects, c.Def.Name)
			}
		}
	}
	return objects, columns
}

func (m *Model) findHiddenNames() hiddenNames {
	h := hiddenNames{isHidden: map[string]bool{}}
	asWritten := map[string]bool{}
	note := func(name string, isHidden bool) {
		written, singular := wordsOf(name)
		spelling := strings.Join(written, "")
		asWritten[spelling], h.isHidden[strings.Join(singular, "")] = isHidden, isHidden
		h.mostBytes = max(h.mostBytes, len(spelling), len(strings.Join(singular, "")))
	}
	own := map[string]bool{}
	for _, name := range slices.Concat(m.names()) {
		own[name] = true
	}
	all, _ := m.whole.names()
	for _, name := range all {
		if own[name] {
			continue
		}
		note(name, true)
		if len(names.Words(name)) == 0 || strings.ContainsFunc(name, isUnspaced) {
			h.unspaced = append(h.unspaced, strings.ToLower(name))
		}
	}
	for name := range own {
		note(name, false)
	}
	maps.Copy(h.isHidden, asWritten) // so a column called plan does not give away the table plans
	return h
}

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// areIn passes over a hidden name within a longer one of the role's own, such as invoice in invoice_id.
func (h hiddenNames) areIn(text string) bool {
	written, singular := wordsOf(text)
	ownUntil := 0
	for start := range written {
		end, isHidden := h.longestAt(written[start:], singular[start:])
		if isHidden && start+end > ownUntil {
			return true
		}
		ownUntil = max(ownUntil, start+end)
	}
	text = strings.ToLower(text)
	return slices.ContainsFunc(h.unspaced, func(name string) bool { return strings.Contains(text, name) })
}

// longestAt returns the length in words of the longest name with which some words begin.
func (h hiddenNames) longestAt(written, singular []string) (words int, isHidden bool) {
	var asWritten, asSingular string
	for i := 0; i < len(written) && len(asSingular) < h.mostBytes; i++ {
		asWritten, asSingular = asWritten+written[i], asSingular+singular[i]
		for _, spelling := range []string{asSingular, asWritten} {
			if hidden, isName := h.isHidden[spelling]; isName {
				words, isHidden = i+1, hidden
			}
		}
	}
	return words, isHidden
}

// NamesHidden reports whether a text names a table or a definition that is hidden from the model's
// role. Never ask it of what an agent wrote, or the outcome would tell which names exist.
func (m *Model) NamesHidden(text string) bool {
	return m.role != nil && m.hiddenNames.areIn(text)
}

var sentence = regexp.MustCompile(`(?s).+?([.!?]\s+|$)`)

// WithoutHidden returns a comment or a description, less the sentences that name what is hidden.
func (m *Model) WithoutHidden(prose string) string {
	if !m.NamesHidden(prose) {
		return prose
	}
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(sentence.FindAllString(prose, -1), m.NamesHidden), ""))
}
