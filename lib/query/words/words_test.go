package words

import "testing"

func TestSay(t *testing.T) {
	s := Speaker{Rows: "orders", Names: map[string]string{"time_bucket": "month"}}
	for text, want := range map[string]string{
		"order.order_date": "order date",
		"count(*) / count(distinct order.customer_id)": "number of orders ÷ number of distinct order customer ID",
		"count(person.*) filter (where age >= 18)":     "number of people (where age is at least 18)",
		"sum(line.quantity * (price - discount))":      "sum of (line quantity × (price − discount))",
		"max(order.placed_at)":                         "latest order placed at",
		"current_date - paid_on > '30'":                "today − paid on is over 30",
		"a - (b - c) - d":                              "a − (b − c) − d",
		"a = 1 and b = 2 or c is not null":             "(a is 1 and b is 2) or c is not empty",
		"not (a < 1 or b)":                             "not (a is under 1 or b)",
		"email = 'o''hara@example.com'":                "email is “o'hara@example.com”",
		"(state in ('a', 'b', 'c')) is not true":       "state is not “a”, “b” or “c”",
		"placed_at >= current_date - 30":               "placed at is on or after 30 days before today",
		"placed_at < now() - interval '2 weeks'":       "placed at is before now − 2 weeks",
		"placed_at::date > date '2026-01-31'":          "date of placed at is after 2026-01-31",
		"date_trunc('fiscal_year', placed_at)":         "fiscal year of placed at",
		"not exists(order where total > 100)":          "there is no order (where total is over 100)",
		"case when vip then 'gold' else 'plain' end":   "“gold” if vip, otherwise “plain”",
		"rank() over (partition by a order by b desc)": "rank within each a in order of b (descending)",
		"revenue / prior(revenue, 1, year) - 1":        "revenue ÷ revenue, 1 year earlier − 1",
		"split_part(time_bucket, '%s', 1)":             "split_part(month, “%s”, 1)",
		"not an expression (":                          "not an expression (",
	} {
		if got := s.Say(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}
