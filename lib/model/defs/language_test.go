package defs

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

// everyKey is as Files writes it.
const everyKey = `version: 1
name: calendar
binding: {single_table: public.days}
identity: day
---
version: 1
name: order
binding: {single_table: public.orders}
identity: id
synonyms: [purchase, "404"]
where: deleted_at is null and customer.is_test is not true
time: placed_at
columns:
  total: {unit: cents, split_by: [order.currency]}
  balance: {synonyms: [credit], split_by: [], additive: false}
  Item Count: {}
  size: {expr: "case when total < 5000 then 'small' else 'large' end", description: Under or over $50.}
---
version: 1
name: manager
source_entity: employee
target_entity: employee
on:
  - {source: manager_id, target: id}
where: manager.left_at is null
reverse: reports
---
version: 1
name: buyers
formula: count(distinct order.customer_id)
time_dimension: placed_at
time_grains: [month, fiscal_quarter, year]
---
version: 1
name: mrr
synonyms: [recurring revenue]
entity: subscription
measure: {agg: sum, expression: "coalesce(price, 0) * seats"}
unit: cents
where: "plan <> 'free'"
active: {from: started_at, to: ended_at}
---
version: 1
name: calendar
time_zone: Asia/Tokyo
week_start: sunday
fiscal_year_start: february
stored_time_zone: UTC
---
version: 1
block: []
ad_hoc: false
`

func named(name string) semantic.Header {
	return semantic.Header{Name: name, Origin: semantic.Manual, Inference: semantic.ManuallyAuthored}
}

