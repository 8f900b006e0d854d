package sqlparse

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

type column struct {
	name string
	value
}

// A relation is anything with columns: a table, a subquery, a join.
type relation struct {
	schema, name string
	columns      []column
	// An open relation has further columns that only a function knows. Each
	// of them is worth rest.
	open bool
	rest value
	// tested is what the conditions that chose its rows look at, joins aside.
	tested value
}

// column finds a column by name. Should several have it, the value covers all.
func (r relation) column(name string) (v value, found bool) {
	v.copied = true
	for _, c := range r.columns {
		if c.name == name {
			v, found = v.or(c.value), true
		}
	}
	return v, found
}

// row returns the value of a whole row.
func (r relation) row() value {
	v := r.rest
	for _, c := range r.columns {
		v = v.with(c.value)
	}
	return v
}

// concat returns the columns of r, then those of s.
func (r relation) concat(s relation) relation {
	return relation{
		columns: slices.Concat(r.columns, s.columns),
		open:    r.open || s.open,
		rest:    r.rest.with(s.rest),
		tested:  r.tested.with(s.tested),
	}
}

// withUnknownPositions returns r with each column worth a whole row, for when unknown
// columns leave the others' positions in doubt.
func (r relation) withUnknownPositions() relation {
	r.rest, r.columns = r.row(), slices.Clone(r.columns)
	for i := range r.columns {
		r.columns[i].value = r.rest
	}
	return r
}

// as names the relation, and its first columns.
func (r relation) as(name string, columns []*ast.Node) relation {
	r.schema, r.name = "", name
	if len(columns) == 0 {
		return r
	}
	if r.open {
		r = r.withUnknownPositions()
	}
	r.columns = slices.Clone(r.columns)
	for i, name := range identifiers(columns) {
		if i == len(r.columns) {
			r.columns = append(r.columns, column{value: r.rest})
		}
		r.columns[i].name = name
	}
	return r
}

func (r relation) aliased(a *ast.Alias) relation {
	if a == nil {
		return r
	}
	return r.as(a.Aliasname, a.Colnames)
}

// A scope holds the names that one level of a query can see.
type scope struct {
	outer   *scope
	ctes    map[string]relation
	named   []relation // what name.column can reach
	from    relation   // what a bare column or a star can reach
	windows []*ast.Node
}

func (s *scope) cte(name string) (relation, bool) {
	for ; s != nil; s = s.outer {
		if r, ok := s.ctes[name]; ok {
			return r, true
		}
	}
	return relation{}, false
}

// relation finds what a column's qualifier names: table, or schema.table.
func (s *scope) relation(qualifier []string) (relation, bool) {
	n := len(qualifier)
	for ; s != nil; s = s.outer {
		for _, r := range s.named {
			if r.name == qualifier[n-1] && (n == 1 || r.schema == qualifier[n-2]) {
				return r, true
			}
		}
	}
	return relation{}, false
}

var systemColumns = []string{"ctid", "tableoid", "xmin", "xmax", "cmin", "cmax"}

// resolve finds the value of a column reference, or of a whole row.
func (s *scope) resolve(path []string) (value, bool) {
	name := path[len(path)-1]
	if len(path) > 1 {
		r, ok := s.relation(path[:len(path)-1])
		if !ok || name == "" {
			return r.row(), ok
		}
		if v, ok := r.column(name); ok {
			return v, true
		}
		return r.rest, r.open || slices.Contains(systemColumns, name)
	}
	// A name may belong to a function's result that hides an outer column.
	unknown, open := value{copied: true}, false
	for level := s; level != nil; level = level.outer {
		if v, ok := level.from.column(name); ok {
			return v.or(unknown), true
		}
		if level.from.open {
			unknown, open = unknown.with(level.from.rest), true
		}
	}
	if r, ok := s.relation(path); ok {
		return r.row().with(unknown), true
	}
	return unknown.with(value{}), open || slices.Contains(systemColumns, name)
}
