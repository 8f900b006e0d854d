package source

import (
	"context"
	_ "embed"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"sb/lib/catalog"
)

// A liveRelation is what stands under a name in the database now.
type liveRelation struct {
	oid         uint32
	isView      bool
	rowSecurity bool
	// columns are by number, with those that were dropped.
	columns []liveColumn
	byName  map[string]liveColumn
	// definition is a view's, unless it is locked.
	definition string
	isLocked   bool
}

type liveColumn struct {
	number  int
	name    string
	typeOID uint32
}

func (c liveColumn) isDropped() bool { return c.typeOID == 0 }

// builtInTypes knows Postgres's own types, whose OIDs are the same in every database.
var builtInTypes = sync.OnceValue(pgtype.NewMap)

// differsInClass reports whether the column now has a built-in type of another class, as text is
// to integer, and bigint is not.
func (c liveColumn) differsInClass(was *catalog.Column) bool {
	builtIn, ok := builtInTypes().TypeForOID(c.typeOID)
	if !ok || was.BaseType == "" {
		return false
	}
	now := catalog.Column{BaseType: builtIn.Name, Array: builtIn.Name[0] == '_'}
	return now.Class() != was.Class()
}

// A survey asks the database what now stands under the names that some tables depend on.
type survey struct {
	Tagged
	dependencies [][]dependency // of each table
	names, views []catalog.Relation
	live         map[catalog.Relation]*liveRelation
}

// newSurvey also asks about some further relations, on which nothing need depend.
func newSurvey(t Tagged, further []catalog.Relation) *survey {
	s := &survey{Tagged: t, live: map[catalog.Relation]*liveRelation{}}
	seen := map[catalog.Relation]bool{}
	add := func(name catalog.Relation, isView bool) {
		if seen[name] {
			return
		}
		seen[name], s.names = true, append(s.names, name)
		if isView {
			s.views = append(s.views, name)
		}
	}
	for _, table := range t.Tables {
		all := dependencies(t.Catalog, table)
		s.dependencies = append(s.dependencies, all)
		for _, d := range all {
			add(d.Relation, d.DefinitionHash != "")
		}
	}
	for _, name := range further {
		add(name, false)
	}
	return s
}

var (
	//go:embed layouts.sql
	layoutsSQL string
	//go:embed qualify.sql
	qualifySQL string
	//go:embed views.sql
	viewsSQL string
)

func nameArrays(names []catalog.Relation) []string {
	return arrays(names, func(r catalog.Relation) []string { return []string{catalog.Quote(r.Schema), r.Name} })
}

func layoutsOf(names []catalog.Relation) Statement { return Statement{layoutsSQL, nameArrays(names)} }

func definitionsOf(views ...catalog.Relation) Statement {
	return Statement{"SELECT " + DefinitionSQL("view") + "\n" + viewsSQL, nameArrays(views)}
}

// statements returns the survey's questions. They change the search path, so they must be the
// last of their transaction.
func (s *survey) statements() []Statement {
	switch {
	case len(s.names) == 0:
		return nil
	case len(s.views) == 0:
		return []Statement{layoutsOf(s.names)}
	}
	return []Statement{layoutsOf(s.names), {SQL: qualifySQL}, definitionsOf(s.views...)}
}

// failure takes the results of the statements, and returns the error for the first change, or nil.
func (s *survey) failure(results [][][]*string) *Error {
	if len(s.names) > 0 {
		s.addLayouts(results[0])
	}
	for i, view := range s.views {
		s.addDefinition(view, results[2][i][0])
	}
	if changes := s.changes(); changes != nil {
		return changes[0].failure()
	}
	return nil
}

func (s *survey) addLayouts(rows [][]*string) {
	number := func(cell *string) uint32 {
		n, _ := strconv.ParseUint(*cell, 10, 32) // Postgres printed it
		return uint32(n)
	}
	for _, row := range rows {
		name := s.names[number(row[0])-1]
		r := s.live[name]
		if r == nil {
			r = &liveRelation{oid: number(row[1]), isView: *row[2] == "v" || *row[2] == "m", rowSecurity: *row[3] == "t", byName: map[string]liveColumn{}}
			s.live[name] = r
		}
		if row[4] != nil {
			c := liveColumn{int(number(row[4])), *row[5], number(row[6])}
			r.columns, r.byName[c.name] = append(r.columns, c), c
		}
	}
	for _, r := range s.live {
		slices.SortFunc(r.columns, func(a, b liveColumn) int { return a.number - b.number })
	}
}

func (s *survey) addDefinition(view catalog.Relation, definition *string) {
	if r := s.live[view]; r != nil && definition != nil {
		r.definition = *definition
	}
}

// changes returns the first change to each table that has any.
func (s *survey) changes() (changes []Change) {
	for _, all := range s.dependencies {
		if c := s.change(all, s.live); c != nil {
			changes = append(changes, *c)
		}
	}
	return changes
}

// hasRowSecurity reports whether a policy may hide rows of a relation that was asked about.
func (s *survey) hasRowSecurity(name catalog.Relation) bool {
	return s.live[name] != nil && s.live[name].rowSecurity
}

// Changes returns the first change to each of the tables that [DB.Read] would refuse. It waits for
// no lock, and takes a view that it cannot read for unchanged. Any error is an [*Error].
func (db *DB) Changes(ctx context.Context, t Tagged) ([]Change, error) {
	s := newSurvey(t, nil)
	if len(s.names) == 0 {
		return nil, nil
	}
	statements := []Statement{layoutsOf(s.names)}
	for _, view := range s.views {
		statements = append(statements, definitionsOf(view))
	}
	var failed *Error
	limits := Limits{Timeout: time.Minute, LockTimeout: time.Millisecond, Qualified: true}
	err := db.ReadEach(ctx, limits, statements, func(i int, rows [][]*string, err *Error) {
		switch {
		case i == 0 && err == nil:
			s.addLayouts(rows)
		case err == nil:
			s.addDefinition(s.views[i-1], rows[0][0])
		case i > 0 && err.Locked() && s.live[s.views[i-1]] != nil:
			s.live[s.views[i-1]].isLocked = true
		default:
			failed = err
		}
	})
	switch {
	case err != nil:
		return nil, err
	case failed != nil:
		return nil, failed
	}
	return s.changes(), nil
}
