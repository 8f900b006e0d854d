package search

import (
	"math"
	"sync"
)

// How much a word counts in each field, before the field's length does.
const (
	titleWeight  = 3.5
	metricWeight = 2.5
	columnWeight = 1.0
	schemaWeight = 1.0
	aboutWeight  = 2.0
	detailWeight = 0.8
)

// A corpus is an inverted index in two steps, from words to phrases to
// documents. A phrase is a distinct text, so a column name that a thousand
// tables share is split and matched once.
type corpus struct {
	docs    []*document
	weights [][fieldCount]float32 // by document
	areas   []int32               // by document
	graph   graph
	vectors vectors

	lexicon   *lexicon
	phrasesOf [][]int32 // by word
	phrases   []phrase
}

type phrase struct {
	words []int32
	uses  []use
}

// A use is a place where a phrase stands.
type use struct {
	doc   int32
	field field
}

func newCorpus(docs []*document, layout func() *layout) *corpus {
	c := &corpus{docs: docs}
	var others sync.WaitGroup
	defer others.Wait()
	others.Go(func() { c.applyLayout(layout()) })
	c.vectors = newVectors(docs)
	var texts, words numbering
	for i, d := range docs {
		for j := range d.labels {
			l := &d.labels[j]
			l.phrase = texts.number(l.text)
			if int(l.phrase) == len(c.phrases) {
				c.addPhrase(l.text, &words)
			}
			p := &c.phrases[l.phrase]
			p.uses = append(p.uses, use{int32(i), l.field})
		}
	}
	c.lexicon = newLexicon(words.keys, c.phrases)
	c.weighFields()
	return c
}

func (c *corpus) applyLayout(l *layout) {
	c.graph = newGraph(c.docs, l.joins)
	var areas numbering
	for _, d := range c.docs {
		c.areas = append(c.areas, areas.number(l.areas[d.table.Schema]))
		d.isCopy = l.copies[d.table.Relation]
	}
}

func (c *corpus) addPhrase(text string, words *numbering) {
	id := int32(len(c.phrases))
	var p phrase
	for _, w := range keywords(text) {
		word := words.number(w)
		if int(word) == len(c.phrasesOf) {
			c.phrasesOf = append(c.phrasesOf, nil)
		}
		if in := c.phrasesOf[word]; len(in) == 0 || in[len(in)-1] != id {
			c.phrasesOf[word] = append(in, id)
			p.words = append(p.words, word)
		}
	}
	c.phrases = append(c.phrases, p)
}

// weighFields discounts each field by its length, as BM25 does, against the mean of
// the documents that have the field.
func (c *corpus) weighFields() {
	c.weights = make([][fieldCount]float32, len(c.docs))
	var total, having [fieldCount]float32
	for i, d := range c.docs {
		length := &c.weights[i]
		for _, l := range d.labels {
			n := float32(len(c.phrases[l.phrase].words))
			if l.field == titleField {
				length[l.field] = max(length[l.field], n)
			} else {
				length[l.field] += n
			}
		}
		for f, n := range length {
			total[f] += n
			having[f] += min(n, 1)
		}
	}
	for i, length := range c.weights {
		discount := func(f field, b float32) float32 { return 1 - b + b*length[f]*having[f]/max(total[f], 1) }
		c.weights[i] = [fieldCount]float32{
			titleField:  titleWeight / float32(math.Sqrt(float64(max(length[titleField], 1)))),
			metricField: metricWeight,
			columnField: columnWeight / discount(columnField, columnLengthBias),
			schemaField: schemaWeight,
			aboutField:  aboutWeight / discount(aboutField, proseLengthBias),
			detailField: detailWeight / discount(detailField, proseLengthBias),
		}
	}
}

// BM25's b: how far a long field is marked down.
const (
	columnLengthBias = 0.35
	proseLengthBias  = 0.5
)

// A numbering gives strings the numbers 0, 1, 2... as they first come.
type numbering struct {
	keys    []string
	numbers map[string]int32
}

func (n *numbering) number(key string) int32 {
	i, ok := n.numbers[key]
	if !ok {
		if n.numbers == nil {
			n.numbers = map[string]int32{}
		}
		i = int32(len(n.keys))
		n.numbers[key], n.keys = i, append(n.keys, key)
	}
	return i
}
