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
	// What a word counts for when the question has no other word of the name,
	// or of the prose, that it stands in.
	partialName  = 0.2
	partialProse = 0.5
)

// evidence is what a question's words say about a corpus.
type evidence struct {
	terms int
	// known is the share of the terms that the corpus has.
	known float64

	// By document: its BM25F score, that score term by term, and how fully
	// the question names it, from 0 to 1.
	scores, byTerm, named []float32
	// By phrase: the share of it that the question has, and the weight of the
	// terms in it.
	covered, rarity []float32
}

func (e *evidence) termScores(doc int) []float32 { return e.byTerm[doc*e.terms:][:e.terms] }

func (c *corpus) keywordEvidence(question string) *evidence {
	terms, n := c.lexicon.terms(question), len(c.docs)
	e := &evidence{
		terms:  len(terms),
		scores: make([]float32, n), byTerm: make([]float32, n*len(terms)), named: make([]float32, n),
		covered: c.coverage(terms), rarity: make([]float32, len(c.phrases)),
	}
	places := make([]fieldMatches, n)
	docs := make([]int32, 0, n)
	for t, term := range terms {
		docs = c.locate(term, e, places, docs[:0])
		// A doubtful match makes a term only a little more common.
		var frequency, surest float32
		for _, doc := range docs {
			frequency += places[doc].strength
			surest = max(surest, places[doc].strength)
		}
		idf := float32(math.Log1p(float64((float32(n) - frequency + 0.5) / (frequency + 0.5))))
		for _, doc := range docs {
			score := idf * places[doc].takeFrequency(&c.weights[doc])
			e.scores[doc] += score
			e.termScores(int(doc))[t] = score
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

// coverage returns the share of each phrase that the terms match.
func (c *corpus) coverage(terms []term) []float32 {
	covered := make([]float32, len(c.phrases))
	ofWord := make([]float32, len(c.phrasesOf))
	for _, term := range terms {
		for _, m := range term {
			if gain := min(m.strength*m.share, 1-ofWord[m.word]); gain > 0 {
				ofWord[m.word] += gain
				for _, p := range c.phrasesOf[m.word] {
					covered[p] += gain / float32(len(c.phrases[p].words))
				}
			}
		}
	}
	return covered
}

// fieldMatches says how well one term matches each field of one document.
type fieldMatches struct {
	fields   [fieldCount]float32
	strength float32 // of the surest match
}

// locate fills in the places of a term, and appends the documents that have it.
func (c *corpus) locate(term term, e *evidence, places []fieldMatches, docs []int32) []int32 {
	for _, m := range term {
		for _, p := range c.phrasesOf[m.word] {
			covered := e.covered[p]
			inName := m.strength * (partialName + (1-partialName)*covered)
			inProse := m.strength * (partialProse + (1-partialProse)*covered)
			for _, u := range c.phrases[p].uses {
				at, value := &places[u.doc], inName
				if u.field == aboutField || u.field == detailField {
					value = inProse
				}
				// Where matched are cryptic, a short comment is the real title.
				if u.field == titleField || u.field == aboutField {
					e.named[u.doc] = max(e.named[u.doc], covered*covered*covered)
				}
				if at.strength == 0 {
					docs = append(docs, u.doc)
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
	return docs
}

// takeFrequency returns the term's saturated frequency, and clears p for the next term.
func (p *fieldMatches) takeFrequency(weights *[fieldCount]float32) float32 {
	var tf float32
	for f := range p.fields {
		tf += p.fields[f] * weights[f]
	}
	*p = fieldMatches{}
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
		sum += e.relevance(l)
		if current != nil && sum > most {
			best, most = current, sum
		}
	}
	return best
}

// metrics names an entity's metrics that share a word with the question, from
// the best.
func (e *evidence) metrics(d *document) []string {
	if d.entity == nil {
		return nil
	}
	var matched []string
	sums := map[string]float32{}
	for i := range d.labels {
		if l := &d.labels[i]; l.metric != nil && e.relevance(l) > 0 {
			if sums[l.metric.Name] == 0 {
				matched = append(matched, l.metric.Name)
			}
			sums[l.metric.Name] += e.relevance(l)
		}
	}
	slices.SortStableFunc(matched, func(a, b string) int { return cmp.Compare(sums[b], sums[a]) })
	return matched
}
