package introspect

import (
	"regexp"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/index/shape"
	"sb/lib/index/sqlparse"
)

// addTypes makes, for each type's oid, a column that has only that type.
func addTypes(types map[string]catalog.Column, rows []row) {
	for _, values := range rows {
		var oid string
		var c catalog.Column
		scan(values, &oid, &c.BaseType, &c.TypeSchema, &c.Array, &c.Domain, &c.EnumLabels)
		types[oid] = c
	}
}

func (r *reader) addColumns(types map[string]catalog.Column, rows []row) {
	for len(rows) > 0 {
		oid, n := str(rows[0][0]), 1
		for n < len(rows) && str(rows[n][0]) == oid {
			n++
		}
		r.byOID[oid].addColumns(types, rows[:n])
		rows = rows[n:]
	}
}

// columnNumber finds the columns in an expression's stored tree.
var columnNumber = regexp.MustCompile(`:varattno (\d+)`)

func (rel *relation) addColumns(types map[string]catalog.Column, rows []row) {
	for _, values := range rows {
		c := types[str(values[3])]
		var granted, generated bool
		var expr string
		scan(values[4:], &c.DataType, &c.Nullable, &c.Comment, &granted, &generated, &expr, &c.Collation)
		scan(values[1:], &c.Number)
		c.Name, c.Comment = str(values[2]), cleanComment(c.Comment)
		if generated {
			c.Lineage = rel.generatedFrom(expr, rows)
		} else if expr != "" {
			c.Default = sqlparse.MaskLiterals(expr, func(l sqlparse.Literal) bool { return harmless(l, &c) })
		}
		rel.Columns = append(rel.Columns, &c)
		if granted || rel.granted {
			rel.grantedColumns = append(rel.grantedColumns, &c)
		}
	}
}

func (rel *relation) generatedFrom(tree string, columns []row) *catalog.Lineage {
	lineage := &catalog.Lineage{Derivation: catalog.Computed}
	if strings.HasPrefix(tree, "{VAR ") {
		lineage.Derivation = catalog.Copied
	}
	used := map[string]bool{}
	for _, m := range columnNumber.FindAllStringSubmatch(tree, -1) {
		used[m[1]] = true
	}
	for _, values := range columns {
		if used[str(values[1])] {
			lineage.Sources = append(lineage.Sources, rel.ColumnID(str(values[2])))
		}
	}
	return lineage
}

var (
	// A blank, a code word, or a number as short as the arguments of substr.
	plainLiteral = regexp.MustCompile(`^(\{\}|\[\]|[a-z_]{0,20}|[A-Z_]{1,20}|\d{1,2})$`)
	numberOrDate = regexp.MustCompile(`^-?(\$?\d[-+\d.,:e ]*|infinity)$`)
)

// harmless reports whether a literal in a column's default says something of
// the schema, and cannot be somebody's data.
func harmless(l sqlparse.Literal, c *catalog.Column) bool {
	if l.Type == "regclass" || l.Type == "interval" || slices.Contains(c.EnumLabels, l.Value) || plainLiteral.MatchString(l.Value) {
		return true
	}
	class := c.Class()
	return (class.IsNumber() || class.IsTime()) && numberOrDate.MatchString(l.Value) && shape.Scrub(l.Value) == l.Value
}
