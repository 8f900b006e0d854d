package tools

import (
	"strings"

	"sb/lib/catalog"
	"sb/lib/cli/text"
	"sb/lib/model"
	"sb/lib/serve/envelope"
)

// tableArgs name a table or a column.
type tableArgs struct {
	QualifiedName string `json:"qualified_name"`
}

func malformed(name string, err error) *envelope.Error {
	return envelope.Errorf(envelope.MalformedName, "%.80q cannot be read: %v.", name, err).
		Try("find_relevant_tables", searchArgs{Query: text.Clip(name, 80)})
}

// table finds the table that an agent names.
func (st *state) table(name string) (*catalog.Table, error) {
	if name == "" {
		return nil, invalid("Give qualified_name, as schema.table.")
	}
	r, err := catalog.ParseRelation(name)
	if err != nil {
		return nil, malformed(name, err)
	}
	return st.relation(r)
}

func (st *state) relation(r catalog.Relation) (*catalog.Table, error) {
	tables := st.Model.Catalog.Match(r)
	if len(tables) == 1 {
		return tables[0], nil
	}
	if len(tables) == 0 {
		near := model.NearTables(st.Model.Catalog, r)
		return nil, envelope.Errorf(envelope.UnknownName, "There is no table %s%s.", r, model.DidYouMean(near)).
			Near(near...).Try("find_relevant_tables", searchArgs{Query: r.Name})
	}
	names := make([]string, min(len(tables), 10))
	for i := range names {
		names[i] = tables[i].String()
	}
	return nil, envelope.Errorf(envelope.UnknownName, "%s could be %s. Give the whole name.", r, strings.Join(names, " or ")).
		Near(names...).Try("describe_table", tableArgs{names[0]})
}

// entity finds the entity that an agent names, and makes sure that it still fits its table.
func (st *state) entity(argument, name string) (*model.Entity, error) {
	e := st.Model.Entities.Get(strings.TrimSpace(name))
	switch {
	case name == "":
		return nil, invalid("Give %s: the name of an entity.", argument)
	case e == nil:
		kind, near := envelope.UnknownName, st.Model.Entities.Near(name)
		if catalog.Spell(name) != name || len(name) > 63 {
			kind = envelope.MalformedName
		}
		return nil, envelope.Errorf(kind, "There is no entity %.80q%s.", name, model.DidYouMean(near)).
			Near(near...).Try("list_entities", envelope.NoArgs{})
	case e.Broken() != nil:
		return nil, drifted(e.Broken())
	}
	return e, nil
}

func drifted(fault error) error {
	return envelope.Errorf(envelope.SchemaDrift, "A definition no longer fits the database, and the operator must fix it: %v.", fault).
		Try("list_entities", envelope.NoArgs{})
}
