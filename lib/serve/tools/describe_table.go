package tools

import (
	"encoding/json"

	"sb/lib/catalog"
	"sb/lib/serve/envelope"
)

type describeTableArgs struct {
	tableArgs
	pageArgs
}

type tableDescription struct {
	QualifiedName string            `json:"qualified_name"`
	Schema        string            `json:"schema_name"`
	Name          string            `json:"name"`
	Type          catalog.TableType `json:"table_type"`
	description
	RowEstimate int64             `json:"row_estimate,omitempty"`
	Entities    []string          `json:"entities"`
	Columns     []json.RawMessage `json:"columns"`
	ForeignKeys []foreignKey      `json:"foreign_keys"`
	Tokens      int               `json:"token_estimate"`
	Redacted    []string          `json:"redacted_columns"`
	cut
}

type foreignKey struct {
	Name          string   `json:"name"`
	SourceColumns []string `json:"source_columns"`
	Target        string   `json:"target_qualified_name"`
	TargetColumns []string `json:"target_columns"`
}

func outgoing(k catalog.ForeignKey) foreignKey {
	return foreignKey{k.Name, k.Columns, k.Target.String(), k.TargetColumns}
}

func describeTable(c *call, a describeTableArgs) (envelope.Envelope, error) {
	t, err := c.table(a.QualifiedName)
	if err != nil {
		return envelope.Envelope{}, err
	}
	d := &tableDescription{QualifiedName: t.String(), Schema: t.Schema, Name: t.Name, Type: t.Type, RowEstimate: t.RowEstimate}
	env := success(d, "describe_column", "suggest_joins")
	fromSchema(&env)

	entities, byOperator := c.Model.EntitiesOf(t), ""
	for _, e := range entities {
		d.Entities = append(d.Entities, e.Name)
		if len(entities) == 1 {
			byOperator = e.Def.Description
		}
	}
	for _, k := range t.ForeignKeys {
		d.ForeignKeys = append(d.ForeignKeys, outgoing(k))
	}
	d.description = c.described(t.Comment, byOperator, t.Description)
	d.Entities = firstFew(&env, d.Entities, sideRoom, "entities")
	d.ForeignKeys = firstFew(&env, d.ForeignKeys, sideRoom, "foreign keys")

	used := len(envelope.Marshal(d))
	columns, redacted, err := c.columnPage(plainEntity(t), c.samples(t, entities...), a.Offset, used)
	d.Columns, d.Redacted, d.Tokens = columns.items, redacted, envelope.Tokens(used+columns.size)
	d.cut = columns.mark(&env, "columns")
	return env, err
}
