package main

import (
	"hash/crc32"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// A variant makes a catalog harder to search, as real ones often are.
type variant struct {
	name                       string
	noModel, noKeys, oneSchema bool
	respell                    func(name string) string
}

var variants = []variant{
	{name: "as given"},
	{name: "no model", noModel: true},
	{name: "no keys", noKeys: true},
	{name: "one schema", oneSchema: true},
	{name: "abbreviated, no keys", noKeys: true, respell: abbreviator("_")},
	{name: "abbreviated, run together", respell: abbreviator("")},
}

// apply changes the catalog, and returns each table's new name by its old one.
func (v variant) apply(cat *catalog.Catalog) map[string]catalog.Relation {
	label := func(r catalog.Relation) string { return r.Schema + "." + r.Name }
	names := map[string]catalog.Relation{}
	taken := map[catalog.Relation]bool{}
	for _, t := range cat.Tables {
		old := label(t.Relation)
		if v.oneSchema {
			t.Schema = "public"
		}
		if v.respell != nil {
			t.Name = v.respell(t.Name)
		}
		for taken[t.Relation] {
			t.Name += "_"
		}
		names[old], taken[t.Relation] = t.Relation, true
	}
	for _, t := range cat.Tables {
		if v.noKeys {
			t.UniqueKeys, t.ForeignKeys = nil, nil
		}
		for i, k := range t.ForeignKeys {
			t.ForeignKeys[i].Target = names[label(k.Target)]
		}
		if v.respell != nil {
			v.respellColumns(t)
		}
	}
	return names
}

func (v variant) respellColumns(t *catalog.Table) {
	var lists [][]string
	for _, k := range t.UniqueKeys {
		lists = append(lists, k.Columns)
	}
	for _, k := range t.ForeignKeys {
		lists = append(lists, k.Columns, k.TargetColumns)
	}
	for _, list := range lists {
		for i, name := range list {
			list[i] = v.respell(name)
		}
	}
	for _, c := range t.Columns {
		name := v.respell(c.Name)
		for name != c.Name && t.Column(name) != nil {
			name += "_"
		}
		c.Name = name
	}
}

func abbreviator(between string) func(string) string {
	return func(name string) string {
		words := names.Words(name)
		for i, w := range words {
			words[i] = abbreviate(w)
		}
		return strings.Join(words, between)
	}
}

// abbreviate shortens seven in ten words of five letters or more, each always in
// the same way. It knows nothing of the list of abbreviations that search has.
func abbreviate(word string) string {
	if len(word) < 5 {
		return word
	}
	if !strings.HasSuffix(word, "ss") {
		word = strings.TrimSuffix(word, "s")
	}
	letters := []rune(word)
	consonants := slices.DeleteFunc(slices.Clone(letters[1:]), func(r rune) bool { return strings.ContainsRune("aeiou", r) })
	skeleton := slices.Compact(append([]rune{letters[0]}, consonants...))
	first := func(n int, of []rune) string { return string(of[:min(n, len(of))]) }
	switch crc32.ChecksumIEEE([]byte(word)) % 10 {
	case 0, 1, 2:
		return word
	case 3, 4:
		return first(4, letters)
	case 5:
		return first(3, letters)
	case 6, 7, 8:
		return first(5, skeleton)
	}
	return first(2, skeleton) + string(skeleton[len(skeleton)-1])
}
