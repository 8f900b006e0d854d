package source

import (
	"context"
	_ "embed"
	"strings"
	"time"

	"sb/lib/catalog"
)

// A Version stands for all that had been committed on a server at some moment, and for the session's
// time zone, order of day and month, and date. The zero Version is of a server that cannot tell.
type Version struct {
	commits, quarterHour string
}

// IsSame reports whether nothing was committed between two versions, on one server and one day.
// If anyZone is set, that day is the same in every time zone.
func (v Version) IsSame(w Version, anyZone bool) bool {
	return v.commits != "" && v.commits == w.commits && (!anyZone || v.quarterHour == w.quarterHour)
}

var (
	//go:embed version.sql
	versionColumns string
	//go:embed unversioned.sql
	unversionedForm string
	//go:embed trees.sql
	treesSQL string

	versionSQL     = "SELECT\n" + versionColumns
	unversionedSQL = strings.ReplaceAll(unversionedForm, ":trees", treesSQL)
)

// versionOf reads the columns of version.sql.
func versionOf(columns []*string) Version {
	if columns[0] == nil {
		return Version{}
	}
	return Version{*columns[0], *columns[1]}
}

// Version returns the present one. It also reports whether the rows of some tables and views stay
// the same for as long as the version does, which those of a foreign table do not, nor those of a
// view that calls now(). Any error is an [*Error].
func (db *DB) Version(ctx context.Context, timeout time.Duration, tables []*catalog.Table) (v Version, covers bool, _ error) {
	var statements []Statement
	if tables != nil { // first, so that an unchanged version shows that this too is of the same catalog
		statements = append(statements, Statement{unversionedSQL, arrays(tables, func(t *catalog.Table) []string { return []string{t.SQL()} })})
	}
	results, err := db.readAll(ctx, Limits{Timeout: timeout, IsLight: true, onlyVersion: tables == nil}, append(statements, Statement{SQL: versionSQL}))
	if err != nil {
		return v, false, err
	}
	return versionOf(results[len(statements)][0]), tables == nil || len(results[0]) == 0, nil
}
