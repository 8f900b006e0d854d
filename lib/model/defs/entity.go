package defs

import (
	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

func readEntity(o object) *semantic.Entity {
	e := &semantic.Entity{
		Header:   readHeader(o),
		Table:    readBinding(o.need("binding").object("single_table", "multi_table")),
		Identity: readColumns(o.need("identity").nonEmptyItems()),
		Group:    oneOf(o.get("group"), "identity", "billing", "activity", "other"),
		Where:    readExpression(o.get("where")),
		Synonyms: readSynonyms(o.get("synonyms")),
	}
	e.Filters = readFilters(o.get("filters"), e.Name)
	e.Time = readOwnColumn(o.get("time"), e.Name)
	e.Columns = readColumnDefinitions(o.get("columns"), e.Name)
	return e
}

func readBinding(o object) catalog.Relation {
	if multi := o.get("multi_table"); multi.given() {
		multi.failf("an entity has only one table: make a view of these, and give it as single_table")
		return catalog.Relation{}
	}
	v := o.need("single_table")
	s, ok := v.word()
	table, err := catalog.ParseRelation(s)
	if ok && err != nil {
		v.failf("%v", err)
	}
	return table
}

func readColumnDefinitions(v value, entity string) (columns []semantic.Column) {
	pairs, _ := v.pairs("total: {unit: cents}")
	lines := map[string]int{}
	for _, p := range pairs {
		key := value{v.doc, v.path, p.key.Line, p.key}
		name := readColumn(key)
		switch first, repeated := lines[name]; {
		case name == "" || repeated && p.merged:
		case repeated:
			key.failf("the column %s is repeated from line %d", catalog.Spell(name), first)
		default:
			lines[name] = key.line
			columns = append(columns, readColumnDefinition(v.doc.value(v.pathTo(name), key.line, p.value), name, entity))
		}
	}
	return columns
}

func readColumnDefinition(v value, name, entity string) semantic.Column {
	o := v.object("expr", "description", "unit", "synonyms", "split_by", "additive")
	c := semantic.Column{
		Name:        name,
		Expr:        readExpression(o.get("expr")),
		Description: readDescription(o.get("description")),
		Unit:        readLabel(o.get("unit")),
		Synonyms:    readSynonyms(o.get("synonyms")),
		Additive:    readBool(o.get("additive")),
	}
	if splits := o.get("split_by"); splits.given() { // an empty list says that there are none
		c.SplitBy = append([]semantic.Ref{}, readRefs(splits, entity)...)
	}
	return c
}
