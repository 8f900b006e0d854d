package llm_test

import (
	"slices"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/draft/llm"
	"sb/lib/draft/suggest"
	"sb/lib/index/tagger"
	"sb/lib/model/semantic"
	"sb/lib/test/llmtest"
)

func billing() *catalog.Catalog {
	column := func(name, typ string, labels ...string) *catalog.Column {
		return &catalog.Column{Name: name, DataType: typ, BaseType: typ, EnumLabels: labels}
	}
	table := func(name string, columns ...*catalog.Column) *catalog.Table {
		return &catalog.Table{
			Relation: catalog.Relation{Schema: "public", Name: name}, Type: catalog.PlainTable, Columns: append(columns, column("id", "int8")),
			UniqueKeys: []catalog.UniqueKey{{Index: name + "_pkey", Columns: []string{"id"}, Primary: true}},
		}
	}
	cat := &catalog.Catalog{Tables: []*catalog.Table{
		table("invoices", column("status", "state", "open", "paid"), column("channel", "text"), column("total", "numeric"),
			column("issued_at", "timestamptz"), column("signer", "int8")),
		table("users", column("email", "text"), column("first_name", "text"), column("password_hash", "text"), column("is_active", "bool")),
	}}
	tagger.Tag(cat)
	return cat
}

const invoiceAdvice = `{"description": "A bill sent to a customer.", "metrics": [
	{"name": "settled", "description": "Paid invoices.", "agg": "count", "column": "id", "filters": [{"column": "status", "op": "in", "values": ["paid"]}]},
	{"name": "bills", "description": "The revenue again.", "agg": "sum", "column": "total"},
	{"name": "web_total", "description": "A guessed value.", "agg": "sum", "column": "total", "filters": [{"column": "channel", "op": "in", "values": ["web"]}]},
	{"name": "id_sum", "description": "A key.", "agg": "sum", "column": "id"},
	{"name": "tax", "description": "No such column.", "agg": "sum", "column": "tax"},
	{"name": "odd_agg", "description": "No such aggregate.", "agg": "pg_sleep", "column": "total"},
	{"name": "../escape", "description": "A path.", "agg": "max", "column": "total"},
	{"name": "linked", "description": "See https://example.com.", "agg": "min", "column": "total"}],
	"ratios": [{"name": "paid_rate", "description": "Share paid.", "numerator": "settled", "denominator": "bills"},
		{"name": "web_rate", "description": "Of a dropped one.", "numerator": "web_total", "denominator": "bills"}],
	"joins": [{"column": "signer", "table": "public.users"}, {"column": "total", "table": "public.nowhere"}]}`

const userAdvice = `{"description": "Write to ann@example.com.", "metrics": [
	{"name": "settled", "description": "Active users.", "agg": "count", "column": "id", "filters": [{"column": "is_active", "op": "in", "values": ["true"]}]},
	{"name": "user_count", "description": "All users.", "agg": "count", "column": "id"},
	{"name": "last_email", "description": "Personal.", "agg": "max", "column": "email"},
	{"name": "hashes", "description": "Blocked.", "agg": "count", "column": "password_hash"}],
	"ratios": [{"name": "active_rate", "description": "Share active.", "numerator": "settled", "denominator": "user_count"}]}`

func TestSuggest(t *testing.T) {
	server := llmtest.New(t, func(data string) llmtest.Reply {
		if strings.Contains(data, `"table":"public.invoices"`) {
			return llmtest.Reply{Text: invoiceAdvice}
		}
		return llmtest.Reply{Text: userAdvice}
	})
	cat := billing()
	draft := suggest.FromCatalog(cat, suggest.Options{})
	if err := llm.Suggest(t.Context(), newClient(t, llm.Defaults), cat, draft, suggest.Options{}); err != nil {
		t.Fatal(err)
	}
	d := draft.Definitions
	var got []string
	for _, m := range d.Metrics {
		if m.Inference == semantic.FromLLM {
			got = append(got, m.Name+"="+m.Formula+m.Entity+" "+m.TimeDimension.Column)
		}
	}
	want := []string{"active_rate=user_settled / user_count ", "paid_rate=settled / revenue ", "settled=invoice ", "user_count=user ", "user_settled=user "}
	if !slices.Equal(got, want) || len(draft.Skipped) != 10 {
		t.Errorf("added %q\nand skipped %q", got, draft.Skipped)
	}
	if len(d.Joins) != 0 || len(draft.Guesses) != 1 || draft.Guesses[0].Inference != semantic.FromLLM {
		t.Errorf("joins %v, guesses %v", d.Joins, draft.Guesses)
	}
	if d.Entities[0].Description != "A bill sent to a customer." || strings.Contains(d.Entities[1].Description, "@") {
		t.Errorf("described as %q and %q", d.Entities[0].Description, d.Entities[1].Description)
	}

	// Once the draft is in force, another run costs nothing and adds nothing.
	opts := suggest.Options{Existing: d}
	again := suggest.FromCatalog(cat, opts)
	if err := llm.Suggest(t.Context(), newClient(t, llm.Defaults), cat, again, opts); err != nil || len(again.Definitions.Metrics) != 0 {
		t.Errorf("added %d more: %v", len(again.Definitions.Metrics), err)
	}
	if bodies := server.Bodies(); len(bodies) != 2 || strings.Contains(strings.Join(bodies, ""), "password_hash") {
		t.Errorf("sent %q", bodies)
	}
}
