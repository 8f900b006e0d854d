package doctor

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
)

//go:embed sql/closed_schemas.sql
var closedSchemasSQL string

// typedColumns lists the entities' columns by the schema of their type, if that is not built in.
// A query names such a type, as citext or an enum, or its operators.
func typedColumns(m *model.Model) map[string][]catalog.ColumnID {
	bySchema := map[string][]catalog.ColumnID{}
	for _, t := range m.Catalog.Tables {
		for _, c := range t.Columns {
			if c.TypeSchema != "" && m.EntitiesOf(t) != nil {
				bySchema[c.TypeSchema] = append(bySchema[c.TypeSchema], t.ColumnID(c.Name))
			}
		}
	}
	return bySchema
}

// checkTypes fails for a column that a definition names, and warns of one that only a call may.
func (e *checkup) checkTypes(ctx context.Context, s *Session, name string) error {
	closed, err := s.rows(ctx, closedSchemasSQL)
	if err != nil {
		return err
	}
	m := e.view.Model
	bySchema, users, outcome := typedColumns(m), m.Users(), Warn
	var columns, grants []string
	for _, schema := range slices.Sorted(maps.Keys(bySchema)) {
		if !slices.ContainsFunc(closed, func(row []string) bool { return row[0] == schema }) {
			continue
		}
		grants = append(grants, grantUsage(schema, ident(s.Role)))
		for _, id := range bySchema[schema] {
			c := m.Catalog.Column(id)
			columns = append(columns, fmt.Sprintf("%s (%s)", id, c.BaseType))
			if users[c] != nil {
				outcome = Fail
			}
		}
	}
	if grants == nil {
		e.pass(name, "%s may use the types of the entities' columns", s.Role)
		return nil
	}
	e.add(name, outcome, fmt.Sprintf("%s may not use the schema that holds the type of %s, so calls that compare them are refused", s.Role, text.Few(columns, 5)),
		"run this as the schema's owner\n"+strings.Join(grants, "\n"))
	return nil
}

// grantUsage takes a role that is quoted already.
func grantUsage(schema, role string) string {
	return fmt.Sprintf("GRANT USAGE ON SCHEMA %s TO %s;", ident(schema), role)
}
