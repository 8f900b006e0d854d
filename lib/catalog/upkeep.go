package catalog

import (
	"regexp"
	"strings"
	"sync"
)

var upkeep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(last)?(up(d|dt|date|dated)|modified|mod|(system)?modstamp|write|touched|deleted|discarded|changed|edited|sync|synced|load|loaded|imported|ingested|` +
		`extract|extracted|refresh|refreshed|etl|fivetran|airbyte|sdc|dbt)(at|on|date|time|dt|ts|datetime|timestamp)?\b`)
})

// IsUpkeep reports whether a time's name says that it records when a row was
// last changed or copied, and not when anything happened.
func IsUpkeep(name string) bool { return upkeep().MatchString(strings.Join(Words(name), " ")) }
