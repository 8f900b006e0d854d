package tagger

import (
	"slices"
	"strings"

	"sb/lib/catalog"
	"sb/lib/catalog/names"
	"sb/lib/index/shape"
)

// A form is what a column's type lets it hold.
type form uint8

const (
	textForm form = 1 << iota // and any type that can hold text
	numberForm
	timeForm
	flagForm
	enumForm
	uuidForm // an id that may come from outside
	keyForm  // a surrogate key
)

var formNames = map[string]form{"number": numberForm, "time": timeForm, "flag": flagForm, "enum": enumForm, "uuid": uuidForm, "key": keyForm}

// A column is a catalog's column with what is known of its place.
type column struct {
	*catalog.Column
	*vocabulary
	table *table
	name  phrase
	form  form
	// baseType is the name in pg_type, and keyed is set on a primary or foreign key.
	baseType string
	keyed    bool
	target   *table // of its foreign key, if that is indexed
	// parent is its target, or else the table that it is named as a key to.
	parent *table
}

// sqlTypes gives pg_type's name for the first word of a type in SQL.
var sqlTypes = map[string]string{
	"boolean": "bool", "smallint": "int2", "integer": "int4", "bigint": "int8", "real": "float4", "double": "float8", "character": "varchar",
}

func (v *vocabulary) newColumn(t *table, col *catalog.Column, name phrase) *column {
	if len(name) == 2 && name[0].text == "id" && name[1].is(v.person) {
		name = phrase{name[1], name[0]} // id_paciente
	}
	c := &column{Column: col, vocabulary: v, table: t, name: name, baseType: col.BaseType}
	if c.baseType == "" { // a stream written by hand
		c.baseType = col.DataType[:strings.IndexAny(col.DataType+" ", " ([")]
		if name, ok := sqlTypes[c.baseType]; ok {
			c.baseType = name
		}
	}
	foreign := isDeclaredKey(t.Table, col)
	c.keyed = foreign || slices.Contains(t.PrimaryKey(), col.Name)
	switch class := (&catalog.Column{BaseType: c.baseType, EnumLabels: col.EnumLabels}).Class(); {
	case class == catalog.Boolean:
		c.form = flagForm
	case class == catalog.Enum:
		c.form = enumForm
	case class.IsTime() || class == catalog.Interval || strings.HasPrefix(c.baseType, "time"):
		c.form = timeForm
	case (class == catalog.Integer || class == catalog.UUID) && c.namedAsKey() && (foreign || c.namedForTable() || c.namedForOtherTable()):
		c.form = keyForm
	case class == catalog.UUID && (foreign || c.namedAsKey()):
		c.form = uuidForm
	case class.IsNumber():
		c.form = numberForm
	default:
		c.form = textForm
	}
	return c
}

// judge returns the tag that the column earns by itself, before it inherits.
func (c *column) judge() catalog.Tag {
	tag := catalog.Tag{Sensitivity: catalog.Public}
	if c.derivation() == catalog.Counted && c.form == numberForm {
		tag.Reason = "it only counts other columns"
		return tag
	}
	if c.form == keyForm && slices.Equal(c.table.PrimaryKey(), []string{c.Name}) {
		tag.Reason = "it is a surrogate key"
		return tag
	}
	if c.isKeyToPerson() {
		tag.Reason = "it is a key to a person"
		return tag.Join(c.byMarker())
	}
	if c.isTally() {
		tag.Reason = "it is a count"
		return tag.Join(c.byMarker()).Join(c.byValues(tag)).Join(c.byUnseenValues())
	}
	named := c.byOwnName()
	if named.Categories == 0 && named.Sensitivity != catalog.Public {
		named = named.Join(c.byTable())
	}
	tag = tag.Join(named).Join(c.byName(c.read(c.Domain), "the domain means")).Join(c.byType())
	if said := c.byComment(); tag.Categories == 0 || said.Categories&catalog.Floor != 0 {
		tag = tag.Join(said)
	}
	tag = tag.Join(c.byMarker())
	tag = tag.Join(c.byValues(tag)).Join(c.byTimeOfFact()).Join(c.byCalendarKey())
	if tag.Categories == 0 || !tag.Sensitivity.AtLeast(catalog.Confidential) {
		tag = tag.Join(c.byKeyBeside()).Join(c.byTagging())
	}
	if tag.Sensitivity == catalog.Public && named.Sensitivity == "" && c.derivation() == "" {
		tag = tag.Join(c.byJargon())
	}
	if !tag.Sensitivity.AtLeast(catalog.Confidential) && tag.Categories&catalog.Contact == 0 && c.derivation() == "" {
		tag = tag.Join(c.byRecord())
	}
	tag = tag.Join(c.byUnseenValues())
	// A copy's source has a profile, and knows better than a vague name.
	if tag.Sensitivity == catalog.Public || c.derivation() == catalog.Copied && tag == named && tag.Categories == 0 {
		return catalog.Tag{Sensitivity: catalog.Public, Reason: "no sign of personal data"}
	}
	for _, r := range c.settings {
		if tag.Categories == 0 && r.in.hasAny(c.table.topics.with(c.name.subjects())) {
			tag = tag.Join(r.because(tag.Reason + ", in"))
		}
	}
	return tag
}

