package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random(r *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = r.Float32()*2 - 1
	}
	return values
}

func randomProduct(r *rand.Rand, rows, depth, width int) Product {
	return Product{
		Out: random(r, rows*width+64), Right: random(r, depth*width), Rows: rows, Depth: depth, Width: width,
		Left: random(r, rows*depth), RowStride: depth, DepthStride: 1, Bias: random(r, rows),
	}
}

func TestPlain(t *testing.T) {
	p := Product{
		Out: make([]float32, 4), Right: []float32{1, 2, 3, 4, 5, 6}, Rows: 2, Depth: 3, Width: 2,
		Left: []float32{1, 0, -1, 2, 2, 2}, RowStride: 3, DepthStride: 1, Bias: []float32{10, 20},
	}
	p.plain()
	if want := []float32{6, 6, 38, 44}; !slices.Equal(p.Out, want) {
		t.Errorf("got %v, want %v", p.Out, want)
	}
}

// Out is longer than the result, so a write past its end shows too.
func TestKernelsAgreeWithPlain(t *testing.T) {
	for _, k := range kernels {
		t.Run(k.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			for range 300 {
				p := randomProduct(r, rowBlock*(1+r.IntN(4)), 1+r.IntN(70), k.lanes*(1+r.IntN(8)))
				if r.IntN(2) == 0 {
					p.RowStride, p.DepthStride = 1, p.Rows
				}
				want := p
				want.Out = slices.Clone(p.Out)
				want.plain()
				k.compute(&p)
				for i := range p.Out {
					if !(math.Abs(float64(p.Out[i]-want.Out[i])) < 1e-4) {
						t.Fatalf("%d×%d×%d: element %d is %v, want %v", p.Rows, p.Depth, p.Width, i, p.Out[i], want.Out[i])
					}
				}
			}
		})
	}
}

func TestShortOperandPanics(t *testing.T) {
	for name, cut := range map[string]func(*Product){
		"out":   func(p *Product) { p.Out = p.Out[: p.Rows*p.Width-1 : p.Rows*p.Width-1] },
		"left":  func(p *Product) { p.Left = p.Left[1:] },
		"right": func(p *Product) { p.Right = p.Right[1:] },
		"bias":  func(p *Product) { p.Bias = p.Bias[1:] },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			p := randomProduct(rand.New(rand.NewPCG(1, 2)), rowBlock, 5, Pad(3))
			cut(&p)
			p.Compute()
		})
	}
}

func BenchmarkProduct(b *testing.B) {
	for _, width := range []int{16, 32, 48, 64} {
		p := randomProduct(rand.New(rand.NewPCG(1, 2)), 1536, 384, width)
		run := func(name string, compute func(*Product)) {
			b.Run(fmt.Sprintf("%s/%d", name, width), func(b *testing.B) {
				for b.Loop() {
					compute(&p)
				}
				b.ReportMetric(float64(2*p.Rows*p.Depth*width*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
		for _, k := range kernels {
			run(k.name, k.compute)
		}
		run("plain", (*Product).plain)
	}
}