func TestEveryKey(t *testing.T) {
	want := semantic.Definitions{
		Entities: []*semantic.Entity{{
			Header: named("calendar"), Table: catalog.Relation{Schema: "public", Name: "days"}, Identity: []string{"day"},
		}, {
			Header: named("order"), Table: catalog.Relation{Schema: "public", Name: "orders"}, Identity: []string{"id"},
			Where: "deleted_at is null and customer.is_test is not true", Time: "placed_at", Synonyms: []string{"purchase", "404"},
			Columns: []semantic.Column{
				{Name: "total", Unit: "cents", SplitBy: []semantic.Ref{{Owner: "order", Column: "currency"}}},
				{Name: "balance", Synonyms: []string{"credit"}, SplitBy: []semantic.Ref{}, Additive: new(false)},
				{Name: "Item Count"},
				{Name: "size", Expr: "case when total < 5000 then 'small' else 'large' end", Description: "Under or over $50."},
			},
		}},
		Joins: []*semantic.Join{{
			Header: named("manager"), Source: "employee", Target: "employee", On: []semantic.JoinKey{{Source: "manager_id", Target: "id"}},
			Where: "manager.left_at is null", Reverse: "reports",
		}},
		Metrics: []*semantic.Metric{{
			Header: named("buyers"), Formula: "count(distinct order.customer_id)", TimeDimension: semantic.Ref{Column: "placed_at"},
			TimeGrains: []semantic.Grain{semantic.Month, semantic.FiscalQuarter, semantic.Year},
		}, {
			Header: named("mrr"), Entity: "subscription", Measure: semantic.Measure{Agg: semantic.Sum, Expression: "coalesce(price, 0) * seats"},
			Where: "plan <> 'free'", Active: &semantic.Active{From: "started_at", To: "ended_at"}, Unit: "cents", Synonyms: []string{"recurring revenue"},
		}},
		Calendar: &semantic.Calendar{TimeZone: "Asia/Tokyo", WeekStart: "sunday", FiscalYearStart: time.February, StoredTimeZone: "UTC"},
		Policy:   &semantic.Policy{DeclaredOnly: true},
	}
	for name, edit := range map[string][]string{
		"as written":       nil,
		"folded":           {"where: deleted_at is null and", "where: >\n  deleted_at is null\n  and"},
		"run on":           {"is null and customer", "is null\n  and customer"},
		"comment":          {`"plan <> 'free'"`, "plan <> 'free' # it isn't revenue"},
		"entity's name":    {"time: placed_at", "time: order.placed_at", "from: started_at", "from: subscription.started_at"},
		"bare split":       {"[order.currency]", "currency"},
		"bare number":      {`"404"`, "404"},
		"one synonym":      {"[credit]", "credit"},
		"nothing said":     {"Item Count: {}", `'"Item Count"':`},
		"a key to a line":  {"{unit: cents, split_by: [order.currency]}", "\n    unit: cents\n    split_by:\n      - currency"},
		"month's number":   {"february", "02"},
		"short month":      {"february", "Feb", "sunday", "Sunday"},
		"no":               {"false", "No"},
		"grains unordered": {"[month, fiscal_quarter, year]", "[year, fiscal_quarter, month]"},
		"unnamed calendar": {"name: calendar\ntime_zone", "time_zone"},
	} {
		if diff := cmp.Diff(want, mustParse(t, strings.NewReplacer(edit...).Replace(everyKey))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
	var written []string
	for _, f := range Files(&want) {
		written = append(written, f.YAML)
	}
	if diff := cmp.Diff(everyKey, strings.Join(written, "---\n")); diff != "" {
		t.Error(diff)
	}
}

func TestFaultsOfExpressionsAndTheCalendar(t *testing.T) {
	const (
		entity   = "version: 1\nname: e\nidentity: id\nbinding: {single_table: t}\n"
		columns  = entity + "columns:\n"
		metric   = "version: 1\nname: m\n"
		sum      = metric + "entity: e\nmeasure: {agg: sum, column: c}\n"
		calendar = "version: 1\nname: calendar\n"
	)
	for _, c := range []struct{ text, want string }{
		{entity + "where: a =", ":5: entity e: where: expected a name or a number at the end"},
		{entity + "where: label = 'no. #1'", `:5: entity e: where: YAML takes all that follows " #" for a comment`},
		{entity + "where: label = 'to: me'", `:5: not valid YAML: mapping values are not allowed in this context (put text that holds ": " in quotes)`},
		{entity + "where: 'paid' = status", "begins with a single quote in double quotes"},
		{entity + "where: status = ‘paid’", "use straight quotes"},
		{entity + "where: |\n  a = 1 # the first\n  and b = 2", "can hold no comment"},
		{entity + "where: |\n  a = 1 -- the first\n  and b = 2", "can hold no comment"},
		{entity + "where: [a, b]", "expected a single value"},
		{entity + "time: other.at", ":5: entity e: time: name a column of the entity itself"},
		{entity + "synonyms: a, b", "write a list in brackets"},
		{entity + "synonyms: [" + strings.Repeat("a, ", maxSynonyms+1) + "]", "over the limit of 50 items"},
		{columns + "  - name: a", `:5: entity e: columns: expected keys, each written as "total: {unit: cents}"`},
		{columns + "  a: b + c", `:6: entity e: columns.a: expected keys, each written as "expr: …"`},
		{columns + "  a: {}\n  a: {}", ":7: entity e: columns: the column a is repeated from line 6"},
		{columns + "  a:\n    unit: x\n    expr: b +", ":8: entity e: columns.a.expr: expected a name"},
		{columns + "  a:\n    expr: payload #>> '{b,c}'", `:7: entity e: columns.a.expr: YAML takes all that follows " #"`},
		{columns + "  a:\n    expr: - b", "begins with a sign in quotes"},
		{columns + "  a: {expr: coalesce(b, unit, c, 0)}", ":6: entity e: columns.a.expr: within braces a comma ends a value"},
		{columns + "  a: {description: Small, or large., unit: x}", "columns.a.description: within braces a comma ends a value"},
		{columns + "  a: {expr: b = 'no. #1'}\n", `holds " #" in quotes`},
		{columns + "  a: {expr: b || ': ' || c}\n", `holds ": " in quotes`},
		{columns + "  a: {expr: b ~ '^[0-9]'}\n", "holds a bracket"},
		{columns + "  a: {description: Is it paid?}\n", "a question mark"},
		{columns + "  a: {unit: %}\n", "begins with a sign"},
		{columns + "  a: {expression: b}", `unknown key "expression"`},
		{columns + "  a: {additive: never}", `columns.a.additive: "never" is unknown`},
		{columns + "  a: {unit: " + strings.Repeat("x", maxLabel+1) + "}", "over the limit of 63"},
		{sum + "active: {from: a}", ":5: metric m: active.to: this key is required"},
		{sum + "snapshot: {take: last, per: []}\nactive: {from: a, to: b}", ":6: metric m: active: active and snapshot"},
		{metric + "entity: e\nmeasure: {agg: sum, expression: greatest(a, b)}", "measure.expression: within braces a comma"},
		{metric + "formula: a / b\ntime_grains: [day]", ":4: metric m: time_grains: a formula takes this"},
		{metric + "formula: sum(e.a)\nfilters: [{column: c, op: is_null}]", "narrowed with where"},
		{metric + "formula: sum(e.a)\nsnapshot: {take: last, per: []}", "only a measure can be a snapshot"},
		{sum + "formula: sum(e.a)", ":4: metric m: measure: a metric has a measure or a formula"},
		{"version: 1\nname: j\nsource_entity: a\ntarget_entity: a\non: {source: x, target: y}\nreverse: direct reports", `:6: join j: reverse: "direct reports" is not a name`},
		{calendar + "timezone: UTC", `:3: calendar: unknown key "timezone": did you mean time_zone?`},
		{calendar + "fiscal_year_start: 13", `:3: calendar: fiscal_year_start: "13" is no month`},
		{calendar + "fiscal_year_start: 2026-02-01", "is no month"},
		{calendar + "week_start: 1", `"1" is unknown: use monday`},
		{calendar + "---\n" + calendar, ":5: calendar is already defined at f.yaml:2"},
		{"version: 1\nname: fiscal\nweek_start: sunday", ":2: calendar: name: there is one calendar"},
		{"version: 1\nad_hoc: never", `:2: policy: ad_hoc: "never" is unknown`},
	} {
		_, err := parseText(c.text)
		if faults, _ := errors.AsType[Faults](err); len(faults) != 1 || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v\nwant one fault with %s", err, c.want)
		}
	}
}
