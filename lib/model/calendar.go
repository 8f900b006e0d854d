package model

import (
	"cmp"
	"time"

	"sb/lib/model/semantic"
	"sb/lib/query/expr"
	"sb/lib/query/scalar"
)

// A Calendar is the clock of the definitions, and of a request that names no other.
type Calendar struct {
	expr.Clock
	// StoredZone is that of timestamps which have none, or nil if it is not known.
	StoredZone *time.Location
	Health
}

func bindCalendar(def *semantic.Calendar) Calendar {
	def = cmp.Or(def, new(semantic.Calendar))
	c := Calendar{Health: Health{ID: ID{Kind: "calendar"}}}
	zone := func(key, name string) *time.Location {
		zone, err := scalar.Zone(name)
		c.fault(key, err)
		return cmp.Or(zone, time.UTC)
	}
	c.Zone, c.FiscalStart = zone("time_zone", def.TimeZone), def.FiscalYearStart
	c.WeekStart, _ = semantic.Weekday(def.WeekStart)
	if def.StoredTimeZone != "" {
		c.StoredZone = zone("stored_time_zone", def.StoredTimeZone)
	}
	return c
}
