package source

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strings"
	"time"

	"sb/lib/catalog"
)

// A survey asks the database what now stands under the names that some tables depend on.
type survey struct {
	Tagged
	dependencies [][]dependency // of each table
	names        []catalog.Relation
	// hashes holds the definition hash of each name, which is empty for a table.
	hashes map[catalog.Relation]string
	live   liveRelations
	// secured is asked for only where one of the tables is a view.
	secured []SecuredRead
}

func newSurvey(t Tagged) *survey {
	s := &survey{Tagged: t, hashes: map[catalog.Relation]string{}, live: liveRelations{}}
	for _, table := range t.Tables {
		all := dependencies(t.Catalog, table)
		s.dependencies = append(s.dependencies, all)
		for _, d := range all {
			if _, seen := s.hashes[d.Relation]; !seen {
				s.hashes[d.Relation], s.names = d.DefinitionHash, append(s.names, d.Relation)
			}
		}
	}
	return s
}

var (
	//go:embed layouts.sql
	layoutsSQL string
	//go:embed oids.sql
	oidsSQL string

	// The forms of layouts.sql, from the cheapest. The first is for tables that the role can name.
	ofTablesSQL            = layoutsForm("$1::regclass[]::oid[]", "", querySQL("attrelid"))
	ofViewsSQL             = layoutsForm("oids", oidsSQL, querySQL("attrelid"))
	ofViewsAndFunctionsSQL = layoutsForm("oids", oidsSQL, DefinitionSQL("attrelid"))
)

func layoutsForm(oids, from, definition string) string {
	return strings.NewReplacer(":oids", oids, ":from", from, ":definition", definition).Replace(layoutsSQL)
}

// statements returns the questions about all the names. They may change the search path and the
// time zone, so they must be the last of their transaction.
func (s *survey) statements() []Statement {
	switch {
	case s.names == nil:
		return nil
	case len(s.names) != len(s.Tables) || slices.ContainsFunc(s.Tables, (*catalog.Table).IsView):
		return []Statement{s.statementOf(s.names), securedReadsOf(s.Tables)} // the first sets the search path
	}
	return []Statement{{ofTablesSQL, arrays(s.names, func(r catalog.Relation) []string { return []string{r.SQL()} })}}
}

func (s *survey) statementOf(names []catalog.Relation) Statement {
	sql := ofViewsSQL
	if slices.ContainsFunc(names, func(name catalog.Relation) bool { return coversFunctions(s.hashes[name]) }) {
		sql = ofViewsAndFunctionsSQL
	}
	return Statement{sql, arrays(names, func(r catalog.Relation) []string { return []string{catalog.Quote(r.Schema), r.Name} })}
}

// failure takes the results of [survey.statements], and returns the error for the first change, or nil.
func (s *survey) failure(results [][][]*string) *Error {
	if len(results) > 0 {
		s.live.add(s.names, results[0])
	}
	if len(results) > 1 {
		s.secured = parseSecuredReads(s.Tables, results[1])
	}
	for _, all := range s.dependencies {
		if c := s.change(all, s.live); c != nil {
			return c.failure()
		}
	}
	return nil
}

// Changes returns the first change to each of the tables that [DB.Read] would refuse. It waits for
// no lock, and takes a view that it cannot read for unchanged. Any error is an [*Error].
func (db *DB) Changes(ctx context.Context, t Tagged) ([]Change, error) {
	s := newSurvey(t)
	statements := make([]Statement, len(s.names))
	for i := range statements {
		statements[i] = s.statementOf(s.names[i : i+1])
	}
	var failed error
	locked := map[catalog.Relation]bool{}
	limits := Limits{Timeout: time.Minute, LockTimeout: time.Millisecond}
	err := db.ReadEach(ctx, limits, statements, func(i int, rows [][]*string, err *Error) {
		switch {
		case err == nil:
			s.live.add(s.names[i:i+1], rows)
		case err.Locked():
			locked[s.names[i]] = true
		default:
			failed = err
		}
	})
	if err := cmp.Or(err, failed); err != nil {
		return nil, err
	}
	var changes []Change
	for _, all := range s.dependencies {
		if c := s.change(all, s.live); c != nil && !locked[c.In] {
			changes = append(changes, *c)
		}
	}
	return changes, nil
}
