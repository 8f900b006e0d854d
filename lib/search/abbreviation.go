package search

import (
	"slices"
	"strings"
)

// spellOut replaces the short forms that have one likely meaning, and takes
// apart what is run together. Two letters have too many meanings.
func spellOut(words []string) []string {
	var spelled []string
	for _, w := range words {
		if long := expand(w); len(w) > 2 && long != nil {
			spelled = append(spelled, long...)
		} else if pieces := listedPieces(w); pieces != nil {
			spelled = append(spelled, spellOut(pieces)...)
		} else {
			spelled = append(spelled, w)
		}
	}
	return spelled
}

// expand returns the words that a short form is listed for, or else the listed
// word of whose consonants it has the largest share, or nil.
func expand(short string) (long []string) {
	d := listed()
	if long = expansions()[short]; long != nil || short == "" || hasVowel(short[len(short)/2:]) || d.has(short) {
		return long
	}
	best, letters := 0.55, lettersOf(short) // the least share that counts
	for _, f := range d.byInitial[short[0]] {
		w := f.text
		if !letters.within(f.letters) || abbreviates(short, w) < skeletonStrength {
			continue
		}
		share := float64(consonants(short)) / float64(consonants(w))
		if short[len(short)-1] == w[len(w)-1] { // people tend to keep the last letter
			share += 0.05
		}
		if share > best {
			long, best = []string{w}, share
		}
	}
	return long
}

// consonants counts a word's first letter and its consonants, a doubled one once.
func consonants(word string) (n int) {
	for i := range len(word) {
		if i == 0 || word[i] != word[i-1] && !hasVowel(word[i:i+1]) {
			n++
		}
	}
	return n
}

// listedPieces takes apart a name such as hwmodel, of which all but the start is listed.
func listedPieces(word string) []string {
	d := listed()
	endsListed := false // most words fail here, for a tenth of the cost
	for i := 1; i < len(word) && !endsListed; i++ {
		endsListed = d.pieces[word[i:]]
	}
	if len(word) < 2*minPiece || !endsListed || d.has(word) {
		return nil
	}
	pieces := segment(word, d.pieces.Has)
	if len(pieces) < 2 || slices.ContainsFunc(pieces[1:], func(p string) bool { return !d.pieces[p] }) {
		return nil
	}
	return pieces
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

// segment takes a run-together name apart: "xxcustname" gives xx, cust and
// name. It favours long pieces, and keeps what lies between them. It returns
// nil if it finds too little.
func segment(word string, known func(string) bool) []string {
	if len(word) > maxCompound {
		return nil
	}
	// best[i] is the best reading of word[i:]. If that begins with a piece, end
	// is where the piece ends.
	var best [maxCompound + 1]struct{ score, end int }
	for i := len(word) - 1; i >= 0; i-- {
		best[i].score = best[i+1].score
		for end := i + 2; end <= len(word) && end-i < len(word); end++ {
			if score := (end-i)*(end-i) + best[end].score; score > best[i].score && known(word[i:end]) {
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
