package search

import (
	"cmp"
	"math"
	"slices"

	"sb/lib/catalog/names"
	"sb/lib/cli/text"
)

// What each kind of evidence adds, at most, to a document's cosine.
const (
	keywordShare = 0.65
	// namedShare is for a title of which the question has every word, and
	// centralShare for one that also has many joins. Together they lift users
	// above user_badges and user_visits, which BM25 cannot tell apart.
	namedShare   = 0.05
	centralShare = 0.3
	popularShare = 0.05
	// tableShare puts a table before the views that repeat it.
	tableShare = 0.1
	// copyCost puts a table before its backups and staging tables.
	copyCost = 0.3
	// areaShare is how much of the best score in its area a document gains.
	areaShare = 0.75
)

const (
	// temperature is the gap in score that makes a document e times less likely.
	temperature = 0.3
	// minConfidence is the least at which anything is returned.
	minConfidence = 0.05
)

func (c *corpus) search(question string, vector []float32, limit int) Result {
	if len(c.docs) == 0 || limit <= 0 {
		return Result{}
	}
	words := c.keywordEvidence(question)
	scores, compared := c.vectors.cosines(vector)
	result := Result{Confidence: confidence(words.known, float64(slices.Max(scores)), compared)}
	if result.Confidence < minConfidence {
		return result
	}
	wantsCopies := slices.ContainsFunc(splitText(text.Clip(question, maxQuestion)), names.Tables().Copies.Has)
	perKeyword := keywordShare / max(slices.Max(words.scores), 1e-9)
	for i, d := range c.docs {
		scores[i] += perKeyword*words.scores[i] + popularShare*d.popularity +
			words.named[i]*(namedShare+centralShare*c.graph.centrality(i))
		if !d.table.IsView() {
			scores[i] += tableShare
		}
		if d.isCopy && !wantsCopies {
			scores[i] -= copyCost
		}
	}
	picks := diversify(top(c.graph.spread(c.likelihoods(scores)), max(limit, poolSize)), words, limit)
	result.Hits = make([]Hit, len(picks))
	for i, p := range picks {
		d := c.docs[p.doc]
		result.Hits[i] = Hit{
			Table: d.table, Entity: d.entity, Score: result.Confidence * float64(p.rank/picks[0].rank),
			BestColumn: words.bestColumn(d), Metrics: words.metrics(d),
		}
	}
	return result
}

// confidence is a logistic fit of real questions against off-topic ones.
func confidence(known, cosine float64, compared bool) float64 {
	logit := 7.7*known - 3.9
	if compared {
		logit = 13*cosine + 4.5*known - 6.8
	}
	return 1 / (1 + math.Exp(-logit))
}

// likelihoods turns scores, in place, into weights of which the best is 1. A
// question is mostly about one area, so each document first gains from the
// best of its own.
func (c *corpus) likelihoods(scores []float32) []float32 {
	best := make([]float32, slices.Max(c.areas)+1)
	for i, area := range c.areas {
		best[area] = max(best[area], scores[i])
	}
	most := (1 + areaShare) * slices.Max(best)
	for i, area := range c.areas {
		scores[i] = float32(math.Exp(float64((scores[i] + areaShare*best[area] - most) / temperature)))
	}
	return scores
}

// A candidate is a document with its rank, which is higher for a better one.
type candidate struct {
	doc  int
	rank float32
}

// top returns the n documents that rank highest, from the best. Ties keep their
// order.
func top(ranks []float32, n int) []candidate {
	n = min(n, len(ranks))
	kept := make([]candidate, 0, 2*n)
	trim := func() {
		slices.SortFunc(kept, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.rank, a.rank), a.doc-b.doc) })
		kept = kept[:min(n, len(kept))]
	}
	var floor float32
	for doc, rank := range ranks {
		if rank > floor {
			kept = append(kept, candidate{doc, rank})
			if len(kept) == cap(kept) {
				trim()
				floor = kept[n-1].rank
			}
		}
	}
	trim()
	return kept
}
