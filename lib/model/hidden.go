package model

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// This file keeps the names that are hidden from a role out of the prose that it is shown.

// hiddenNames holds names in lower case: those of one word, and the rest.
type hiddenNames struct {
	words   map[string]bool
	phrases []string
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
	known := map[string]bool{}
	for _, name := range slices.Concat(m.names()) {
		known[strings.ToLower(name)] = true
	}
	hidden := hiddenNames{words: map[string]bool{}}
	all, _ := m.whole.names()
	for _, name := range all {
		switch name = strings.ToLower(name); {
		case known[name]:
		case strings.ContainsFunc(name, endsWord):
			hidden.phrases = append(hidden.phrases, name)
		default:
			hidden.words[name] = true
		}
	}
	return hidden
}

func endsWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// NamesHidden reports whether a text names a table or a definition that is hidden from the model's
// role. Never ask it of what an agent wrote, or the outcome would tell which names exist.
func (m *Model) NamesHidden(text string) bool {
	if m.role == nil {
		return false
	}
	text = strings.ToLower(text)
	return slices.ContainsFunc(strings.FieldsFunc(text, endsWord), func(word string) bool { return m.hiddenNames.words[word] }) ||
		slices.ContainsFunc(m.hiddenNames.phrases, func(name string) bool { return strings.Contains(text, name) })
}

var sentence = regexp.MustCompile(`(?s).+?([.!?]\s+|$)`)

// WithoutHidden returns a comment or a description, less the sentences that name what is hidden.
func (m *Model) WithoutHidden(prose string) string {
	if !m.NamesHidden(prose) {
		return prose
	}
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(sentence.FindAllString(prose, -1), m.NamesHidden), ""))
}
