package suggest

import (
	"slices"
	"strings"

	"github.com/tidwall/match"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/model/defs"
	"sb/lib/model/semantic"
)

// fits reports whether a table has the name that begins a line of the vocabulary, and the columns that follow.
func fits(t *catalog.Table, line []string) bool {
	return match.Match(strings.ToLower(t.Name), line[0]) &&
		!slices.ContainsFunc(line[1:], func(column string) bool { return t.MatchColumn(column) == nil })
}

func isFrameworkTable(t *catalog.Table) bool {
	return slices.ContainsFunc(names.Frameworks().Tables, func(line []string) bool { return fits(t, line) })
}

// calendarFile returns a calendar that takes timestamps with no zone for UTC, if each of them is in
// the schema of a framework that writes them so. Otherwise it returns nil.
func calendarFile(cat *catalog.Catalog) *defs.File {
	frameworks := map[string]string{}
	for _, t := range cat.Tables {
		for _, line := range names.Frameworks().WritesUTC {
			if fits(t, line[1:]) {
				frameworks[t.Schema] = line[0]
			}
		}
	}
	var framework string
	for _, t := range cat.Tables {
		if t.IsView() || !slices.ContainsFunc(t.Columns, func(c *catalog.Column) bool { return c.Class() == catalog.Timestamp }) {
			continue
		}
		framework = frameworks[t.Schema]
		if framework == "" {
			return nil
		}
	}
	if framework == "" {
		return nil
	}
	comment := framework + " writes its timestamps in UTC, unless it is told otherwise.\nAdd time_zone for the zone in which your days begin."
	return new(defs.CalendarFileOf(&semantic.Calendar{StoredTimeZone: "UTC"}, comment))
}
