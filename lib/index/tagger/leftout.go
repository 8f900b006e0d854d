package tagger

import (
	"fmt"

	"sb/lib/catalog"
)

// inheritFromLeftOut tags the columns that show one of a table which is not
// indexed. That one is judged like any column that has no sample.
func (v *vocabulary) inheritFromLeftOut(cat *catalog.Catalog, t *table, read func(string) phrase) {
	known := map[catalog.ColumnID]*column{}
	for _, left := range v.judgeTables(read, t.LeftOut...) {
		left.markPersonKeys(cat)
		left.markMembers(cat)
		for _, c := range left.columns {
			known[left.ColumnID(c.Name)] = c
		}
	}
	show := func(id catalog.ColumnID, heir *column) {
		if cat.Column(id) != nil {
			return
		}
		source := known[id]
		if source == nil { // the target of a foreign key, which has the key's type
			like := &catalog.Column{Name: id.Column, DataType: heir.DataType, BaseType: heir.BaseType}
			source = v.judgeTables(read, &catalog.Table{Relation: id.Relation(), Columns: []*catalog.Column{like}})[0].columns[0]
			source.PersonKey = source.table.People
		}
		heir.inheritFrom(source, id)
	}
	for _, c := range t.columns {
		if c.Lineage != nil && c.derivation() != catalog.Counted {
			for _, id := range c.Lineage.Sources {
				show(id, c)
			}
		}
		for _, k := range t.ForeignKeys {
			for i, name := range k.Columns {
				if name == c.Name {
					show(k.Target.ColumnID(k.TargetColumns[i]), c)
				}
			}
		}
	}
}

func (c *column) inheritFrom(source *column, id catalog.ColumnID) {
	tag := source.Tag
	tag.Reason = fmt.Sprintf("it can show %s, where %s", id, tag.Reason)
	c.Tag, c.TellsFact = c.Join(tag), c.TellsFact || source.TellsFact
	if c.derivation() == catalog.Copied {
		c.PersonKey, c.Member = c.PersonKey || source.PersonKey, c.Member || source.Member
	}
	if c.Sensitivity == catalog.PII || c.Profile.Filled() > 0 || source.isExplainedByName() || c.isExplainedByName() {
		return
	}
	// Only a sample could clear text that no name explains. It says little of a
	// number, which is known by its source's name if an application chose that.
	unknownText := c.isText() && source.isText()
	unknownNumber := c.form == numberForm && source.form == numberForm && (source.table.OfExtension || !source.hasKnownName())
	switch {
	case !unknownText && !unknownNumber:
		return
	case source.table.OfExtension:
		c.Sensitivity, c.Reason = catalog.PII, fmt.Sprintf("it comes from %s, which is an extension's own and cannot be indexed", id)
	default:
		c.Sensitivity = catalog.PII
		c.Reason = fmt.Sprintf("it is an unknown value from %s: index that table, in the schema %s, to have it sampled", id, catalog.Spell(id.Schema))
	}
	c.TellsFact = !c.endsAsKey()
}
