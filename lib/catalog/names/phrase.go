package names

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sb/lib/cli/text"
)

// A Phrase is the words of a name, in lower case.
type Phrase []string

// PhraseOf splits a name into words that are fit to show, or to make another
// name of. Unlike [Words], it keeps digits with their word, as in s3 and
// Address2, and takes apart common words that are run together.
func PhraseOf(name string) Phrase {
	p := make(Phrase, 0, strings.Count(name, "_")+1)
	for chunk := range strings.FieldsFuncSeq(norm.NFC.String(name), isSeparator) {
		if strings.ToLower(chunk) == chunk {
			p = p.appendSplit(chunk)
			continue
		}
		for i, w := range Words(chunk) {
			if i > 0 && !StartsWithLetter(w) {
				p[len(p)-1] += w
			} else {
				p = p.appendSplit(w)
			}
		}
	}
	return p
}

// minCompound is the length of the shortest word that is taken to be several.
const minCompound = 6

func (p Phrase) appendSplit(word string) Phrase {
	lists := piecesFile()
	if len(word) >= minCompound && !lists.Common[word] && !lists.NeverSplit[word] {
		if pieces := Split(word, LexiconOf(lists.Common)); pieces != nil {
			return append(p, pieces...)
		}
	}
	return append(p, word)
}

// String joins the words with spaces.
func (p Phrase) String() string { return strings.Join(p, " ") }

// Snake joins the words with underscores.
func (p Phrase) Snake() string { return strings.Join(p, "_") }

// Joined runs the words together, so it is the same for order_item, OrderItem
// and orderitem.
func (p Phrase) Joined() string { return strings.Join(p, "") }

// First returns the first word, or "".
func (p Phrase) First() string {
	if len(p) == 0 {
		return ""
	}
	return p[0]
}

// Last returns the last word, or "".
func (p Phrase) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// Has reports whether any word is in the list.
func (p Phrase) Has(list text.Set) bool { return slices.ContainsFunc(p, list.Has) }

// Without returns a copy that lacks the words of the lists.
func (p Phrase) Without(lists ...text.Set) Phrase {
	return slices.DeleteFunc(slices.Clone(p), func(word string) bool {
		return slices.ContainsFunc(lists, func(list text.Set) bool { return list[word] })
	})
}

// Then returns p followed by q. Words that both end p and begin q come only
// once: order and order_total give order_total, and sale and sales_amount give
// sales_amount.
func (p Phrase) Then(q ...string) Phrase {
	for n := min(len(p), len(q)); n > 0; n-- {
		if slices.EqualFunc(p[len(p)-n:], q[:n], func(a, b string) bool { return a == b || a == Singular(b) }) {
			return slices.Concat(p[:len(p)-n], q)
		}
	}
	return slices.Concat(p, q)
}
