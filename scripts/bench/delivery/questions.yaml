# Each question is a call of query, and the SQL that an analyst would write for it. Both must give the
# same rows, unless the call pools small cells. A tenant is the keeper of shop 7.
- name: own aggregates
  call: >
    {"select": ["shop.trade", "count(order.*) as n", "sum(order.total_cents) filter (where order.status = 'lost') as lost"]}
  sql: >
    SELECT trade, count(*), sum(total_cents) FILTER (WHERE status = 'lost') FROM orders JOIN shops ON shops.id = shop_id GROUP BY 1 ORDER BY 1
- name: a computed column
  call: >
    {"select": ["order.channel", "revenue"]}
  sql: SELECT details ->> 'channel', sum(total_cents) FROM orders WHERE status = 'delivered' GROUP BY 1 ORDER BY 1
- name: the latest rows
  call: >
    {"select": ["order.id", "shop.title"], "where": "order.status = 'lost'", "order_by": ["order.placed_at desc"], "limit": 20}
  sql: SELECT orders.id, title FROM orders JOIN shops ON shops.id = shop_id WHERE status = 'lost' ORDER BY placed_at DESC LIMIT 20
- name: not exists
  call: >
    {"from": "order", "select": ["status", "count(*)"], "where": "not exists(scan where stage = 'handed')"}
  sql: >
    SELECT status, count(*) FROM orders WHERE NOT EXISTS (SELECT FROM scans WHERE order_id = orders.id AND stage = 'handed') GROUP BY 1 ORDER BY 1
- name: cohorts, by let
  call: >
    {"let": ["customer.cohort = date_trunc('quarter', min(order.placed_at))"],
     "select": ["customer.cohort", "date_trunc('quarter', order.placed_at) as quarter", "count(distinct order.customer_id)"]}
  sql: >
    SELECT cohort::date, quarter::date, count(*) FROM (
      SELECT min(quarter) OVER (PARTITION BY customer_id) AS cohort, quarter
      FROM (SELECT DISTINCT customer_id, date_trunc('quarter', placed_at) AS quarter FROM orders) AS active) AS placed
    GROUP BY 1, 2 ORDER BY 1, 2
- name: a funnel
  call: >
    {"let": ["order.picked = min(scan.scanned_at) filter (where scan.stage = 'picked')",
       "order.sorted = min(scan.scanned_at) filter (where scan.stage = 'sorted' and scan.scanned_at > order.picked)"],
     "select": ["count(order.picked)", "count(order.sorted)"]}
  sql: >
    WITH picked AS (SELECT order_id, min(scanned_at) AS at FROM scans WHERE stage = 'picked' GROUP BY 1)
    SELECT count(*), count(*) FILTER (WHERE last > at) FROM picked
    LEFT JOIN (SELECT order_id, max(scanned_at) AS last FROM scans WHERE stage = 'sorted' GROUP BY 1) AS sorted USING (order_id)
- name: the top three of each
  call: >
    {"select": ["customer.tier", "customer.id", "revenue", "row_number() over (partition by tier order by revenue desc) as place"],
     "having": "place <= 3", "order_by": ["tier", "place"]}
  sql: >
    SELECT * FROM (
      SELECT tier, customers.id, sum(total_cents), row_number() OVER (PARTITION BY tier ORDER BY sum(total_cents) DESC, customers.id) AS place
      FROM orders JOIN customers ON customers.id = customer_id WHERE status = 'delivered' GROUP BY customers.id) AS ranked
    WHERE place <= 3 ORDER BY tier, place
- name: a second stage
  call: >
    {"select": ["order.courier_id", "count(order.*) as n"], "time_grain": "month", "then": [{"select": ["time_bucket", "max(n)"]}]}
  sql: >
    SELECT month::date, max(n) FROM (SELECT date_trunc('month', placed_at) AS month, count(*) AS n FROM orders GROUP BY 1, courier_id) AS loads
    GROUP BY 1 ORDER BY 1
- name: active rows, by month
  call: >
    {"select": ["mrr"], "time_grain": "month", "time_range": {"start": "2024-02-01", "end": "2025-12-31"}}
  sql: >
    SELECT month::date, sum(monthly_cents) FROM generate_series(timestamp '2024-02-01', '2025-12-01', '1 month') AS month
    JOIN passes ON started_on < month + interval '1 month' AND (ended_on IS NULL OR ended_on >= month + interval '1 month') GROUP BY 1 ORDER BY 1
- name: fiscal years
  call: >
    {"select": ["revenue"], "time_grain": "fiscal_year"}
  sql: >
    SELECT (date_trunc('year', placed_at - interval '3 months') + interval '3 months')::date, sum(total_cents) FROM orders
    WHERE status = 'delivered' GROUP BY 1 ORDER BY 1
- name: a lookup by email
  call: >
    {"select": ["order.id", "order.total_cents"], "where": "customer.email = 'customer17@example.com'", "order_by": ["order.id"]}
  sql: SELECT orders.id, total_cents FROM orders JOIN customers ON customers.id = customer_id WHERE email = 'customer17@example.com' ORDER BY 1
- name: cells of an amount
  call: >
    {"select": ["depot.region", "sum(courier.salary)"]}
  sql: SELECT region, sum(salary) FROM couriers JOIN depots ON depots.id = depot_id GROUP BY 1 ORDER BY 1
- name: cells of a label
  call: >
    {"select": ["prescription.medication", "count(*)"]}
  sql: SELECT medication, count(*) FROM prescriptions GROUP BY 1 ORDER BY 1
- name: cells, some of few people
  pools: true
  call: >
    {"select": ["prescription.diagnosis", "count(*)"]}
  sql: SELECT diagnosis, count(*) FROM prescriptions GROUP BY 1 ORDER BY 1
- name: a tenant's own table
  tenant: true
  call: >
    {"select": ["revenue"], "time_grain": "quarter"}
  sql: SELECT date_trunc('quarter', placed_at)::date, sum(total_cents) FROM orders WHERE status = 'delivered' AND shop_id = 7 GROUP BY 1 ORDER BY 1
- name: a tenant's, across a join
  tenant: true
  call: >
    {"select": ["order.status", "scan.stage", "count(scan.*)"]}
  sql: SELECT status, stage, count(*) FROM scans JOIN orders ON orders.id = order_id WHERE shop_id = 7 GROUP BY 1, 2 ORDER BY 1, 2
