package catalog

import "sb/lib/catalog/names"

// Words is [names.Words].
func Words(name string) []string { return names.Words(name) }

// IsUpkeep is [names.IsUpkeep].
func IsUpkeep(name string) bool { return names.IsUpkeep(name) }

// NamesActor reports whether the column is named for someone who acts on a row,
// and whom the row is not about: approved_by, doctor_id.
func (c *Column) NamesActor() bool { return names.IsActor(c.Name) }
