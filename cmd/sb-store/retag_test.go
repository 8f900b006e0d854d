package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"sb/lib/test/sbtest"
)

const policyPath = "schemabrain/pii_policy.yaml"

func TestSetKeepsTheRestOfTheFile(t *testing.T) {
	const line = "public.customers.email: {sensitivity: internal, categories: [contact]}"
	for name, c := range map[string]struct{ before, after string }{
		"no overrides": {
			"# Ours\n\nversion: 1   # always\nblock: []\n\n# The end\n",
			"# Ours\n\nversion: 1   # always\nblock: []\ncolumn_overrides:\n  LINE\n\n# The end\n"},
		"no last line break": {"version: 1\nblock: []", "version: 1\nblock: []\ncolumn_overrides:\n  LINE\n"},
		"prose":              {"version: 1\ndescription: |\n  Ask\n  #privacy\n", "version: 1\ndescription: |\n  Ask\n  #privacy\ncolumn_overrides:\n  LINE\n"},
		"empty":              {"column_overrides: {} # none yet\nversion: 1\n", "column_overrides: # none yet\n  LINE\nversion: 1\n"},
		"after the last": {
			"version: 1\r\ncolumn_overrides:\r\n    orders.total: {sensitivity: internal}\r\n\r\n# Why\r\nblock: []\r\n",
			"version: 1\r\ncolumn_overrides:\r\n    orders.total: {sensitivity: internal}\r\n    LINE\r\n\r\n# Why\r\nblock: []\r\n"},
		"replaced": {
			"version: 1\ncolumn_overrides:\n  # Above\n  'Customers.EMAIL':   # beside\n    # within\n    sensitivity: pii # it's \"so\"\n\n  # Next\n  orders.total: {sensitivity: internal}\n",
			"version: 1\ncolumn_overrides:\n  # Above\n  # within\n  # it's \"so\"\n  LINE   # beside\n\n  # Next\n  orders.total: {sensitivity: internal}\n"},
		"between documents": {
			"---\nversion: 1\nblock: []\n---\n{version: 1, name: calendar, week_start: sunday}\n",
			"---\nversion: 1\nblock: []\ncolumn_overrides:\n  LINE\n---\n{version: 1, name: calendar, week_start: sunday}\n"},
		"braces": {
			"# Ours\nversion: 1\ncolumn_overrides: {orders.total: {sensitivity: internal}} # two\n",
			"# Ours\nversion: 1\ncolumn_overrides: # two\n  orders.total: {sensitivity: internal}\n  LINE\n"},
		"anchors": {
			"version: 1\ncolumn_overrides:\n  customers.email: &same {sensitivity: pii} # one\n  orders.status: *same # two\n",
			"version: 1\ncolumn_overrides:\n  LINE # one\n  orders.status: {sensitivity: pii} # two\n"},
	} {
		t.Run(name, func(t *testing.T) {
			enterShop(t)
			write(t, policyPath, c.before)
			run(t, "sb-store apply "+policyPath, 0, "")
			run(t, "sb-store policy set customers.email internal", 0, "internal     contact     anything")
			if got, want := read(t, policyPath), strings.Replace(c.after, "LINE", line, 1); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
			run(t, "sb-store diff "+policyPath, 0, "")
			run(t, "sb-store policy set customers.email internal", 0, "nothing to change")
			run(t, "sb-store policy unset customers.email", 0, "pii          contact")
			run(t, "sb-store diff "+policyPath, 0, "")
			if got := read(t, policyPath); strings.Count(got, "#") != strings.Count(c.before, "#") {
				t.Errorf("comments were lost:\n%s", got)
			}
		})
	}
}

func TestAFreedPasswordIsBlockedAgain(t *testing.T) {
	enterShop(t)
	run(t, "sb-store policy set customers.password_hash public", 1, "add --unblock credential")
	if _, err := os.Stat(policyPath); err == nil {
		t.Error("a refusal wrote the file")
	}
	run(t, "sb-store policy set customers.password_hash public --unblock credential", 0, "anything")
	run(t, "sb-store export policy", 0, "{sensitivity: public, force: [credential]}")
	run(t, "sb-store policy set customers.password_hash pii", 0, "credential  nothing (blocked)")
	run(t, "sb-store policy set orders.status pii --category payment_card", 0, "nothing (blocked)")
	run(t, "sb-store policy set orders.status internal", 1, "add --unblock payment_card")
	run(t, "sb-store policy set customers.email public --pii-block contact", 1, "add --unblock contact")
}

func TestSetAppliesNothingElse(t *testing.T) {
	enterShop(t)
	write(t, policyPath, "version: 1\nallow: [contact]\n")
	run(t, "sb-store policy set orders.status internal", 0, "has other changes, which were not applied")
	run(t, "sb-store policy customers", 0, "contact     join, count, null test")
}

func TestSetFindsThePolicy(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "added policy")
	run(t, "sb-store policy set Order.Status internal", 0, "changed schemabrain/shop.yaml")
	run(t, "sb-store diff", 0, "")

	sbtest.Check(t, os.RemoveAll("schemabrain"))
	run(t, "sb-store policy set orders.total internal", 0, "changed "+policyPath)
	run(t, "sb-store diff "+policyPath, 0, "")
}

func TestSetRefusesBadInput(t *testing.T) {
	enterShop(t)
	run(t, "sb-store policy set orders.status", 2, "name a column and a sensitivity")
	run(t, "sb-store policy set orders.status secret", 2, "use public, internal, confidential or pii")
	run(t, "sb-store policy set status pii", 2, "schema.table.column")
	run(t, "sb-store policy set orders.staus pii", 1, "did you mean status")
	run(t, "sb-store policy unset orders.status", 1, "no override of public.orders.status")
	write(t, policyPath, "version: 1\ncolumn_overrides:\n  public.orders.gone: {sensitivity: pii}\n")
	run(t, "sb-store policy set orders.status pii", 1, "pii_policy.yaml:3")
	run(t, "sb-store policy unset public.orders.gone", 0, "changed")
	run(t, "sb-store policy set orders.status pii", 0, "changed")
}

func TestSetsAtOnceLoseNothing(t *testing.T) {
	enterShop(t)
	write(t, policyPath, "version: 1\nblock: []\n")
	columns := []string{"orders.status", "orders.total", "orders.placed_at", "customers.is_test"}
	var all sync.WaitGroup
	for _, column := range columns {
		all.Go(func() { run(t, fmt.Sprint("sb-store policy set ", column, " internal"), 0, column) })
	}
	all.Wait()
	run(t, "sb-store diff "+policyPath, 0, "")
	if got := read(t, policyPath); strings.Count(got, "internal") != len(columns) {
		t.Errorf("got\n%s", got)
	}
}
