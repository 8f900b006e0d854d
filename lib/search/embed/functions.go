package embed

import (
	"math"
	"sync"

	"sb/lib/search/matrix"
)

// apply normalizes each row.
func (n layerNorm) apply(state matrix.Matrix) {
	weight, bias := (*[dimensions]float32)(n.weight), (*[dimensions]float32)(n.bias)
	for t := range state.Rows {
		row := (*[dimensions]float32)(state.Row(t))
		var sum, squares float32
		for i := 0; i < dimensions-3; i += 4 { // in fours, or each addition waits for the last
			a, b, c, d := row[i], row[i+1], row[i+2], row[i+3]
			sum, squares = sum+(a+b+c+d), squares+(a*a+b*b+c*c+d*d)
		}
		mean := sum / dimensions
		scale := float32(1 / math.Sqrt(float64(squares/dimensions-mean*mean)+1e-12))
		for i := range row {
			row[i] = (row[i]-mean)*scale*weight[i] + bias[i]
		}
	}
}

// softmax turns each row of one head's scores into weights that sum to 1.
func softmax(scores matrix.Matrix) {
	decay := decayCurve()
	for t := range scores.Rows {
		row := scores.Row(t)
		most := row[0]
		for _, x := range row {
			if x > most {
				most = x
			}
		}
		var sum float32
		for i, x := range row {
			row[i] = decay.at((most - x) * (curveSteps / maxGap))
			sum += row[i]
		}
		scale := 1 / sum
		for i := range row {
			row[i] *= scale
		}
	}
}

// activate applies GELU, which is x times the normal distribution function.
func activate(m matrix.Matrix) {
	normal := normalCurve()
	for t := range m.Rows {
		row := m.Row(t)
		for i, x := range row {
			row[i] = x * normal.at(x*(curveSteps/(2*maxSigmas))+curveSteps/2)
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
