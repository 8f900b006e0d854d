// Package sqlparse reads SQL with Postgres's own grammar, to learn which
// columns a query touches and to take the values out of its text. Begin with
// [Parse] and [Select.Trace]. No error quotes the SQL, which may hold values.
package sqlparse

import (
	"errors"
	"reflect"

	"github.com/sqlc-dev/oliphant"
	"github.com/sqlc-dev/oliphant/ast"
)

var (
	errSyntax  = errors.New("the SQL does not parse")
	errNotRead = errors.New("the SQL is not one plain SELECT")
)

// A Select is one statement that neither writes nor locks rows.
type Select struct {
	sql    string
	tokens []*ast.ScanToken
	tree   *ast.SelectStmt
}

// Parse reads a SELECT, and refuses any other SQL.
func Parse(sql string) (*Select, error) {
	tokens, err := scan(sql)
	if err != nil {
		return nil, err
	}
	parsed, err := oliphant.Parse(sql)
	if err != nil {
		return nil, errSyntax
	}
	if len(parsed.Stmts) != 1 {
		return nil, errNotRead
	}
	tree := parsed.Stmts[0].Stmt.GetSelectStmt()
	if tree == nil || writes(tree) {
		return nil, errNotRead
	}
	return &Select{sql, tokens, tree}, nil
}

func writes(tree *ast.SelectStmt) (found bool) {
	walk(tree, func(node any) bool {
		switch n := node.(type) {
		case *ast.IntoClause, *ast.LockingClause:
			found = true
		case *ast.CommonTableExpr:
			found = found || n.Ctequery.GetSelectStmt() == nil
		}
		return !found
	})
	return found
}

// walk calls visit on each node beneath root, parents first, and enters those
// for which it returns true. Reflection reaches into every kind of expression
// that the grammar has, or will have.
func walk(root any, visit func(node any) bool) {
	walkFields(reflect.ValueOf(root).Elem(), visit)
}

func walkFields(node reflect.Value, visit func(any) bool) {
	for _, field := range node.Fields() {
		if field.CanInterface() {
			walkValue(field, visit)
		}
	}
}

func walkValue(v reflect.Value, visit func(any) bool) {
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			walkValue(v.Index(i), visit)
		}
	case reflect.Interface:
		walkValue(v.Elem(), visit)
	case reflect.Pointer:
		if !v.IsNil() && v.Elem().Kind() == reflect.Struct && visit(v.Interface()) {
			walkFields(v.Elem(), visit)
		}
	}
}

// names returns the words of a dotted name or a list of columns. A star is "".
func identifiers(nodes []*ast.Node) []string {
	words := make([]string, len(nodes))
	for i, n := range nodes {
		words[i] = n.GetString_().GetSval()
	}
	return words
}
