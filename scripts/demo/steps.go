package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"sb/lib/cli/text"
	"sb/lib/serve/envelope"
	"sb/lib/source"
)

var steps = []struct {
	title string
	play  func(*tour) error
}{
	{"The agent connects over MCP, and asks what there is", (*tour).listEntities},
	{"It looks at users, and learns which columns are personal", (*tour).describeUser},
	{"It asks for revenue by month, and writes no SQL", (*tour).revenueByMonth},
	{"It asks what no metric declares: how long each region takes to pay", (*tour).daysToPay},
	{"It asks for revenue by card number, is refused, and finds another way", (*tour).revenueByCard},
	{"Every call is on the record, and an edit to the record shows", (*tour).verifyLog},
}

// call makes a call in full view, and returns its envelope if it has the status.
func (t *tour) call(tool, arguments string, want envelope.Status) (gjson.Result, error) {
	t.say("→ %s %s", tool, arguments)
	result, err := t.session.CallTool(t.ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return gjson.Result{}, err
	}
	env := gjson.Parse(result.Content[0].(*mcp.TextContent).Text)
	if env.Get("status").Str != string(want) {
		return env, fmt.Errorf("expected the status %s, and got %s", want, env.Raw)
	}
	return env, nil
}

// sql asks Postgres directly.
func (t *tour) sql(query string, params ...string) ([][]string, error) {
	result, err := t.db.Read(t.ctx, source.Query{SQL: query, Params: params})
	if err != nil {
		return nil, err
	}
	rows := make([][]string, len(result.Rows))
	for i, row := range result.Rows {
		for _, v := range row {
			rows[i] = append(rows[i], *cmp.Or(v, new("null")))
		}
	}
	return rows, nil
}

// cells picks fields from each item of a list.
func cells(list gjson.Result, fields ...string) [][]string {
	var rows [][]string
	for _, item := range list.Array() {
		row := make([]string, len(fields))
		for i, field := range fields {
			row[i] = cmp.Or(item.Get(field).Str, item.Get(field).Raw)
		}
		rows = append(rows, row)
	}
	return rows
}

func equal(a, b [][]string) bool { return len(a) > 0 && slices.EqualFunc(a, b, slices.Equal) }

func (t *tour) listEntities() error {
	env, err := t.call("list_entities", "{}", envelope.Success)
	if err != nil {
		return err
	}
	rows := cells(env.Get("data"), "name", "description")
	for _, row := range rows {
		row[1] = text.Clip(row[1], width-22)
	}
	t.table([]string{"entity", "description"}, rows)
	return t.check(len(rows) == 12, "12 entities, each defined in a few lines of YAML")
}

func (t *tour) describeUser() error {
	env, err := t.call("describe_entity", `{"name":"user"}`, envelope.Success)
	if err != nil {
		return err
	}
	columns := env.Get("data.columns")
	rows := cells(columns, "name", "pii_categories", "redacted", "sample_values")
	for _, row := range rows {
		row[3] = text.Clip(row[3], 44)
	}
	t.table([]string{"column", "pii_categories", "redacted", "sample_values"}, rows)
	is := func(name, want string) bool {
		return columns.Get(`#(name=="`+name+`").[pii_categories,redacted,sample_values]`).Raw == want
	}
	return errors.Join(
		t.check(is("email", `[["contact"],false]`) && is("full_name", `[["contact"],false]`), "email and full_name are contact data: they can be counted, but are never returned"),
		t.check(is("password_hash", `[["credential"],true]`), "password_hash is a credential: it shows by name, and cannot be used at all"),
	)
}

func (t *tour) revenueByMonth() error {
	env, err := t.call("get_metric", `{"name":"total_revenue","time_grain":"month"}`, envelope.Success)
	if err != nil {
		return err
	}
	plain, err := t.sql(`SELECT to_char(issued_at AT TIME ZONE 'UTC', 'YYYY-MM-01'), sum(invoice_total_cents) FROM invoices GROUP BY 1 ORDER BY 1`)
	if err != nil {
		return err
	}
	rows := cells(env.Get("data.rows"), "time_bucket", "total_revenue")
	for _, row := range rows {
		row[0], _, _ = strings.Cut(row[0], "T")
	}
	t.say("\n  %s", strings.ReplaceAll(env.Get("data.sql_skeleton").Str, "\n", "\n  "))
	t.table([]string{"month", "total_revenue (cents)"}, rows)
	return t.check(equal(rows, plain), "%d months, in order, and equal to plain SQL run beside it", len(rows))
}

