package search

import "math"

const (
	// poolSize is how many candidates may change places. It does not depend on
	// the limit, so that a longer list begins with the shorter one.
	poolSize = 64
	// redundantShare is what is left of the rank of a document that matches
	// nothing better than those before it do, and namedNovelty how new a
	// document counts, at least, when the question has its whole title.
	redundantShare = 0.35
	namedNovelty   = 0.5
)

// diversify picks from candidates, which are in order, one at a time, and marks
// down those that repeat the evidence for the earlier picks. A question about
// four tables then gets all four, and not every variant of the first.
func diversify(candidates []candidate, words *evidence, limit int) []candidate {
	pool, rest := candidates[:min(len(candidates), poolSize)], candidates[min(len(candidates), poolSize):]
	explained := make([]float32, words.terms)
	var picks []candidate
	for len(picks) < limit && len(pool) > 0 {
		at, best := 0, candidate{}
		for i, c := range pool {
			if c.rank <= best.rank {
				break
			}
			c.rank *= redundantShare + (1-redundantShare)*words.novelty(c.doc, explained)
			if c.rank > best.rank {
				at, best = i, c
			}
		}
		for t, score := range words.termScores(best.doc) {
			explained[t] = max(explained[t], score)
		}
		picks, pool = append(picks, best), append(pool[:at], pool[at+1:]...)
	}
	for _, c := range rest {
		picks = append(picks, candidate{c.doc, c.rank * redundantShare})
	}
	return picks
}

// novelty rates, from 0 to 1, how much of a document's keyword score goes
// beyond what is explained of each term. A little counts for much.
func (e *evidence) novelty(doc int, explained []float32) float32 {
	var fresh float32
	for t, score := range e.termScores(doc) {
		if score > explained[t] {
			fresh += score - explained[t]
		}
	}
	share := fresh / max(e.scores[doc], 1e-9)
	return max(float32(math.Sqrt(float64(min(share, 1)))), namedNovelty*e.named[doc])
}
