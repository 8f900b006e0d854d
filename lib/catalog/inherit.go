package catalog

// Inherit carries each tag on to the columns that show the same values, until
// nothing changes. Tags only tighten, so it ends even where keys form a ring.
func (c *Catalog) Inherit() {
	heirs := c.Heirs()
	names := map[*Column]ColumnID{}
	var queue []*Column
	for _, t := range c.Tables {
		for _, col := range t.Columns {
			if heirs[col] != nil {
				names[col] = t.ColumnID(col.Name)
				queue = append(queue, col)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		source := queue[0]
		for _, heir := range heirs[source] {
			copies := heir.Lineage == nil || heir.Lineage.Derivation == Copied
			key, member := heir.PersonKey || copies && source.PersonKey, heir.Member || copies && source.Member
			tells := heir.TellsFact || source.TellsFact || heir.Join(source.Tag).Sensitivity == PII && source.Sensitivity == Confidential
			if !heir.Covers(source.Tag) || key != heir.PersonKey || member != heir.Member || tells != heir.TellsFact {
				tag := source.Tag
				tag.Reason = "it can show " + names[source].String()
				heir.Tag, heir.PersonKey, heir.Member, heir.TellsFact = heir.Join(tag), key, member, tells
				queue = append(queue, heir)
			}
		}
	}
}

// SettleTags does what follows from the tags of the columns. It drops the default
// of each whose values may not be shown, and gives each observed query the
// strictest tag of those that it touches.
func (c *Catalog) SettleTags() {
	for _, t := range c.Tables {
		for _, col := range t.Columns {
			if col.Sensitivity.AtLeast(Confidential) {
				col.Default = ""
			}
		}
	}
	for _, q := range c.Queries {
		q.Tag = Tag{Sensitivity: Public}
		for _, id := range q.Columns {
			if col := c.Column(id); col != nil {
				q.Tag = q.Join(Tag{Sensitivity: col.Sensitivity, Categories: col.Categories, Reason: "it touches " + id.String()})
			}
		}
	}
}
