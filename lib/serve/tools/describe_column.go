package tools

import (
	"slices"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/policy"
	"sb/lib/serve/envelope"
)

type columnDetail struct {
	QualifiedName string `json:"qualified_name"`
	Schema        string `json:"schema_name"`
	Table         string `json:"table_name"`
	columnInfo
	Outgoing []foreignKey  `json:"outgoing_foreign_keys"`
	Incoming []incomingKey `json:"incoming_foreign_keys"`
	Tokens   int           `json:"token_estimate"`
}

type incomingKey struct {
	Name          string   `json:"name"`
	Source        string   `json:"source_qualified_name"`
	SourceColumns []string `json:"source_columns"`
	TargetColumns []string `json:"target_columns"`
}

func describeColumn(c *call, a tableArgs) (envelope.Envelope, error) {
	t, column, err := c.column(a.QualifiedName)
	if err != nil {
		return envelope.Envelope{}, err
	}
	id := t.ColumnID(column.Name)
	if c.Guard.Decide(column, policy.Describe) == policy.Deny {
		refusal := envelope.Errorf(envelope.PIIBlocked, "%s cannot be described. %s", id, c.Guard.Explain(id, column, policy.Describe).Error())
		refusal.Categories, refusal.Column = c.Guard.Blocked(column), id
		return envelope.Envelope{}, refusal.Try("describe_table", tableArgs{t.String()})
	}

	var values samples
	if c.Guard.Decide(column, policy.Show) == policy.Allow {
		values = c.samples(t, c.Model.EntitiesOf(t)...)
	}
	d := &columnDetail{QualifiedName: id.String(), Schema: t.Schema, Table: t.Name, columnInfo: c.columnInfo(plainEntity(t).Field(column), values)}
	for _, k := range t.ForeignKeys {
		if slices.Contains(k.Columns, column.Name) {
			d.Outgoing = append(d.Outgoing, outgoing(k))
		}
	}
	for _, l := range c.links()[t] {
		if l.incoming && slices.Contains(l.fromColumns, column.Name) {
			d.Incoming = append(d.Incoming, incomingKey{l.name, l.to.String(), l.toColumns, l.fromColumns})
		}
	}
	env := success(d, "describe_table")
	fromSchema(&env)
	d.Outgoing = firstFew(&env, d.Outgoing, sideRoom, "outgoing foreign keys")
	d.Incoming = firstFew(&env, d.Incoming, 2*sideRoom, "incoming foreign keys")
	d.Tokens = tokens(d)
	return env, nil
}

// column finds the column that an agent names.
func (st *state) column(name string) (*catalog.Table, *catalog.Column, error) {
	if name == "" {
		return nil, nil, invalid("Give qualified_name, as schema.table.column.")
	}
	id, err := catalog.ParseColumnID(name)
	if err != nil {
		return nil, nil, malformed(name, err)
	}
	t, err := st.relation(id.Relation())
	if err != nil && id.Schema == "" {
		if e := st.Model.Entities.Get(id.Table); e != nil && e.Table != nil { // entity.column, as get_metric takes it
			t, err = e.Table, nil
		} else if whole := st.Model.Catalog.Table(catalog.Relation{Schema: id.Table, Name: id.Column}); whole != nil {
			err = envelope.Errorf(envelope.MalformedName, "%s is a table. A column is named as schema.table.column.", whole.Relation).
				Try("describe_table", tableArgs{whole.String()})
		}
	}
	if err != nil {
		return nil, nil, err
	}
	column := t.MatchColumn(id.Column)
	if column == nil {
		return nil, nil, st.notStored(t, id.Column)
	}
	return t, column, nil
}

// notStored reports a name that is none of a table's columns.
func (st *state) notStored(t *catalog.Table, name string) error {
	for _, e := range st.Model.EntitiesOf(t) {
		if c := e.Column(name); c != nil {
			return envelope.Errorf(envelope.UnknownName, "%s is computed, and not a column of %s. describe_entity describes it.", e.Field(c).Ref, t.Relation).
				Try("describe_entity", envelope.NameArgs{Name: e.Name})
		}
	}
	near := model.NearColumns(t, name)
	return envelope.Errorf(envelope.UnknownName, "%s has no column %s%s.", t.Relation, catalog.Spell(name), model.DidYouMean(near)).
		Near(near...).Try("describe_table", tableArgs{t.String()})
}
