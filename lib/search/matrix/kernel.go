package matrix

import "unsafe"

// A kernel is the tiles of one instruction set.
type kernel struct {
	name  string
	panel int    // how many columns a tile has
	tiles []tile // by the number of rows, from one
}

// maxPanel is a multiple of every kernel's panel.
const maxPanel = 32

// A tile computes a few rows of one panel of a product. Strides are in bytes.
type tile func(out, left *float32, right *uint16, bias *float32, outStride, leftStride, depth int)

// kernels lists those that this processor can run, from the fastest.
var kernels = append(vectorKernels(), kernel{"plain", maxPanel, []tile{plainTile(1), plainTile(2), plainTile(3), plainTile(4)}})

// plainTile needs no vector instructions.
func plainTile(rows int) tile {
	return func(out, left *float32, right *uint16, bias *float32, outStride, leftStride, depth int) {
		outs, lefts := unsafe.Slice(out, (rows-1)*outStride/4+maxPanel), unsafe.Slice(left, (rows-1)*leftStride/4+depth)
		for i := range rows {
			copy(outs[i*outStride/4:], unsafe.Slice(bias, maxPanel))
		}
		var line [maxPanel]float32
		for k, halves := range unsafe.Slice((*[maxPanel]uint16)(unsafe.Pointer(right)), depth) {
			for j, h := range halves {
				line[j] = fromHalf(h)
			}
			for i := range rows {
				sums, factor := outs[i*outStride/4:][:maxPanel], lefts[i*leftStride/4+k]
				for j := range sums {
					sums[j] += factor * line[j]
				}
			}
		}
	}
}
