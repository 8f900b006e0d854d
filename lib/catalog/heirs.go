package catalog

// Heirs maps each column to those that show its values one step away: columns
// of views, generated columns, copies and foreign keys.
func (c *Catalog) Heirs() map[*Column][]*Column {
	heirs := map[*Column][]*Column{}
	add := func(from ColumnID, heir *Column) {
		if source := c.Column(from); source != nil && heir != nil {
			heirs[source] = append(heirs[source], heir)
		}
	}
	for _, t := range c.Tables {
		for _, col := range t.Columns {
			if col.CopyOf != nil {
				add(*col.CopyOf, col)
			}
			if col.Lineage != nil && col.Lineage.Derivation != Counted {
				for _, source := range col.Lineage.Sources {
					add(source, col)
				}
			}
		}
		for _, k := range t.ForeignKeys {
			for i, name := range k.Columns {
				add(k.Target.ColumnID(k.TargetColumns[i]), t.Column(name))
			}
		}
	}
	return heirs
}
