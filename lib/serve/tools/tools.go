// Package tools holds the thirteen tools that an agent calls, one to a file, and
// the [Service] that runs each call under the policy and puts it on the record.
package tools

import (
	"encoding/json"

	"sb/lib/query/request"
	"sb/lib/serve/args"
	"sb/lib/serve/envelope"
)

// A Tool is what a host is told of one tool, with its handler.
type Tool struct {
	Name, Description string
	// Schema is plain JSON Schema: hosts drop tools whose schemas have unions,
	// lists of types or untyped fields.
	Schema json.RawMessage

	handle handler
}

type handler func(c *call, arguments []byte) (envelope.Envelope, error)

const (
	offsetSchema = `"offset":{"type":"integer","description":"Where to continue from, when an answer is partial."}`
	cursorSchema = `"cursor":{"type":"string","description":"data.cursor of a partial answer, for its next page."},"offset":{"type":"integer","description":"Rows to skip."}`
	pagedSchema  = `{"type":"object","properties":{` + offsetSchema + `}}`
	searchSchema = `{"type":"object","properties":{"query":{"type":"string","description":"The question, or its key words."},"limit":{"type":"integer","default":10}},"required":["query"]}`
)

// All lists the tools, in the order that hosts show them.
var All = []Tool{
	{
		"find_relevant_tables",
		"Search all tables and views, best first, by meaning and keywords. Use it to explore data that has no entity; to get numbers, start with list_metrics or find_relevant_entities. Next: describe_table.",
		json.RawMessage(searchSchema), typed(findRelevantTables),
	},
	{
		"find_relevant_entities",
		"Search the entities (business objects such as customer or invoice) and their metrics, with any example calls for questions like yours. Start here when the catalog is large. Next: describe_entity.",
		json.RawMessage(searchSchema), typed(findRelevantEntities),
	},
	{
		"describe_table",
		"Columns, types, keys and sample values of one table or view. To read it, use one of the entities that it lists.",
		json.RawMessage(`{"type":"object","properties":{"qualified_name":{"type":"string","description":"schema.table"},` + offsetSchema + `},"required":["qualified_name"]}`),
		typed(describeTable),
	},
	{
		"describe_column",
		"One column in detail: type, sample values, allowed uses and the foreign keys on either side. Refused for a redacted column.",
		json.RawMessage(`{"type":"object","properties":{"qualified_name":{"type":"string","description":"schema.table.column"}},"required":["qualified_name"]}`),
		typed(describeColumn),
	},
	{
		"get_example_queries",
		"The most frequent real queries on a table, without their values. They show how it is used; they cannot be run here.",
		json.RawMessage(`{"type":"object","properties":{"qualified_name":{"type":"string","description":"schema.table"}},"required":["qualified_name"]}`),
		typed(getExampleQueries),
	},
	{
		"suggest_joins",
		"The shortest key path between each pair of tables. Only for understanding a schema: calls find their own joins.",
		json.RawMessage(`{"type":"object","properties":{"tables":{"type":"array","items":{"type":"string"},"description":"Two or more of schema.table."},"max_hops":{"type":"integer","default":6}},"required":["tables"]}`),
		typed(suggestJoins),
	},
	{
		"list_entities",
		"All entities: the business objects whose columns a call names as entity.column. Next: describe_entity.",
		json.RawMessage(pagedSchema), typed(listEntities),
	},
	{
		"list_metrics",
		"All declared metrics, with what each measures, its built-in conditions, unit and time. Call this first for any question that needs a number. Next: describe_entity.",
		json.RawMessage(pagedSchema), typed(listMetrics),
	},
	{
		"list_joins",
		"All joins between entities, with cardinality. Their names go in via, or stand for a role in join_name.column.",
		json.RawMessage(pagedSchema), typed(listJoins),
	},
	{
		"describe_entity",
		"An entity's stored and computed columns with sample values and allowed uses, its metrics, and the entities that it joins. Call it first, to spell columns and values right.",
		json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},` + offsetSchema + `},"required":["name"]}`),
		typed(describeEntity),
	},
	{
		"resolve_join",
		"The defined join between two neighbouring entities, in either order, with its key columns.",
		json.RawMessage(`{"type":"object","properties":{"entity_a":{"type":"string"},"entity_b":{"type":"string"},"name":{"type":"string","description":"Which join, if there are several."}},"required":["entity_a","entity_b"]}`),
		typed(resolveJoin),
	},
	{
		"get_metric",
		"Compute metrics from list_metrics, exactly, grouped and filtered by columns of any related entity. Prefer it where a declared metric fits. Joins are found for you and never double-count. " +
			"Rows have the keys time_bucket, group_col_0, group_col_1... and each metric's name; data.columns says what each is. A null group holds the rows with no match. " +
			`Example: {"name":"revenue","group_by":["customer.country"],"time_range":{"start":"2025-01-01","end":"2025-12-31"},"order_by":[{"column":"revenue","direction":"desc"}],"limit":5}`,
		json.RawMessage(getMetricSchema), compute[request.GetMetric],
	},
	{request.Query{}.Tool(), queryDescription, json.RawMessage(querySchema), compute[request.Query]},
}

// typed decodes a handler's arguments, and records them.
func typed[A any](handle func(*call, A) (envelope.Envelope, error)) handler {
	return func(c *call, arguments []byte) (envelope.Envelope, error) {
		var a A
		err := args.Decode(arguments, &a)
		c.record(a)
		if err != nil {
			return envelope.Envelope{}, invalid("Bad arguments: %v.", err)
		}
		if err := c.load(); err != nil {
			return envelope.Envelope{}, err
		}
		return handle(c, a)
	}
}

// invalid reports a bad argument, where no better call can be made of it.
func invalid(format string, a ...any) *envelope.Error {
	return envelope.Errorf(envelope.InvalidArgument, format, a...).Try("list_entities", envelope.NoArgs{})
}

func success(data any, hints ...string) envelope.Envelope {
	return envelope.Envelope{Status: envelope.Success, Data: data, Hints: hints}
}

func empty(data any, note string, hints ...string) envelope.Envelope {
	return envelope.Envelope{Status: envelope.Empty, Data: data, Hints: hints, Notes: []string{note}}
}

// tokens estimates what a result costs to read.
func tokens(v any) int { return envelope.Tokens(len(envelope.Marshal(v))) }
