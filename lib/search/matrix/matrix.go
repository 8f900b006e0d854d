// Package matrix multiplies float32 matrices with the processor's vector
// instructions.
//
// It is made for a left side of few rows and a large right side that is used
// many times. Such a product waits on memory, so the right side is [Packed]
// once: in half precision, and in the order in which it will be read.
package matrix

//go:generate go run -C generate . -out ../tile_amd64.s -stubs ../tile_amd64.go -pkg matrix -neon ../tile_arm64.s

// A Matrix is a view of numbers that lie row after row.
type Matrix struct {
	Data       []float32
	Rows, Cols int
	// Stride is the distance from one row to the next.
	Stride int
}

// Of views data as rows of cols numbers.
func Of(data []float32, cols int) Matrix { return Matrix{data, len(data) / cols, cols, cols} }

// Row returns row i.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice views the rows m[from:to].
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{m.Data[from*m.Stride:], to - from, m.Cols, m.Stride}
}

// Columns is like [Matrix.Slice], for columns.
func (m Matrix) Columns(from, to int) Matrix {
	return Matrix{m.Data[from:], m.Rows, to - from, m.Stride}
}

// Pad rounds a number of columns up to what [Multiply] writes.
func Pad(cols int) int { return (cols + maxPanel - 1) / maxPanel * maxPanel }

var noBias [maxPanel]float32

// Multiply sets out to left × right, plus bias, if not nil, on every row. The
// rows of out, and bias, must have room for Pad of right's columns.
func Multiply(out, left Matrix, right *Packed, bias []float32) {
	// Assembly checks no bounds, so the last element of each operand is checked here.
	if out.Rows != left.Rows || left.Cols != right.rows || out.Cols < Pad(right.cols) {
		panic("matrix: the shapes do not fit")
	}
	_, _ = out.Data[(out.Rows-1)*out.Stride+out.Cols-1], left.Data[(left.Rows-1)*left.Stride+left.Cols-1]

	k := right.kernel
	for col := 0; col < right.cols; col += k.panel {
		start := noBias[:]
		if bias != nil {
			start = bias[col:]
		}
		_ = start[k.panel-1]
		// Tiles are of like height, since a low one waits on its own sums.
		for row, tiles := 0, (left.Rows+len(k.tiles)-1)/len(k.tiles); tiles > 0; tiles-- {
			rows := (left.Rows - row) / tiles
			k.tiles[rows-1](&out.Data[row*out.Stride+col], &left.Data[row*left.Stride], &right.halves[col*right.rows],
				&start[0], 4*out.Stride, 4*left.Stride, right.rows)
			row += rows
		}
	}
}
