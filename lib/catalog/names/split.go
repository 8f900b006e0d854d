package names

import (
	"slices"
	"strings"

	"sb/lib/cli/text"
)

const (
	// minPiece is the length of the shortest piece that is looked up.
	minPiece = 2
	// maxSplit is the length of the longest word that is split, which is that of
	// the longest name in Postgres.
	maxSplit = 63
)

// A Lexicon is the words that a caller knows. It returns how many words a piece
// of a name stands for: 0 if it is unknown, and 2 for "lname", or last name.
type Lexicon func(piece string) int

// LexiconOf knows the words of the lists.
func LexiconOf(lists ...text.Set) Lexicon {
	return func(piece string) int {
		for _, list := range lists {
			if list[piece] {
				return 1
			}
		}
		return 0
	}
}

// Split takes apart a word that is wholly made of known words: "unitsinstock"
// gives units, in and stock. It returns nil for any other word.
//
// Of several ways to split a word, it takes the one with the fewest words, so a
// word that is known itself stays whole. A tie goes to the longer last piece:
// "creditscore" is credit and score, and not credits and core.
func Split(word string, known Lexicon) []string { return split(word, known, false) }

// SplitPartly is like [Split], but allows unknown text around the known words,
// and returns that too: "xxcustname" gives xx, cust and name. In choosing a way
// to split, each unknown letter counts as a word.
func SplitPartly(word string, known Lexicon) []string { return split(word, known, true) }

// PiecesWithin is [SplitPartly] for a large vocabulary, in which most words hold
// some short word by chance. It returns nil unless it finds more than that: one
// piece of four letters, say, or two of three. The word itself is not a piece.
func PiecesWithin(word string, known text.Set) []string {
	const enough = 16 // as a sum of squared lengths
	shorter := func(piece string) int {
		if len(piece) < len(word) && known[piece] {
			return 1
		}
		return 0
	}
	pieces, found := SplitPartly(word, shorter), 0
	for _, piece := range pieces {
		if shorter(piece) > 0 {
			found += len(piece) * len(piece)
		}
	}
	if found < enough {
		return nil
	}
	return pieces
}

// A reading is the best way found to split the start of a word.
type reading struct {
	possible bool
	words    int
	// lastStart is where the last piece starts, and lastKnown whether it is known.
	lastStart int
	lastKnown bool
}

func (r reading) beats(other reading) bool { return !other.possible || r.words < other.words }

// split extends the best reading of each prefix in turn, so it looks up each
// substring once at most.
func split(word string, known Lexicon, allowUnknown bool) []string {
	if len(word) > maxSplit {
		return nil
	}
	var best [maxSplit + 1]reading // best[i] reads word[:i]
	best[0].possible = true
	for start := range len(word) {
		before := best[start]
		if !before.possible {
			continue
		}
		for end := start + minPiece; end <= len(word); end++ {
			words := known(word[start:end])
			if next := (reading{true, before.words + words, start, true}); words > 0 && next.beats(best[end]) {
				best[end] = next
			}
		}
		skip := reading{true, before.words + 1, start, false}
		if !before.lastKnown { // the letter lengthens the unknown text before it
			skip.lastStart = before.lastStart
		}
		if allowUnknown && skip.beats(best[start+1]) {
			best[start+1] = skip
		}
	}
	var pieces []string
	for end := len(word); end > 0 && best[end].possible; end = best[end].lastStart {
		pieces = append(pieces, word[best[end].lastStart:end])
	}
	slices.Reverse(pieces)
	return pieces
}

// CutEnding cuts off a word the first of the endings that it has. If it has
// none, the ending is "".
func CutEnding(word string, endings []string) (rest, ending string) {
	for _, ending := range endings {
		if rest, ok := strings.CutSuffix(word, ending); ok {
			return rest, ending
		}
	}
	return word, ""
}
