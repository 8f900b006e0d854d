package search

import (
	"cmp"
	"math"

	"sb/lib/search/matrix"
)

// vectors has a column for each document: its table's vector at unit length, or
// zeros if it has none.
type vectors struct {
	packed           matrix.Packed
	docs, dimensions int
}

func newVectors(docs []*document) vectors {
	v := vectors{docs: len(docs)}
	for _, d := range docs {
		v.dimensions = cmp.Or(v.dimensions, len(d.table.Vector))
	}
	if v.dimensions == 0 {
		return v
	}
	units := matrix.Of(make([]float32, len(docs)*v.dimensions), v.dimensions)
	for i, d := range docs {
		if len(d.table.Vector) != v.dimensions {
			continue
		}
		squares := 0
		for _, b := range d.table.Vector {
			squares += int(int8(b)) * int(int8(b))
		}
		unit, scale := units.Row(i), float32(1/math.Sqrt(float64(max(squares, 1))))
		for j, b := range d.table.Vector {
			unit[j] = float32(int8(b)) * scale
		}
	}
	v.packed.SetTransposed(units)
	return v
}

// cosines compares a unit vector with each document's, and reports whether it could.
func (v *vectors) cosines(vector []float32) (cosines []float32, compared bool) {
	cosines = make([]float32, matrix.Pad(v.docs))
	compared = len(vector) == v.dimensions && v.dimensions > 0
	if compared {
		matrix.Multiply(matrix.Of(cosines, len(cosines)), matrix.Of(vector, len(vector)), &v.packed, nil)
	}
	return cosines[:v.docs], compared
}
