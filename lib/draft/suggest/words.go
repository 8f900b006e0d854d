package suggest

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model/defs"
)

// A phrase is the words of a name, in lower case.
type phrase []string

// phraseOf splits a name. Digits stay with their word, as in s3 and Address2.
func phraseOf(name string) phrase {
	var p phrase
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }
	for chunk := range strings.FieldsFuncSeq(norm.NFC.String(name), separates) {
		if lower := strings.ToLower(chunk); lower == chunk {
			p = p.add(lower)
			continue
		}
		for i, w := range catalog.Words(chunk) {
			if i > 0 && !startsWithLetter(w) {
				p[len(p)-1] += w
			} else {
				p = p.add(w)
			}
		}
	}
	return p
}

func (p phrase) add(word string) phrase {
	if parts := unglue(word); parts != nil {
		return append(p, parts...)
	}
	return append(p, word)
}

func startsWithLetter(word string) bool { return strings.IndexFunc(word, unicode.IsLetter) == 0 }

func (p phrase) snake() string  { return strings.Join(p, "_") }
func (p phrase) String() string { return strings.Join(p, " ") }

// glued is the same for order_item, OrderItem and orderitem.
func (p phrase) glued() string { return strings.Join(p, "") }

func (p phrase) first() string { return p[:min(len(p), 1)].glued() }
func (p phrase) last() string  { return p[max(len(p)-1, 0):].glued() }

func (p phrase) has(s text.Set) bool { return slices.ContainsFunc(p, s.Has) }

func (p phrase) without(s text.Set) phrase { return slices.DeleteFunc(slices.Clone(p), s.Has) }

// then appends q, saying only once the words with which p ends and q begins:
// order and order_total give order_total, and sale and sales_amount give sales_amount.
func (p phrase) then(q ...string) phrase {
	for n := min(len(p), len(q)); n > 0; n-- {
		if slices.EqualFunc(p[len(p)-n:], q[:n], func(a, b string) bool { return a == b || a == singular(b) }) {
			return slices.Concat(p[:len(p)-n], q)
		}
	}
	return slices.Concat(p, q)
}

// A namespace holds names in lower case, since lookups and some file systems
// ignore case.
type namespace map[string]bool

func (ns namespace) reserve(name string) { ns[strings.ToLower(name)] = true }

// take claims the first choice that is free, or else the last with a number.
func (ns namespace) take(choices ...string) string {
	for _, name := range choices {
		if name = fit(name, ""); !ns[name] {
			ns.reserve(name)
			return name
		}
	}
	for n := 2; ; n++ {
		if name := fit(choices[len(choices)-1], "_"+strconv.Itoa(n)); !ns[name] {
			ns.reserve(name)
			return name
		}
	}
}

// fit makes a valid name of words joined by _. One that is too long loses its
// middle, since both ends tell it from its neighbours.
func fit(name, suffix string) string {
	if !startsWithLetter(name) {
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

// sentence makes one line of a database comment, and ends it with a full stop.
func sentence(comment string) string {
	s := text.Clip(strings.Join(strings.Fields(comment), " "), maxQuoted)
	if s == "" || strings.TrimRight(s, ".!?…。") != s {
		return s
	}
	return s + "."
}

// spell lists columns for a reader.
func spell(columns []string) string {
	spelled := make([]string, len(columns))
	for i, c := range columns {
		spelled[i] = catalog.Spell(c)
	}
	return enumerate(spelled)
}

// maxListed is the most items that a description names.
const maxListed = 6

// enumerate gives "a, b and c".
func enumerate(items []string) string {
	if len(items) > maxListed {
		items = append(items[:maxListed-1:maxListed-1], strconv.Itoa(len(items)-maxListed+1)+" more")
	}
	if n := len(items) - 1; n > 0 {
		return strings.Join(items[:n], ", ") + " and " + items[n]
	}
	return strings.Join(items, "")
}
