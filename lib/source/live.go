package source

import (
	"slices"
	"strconv"
	"sync"

	"github.com/jackc/pgx/v5/pgtype"

	"sb/lib/catalog"
)

// A liveRelation is what stands under a name in the database now.
type liveRelation struct {
	instance    catalog.Instance
	rowSecurity bool
	// columns are by number, with those that were dropped.
	columns []liveColumn
	byName  map[string]liveColumn
	// definition is empty for a table.
	definition string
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

// liveRelations holds those that exist, of the names that were asked about.
type liveRelations map[catalog.Relation]*liveRelation

// add takes the rows that layouts.sql gave for the names.
func (live liveRelations) add(names []catalog.Relation, rows [][]*string) {
	number := func(cell *string) int64 {
		n, _ := strconv.ParseInt(*cell, 10, 64) // Postgres printed it
		return n
	}
	for _, row := range rows {
		name := names[number(row[0])-1]
		if live[name] == nil {
			live[name] = &liveRelation{instance: catalog.Instance{OID: uint32(number(row[1]))}, rowSecurity: *row[2] == "t", byName: map[string]liveColumn{}}
		}
		r := live[name]
		if row[3] != nil {
			r.definition = *row[3]
		}
		if c := (liveColumn{int(number(row[4])), *row[5], uint32(number(row[6]))}); c.number > 0 {
			r.columns, r.byName[c.name] = append(r.columns, c), c
		} else {
			r.instance.CreationXID = uint32(number(row[7]))
		}
	}
	for _, name := range names {
		if r := live[name]; r != nil {
			slices.SortFunc(r.columns, func(a, b liveColumn) int { return a.number - b.number })
		}
	}
}

func (live liveRelations) hasRowSecurity(name catalog.Relation) bool {
	return live[name] != nil && live[name].rowSecurity
}
