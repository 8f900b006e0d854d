package embed

import (
	"math"
	"sync"
)

// normalize sets the state to the layer norm of the update.
func (p *pass) normalize(a affine) {
	var meanBuffer, scaleBuffer [questionTokens]float32
	mean, scale := meanBuffer[:p.tokens], scaleBuffer[:p.tokens]
	for t := range mean {
		var sum, squares float32
		for i := t; i < len(p.update); i += p.width {
			x := p.update[i]
			sum += x
			squares += x * x
		}
		mean[t] = sum / dimensions
		scale[t] = float32(1 / math.Sqrt(float64(squares/dimensions-mean[t]*mean[t])+1e-12))
	}
	for i, weight := range a.weight {
		in, out, bias := p.row(p.update, i)[:len(mean)], p.row(p.state, i)[:len(mean)], a.bias[i]
		for t := range mean {
			out[t] = (in[t]-mean[t])*scale[t]*weight + bias
		}
	}
}

// softmax turns each column of one head's scores into weights that sum to 1.
func (p *pass) softmax(scores []float32) {
	decay, width := decayCurve(), p.width
	scores = scores[:p.tokens*width]
	for t := range p.tokens {
		most := scores[t]
		for i := t; i < len(scores); i += width {
			if scores[i] > most {
				most = scores[i]
			}
		}
		var sum float32
		for i := t; i < len(scores); i += width {
			scores[i] = decay.at((most - scores[i]) * (curveSteps / maxGap))
			sum += scores[i]
		}
		scale := 1 / sum
		for i := t; i < len(scores); i += width {
			scores[i] *= scale
		}
	}
}

// activate applies GELU, which is x times the normal distribution function.
func (p *pass) activate(rows []float32) {
	normal := normalCurve()
	for i := range len(rows) / p.width {
		row := p.row(rows, i)
		for t, x := range row {
			row[t] = x * normal.at(x*(curveSteps/(2*maxSigmas))+curveSteps/2)
		}
	}
}

const (
	curveSteps = 2048
	// Past these, the curves are flat to within a float32's precision.
	maxSigmas = 8.0
	maxGap    = 96.0
)

var (
	normalCurve = newCurve(-maxSigmas, maxSigmas, func(x float64) float64 { return (1 + math.Erf(x/math.Sqrt2)) / 2 })
	decayCurve  = newCurve(0, maxGap, func(gap float64) float64 { return math.Exp(-gap / math.Sqrt(headSize)) })
)

// A curve stands in for a costly function by straight lines between samples.
// Its error is about 1e-5.
type curve [curveSteps + 1]struct{ value, slope float32 }

func newCurve(from, to float64, f func(float64) float64) func() *curve {
	return sync.OnceValue(func() *curve {
		c := new(curve)
		for i := range c {
			c[i].value = float32(f(from + (to-from)*float64(i)/curveSteps))
			if i > 0 {
				c[i-1].slope = c[i].value - c[i-1].value
			}
		}
		return c
	})
}

// at returns the value at a position that is counted in steps.
func (c *curve) at(position float32) float32 {
	i := int(position)
	if uint(i) < curveSteps {
		return c[i].value + c[i].slope*(position-float32(i))
	}
	if position < 0 {
		return c[0].value
	}
	return c[curveSteps].value
}
