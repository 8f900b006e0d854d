package embed

import (
	"math"
	"slices"
	"sync"

	"sb/lib/search/matrix"
)

// A pass takes one text through the model. Its matrices have a row for each
// token and a column for each feature.
//
// Workers divide the shards of each layer, so that each reads only its part of
// the weights. All that they exchange is what their shards add to the state, of
// which each keeps its own copy: between cores, sharing costs more than repeating.
type pass struct {
	*weights
	memory  arena
	workers [shards]worker

	attended, fed updates
	barriers      []barrier // before each use of those
}

// updates is what each shard adds to the state.
type updates [shards]matrix.Matrix

// run returns the mean of the tokens' final states, at unit length.
func (p *pass) run(tokens []int32, cores int) []float32 {
	p.memory.reset(2 * shards * len(tokens) * dimensions)
	for s := range shards {
		p.attended[s], p.fed[s] = p.memory.take(len(tokens), dimensions), p.memory.take(len(tokens), dimensions)
	}
	each := (shards + cores - 1) / cores
	p.barriers = newBarriers(2*layerCount, shards/each)
	var others sync.WaitGroup
	defer others.Wait()
	for from := each; from < shards; from += each {
		others.Go(func() { p.workers[from].run(p, tokens, from, from+each) })
	}
	return pool(p.workers[0].run(p, tokens, 0, each))
}

// A worker holds the memory that no other reads.
type worker struct {
	memory                       arena
	state, queries, keys, values matrix.Matrix
	scores, inner                matrix.Matrix
	packed                       matrix.Packed
}

// run computes the shards [from:to] of each layer, and returns the final state.
func (w *worker) run(p *pass, tokens []int32, from, to int) matrix.Matrix {
	w.allocate(len(tokens))
	p.embed(w.state, tokens)
	for i := range p.layers {
		l := &p.layers[i]
		for s := from; s < to; s++ {
			w.attend(l, s, p.attended[s])
		}
		p.barriers[2*i].wait()
		p.attended.addTo(w.state)
		l.attentionNorm.apply(w.state)

		for s := from; s < to; s++ {
			l.expand[s].apply(w.inner, w.state)
			activate(w.inner)
			l.contract[s].apply(p.fed[s], w.inner)
		}
		p.barriers[2*i+1].wait()
		p.fed.addTo(w.state)
		l.outputNorm.apply(w.state)
	}
	return w.state
}

func (w *worker) allocate(tokens int) {
	const features = dimensions / shards
	w.memory.reset(tokens * (dimensions + 3*features + matrix.Pad(tokens) + innerSize/shards))
	take := func(cols int) matrix.Matrix { return w.memory.take(tokens, cols) }
	w.state, w.queries, w.keys, w.values = take(dimensions), take(features), take(features), take(features)
	w.scores, w.inner = take(matrix.Pad(tokens)), take(innerSize/shards)
}

func (w *weights) embed(state matrix.Matrix, tokens []int32) {
	for t, token := range tokens {
		row, word, position := state.Row(t), w.words.Row(int(token)), w.positions.Row(t)
		for i := range row {
			row[i] = word[i] + position[i] + w.segments[i]
		}
	}
	w.norm.apply(state)
}

func (u *updates) addTo(state matrix.Matrix) {
	n := len(state.Data)
	a, b, c, d := u[0].Data[:n], u[1].Data[:n], u[2].Data[:n], u[3].Data[:n]
	for i := range state.Data {
		state.Data[i] += (a[i] + b[i]) + (c[i] + d[i])
	}
}

// attend runs one shard's heads of self-attention.
func (w *worker) attend(l *layer, shard int, update matrix.Matrix) {
	l.query[shard].apply(w.queries, w.state)
	l.key[shard].apply(w.keys, w.state)
	l.value[shard].apply(w.values, w.state)
	attention := w.scores.Columns(0, w.state.Rows)
	for from := 0; from < w.queries.Cols; from += headSize {
		head := w.queries.Columns(from, from+headSize) // and then its result
		w.packed.SetTransposed(w.keys.Columns(from, from+headSize))
		matrix.Multiply(w.scores, head, &w.packed, nil)
		softmax(attention)
		w.packed.Set(w.values.Columns(from, from+headSize))
		matrix.Multiply(head, attention, &w.packed, nil)
	}
	l.merge[shard].apply(update, w.queries)
}

func pool(state matrix.Matrix) []float32 {
	vector := make([]float32, dimensions)
	for t := range state.Rows {
		for i, x := range state.Row(t) {
			vector[i] += x
		}
	}
	var squares float32
	for _, x := range vector {
		squares += x * x
	}
	scale := float32(1 / math.Sqrt(float64(squares)))
	for i := range vector {
		vector[i] *= scale
	}
	return vector
}

// An arena is memory that one text after another uses. Its length is what is taken.
type arena []float32

func (a *arena) reset(size int) { *a = slices.Grow((*a)[:0], size) }

func (a *arena) take(rows, cols int) matrix.Matrix {
	from := len(*a)
	*a = (*a)[:from+rows*cols]
	return matrix.Of((*a)[from:], cols)
}