func (t *tour) daysToPay() error {
	env, err := t.call("query", `{"select":["workspace.region","round(avg(invoice.days_to_pay), 1) as days","count(workspace.*) as customers"]}`, envelope.Success)
	if err != nil {
		return err
	}
	plain, err := t.sql(`SELECT region, trim_scale(round(avg(extract(epoch FROM paid_at - issued_at) / 86400), 1)), count(DISTINCT w.id)
		FROM workspaces w LEFT JOIN invoices i ON i.workspace_id = w.id GROUP BY 1 ORDER BY 1`)
	if err != nil {
		return err
	}
	rows := cells(env.Get("data.rows"), "0", "1", "2")
	t.table([]string{"region", "days", "customers"}, rows)
	return t.check(equal(rows, plain), "an average of invoices beside a count of workspaces, each equal to plain SQL")
}

// lastQueries tells when each of the server's connections last sent anything.
const lastQueries = `SELECT count(*), string_agg(pid || ' ' || query_start, ',' ORDER BY pid) FROM pg_stat_activity WHERE application_name = $1`

// queriesDatabase runs do, and reports whether the server sent Postgres anything meanwhile.
func (t *tour) queriesDatabase(do func() error) (queried bool, err error) {
	before, err1 := t.sql(lastQueries, t.application)
	err2 := do()
	after, err3 := t.sql(lastQueries, t.application)
	return !equal(before, after), errors.Join(err1, err2, err3)
}

func byCard(column string) string {
	return `{"name":"total_revenue","group_by":["payment_method.` + column + `"]}`
}

func (t *tour) revenueByCard() error {
	var env gjson.Result
	queried, err := t.queriesDatabase(func() (err error) {
		env, err = t.call("get_metric", byCard("card_number_last4"), envelope.Refused)
		return err
	})
	if err != nil {
		return err
	}
	refusal := cells(env.Get("error"), "kind", "pii_categories", "recovery.suggested_tool", "recovery.suggested_args")[0]
	t.say("\n  refused: %s %s", refusal[0], refusal[1])
	t.quoteAnswer(env.Get("error.message").Str)
	t.say("  recovery: %s %s\n", refusal[2], refusal[3])
	err = errors.Join(
		t.check(slices.Equal(refusal, []string{"pii_blocked", `["payment_card"]`, "describe_entity", `{"name":"invoice"}`}), "the refusal says why, and what to call next"),
		t.check(!queried, "Postgres saw no query"),
	)
	for _, column := range []string{"card_brand", "card_exp_month", "card_exp_year"} {
		t.say("")
		if queried, failure := t.queriesDatabase(func() error { return t.revenueBy(column) }); failure != nil || !queried {
			return cmp.Or(failure, errors.New("pg_stat_activity does not show the server's queries"))
		}
	}
	return err
}

// The right sum takes each invoice once in a group. The join that comes to mind
// takes it once for each card, and drops it if there is none.
const (
	onceInEachGroup = `SELECT value, sum(cents) FROM (
		SELECT DISTINCT i.id, i.invoice_total_cents AS cents, p.%s AS value
		FROM invoices i LEFT JOIN payment_methods p USING (workspace_id)) pairs GROUP BY 1 ORDER BY 1`
	oncePerCard = `SELECT coalesce(sum(i.invoice_total_cents)::text, 'lost') FROM invoices i JOIN payment_methods p USING (workspace_id) WHERE p.card_brand = $1`
)

func (t *tour) revenueBy(column string) error {
	env, err := t.call("get_metric", byCard(column), envelope.Success)
	if err != nil {
		return err
	}
	want, err := t.sql(fmt.Sprintf(onceInEachGroup, column))
	if err != nil {
		return err
	}
	rows := cells(env.Get("data.rows"), "group_col_0", "total_revenue")
	if column == "card_brand" {
		var compared [][]string
		for _, row := range rows {
			naive, err := t.sql(oncePerCard, row[0])
			if err != nil {
				return err
			}
			compared = append(compared, slices.Concat(row, naive[0]))
		}
		t.table([]string{column, "total_revenue", "a plain JOIN would say"}, compared)
		t.quoteAnswer(env.Get("notes.0").Str)
		t.say("")
	}
	return t.check(equal(rows, want), "%d groups, with each invoice once in a group, however many cards its workspace has", len(rows))
}
