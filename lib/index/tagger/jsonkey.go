package tagger

import (
	"slices"
	"strings"

	"sb/lib/catalog"
)

var jsonBaseTypes = map[catalog.JSONType]string{catalog.JSONNumber: "numeric", catalog.JSONBoolean: "bool"}

// judgeKeys tags each constant key of a JSON column like a column of its table,
// both under its own name and under that name after the column's.
func (c *column) judgeKeys(read func(string) phrase) {
	if len(c.Keys) == 0 {
		return
	}
	// What is known of the documents besides their type and their sample.
	named, declared := c.byOwnName(), c.byComment().Join(c.byMarker()).Join(c.byKeyBeside())
	for _, key := range c.Keys {
		path := strings.Join(key.Path, "_")
		own := c.keyAsColumn(key, read(path))
		tag := own.judge()
		if !c.name.last().is(c.content) {
			tag = tag.Join(c.keyAsColumn(key, slices.Concat(c.name, own.name)).judge())
		}
		if named.Categories != 0 && (tag.Categories&named.Categories == 0 || named.Categories&catalog.Floor != 0) {
			tag = tag.Join(within(c, named))
		}
		// A document's own name is no guide to what "name" or "x" is inside it.
		if own.form == textForm && tag.Sensitivity == catalog.Public && !own.holdsCodes() && !own.hasHarmlessName() {
			tag = catalog.Tag{Sensitivity: catalog.PII, Reason: "it is varied text in a document"}
		}
		key.Tag = tag.Join(within(c, declared))
	}
}

func (c *column) keyAsColumn(key *catalog.JSONKey, name phrase) *column {
	col := &catalog.Column{Name: "." + strings.Join(key.Path, "."), BaseType: "text", Profile: key.Profile}
	if base, ok := jsonBaseTypes[key.Type]; ok {
		col.BaseType = base
	}
	return c.newColumn(c.table, col, name)
}

func within(c *column, tag catalog.Tag) catalog.Tag {
	tag.Reason = "it is in " + c.Name + ", where " + tag.Reason
	return tag
}
