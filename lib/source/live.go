package source

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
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
	// typeOutput is the function that prints a type which is not built in, and is otherwise empty.
	typeOutput string
}

func (c liveColumn) isDropped() bool { return c.typeOID == 0 }

// builtInTypes knows Postgres's own types, whose OIDs are the same in every database.
var builtInTypes = sync.OnceValue(func() *pgtype.Map {
	types := pgtype.NewMap()
	types.RegisterType(&pgtype.Type{Name: "money", OID: 790, Codec: pgtype.TextCodec{}})
	return types
})

// outputFunction finds the type in a name such as timestamptz_out or extensions.citextout.
var outputFunction = regexp.MustCompile(`(\w+?)_?out$`)

// differsInClass reports whether the column now has a type of another class, as text is to
// integer, and bigint is not. A domain is printed by the function of the type beneath it.
func (c liveColumn) differsInClass(was *catalog.Column) bool {
	if was.BaseType == "" {
		return false
	}
	if builtIn, ok := builtInTypes().TypeForOID(c.typeOID); ok {
		now := catalog.Column{BaseType: builtIn.Name, Array: builtIn.Name[0] == '_'}
		return now.Class() != was.Class()
	}
	switch name := outputFunction.FindStringSubmatch(c.typeOutput); {
	case name == nil:
		return false
	case name[1] == "enum":
		return was.TypeSchema == ""
	default:
		now := catalog.Column{BaseType: strings.Replace(name[1], "cash", "money", 1), Array: name[1] == "array"}
		return now.Class() != catalog.Other && now.Class() != was.Class()
	}
}

// liveRelations holds those that exist, of the names that were asked about.
type liveRelations map[catalog.Relation]*liveRelation

// add takes the rows that layouts.sql gave for the names.
func (live liveRelations) add(names []catalog.Relation, rows [][]*string) {
	for _, row := range rows {
		name := names[number(row[0])-1]
		if live[name] == nil {
			live[name] = &liveRelation{instance: catalog.Instance{OID: uint32(number(row[1]))}, rowSecurity: *row[2] == "t", byName: map[string]liveColumn{}}
		}
		r := live[name]
		if row[3] != nil {
			r.definition = *row[3]
		}
		if c := (liveColumn{int(number(row[4])), *row[5], uint32(number(row[6])), *row[8]}); c.number > 0 {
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

func number(cell *string) int64 {
	n, _ := strconv.ParseInt(*cell, 10, 64) // Postgres printed it
	return n
}
