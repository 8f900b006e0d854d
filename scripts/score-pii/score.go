package main

import (
	"fmt"

	"sb/lib/catalog"
)

// A sample is a column with its label, which is empty on a negative.
type sample struct {
	table  string
	column *catalog.Column
	label  catalog.Categories
	// doubtful marks a negative that looks personal. It counts for nothing.
	doubtful bool
}

func (s sample) hasCategory() bool { return s.column.Categories != 0 }
func (s sample) notPublic() bool   { return s.column.Sensitivity != catalog.Public }
func (s sample) blocked() bool     { return s.column.Categories&catalog.Floor != 0 }

// fault names what is wrong with the column's tag, if anything.
func (s sample) fault() string {
	switch {
	case s.label&catalog.Floor != 0 && !s.blocked():
		return "unblocked"
	case s.label != 0 && !s.hasCategory():
		return "miss"
	case s.label == 0 && !s.doubtful && s.notPublic():
		return "alarm"
	}
	return ""
}

// A score counts a column as tagged in two ways: when it has a category, and,
// in the fields named AtAll, when it is anything but public.
type score struct{ found, foundAtAll, floor, alarms, alarmsAtAll, wronglyBlocked ratio }

func (sc *score) add(s sample) {
	switch {
	case s.label != 0:
		sc.found.add(s.hasCategory())
		sc.foundAtAll.add(s.notPublic())
		if s.label&catalog.Floor != 0 {
			sc.floor.add(s.blocked())
		}
	case !s.doubtful:
		sc.alarms.add(s.hasCategory())
		sc.alarmsAtAll.add(s.notPublic())
		sc.wronglyBlocked.add(s.blocked())
	}
}

type ratio struct{ part, whole int }

func (r *ratio) add(counts bool) {
	r.whole++
	if counts {
		r.part++
	}
}

func (r ratio) percent() float64 { return 100 * float64(r.part) / float64(r.whole) }

func (r ratio) String() string {
	if r.whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%d/%d)", r.percent(), r.part, r.whole)
}
