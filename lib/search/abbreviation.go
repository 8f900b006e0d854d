package search

import "strings"

// spellOut replaces, in place, the short forms that have one likely meaning.
// Two letters have too many.
func spellOut(words []string) []string {
	for i, w := range words {
		if long := expansions()[w]; len(w) > 2 && long != nil {
			words[i] = strings.Join(long, " ")
		}
	}
	return words
}

// How sure each rule is. A short form that can be pronounced may be a word of
// its own: car and career, cost and consultant.
const (
	skeletonStrength    = 0.9 // bldg
	prefixStrength      = 0.8 // cust
	shortPrefixStrength = 0.6 // emp
	squeezedStrength    = 0.3 // dept
)

// abbreviates rates short as a short form of long, by the ways in which people
// shorten words: they cut the end off (cust), or they keep the start and then
// only consonants (acct, bldg). It returns 0 for anything else.
func abbreviates(short, long string) float32 {
	if len(short) < 3 || len(short) >= len(long) || short[0] != long[0] {
		return 0
	}
	start := 1
	for start < len(short) && short[start] == long[start] {
		start++
	}
	switch {
	case start == len(short) && len(short) == 3:
		return shortPrefixStrength
	case start == len(short):
		return prefixStrength
	case hasVowel(short[start:]) || !isSubsequence(short[start:], long[start:]):
		return 0
	case hasVowel(short[1:]):
		return squeezedStrength
	}
	return skeletonStrength
}

func hasVowel(s string) bool { return strings.ContainsAny(s, "aeiou") }

func isSubsequence(short, long string) bool {
	for i := 0; i < len(long) && short != ""; i++ {
		if long[i] == short[0] {
			short = short[1:]
		}
	}
	return short == ""
}

const (
	minPiece    = 3
	maxCompound = 40
	// minSegmentScore asks for more than one short piece, which most words have.
	minSegmentScore = 16
)

// piecesOf returns what run-together names may be made of: the words that a
// corpus has on their own, and those on the list.
func piecesOf(words []string) map[string]bool {
	pieces := map[string]bool{"id": true}
	add := func(words ...string) {
		for _, w := range words {
			if len(w) >= minPiece {
				pieces[w] = true
			}
		}
	}
	add(words...)
	for short, long := range expansions() {
		add(short, long[0])
	}
	return pieces
}

// segment takes a run-together name apart: "xxcustname" gives xx, cust and
// name. It favours long pieces, and keeps what lies between them. It returns
// nil if it finds too little.
func segment(word string, known map[string]bool) []string {
	if len(word) > maxCompound {
		return nil
	}
	// best[i] is the best reading of word[i:]. If that begins with a piece, end
	// is where the piece ends.
	var best [maxCompound + 1]struct{ score, end int }
	for i := len(word) - 1; i >= 0; i-- {
		best[i].score = best[i+1].score
		for end := i + 2; end <= len(word) && end-i < len(word); end++ {
			if score := (end-i)*(end-i) + best[end].score; score > best[i].score && known[word[i:end]] {
				best[i].score, best[i].end = score, end
			}
		}
	}
	if best[0].score < minSegmentScore {
		return nil
	}
	var pieces []string
	for i := 0; i < len(word); {
		end := best[i].end
		if end == 0 {
			for end = i + 1; end < len(word) && best[end].end == 0; {
				end++
			}
		}
		pieces, i = append(pieces, word[i:end]), end
	}
	return pieces
}
