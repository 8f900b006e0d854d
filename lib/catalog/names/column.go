package names

import (
	"slices"
	"strings"
)

// KeyStem returns a column's words without the one that makes it a key:
// billing_address, from billing_address_id or id_billing_address. It returns all
// the words of a name that is no key's.
func KeyStem(column string) Phrase {
	stem, _ := PhraseOf(column).CutKeyWord()
	return stem
}

// IsKey reports whether a column is named as keys are.
func IsKey(column string) bool {
	_, found := PhraseOf(column).CutKeyWord()
	return found
}

// CutKeyWord is [KeyStem] for a name that is split already. It also reports
// whether it found a word to cut.
func (p Phrase) CutKeyWord() (stem Phrase, found bool) {
	const minStem = 4 // or "paid" and "valid" would be keys
	keys := Keys()
	rest, endsInID := strings.CutSuffix(p.Last(), "id")
	switch {
	case keys.LastWords[p.Last()]:
		return slices.Clip(p[:len(p)-1]), true
	case keys.FirstWords[p.First()]:
		return p[1:], true
	case endsInID && len(rest) >= minStem && !keys.NotKeys[p.Last()]:
		return append(slices.Clone(p[:len(p)-1]), rest), true
	}
	return p, false
}

// TimePhrase is [PhraseOf] for the name of a date or a time. It also parts a word
// for the time from any word before it, as in birthdate and createdat.
func TimePhrase(column string) Phrase {
	const minRest = 3
	p, times := PhraseOf(column), Times()
	last := p.Last()
	rest, ending := CutEnding(last, times.JoinedEndings)
	fits := len(rest) >= minRest
	if ending == "" {
		rest, ending = CutEnding(last, times.JoinedPrepositions)
		verb, isParticiple := strings.CutSuffix(rest, "ed")
		fits = isParticiple && len(verb) >= minRest
	}
	if ending == "" || !fits || times.Generic[last] || IsUpkeep(last) {
		return p
	}
	return append(p[:len(p)-1], rest, ending)
}

// IsUpkeep reports whether a time's name says that it records when a row was
// last changed or copied, and not when anything happened.
func IsUpkeep(column string) bool {
	times := Times()
	known := LexiconOf(times.Upkeep, times.UpkeepAffixes)
	return slices.ContainsFunc(Words(column), func(word string) bool { return Phrase(Split(word, known)).Has(times.Upkeep) })
}

// IsActor reports whether a column is named for someone who acts on a row, and
// whom the row is not about: approved_by, doctor_id.
func IsActor(column string) bool { return Phrase(Words(column)).Has(Keys().Actors) }

// IsQuantity reports whether a word names some kind of quantity: tax, qty, age.
func IsQuantity(word string) bool {
	q := Quantities()
	return LexiconOf(q.Amounts, q.Measurements, q.Counts, q.Prices, q.Rates, q.Balances)(word) > 0
}
