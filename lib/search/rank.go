package search

import (
	"cmp"
	"math"
	"slices"
)

const (
	// keywordShare is what the best keyword score adds to a cosine, and
	// popularShare what being the most read table does.
	keywordShare = 0.6
	popularShare = 0.05
	// schemaShare is how much of the best score in a schema its tables gain.
	schemaShare = 1.0
	// temperature is the gap in score that makes a table e times less likely.
	temperature = 0.2
	// minConfidence is the least at which anything is returned.
	minConfidence = 0.1
)

func (c *corpus) search(question string, vector []float32, limit int) Result {
	if len(c.docs) == 0 || limit <= 0 {
		return Result{}
	}
	words := c.keywordEvidence(question)
	scores, encoded := c.cosines(vector)
	result := Result{Confidence: confidence(words.known, float64(slices.Max(scores)), encoded)}
	if result.Confidence < minConfidence {
		return result
	}
	best := max(slices.Max(words.docs), 1e-9)
	for i, d := range c.docs {
		scores[i] += keywordShare*words.docs[i]/best + popularShare*d.popularity
	}
	ranks := c.graph.spread(c.likelihoods(scores))
	order := top(ranks, limit)
	for _, i := range order {
		d := c.docs[i]
		hit := Hit{Table: d.table, Entity: d.entity, BestColumn: words.bestColumn(d)}
		hit.Score = result.Confidence * float64(ranks[i]/ranks[order[0]])
		if d.entity != nil {
			hit.Metrics = words.metrics(d)
		}
		result.Hits = append(result.Hits, hit)
	}
	return result
}

// cosines compares the vector with each document's, and reports whether any
// could be compared.
func (c *corpus) cosines(vector []float32) (cosines []float32, compared bool) {
	cosines = make([]float32, len(c.docs))
	for i, d := range c.docs {
		if d.vectorNorm > 0 && len(d.table.Vector) == len(vector) {
			var dot float32
			for j, b := range d.table.Vector {
				dot += float32(int8(b)) * vector[j]
			}
			cosines[i], compared = dot/d.vectorNorm, true
		}
	}
	return cosines, compared
}

// confidence is a logistic fit of real questions against off-topic ones.
func confidence(known, cosine float64, encoded bool) float64 {
	logit := 7.7*known - 3.9
	if encoded {
		logit = 13*cosine + 4.5*known - 6.8
	}
	return 1 / (1 + math.Exp(-logit))
}

// likelihoods turns scores, in place, into weights of which the best is 1. A
// question is mostly about one schema, so each table first gains from the best
// of its own.
func (c *corpus) likelihoods(scores []float32) []float32 {
	best := make([]float32, slices.Max(c.schemas)+1)
	for i, schema := range c.schemas {
		best[schema] = max(best[schema], scores[i])
	}
	most := (1 + schemaShare) * slices.Max(best)
	for i, schema := range c.schemas {
		scores[i] = float32(math.Exp(float64((scores[i] + schemaShare*best[schema] - most) / temperature)))
	}
	return scores
}

// top returns the places of the n greatest values, from the greatest. Ties keep
// their order.
func top(values []float32, n int) []int {
	n = min(n, len(values))
	kept := make([]int, 0, 2*n)
	floor := float32(math.Inf(-1))
	trim := func() {
		slices.SortFunc(kept, func(a, b int) int { return cmp.Or(cmp.Compare(values[b], values[a]), a-b) })
		kept = kept[:min(n, len(kept))]
	}
	for i, v := range values {
		if v > floor {
			if kept = append(kept, i); len(kept) == cap(kept) {
				trim()
				floor = values[kept[n-1]]
			}
		}
	}
	trim()
	return kept
}
