package main

import (
	"strings"
	"testing"
)

const withExpressions = `
version: 1
name: order
binding: {single_table: orders}
identity: id
where: customer.is_test is not true
time: placed_at
synonyms: [purchase]
columns:
  total: {unit: EUR, split_by: [], description: With tax.}
  Item Count: {additive: false}
  size:
    expr: |
      case when total < 50 then 'small: #1'
      else 'large' end
---
version: 1
name: referrer
source_entity: customer
target_entity: customer
on: {source: referrer_id, target: id}
where: not referrer.is_test
reverse: recruits
---
version: 1
name: large_orders
formula: count(order.*)
where: size = 'large'
active: {from: placed_at, to: placed_at}
unit: orders
---
version: 1
name: calendar
time_zone: Europe/Paris
fiscal_year_start: 4
---
version: 1
ad_hoc: false
`

func TestExpressionsInTheStore(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "added policy")
	write(t, "more.yaml", withExpressions)
	run(t, "sb-store apply more.yaml", 0, "changed entity order\nadded join referrer\nadded metric large_orders\nadded calendar\nchanged policy\n")
	run(t, "sb-store apply more.yaml", 0, "nothing to change")
	run(t, "sb-store export --dir out", 0, "calendar.yaml")
	run(t, "sb-store diff out", 0, "agree")
	run(t, "sb-store export order", 0, "  total: {description: With tax., unit: EUR, split_by: []}\n")
	run(t, "sb-store export calendar policy", 0, "fiscal_year_start: april\n---\nversion: 1\nblock: []\nad_hoc: false\n")
	run(t, "sb-store list", 0, "Europe/Paris  Monday       April")
	run(t, "sb-store list calendar --json", 0, `{"kind":"calendar","time_zone":"Europe/Paris","fiscal_year_start":4}`)
	dictionary := run(t, "sb-store docs", 0, "Agents may ask only for the declared metrics.")
	for _, row := range []string{
		`| large_orders |  | count(order.\*) where size = 'large', in orders | active from placed_at to placed_at |  |`,
		`| order | public.orders | id | customer.is_test is not true | placed_at | Also called purchase. |`,
		`| order."Item Count" | integer |  |  | not additive | anything |  |`,
		`| order.size | text | case when total &lt; 50 then 'small: \#1' else 'large' end |  |  | anything |  |`,
		`| referrer | customer.referrer_id = customer.id where not referrer.is_test | in reverse recruits |  |`,
		`| Europe/Paris | Monday | April |  |`,
	} {
		if !strings.Contains(dictionary, row+"\n") {
			t.Errorf("the dictionary lacks %s\n%s", row, dictionary)
		}
	}

	write(t, "more.yaml", strings.NewReplacer(" split_by: [],", "", "start: 4", "start: may").Replace(withExpressions))
	run(t, "sb-store diff more.yaml", 1, "    + "+"  total: {description: With tax., unit: EUR}\n~ calendar: differs\n    - fiscal_year_start: april\n    + fiscal_year_start: may\n")
	run(t, "sb-store apply --prune out/joins", 0, "nothing to change")
	write(t, "out/calendar.yaml", "")
	run(t, "sb-store apply --prune out", 0, "has no calendar, so the stored one stays in force")
	write(t, "out/calendar.yaml", "version: 1\nname: calendar\n")
	run(t, "sb-store apply out", 0, "removed calendar")
	run(t, "sb-store diff out", 0, "agree")
}
