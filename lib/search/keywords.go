package search

import (
	"cmp"
	"math"
	"slices"

	"sb/lib/catalog"
)

const (
	// saturation is BM25's k1.
	saturation = 1.2
	// partialName is what a word of a name counts for when the question has
	// none of the name's other words.
	partialName = 0.7
)

// evidence is what a question's words say about a corpus.
type evidence struct {
	docs []float32 // BM25F scores
	// covered is how many of a phrase's words the question has, and rarity is
	// their weight.
	covered, rarity []float32
	// known is the share of the question's terms that the corpus has.
	known float64
}

func (c *corpus) keywordEvidence(question string) evidence {
	terms := c.lexicon.terms(question)
	e := evidence{docs: make([]float32, len(c.docs)), covered: c.coverage(terms), rarity: make([]float32, len(c.phrases))}
	places := make([]places, len(c.docs))
	var touched []int32
	for _, term := range terms {
		touched = c.locate(term, e.covered, places, touched[:0])
		// A doubtful match makes a term only a little more common.
		var frequency, surest float32
		for _, doc := range touched {
			frequency += places[doc].strength
			surest = max(surest, places[doc].strength)
		}
		idf := float32(math.Log1p(float64((float32(len(c.docs)) - frequency + 0.5) / (frequency + 0.5))))
		for _, doc := range touched {
			e.docs[doc] += idf * places[doc].take(&c.weights[doc])
		}
		for _, m := range term {
			for _, p := range c.phrasesOf[m.word] {
				e.rarity[p] += idf * m.strength
			}
		}
		e.known += float64(surest) / float64(len(terms))
	}
	return e
}

// coverage returns the share of each phrase's words that the terms match.
func (c *corpus) coverage(terms [][]match) []float32 {
	covered := make([]float32, len(c.phrases))
	best := make([]float32, len(c.phrasesOf))
	for _, term := range terms {
		for _, m := range term {
			if gain := m.strength - best[m.word]; gain > 0 {
				best[m.word] = m.strength
				for _, p := range c.phrasesOf[m.word] {
					covered[p] += gain / float32(len(c.phrases[p].words))
				}
			}
		}
	}
	return covered
}

// places says how well one term matches each field of one document.
type places struct {
	fields   [fieldCount]float32
	strength float32 // of the surest match
}

// locate fills in the places of a term, and appends the documents that have it.
func (c *corpus) locate(term []match, covered []float32, places []places, touched []int32) []int32 {
	for _, m := range term {
		for _, p := range c.phrasesOf[m.word] {
			inName := m.strength * (partialName + (1-partialName)*covered[p])
			for _, u := range c.phrases[p].uses {
				at, value := &places[u.doc], inName
				if u.field >= aboutField {
					value = m.strength
				}
				if at.strength == 0 {
					touched = append(touched, u.doc)
				}
				if m.strength > at.strength {
					at.strength = m.strength
				}
				if value > at.fields[u.field] {
					at.fields[u.field] = value
				}
			}
		}
	}
	return touched
}

// take returns the term's saturated frequency, and clears p for the next term.
func (p *places) take(weights *[fieldCount]float32) float32 {
	var tf float32
	for f, value := range p.fields {
		tf += value * weights[f]
	}
	*p = places{}
	return tf / (tf + saturation)
}

// relevance rates one label against the question.
func (e *evidence) relevance(l *label) float32 { return e.rarity[l.phrase] * (1 + e.covered[l.phrase]) }

func (e *evidence) bestColumn(d *document) *catalog.Column {
	var best, current *catalog.Column
	var most, sum float32
	for i := range d.labels {
		l := &d.labels[i]
		if l.column != current { // a column's labels stand together
			current, sum = l.column, 0
		}
		if sum += e.relevance(l); current != nil && sum > most {
			best, most = current, sum
		}
	}
	return best
}

// metrics names the document's metrics that share a word with the question,
// from the best.
func (e *evidence) metrics(d *document) []string {
	var names []string
	sums := map[string]float32{}
	for i := range d.labels {
		if l := &d.labels[i]; l.metric != nil && e.relevance(l) > 0 {
			if sums[l.metric.Name] == 0 {
				names = append(names, l.metric.Name)
			}
			sums[l.metric.Name] += e.relevance(l)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(sums[b], sums[a]) })
	return names
}
