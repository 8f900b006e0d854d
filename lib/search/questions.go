package search

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

const (
	// shortlist is how many questions are compared by meaning. Each is encoded when it is first
	// among them, which takes as long as all the rest of a search.
	shortlist = 8
	// The least similarity of a question that is found: by keywords alone, and with meaning.
	leastByKeywords, leastWithMeaning = 0.35, 0.5
	// keywordPart is how much of what meaning leaves open the keywords can make up.
	keywordPart = 0.5
)

// Questions finds the worked questions that are nearest to a new one. It is safe for concurrent use.
type Questions struct {
	texts   []string
	lexicon *lexicon
	// having gives the questions that have each word, and weights the word's rarity.
	having  [][]int
	weights []float64
	// totals gives the weight of all the words of each question.
	totals  []float64
	vectors sync.Map // by question
}

// A Near is one question that was found.
type Near struct {
	Index int
	// Similarity is from 0 to 1.
	Similarity float64
}

// NewQuestions indexes some questions.
func NewQuestions(texts []string) *Questions {
	q := &Questions{texts: texts, totals: make([]float64, len(texts))}
	var numbers numbering
	var words []string
	for i, text := range texts {
		for _, w := range slices.Compact(slices.Sorted(slices.Values(keywords(text)))) {
			n := numbers.number(w)
			if int(n) == len(words) {
				words, q.having = append(words, w), append(q.having, nil)
			}
			q.having[n] = append(q.having[n], i)
		}
	}
	for _, having := range q.having {
		weight := 1 + math.Log(float64(len(texts))/float64(len(having)))
		q.weights = append(q.weights, weight)
		for _, i := range having {
			q.totals[i] += weight
		}
	}
	q.lexicon = newLexicon(words, nil)
	return q
}

// Nearest returns at most limit questions, from the best. The vector is that of the new question,
// and encode gives others like it. Both are nil to go by keywords alone.
func (q *Questions) Nearest(question string, vector []float32, encode func(string) []float32, limit int) []Near {
	bestFirst := func(a, b Near) int { return cmp.Compare(b.Similarity, a.Similarity) }
	near, least := q.byKeywords(question), leastByKeywords
	slices.SortStableFunc(near, bestFirst)
	if vector != nil {
		near, least = near[:min(len(near), shortlist)], leastWithMeaning
		for i, n := range near {
			meaning := cosine(vector, q.vector(n.Index, encode))
			near[i].Similarity = meaning + (1-meaning)*keywordPart*n.Similarity
		}
		slices.SortStableFunc(near, bestFirst)
	}
	near = slices.DeleteFunc(near, func(n Near) bool { return n.Similarity < least })
	return near[:min(len(near), limit)]
}

// byKeywords rates each question by how much of it the new one has, and how much of the new one it has.
func (q *Questions) byKeywords(question string) []Near {
	terms := q.lexicon.terms(question)
	ofWord, matched, ofTerm := make([]float64, len(q.having)), make([]float64, len(q.texts)), make([]float64, len(q.texts))
	for _, t := range terms {
		for _, m := range t {
			ofWord[m.word] = max(ofWord[m.word], float64(m.strength*m.share))
			for _, i := range q.having[m.word] {
				ofTerm[i] = max(ofTerm[i], float64(m.strength))
			}
		}
		for i, strength := range ofTerm {
			matched[i], ofTerm[i] = matched[i]+strength/float64(len(terms)), 0
		}
	}
	covered := make([]float64, len(q.texts))
	for word, share := range ofWord {
		for _, i := range q.having[word] {
			covered[i] += share * q.weights[word] / q.totals[i]
		}
	}
	near := make([]Near, len(q.texts))
	for i := range near {
		near[i] = Near{i, math.Sqrt(covered[i] * matched[i])}
	}
	return near
}

func (q *Questions) vector(i int, encode func(string) []float32) []float32 {
	known, ok := q.vectors.Load(i)
	if !ok {
		known, _ = q.vectors.LoadOrStore(i, encode(q.texts[i]))
	}
	return known.([]float32)
}

// cosine compares two unit vectors.
func cosine(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i] * b[i])
	}
	return sum
}
