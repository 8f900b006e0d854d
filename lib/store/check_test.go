package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sb/lib/model/defs"
	"sb/lib/test/sbtest"
)

func TestFaultsThatFollowFromAnotherAreLeftOut(t *testing.T) {
	s := newShop(t)
	set, _ := defs.Parse("f.yaml", []byte(`{version: 1, name: balance, binding: {single_table: balances}, identity: day, where: amount >}
--- {version: 1, name: referrer, source_entity: customer, target_entity: customer, on: {source: referrer_id}, reverse: recruits}
--- {version: 1, name: orders, entity: order, measure: {agg: cuont, column: id}}
--- {version: 1, name: holder, source_entity: balance, target_entity: customer, on: {source: customer_id, target: id}}
--- {version: 1, name: held, formula: sum(balance.amount)}
--- {version: 1, name: customer, binding: {single_table: customers}, identity: id, columns: {n: {expr: orders}, m: {expr: n + 1}, r: {expr: count(recruits.*)}}}
--- {version: 1, name: referred, entity: order, measure: {agg: count, column: id}, where: referrer.id is not null}
--- {version: 1, name: wrong, entity: order, measure: {agg: sum, expression: totl * 2}, where: nobody.id = 1}`))
	_, err := s.Apply(t.Context(), set, ApplyOptions{})
	faults, _ := errors.AsType[defs.Faults](err)
	var lines []int
	for _, f := range faults {
		lines = append(lines, f.Line)
	}
	if !slices.Equal(lines, []int{1, 2, 3, 8, 8}) {
		t.Errorf("got the faults\n%v", err)
	}
}

func TestLoadTellsOfColumnsBeneathExpressions(t *testing.T) {
	s := newShop(t)
	sbtest.Must(s.Apply(t.Context(), setOf(t, `name: balance
binding: {single_table: balances}
identity: customer_id
where: day > '2020-01-01'
columns: {doubled: {expr: amount * 2}}`), ApplyOptions{}))
	report := sbtest.Must(s.Load(t.Context(), shop(`"name":"amount"`, `"name":"sum"`, `"data_type":"date","base_type":"date"`, `"data_type":"timestamp","base_type":"timestamp"`)))
	wantWarning(t, report.Warnings, "breaks the stored entity balance: columns.doubled.expr: balance has no column amount")
	wantWarning(t, report.Warnings, "public.balances.day was date and is now timestamp; check what that means for entity balance")
}

func TestAuditOfExpressionsAndOfAdHoc(t *testing.T) {
	s := newShop(t)
	sbtest.Must(s.Apply(t.Context(), setOf(t, `name: anns
formula: count(customer.*)
where: email = 'ann@example.com'
--- {version: 1, name: calendar, week_start: sunday}
--- {version: 1, block: [health], ad_hoc: false}`), ApplyOptions{}))
	got := string(auditRows(t, s)[2].Arguments)
	if strings.Contains(got, "ann@") || !strings.Contains(got, `{"action":"added","kind":"calendar"}`) || !strings.Contains(got, `"plus":["ad_hoc: false"]`) {
		t.Errorf("the audit row has %s", got)
	}
	if !sbtest.Must(s.DeclaredOnly(t.Context(), PolicyOptions{})) || !sbtest.Must(s.View(t.Context(), PolicyOptions{}, nil)).Guard.DeclaredOnly {
		t.Error("ad_hoc: false is not in force")
	}
}

func TestAChangeOfJoinsReroutesNoDefinitionSilently(t *testing.T) {
	const (
		balance  = "{version: 1, name: balance, binding: {single_table: balances}, identity: customer_id}\n--- "
		holder   = "{version: 1, name: holder, source_entity: balance, target_entity: customer, on: {source: customer_id, target: id}}"
		shortcut = "\n--- {version: 1, name: %s, source_entity: order, target_entity: balance, on: {source: id, target: customer_id}}"
	)
	for _, user := range []string{
		"{version: 1, name: rich, entity: order, measure: {agg: count, column: id}, where: balance.amount > 9}",
		"{version: 1, name: rich, entity: order, measure: {agg: count, column: id}, filters: [{column: balance.amount, op: gt, value: 9}]}",
		"{version: 1, name: order, binding: {single_table: orders}, identity: id, columns: {held: {expr: sum(balance.amount)}}}",
	} {
		s := newShop(t)
		apply := func(yaml string, opts ApplyOptions) error {
			set, err := defs.Parse("f.yaml", []byte(yaml))
			sbtest.Check(t, err)
			_, err = s.Apply(t.Context(), set, opts)
			return err
		}
		wantRefusal := func(err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), "order → balance (via ") || !strings.Contains(err.Error(), "--reroute") {
				t.Errorf("%s: got %v", user, err)
			}
		}
		without := func(join string) ApplyOptions {
			return ApplyOptions{Drop: map[defs.ID]bool{{Kind: defs.Join, Name: join}: true}}
		}
		sbtest.Check(t, apply(balance+holder+"\n--- "+user, ApplyOptions{}))
		wantRefusal(apply(holder+fmt.Sprintf(shortcut, "direct"), ApplyOptions{}))
		sbtest.Check(t, apply(holder+fmt.Sprintf(shortcut, "direct"), ApplyOptions{Reroute: true}))
		sbtest.Check(t, apply(holder+fmt.Sprintf(shortcut, "renamed"), without("direct")))
		wantRefusal(apply(holder, without("renamed")))
	}
}
