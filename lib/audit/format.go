package audit

import (
	"cmp"
	_ "embed"
	"maps"
	"slices"
	"strings"
)

// A Format is what a [Reader] must know of the program that wrote a log. It goes
// by the store and never by the row, so no row can choose to be checked less.
type Format struct {
	// The table has the first Columns of ours, and the chain covers the first
	// HashedColumns of those.
	Columns, HashedColumns int
	// Guards names the objects of our schema that the store must have unchanged,
	// such as "trigger mcp_audit_no_update".
	Guards []string
	// IssuedSQL gives the highest id ever written, which outlives its row.
	IssuedSQL string
	// ClockStepsSQL gives, in order, the ids up to its one parameter whose time is
	// earlier than that of the row before.
	ClockStepsSQL string
	// MatchSQL is the condition of [Reader.List]. It holds for rows that have an id from $1 and
	// below $2, a time from $3, the status $5 and the tool $6, either of which may be empty.
	// It need only find the newest $4.
	MatchSQL string

	// These are empty for SQLite. The first is for [Reader.SchemaVersion], and the second is a LIKE
	// that takes no account of the case of ASCII letters.
	versionSQL, like string
}

//go:embed sql/sqlite/matching.sql
var matchingSQL string

// ourFormat returns that of a log of ours which has so many columns.
func ourFormat(columns int) Format {
	return Format{
		Columns:       columns,
		HashedColumns: columns,
		Guards:        slices.Collect(maps.Keys(ourSchema())),
		IssuedSQL:     issuedSQL,
		ClockStepsSQL: "SELECT id FROM mcp_audit_clock_steps WHERE id BETWEEN 2 AND $1 ORDER BY id",
		MatchSQL:      "id IN (\n" + matchingSQL + ")",
	}
}

func (f Format) likeOperator() string { return cmp.Or(f.like, "LIKE") }

func (f Format) isCurrent() bool { return f.Columns == numColumns }

func (f Format) schema() schema {
	s := ourSchema()
	if !f.isCurrent() {
		const table = "table mcp_audit"
		kept, _, _ := strings.Cut(s[table], ", "+columnNames[f.Columns]+" ")
		s[table] = kept + ")"
	}
	maps.DeleteFunc(s, func(name, _ string) bool { return !slices.Contains(f.Guards, name) })
	return s
}
