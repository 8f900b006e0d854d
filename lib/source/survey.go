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
}

// newSurvey also asks about some further relations, on which nothing need depend.
func newSurvey(t Tagged, further []catalog.Relation) *survey {
	s := &survey{Tagged: t, hashes: map[catalog.Relation]string{}, live: liveRelations{}}
	add := func(name catalog.Relation, definitionHash string) {
		if _, seen := s.hashes[name]; !seen {
			s.hashes[name], s.names = definitionHash, append(s.names, name)
		}
	}
	for _, table := range t.Tables {
		all := dependencies(t.Catalog, table)
		s.dependencies = append(s.dependencies, all)
		for _, d := range all {
			add(d.Relation, d.DefinitionHash)
		}
	}
	for _, name := range further {
		add(name, "")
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

// statement returns the question about all the names. It may change the search path, so it must
// be the last of its transaction.
func (s *survey) statement() Statement {
	if len(s.names) != len(s.Tables) || slices.ContainsFunc(s.Tables, (*catalog.Table).IsView) {
		return s.statementOf(s.names)
	}
	return Statement{ofTablesSQL, arrays(s.names, func(r catalog.Relation) []string { return []string{r.SQL()} })}
}

func (s *survey) statementOf(names []catalog.Relation) Statement {
	sql := ofViewsSQL
	if slices.ContainsFunc(names, func(name catalog.Relation) bool { return coversFunctions(s.hashes[name]) }) {
		sql = ofViewsAndFunctionsSQL
	}
	return Statement{sql, arrays(names, func(r catalog.Relation) []string { return []string{catalog.Quote(r.Schema), r.Name} })}
}

// failure takes the rows of [survey.statement], and returns the error for the first change, or nil.
func (s *survey) failure(rows [][]*string) *Error {
	s.live.add(s.names, rows)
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
	s := newSurvey(t, nil)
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
