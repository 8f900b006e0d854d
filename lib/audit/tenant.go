package audit

import (
	"database/sql/driver"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The role column also says whose rows a tenant was given, as in "customer [workspace_id=7]".

// roleWithClaims cuts no claim, since the row must name every tenant that was read.
func roleWithClaims(role string, claims map[string][]string) driver.Value {
	if role == "" {
		return nil
	}
	var b strings.Builder
	b.WriteString(clip(role, maxName))
	for _, key := range slices.Sorted(maps.Keys(claims)) {
		for _, value := range slices.Compact(slices.Sorted(slices.Values(claims[key]))) {
			fmt.Fprintf(&b, " [%s=%s]", quoteUnlessPlain(key), quoteUnlessPlain(value))
		}
	}
	return b.String()
}

var plainClaim = regexp.MustCompile(`^[\w.@+:/-]+$`)

// quoteUnlessPlain escapes brackets too, so that no value can hold what a search takes for another tenant.
func quoteUnlessPlain(s string) string {
	if plainClaim.MatchString(s) {
		return s
	}
	return strings.NewReplacer("[", `\x5b`, "]", `\x5d`).Replace(strconv.Quote(s))
}

// splitRole takes apart what [roleWithClaims] wrote.
func splitRole(column string) (role, tenant string) {
	if i := strings.Index(column, " ["); i >= 0 {
		return column[:i], column[i+1:]
	}
	return column, ""
}
