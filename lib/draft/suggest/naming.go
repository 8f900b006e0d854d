package suggest

import (
	"slices"
	"strconv"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
)

// A namespace holds names in lower case, since lookups and some file systems
// ignore case.
type namespace map[string]bool

func (ns namespace) reserve(name string) { ns[strings.ToLower(name)] = true }

// take claims the first choice that is free, or else the last with a number.
func (ns namespace) take(choices ...string) string {
	for _, name := range choices {
		name = makeValidName(name, "")
		if !ns[name] {
			ns.reserve(name)
			return name
		}
	}
	for n := 2; ; n++ {
		if name := makeValidName(choices[len(choices)-1], "_"+strconv.Itoa(n)); !ns[name] {
			ns.reserve(name)
			return name
		}
	}
}

// makeValidName makes a valid name of words joined by _. One that is too long loses its
// middle, since both ends tell it from its neighbours.
func makeValidName(name, suffix string) string {
	if !names.StartsWithLetter(name) {
		name = "_" + name
	}
	for len(name)+len(suffix) > defs.MaxNameBytes {
		if words := strings.Split(name, "_"); len(words) > 3 {
			name = strings.Join(slices.Delete(words, len(words)/2-1, len(words)/2), "_")
		} else {
			name = strings.ToValidUTF8(name[:defs.MaxNameBytes-len(suffix)], "")
		}
	}
	return name + suffix
}

// joinPresent joins the parts that are not empty.
func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

// maxQuoted is the most characters of a database comment that a description takes.
const maxQuoted = 600

// asSentence makes one line of a database comment, and ends it with a full stop.
func asSentence(comment string) string {
	s := text.Clip(strings.Join(strings.Fields(comment), " "), maxQuoted)
	if s == "" || strings.TrimRight(s, ".!?…。") != s {
		return s
	}
	return s + "."
}

// listColumns lists columns for a reader.
func listColumns(columns []string) string {
	spelled := make([]string, len(columns))
	for i, c := range columns {
		spelled[i] = catalog.Spell(c)
	}
	return listInProse(spelled)
}

// maxListed is the most items that a description names.
const maxListed = 6

// listInProse gives "a, b and c".
func listInProse(items []string) string {
	if len(items) > maxListed {
		items = append(items[:maxListed-1:maxListed-1], strconv.Itoa(len(items)-maxListed+1)+" more")
	}
	if n := len(items) - 1; n > 0 {
		return strings.Join(items[:n], ", ") + " and " + items[n]
	}
	return strings.Join(items, "")
}
