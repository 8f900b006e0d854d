package tools

import (
	"encoding/json"
	"slices"
	"time"

	"sb/lib/catalog"
	"sb/lib/index/shape"
	"sb/lib/model"
	"sb/lib/policy/screen"
	"sb/lib/query/scalar"
)

// samples holds a few values of each column whose values may be shown.
type samples map[*catalog.Column][]json.RawMessage

const (
	sampleCells     = 30_000 // rows times columns
	sampleRows      = 1000
	maxSampleLength = 80
	// A column with few distinct values shows them all, since an agent will
	// filter by them. Any other shows only what its values look like.
	fewValues  = 10
	someValues = 3
)

// samples reads the first rows of a table that the entities keep.
func (c *call) samples(t *catalog.Table, entities ...*model.Entity) samples {
	if t.Type == catalog.ForeignTable || len(t.Columns) == 0 {
		return nil
	}
	q, columns := c.Peek(t, entities...).Sample(t.Columns, min(sampleRows, sampleCells/len(t.Columns)))
	if columns == nil {
		return nil
	}
	return cached(c.ctx, c, q, func(rows [][]*string) samples {
		s := samples{}
		for i, column := range columns {
			for _, v := range commonest(rows, i, column.Class()) {
				if c.mayVolunteer(column, v) {
					s[column] = append(s[column], scalar.AppendJSON(nil, column.Class(), &v, time.UTC))
				}
			}
		}
		return s
	})
}

// commonest returns the most frequent values of one column of the rows.
func commonest(rows [][]*string, column int, class catalog.Class) []string {
	var values []string
	counts := map[string]int{}
	for _, row := range rows {
		if v := row[column]; v != nil && len(*v) <= maxSampleLength {
			counts[*v]++
			if counts[*v] == 1 {
				values = append(values, *v)
			}
		}
	}
	slices.SortStableFunc(values, func(a, b string) int { return counts[b] - counts[a] })
	if len(values) > fewValues || class != catalog.Text && class != catalog.Enum {
		values = values[:min(len(values), someValues)]
	}
	return values
}

// mayVolunteer reports whether a value that has been screened may be shown unasked. What is too
// often harmless to be masked in an answer, such as a phone number or a street, is left out here.
func (st *state) mayVolunteer(c *catalog.Column, value string) bool {
	return !screen.Covers(st.Guard, c) || shape.Scrub(value) == value
}
