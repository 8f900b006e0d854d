package matrix

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// random returns a matrix with gaps between its rows, of numbers that a half holds exactly.
func random(r *rand.Rand, rows, cols int) Matrix {
	stride := cols + r.IntN(3)
	data := make([]float32, rows*stride)
	for i := range data {
		data[i] = float32(r.IntN(2049)-1024) / 1024
	}
	return Matrix{data, rows, cols, stride}
}

func packFor(k *kernel, m Matrix) *Packed {
	p := new(Packed)
	p.pack(k, m.Data, m.Rows, m.Cols, m.Stride, 1)
	return p
}

func TestMultiply(t *testing.T) {
	left, out := Of([]float32{1, 0, -1, 2, 2, 2}, 3), Of(make([]float32, 2*Pad(2)), Pad(2))
	var right Packed
	for name, set := range map[string]func(){
		"as it is":   func() { right.Set(Of([]float32{1, 2, 3, 4, 5, 6}, 2)) },
		"transposed": func() { right.SetTransposed(Of([]float32{1, 3, 5, 2, 4, 6}, 3)) },
	} {
		set()
		Multiply(out, left, &right, nil)
		if got := slices.Concat(out.Row(0)[:3], out.Row(1)[:3]); !slices.Equal(got, []float32{-4, -4, 0, 18, 24, 0}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestEveryKernel(t *testing.T) {
	for _, k := range kernels {
		t.Run(k.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			for range 300 {
				rows, depth, cols := 1+r.IntN(30), 1+r.IntN(70), 1+r.IntN(70)
				left, right, bias := random(r, rows, depth), random(r, depth, cols), random(r, 1, Pad(cols)).Data
				out := random(r, rows, Pad(cols)+1)
				edge := slices.Clone(out.Data)
				Multiply(out, left, packFor(&k, right), bias)
				for i := range rows {
					for j, got := range out.Row(i)[:cols] {
						want := bias[j]
						for d, x := range left.Row(i) {
							want += x * right.Row(d)[j]
						}
						if !(math.Abs(float64(got-want)) < 1e-4) {
							t.Fatalf("%d×%d×%d: (%d, %d) is %v, want %v", rows, depth, cols, i, j, got, want)
						}
					}
					if at := i*out.Stride + Pad(cols); out.Data[at] != edge[at] {
						t.Fatalf("%d×%d×%d: row %d is written past its padding", rows, depth, cols, i)
					}
				}
			}
		})
	}
}

func TestHalves(t *testing.T) {
	for x, want := range map[float32]uint16{0: 0, 1: 0x3c00, -2: 0xc000, 65504: 0x7bff, 0x1p-24: 1, 1e-9: 0, 0.3: 0x34cd, 0.99999: 0x3c00} {
		if got := toHalf(x); got != want {
			t.Errorf("%v is %#x, want %#x", x, got, want)
		}
	}
	for h := range uint16(0x7c00) {
		if toHalf(fromHalf(h)) != h || toHalf(-fromHalf(h)) != h|0x8000 {
			t.Fatalf("%#x does not come back", h)
		}
	}
}

func TestShortOperandPanics(t *testing.T) {
	for name, cut := range map[string]func(out, left *Matrix, bias *[]float32){
		"out":     func(out, _ *Matrix, _ *[]float32) { out.Data = out.Data[1:] },
		"padding": func(out, _ *Matrix, _ *[]float32) { out.Cols-- },
		"left":    func(_, left *Matrix, _ *[]float32) { left.Data = left.Data[1:] },
		"depth":   func(_, left *Matrix, _ *[]float32) { left.Cols-- },
		"bias":    func(_, _ *Matrix, bias *[]float32) { *bias = (*bias)[1:] },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			out, left, bias := Of(make([]float32, 64), 32), Of(make([]float32, 10), 5), make([]float32, 32)
			cut(&out, &left, &bias)
			Multiply(out, left, packFor(&kernels[0], Of(make([]float32, 5*32), 32)), bias)
		})
	}
}

func BenchmarkMultiply(b *testing.B) {
	const depth, cols = 384, 1536
	r := rand.New(rand.NewPCG(1, 2))
	for _, k := range kernels {
		right := packFor(&k, random(r, depth, cols))
		for _, rows := range []int{1, 5, 12, 17, 64} {
			out, left := random(r, rows, cols), random(r, rows, depth)
			b.Run(fmt.Sprintf("%s/%d", k.name, rows), func(b *testing.B) {
				for b.Loop() {
					Multiply(out, left, right, nil)
				}
				b.ReportMetric(float64(2*rows*depth*cols*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
