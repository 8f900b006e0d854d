package matrix

import (
	"math"
	"slices"
)

// Packed is the right side of products. Its numbers keep 11 significant bits,
// and must lie within ±65,504. The zero value is ready for [Packed.Set].
type Packed struct {
	kernel     *kernel
	rows, cols int
	// halves is one panel of columns after another, each row after row.
	halves []uint16
}

// Set makes p a copy of m. It reuses p's memory.
func (p *Packed) Set(m Matrix) { p.pack(&kernels[0], m.Data, m.Rows, m.Cols, m.Stride, 1) }

// SetTransposed makes the rows of m the columns of p. It reuses p's memory.
func (p *Packed) SetTransposed(m Matrix) { p.pack(&kernels[0], m.Data, m.Cols, m.Rows, 1, m.Stride) }

func (p *Packed) pack(k *kernel, data []float32, rows, cols, rowStride, colStride int) {
	size := rows * Pad(cols)
	*p = Packed{k, rows, cols, slices.Grow(p.halves[:0], size)[:size]}
	free := p.halves
	for col := 0; col < cols; col += k.panel {
		filled := min(k.panel, cols-col)
		for row := range rows {
			line, at := free[:filled], row*rowStride+col*colStride
			for i := range line {
				line[i] = toHalf(data[at])
				at += colStride
			}
			clear(free[filled:k.panel])
			free = free[k.panel:]
		}
	}
}

// A float32 that is scaled by halfScale has the exponent of an IEEE half, and
// is subnormal when that is. The half is then the float32 less its last 13 bits.
const halfScale = 0x1p-112

func toHalf(x float32) uint16 {
	bits := math.Float32bits(x * halfScale)
	return uint16(bits>>16&0x8000 | (bits+1<<12)>>13&0x7fff)
}

func fromHalf(h uint16) float32 {
	return math.Float32frombits(uint32(h&0x8000)<<16|uint32(h&0x7fff)<<13) * (1 / halfScale)
}
