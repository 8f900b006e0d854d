package doctor

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/query"
	"sb/lib/query/scalar"
)

// tolerance is the relative difference up to which two inexact numbers are the same.
const tolerance = 1e-9

// differ says how some rows differ from a call's, without any value, or returns "". Their order
// does not count, since it is open wherever rows tie.
func differ(got query.Raw, want [][]*string) string {
	switch {
	case len(want) > 0 && len(want[0]) != len(got.Columns):
		var names []string
		for _, c := range got.Columns {
			names = append(names, c.Name)
		}
		return fmt.Sprintf("its call gives %s (%s), and its SQL %d", text.Count(len(names), "column"), text.Few(names, 10), len(want[0]))
	case len(want) != len(got.Rows):
		return fmt.Sprintf("its call gives %s, and its SQL %d", text.Count(len(got.Rows), "row"), len(want))
	}
	all := make([]int, len(got.Columns))
	for i := range all {
		all[i] = i
	}
	if sameRows(got, want, all) {
		return ""
	}
	var names []string
	for i, c := range got.Columns {
		if !sameRows(got, want, []int{i}) {
			names = append(names, c.Name)
		}
	}
	if names == nil {
		return "its call and its SQL have the same values in each column, but not in the same rows"
	}
	return "its call and its SQL differ in " + text.Few(names, 10)
}

// A cell is a value in a form that is the same however Postgres typed it.
type cell struct {
	text string
	// inexact holds a number that is compared within the tolerance.
	inexact float64
}

// sameRows compares the rows by some of their columns.
func sameRows(got query.Raw, want [][]*string, columns []int) bool {
	return slices.EqualFunc(sortedCells(got, got.Rows, columns), sortedCells(got, want, columns), func(a, b []cell) bool {
		return slices.EqualFunc(a, b, func(x, y cell) bool { return x.text == y.text && compareInexact(x, y) == 0 })
	})
}

func sortedCells(of query.Raw, rows [][]*string, columns []int) [][]cell {
	all := make([][]cell, len(rows))
	for i, row := range rows {
		for _, at := range columns {
			all[i] = append(all[i], readCell(row[at], of.Columns[at], of.Zone))
		}
	}
	slices.SortFunc(all, func(a, b []cell) int {
		return cmp.Or(slices.CompareFunc(a, b, func(x, y cell) int { return strings.Compare(x.text, y.text) }), slices.CompareFunc(a, b, compareInexact))
	})
	return all
}

func compareInexact(x, y cell) int {
	if math.Abs(x.inexact-y.inexact) <= tolerance*max(math.Abs(x.inexact), math.Abs(y.inexact)) {
		return 0
	}
	return cmp.Compare(x.inexact, y.inexact)
}

// readCell reads a value by the type of the call's column. So 5 is 5.00, and a date is its first
// moment in the call's zone.
func readCell(value *string, c query.RawColumn, zone *time.Location) cell {
	if value == nil {
		return cell{}
	}
	if c.Class.IsTime() {
		if moment, _, err := scalar.Read(catalog.TimestampTZ, false, *value, zone); err == nil {
			return cell{text: "time " + scalar.TimesInUTC(moment.Text)}
		}
	}
	if number, err := strconv.ParseFloat(*value, 64); err == nil && c.Class.IsNumber() {
		if exact, finite := new(big.Rat).SetString(*value); finite && c.IsInexact {
			return cell{"number", number}
		} else if finite {
			return cell{text: "number " + exact.RatString()}
		}
	}
	return cell{text: "text " + *value}
}
