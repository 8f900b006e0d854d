package tagger

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
)

// byKeyBeside guards a column that holds whatever another column of its row
// says, where the row is someone's: custom fields, settings, survey answers. A
// sample cannot clear it, since the next row may be a diagnosis.
func (c *column) byKeyBeside() catalog.Tag {
	isValue, isIdentifier := c.isNamedAsValue(), c.isNamedAsIdentifier()
	if !isValue && !isIdentifier || !c.belongsToSomeone() {
		return catalog.Tag{}
	}
	i := slices.IndexFunc(c.table.columns, func(key *column) bool {
		return key != c && (isValue && key.selects(c) || isIdentifier && key.givesKindOf(c))
	})
	if i < 0 {
		return catalog.Tag{}
	}
	reason := "it holds whatever " + c.table.columns[i].Name + " says, in a row that belongs to a person"
	switch {
	case isIdentifier:
		return catalog.Tag{Sensitivity: catalog.PII, Categories: catalog.OnlineIdentifier, Reason: reason}
	case c.target != nil || c.endsAsKey(): // one of a list of choices
		return catalog.Tag{Sensitivity: catalog.Confidential, Categories: catalog.Behavioral, Reason: reason}
	}
	return catalog.Tag{Sensitivity: catalog.PII, Reason: reason}
}

// isNamedAsValue accepts value, meta_value, answer_text, value_as_number and option_id.
func (c *column) isNamedAsValue() bool {
	name := c.name
	if c.endsAsKey() {
		name = name[:len(name)-1]
		if !name.last().is(c.choice) || c.namedForTable() {
			return false
		}
	}
	other := func(w *word) bool {
		return !w.is(c.content) && !w.is(c.datatype) && !w.is(c.change) && !w.is(c.selector) && w.role&(wrapper|filler) == 0 && !slices.Contains(c.table.name, w)
	}
	if len(name) == 0 || slices.ContainsFunc(name, other) {
		return false
	}
	// A bare "string" or "number" is a value in a table of values, where a date is when the row was written.
	onlyType := !slices.ContainsFunc(name, func(w *word) bool { return !w.is(c.datatype) })
	return name.has(c.content) || onlyType && c.form != timeForm && c.table.name.has(c.selector.with(c.content))
}

// selects reports whether the column names what a value beside it is. A number beside
// a plain name or type is an amount, as in deals, unless the table is named for values.
func (c *column) selects(value *column) bool {
	if c.isNamedAsValue() || c.form&(timeForm|flagForm) != 0 || c.Class() == catalog.JSON || c.namedAsKey() && c.namedForTable() {
		return false
	}
	noun := c.name
	for len(noun) > 1 && !noun.last().is(c.selector) && (noun.last().role&(kind|wrapper) != 0 || noun.last().is(c.classifier)) {
		noun = noun[:len(noun)-1] // question_id, field_name
	}
	if noun.last().is(c.selector) || c.target != nil && c.target.name.has(c.selector) {
		return true
	}
	if !value.name.has(c.content) || !c.isPlainKind() {
		return false
	}
	return value.form != numberForm || c.read(c.table.Name).has(c.selector.with(c.content))
}

// isPlainKind accepts name, type, kind_id, and contact_type in contact_methods.
func (c *column) isPlainKind() bool {
	name := c.name
	if c.namedAsKey() {
		name = name[:len(name)-1]
	}
	return name.last().is(c.classifier) &&
		!slices.ContainsFunc(name[:len(name)-1], func(w *word) bool { return w.role&(wrapper|filler) == 0 && !slices.Contains(c.table.name, w) })
}

// isNamedAsIdentifier accepts identifier, external_identifier and id_value, but
// not the row's own key or one to another table.
func (c *column) isNamedAsIdentifier() bool {
	if c.target != nil || c.form&(textForm|numberForm|keyForm) == 0 || !c.name.has(c.identifier) {
		return false
	}
	words := names.Phrase(names.Words(c.Name)) // in which id is not yet one with identifier
	if words.Last() == "id" && (len(words) == 1 || c.form != textForm) || slices.Equal(c.table.PrimaryKey(), []string{c.Name}) {
		return false
	}
	ofTable := c.table.name.last().is(c.identifier)
	return !slices.ContainsFunc(c.name, func(w *word) bool {
		return !w.is(c.identifier) && w.role&(wrapper|filler) == 0 && (!ofTable || !slices.Contains(c.table.name, w))
	}) && (words.Last() != "id" || !c.keyNoun().hasAny(c.person))
}

// givesKindOf reports whether the column says what kind of identifier another is:
// identifier_type, or the type in a table of identifiers.
func (c *column) givesKindOf(id *column) bool {
	name := c.name
	if c.namedAsKey() {
		name = name[:len(name)-1]
	}
	if !name.last().is(c.classifier) || name.last().text == "name" {
		return false
	}
	qualifier := name[:len(name)-1]
	if len(qualifier) == 0 {
		return c.table.name.last().is(c.identifier)
	}
	return qualifier.last().is(c.identifier) && slices.Contains(id.name, qualifier.last())
}

// belongsToSomeone reports whether the row may be a person's. That of an owner
// of any kind, such as entity_id, may be.
func (c *column) belongsToSomeone() bool {
	t := c.table
	if t.name.has(c.goods) {
		return false
	}
	return len(t.record.persons) > 0 || t.name.has(c.person.with(c.questionnaire)) || slices.ContainsFunc(t.columns, func(key *column) bool {
		if !key.endsAsKey() || key.namedForTable() {
			return false
		}
		return key.keyNoun().hasAny(c.deal.with(c.questionnaire).with(c.anyOwner)) || key.isPolymorphic() && !key.name.has(c.selector)
	})
}

// isPolymorphic reports whether the column is a key to whichever table another names: taggable_id
// beside taggable_type.
func (c *column) isPolymorphic() bool {
	if len(c.name) < 2 || !c.endsAsKey() {
		return false
	}
	stem := c.name[:len(c.name)-1]
	return slices.ContainsFunc(c.table.columns, func(kind *column) bool {
		return len(kind.name) == len(c.name) && kind.name.last().text == "type" && kind.name[:len(stem)].String() == stem.String()
	})
}
