package catalog

import "sb/lib/catalog/names"

// NamesActor reports whether the column is named for someone who acts on a row,
// and whom the row is not about: approved_by, doctor_id.
func (c *Column) NamesActor() bool { return names.IsActor(c.Name) }
