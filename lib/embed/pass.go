package embed

import (
	"math"
	"slices"

	"sb/lib/embed/kernel"
)

// A pass takes one text through the model. Its matrices have a row for each
// feature and a column for each token, which lets the kernel read the weights
// as they are stored. Columns past the last token are padding: they are
// computed, but never mixed with the others.
type pass struct {
	*weights
	tokens, width int

	memory                          []float32 // beneath all the matrices
	state, update                   []float32
	queries, keys, values, attended []float32
	scores                          []float32 // a block for each head
	inner                           []float32
}

// parts is how many pieces a step is cut into, for workers to share.
const parts = heads

var noBias [questionTokens]float32

// run returns the mean of the tokens' final states, at unit length.
func (p *pass) run(tokens []int32, workers int) []float32 {
	p.allocate(len(tokens))
	p.embed(tokens)
	var steps []step
	for i := range p.layers {
		l := &p.layers[i]
		steps = append(steps,
			step{heads, func(head int) { p.attend(l, head) }},
			step{parts, func(part int) { p.project(l.merge, p.attended, part) }},
			step{1, func(int) { p.normalize(l.attentionNorm) }},
			step{parts, func(part int) { p.activate(p.dense(p.inner, l.expand, p.state, part)) }},
			step{parts, func(part int) { p.project(l.contract, p.inner, part) }},
			step{1, func(int) { p.normalize(l.outputNorm) }},
		)
	}
	runSteps(steps, workers)
	return p.pool()
}

func (p *pass) allocate(tokens int) {
	p.tokens, p.width = tokens, kernel.Pad(tokens)
	scoreRows := heads * p.width
	size := (6*dimensions + innerSize + scoreRows) * p.width
	p.memory = slices.Grow(p.memory[:0], size)[:size]
	free := p.memory
	take := func(rows int) (matrix []float32) {
		matrix, free = free[:rows*p.width], free[rows*p.width:]
		return matrix
	}
	p.state, p.update, p.queries, p.keys = take(dimensions), take(dimensions), take(dimensions), take(dimensions)
	p.values, p.attended, p.inner, p.scores = take(dimensions), take(dimensions), take(innerSize), take(scoreRows)
	clear(p.state) // all other padding is computed from this
}

// row returns one feature of every token, without the padding.
func (p *pass) row(matrix []float32, i int) []float32 { return matrix[i*p.width:][:p.tokens] }

func (p *pass) embed(tokens []int32) {
	for t, token := range tokens {
		word, position := p.words[int(token)*dimensions:], p.positions[t*dimensions:]
		for i := range dimensions {
			p.update[i*p.width+t] = word[i] + position[i] + p.segments[i]
		}
	}
	p.normalize(p.norm)
}

// dense computes one part of the rows of out, and returns them.
func (p *pass) dense(out []float32, a affine, in []float32, part int) []float32 {
	rows, depth := len(a.bias)/parts, len(in)/p.width
	out = out[part*rows*p.width:][:rows*p.width]
	product := kernel.Product{
		Out: out, Right: in, Rows: rows, Depth: depth, Width: p.width,
		Left: a.weight[part*rows*depth:], RowStride: depth, DepthStride: 1, Bias: a.bias[part*rows:],
	}
	product.Compute()
	return out
}

// project sets one part of the update to a dense layer's output plus the state.
func (p *pass) project(a affine, in []float32, part int) {
	out := p.dense(p.update, a, in, part)
	for i, residual := range p.state[part*len(out):][:len(out)] {
		out[i] += residual
	}
}

// attend runs one head of self-attention.
func (p *pass) attend(l *layer, head int) {
	queries := p.dense(p.queries, l.query, p.state, head)
	p.dense(p.keys, l.key, p.state, head)
	values := p.dense(p.values, l.value, p.state, head)
	scores := p.scores[head*p.width*p.width:]
	product := kernel.Product{ // keysᵀ × queries
		Out: scores, Right: queries, Rows: p.width, Depth: headSize, Width: p.width,
		Left: p.keys[head*headSize*p.width:], RowStride: 1, DepthStride: p.width, Bias: noBias[:],
	}
	product.Compute()
	p.softmax(scores)
	product = kernel.Product{
		Out: p.attended[head*headSize*p.width:], Right: scores, Rows: headSize, Depth: p.tokens, Width: p.width,
		Left: values, RowStride: p.width, DepthStride: 1, Bias: noBias[:],
	}
	product.Compute()
}

func (p *pass) pool() []float32 {
	vector := make([]float32, dimensions)
	var squares float32
	for i := range vector {
		for _, x := range p.row(p.state, i) {
			vector[i] += x
		}
		squares += vector[i] * vector[i]
	}
	scale := float32(1 / math.Sqrt(float64(squares)))
	for i := range vector {
		vector[i] *= scale
	}
	return vector
}
