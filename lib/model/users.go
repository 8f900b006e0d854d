package model

import "sb/lib/catalog"

// Users gives the definitions that name each column: outright, in an expression, or by way
// of a computed column or a metric.
func (m *Model) Users() map[*catalog.Column][]ID {
	users := map[*catalog.Column][]ID{}
	for _, e := range m.Entities.All {
		for _, c := range e.Identity {
			users[c] = addOnce(users[c], e.ID)
		}
		for _, c := range e.Columns {
			if c.Column != nil && c.IsDeclared() {
				users[c.Column] = addOnce(users[c.Column], e.ID)
			}
		}
	}
	for _, h := range m.Definitions() {
		for _, f := range h.Reads.Fields {
			users[f.Column] = addOnce(users[f.Column], h.ID)
		}
	}
	return users
}

// IsDeclared reports whether the column is listed under its entity. Otherwise it has only
// what metrics say of it.
func (c *Column) IsDeclared() bool { return c.Def.Name != "" }