func (c *column) derivation() catalog.Derivation {
	if c.Lineage == nil {
		return ""
	}
	return c.Lineage.Derivation
}

func (c *column) namedAsKey() bool {
	return names.Keys().IDs[c.name.last().text]
}

// endsAsKey also accepts a warehouse's keys, which are named like secrets.
func (c *column) endsAsKey() bool {
	return c.namedAsKey() || names.Keys().WarehouseIDs[c.name.last().text]
}

// namedForTable reports whether a key is called id, or taxes.tax_id.
func (c *column) namedForTable() bool {
	noun := c.name[:len(c.name)-1]
	return len(noun) == 0 || slices.Equal(noun, c.table.name) && (c.keyed || c.table.PrimaryKey() == nil)
}

// namedForOtherTable reports whether a key that is not declared is called after a
// table, as tax_id is where there are taxes.
func (c *column) namedForOtherTable() bool {
	noun := c.name[:len(c.name)-1]
	return c.table.neighbours[noun.String()] || len(noun) > 2 && c.table.neighbours[noun[1:].String()] // spouse_drivers_license_id
}

// isKeyToPerson reports whether the column only stands for a person, whatever
// word its name has for them: veteran_id.
func (c *column) isKeyToPerson() bool {
	if c.form != keyForm && c.form != uuidForm && (c.form != numberForm || !c.namedAsKey()) {
		return false
	}
	if c.target != nil {
		return c.target.People
	}
	return len(c.name) == 2 && c.name[0].is(c.person)
}

// isReference reports whether the column stands for a row, and not for a value
// of its own.
func (c *column) isReference() bool {
	return c.keyed || c.baseType == "uuid" || c.Profile != nil && c.Profile.Shapes[shape.UUID] > 0.9
}

// subject says what the column as a whole speaks of: its last noun, or its
// table if it is only a name or a title.
func (c *column) subject() subjects {
	name := c.name.trim(wrapper)
	if name.last().role&kind != 0 && name.last().is(c.title) {
		return c.owner(name[:len(name)-1], nil)
	}
	return name.last().subjects
}

func (c *column) byType() catalog.Tag {
	for _, r := range c.types {
		if !slices.Contains(r.Names, c.baseType) {
			continue
		}
		if r.unless.hasAny(c.owner(c.name[:max(len(c.name)-1, 0)], nil)) || r.Reference && c.keyed {
			return catalog.Tag{}
		}
		return r.because("the type holds")
	}
	switch {
	case c.form == enumForm:
		return c.byLabels()
	case c.TypeSchema != "" && c.ElementClass() == catalog.Other && !c.keyed:
		return catalog.Tag{Sensitivity: catalog.PII, Reason: "the type is the database's own, and may hold anything"}
	}
	return catalog.Tag{}
}

func (c *column) byLabels() catalog.Tag {
	lacks := func(label string) bool {
		return !slices.ContainsFunc(c.EnumLabels, func(l string) bool { return strings.EqualFold(l, label) })
	}
	for _, r := range c.rules {
		if r.Labels != nil && !slices.ContainsFunc(r.Labels, lacks) && !r.unless.hasAny(c.table.owner) {
			return r.because("the enum's labels show")
		}
	}
	return catalog.Tag{}
}
