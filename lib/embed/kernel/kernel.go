// Package kernel multiplies float32 matrices with the processor's vector
// instructions.
//
// The left matrix is read one number at a time, at any strides, so weights are
// used where they lie in the model's file and are never repacked. The vectors
// run along the rows of the right matrix and of the result.
package kernel

//go:generate go run -C generate . -out ../tile_amd64.s -stubs ../tile_amd64.go -pkg kernel -neon ../tile_arm64.s

// rowBlock is the most rows that a tile has.
const rowBlock = 8

// A Product describes Out = Bias + Left × Right.
type Product struct {
	// Out is Rows × Width and Right is Depth × Width, both row after row.
	// Rows is a multiple of 8, and Width comes from [Pad].
	Out, Right         []float32
	Rows, Depth, Width int
	// Left's element (i, k) is at i*RowStride + k*DepthStride.
	Left                   []float32
	RowStride, DepthStride int
	// Bias has one number for each row of Out.
	Bias []float32
}

// A tile computes a few rows of a product, one to three vectors wide. Strides
// and the width are in bytes.
type tile func(out, left, right, bias *float32, rowStride, depthStride, width, depth int)

// A kernel is the tiles of one instruction set.
type kernel struct {
	name        string
	rows, lanes int
	tiles       [3]tile // by the number of vectors
}

// kernels lists those that this processor can run, from the fastest.
var kernels = available()

// Pad rounds a width up to whole vectors. The result is a multiple of 8, so it
// can also be a number of rows.
func Pad(width int) int {
	lanes := rowBlock
	if len(kernels) > 0 {
		lanes = kernels[0].lanes
	}
	return (width + lanes - 1) / lanes * lanes
}

// Compute fills p.Out.
func (p *Product) Compute() {
	if len(kernels) == 0 {
		p.plain()
		return
	}
	kernels[0].compute(p)
}

func (k *kernel) compute(p *Product) {
	// Assembly checks no bounds, so the last element of each operand is checked here.
	if p.Rows%rowBlock != 0 || p.Width%k.lanes != 0 {
		panic("kernel: the result is not made of whole tiles")
	}
	_, _ = p.Out[p.Rows*p.Width-1], p.Right[p.Depth*p.Width-1]
	_, _ = p.Bias[p.Rows-1], p.Left[(p.Rows-1)*p.RowStride+(p.Depth-1)*p.DepthStride]

	for row := 0; row < p.Rows; row += k.rows {
		for col := 0; col < p.Width; {
			vectors := (p.Width - col) / k.lanes
			if vectors == 4 {
				vectors = 2 // a tile of one vector waits on its loads
			}
			vectors = min(vectors, len(k.tiles))
			k.tiles[vectors-1](&p.Out[row*p.Width+col], &p.Left[row*p.RowStride], &p.Right[col], &p.Bias[row],
				4*p.RowStride, 4*p.DepthStride, 4*p.Width, p.Depth)
			col += vectors * k.lanes
		}
	}
}

// plain needs no vector instructions.
func (p *Product) plain() {
	for i := range p.Rows {
		out := p.Out[i*p.Width:][:p.Width]
		for j := range out {
			out[j] = p.Bias[i]
		}
		for k := range p.Depth {
			left := p.Left[i*p.RowStride+k*p.DepthStride]
			for j, right := range p.Right[k*p.Width:][:len(out)] {
				out[j] += left * right
			}
		}
	}
}
