# Each question as a get_metric call, in Malloy, and in SQL: as it is usually written,
# and then in the other ways that an expert might try.
- name: plain sum
  call: '{"name": "revenue"}'
  malloy: >-
    sales -> {aggregate: revenue}
  sql:
    - SELECT sum(cents) FROM sales

- name: sum by month
  call: '{"name": "revenue", "time_grain": "month"}'
  malloy: >-
    sales -> {group_by: m is sold_at.month; aggregate: revenue; order_by: m}
  sql:
    - SELECT date_trunc('month', sold_at)::date, sum(cents) FROM sales GROUP BY 1 ORDER BY 1
    - >-
      SELECT date_trunc('month', day)::date, sum(cents)
      FROM (SELECT sold_at::date AS day, sum(cents) AS cents FROM sales GROUP BY 1) days GROUP BY 1 ORDER BY 1

- name: one month by day
  call: '{"name": "revenue", "time_grain": "day", "time_range": {"start": "2025-03-01", "end": "2025-03-31"}}'
  malloy: >-
    sales -> {where: sold_at ? @2025-03; group_by: d is sold_at.day; aggregate: revenue; order_by: d}
  sql:
    - SELECT sold_at::date, sum(cents) FROM sales WHERE sold_at >= '2025-03-01' AND sold_at < '2025-04-01' GROUP BY 1 ORDER BY 1

- name: 2,400 rows
  call: '{"name": "revenue", "group_by": ["sale.store_id"], "time_grain": "month", "time_range": {"start": "2025-01-01", "end": "2025-12-31"}}'
  malloy: >-
    sales -> {where: sold_at ? @2025; group_by: m is sold_at.month, store_id; aggregate: revenue; order_by: m, store_id}
  sql:
    - SELECT date_trunc('month', sold_at)::date, store_id, sum(cents) FROM sales WHERE sold_at >= '2025-01-01' AND sold_at < '2026-01-01' GROUP BY 1, 2 ORDER BY 1, 2

- name: fan-out
  call: '{"name": "revenue", "group_by": ["label.label"]}'
  malloy: >-
    sales -> {group_by: labels.label; aggregate: revenue; order_by: label}
  sql:
    - >-
      SELECT label, sum(cents) FROM sales
      LEFT JOIN (SELECT DISTINCT product_id, label FROM product_labels) l USING (product_id) GROUP BY 1 ORDER BY 1
    - >-
      SELECT label, sum(cents) FROM (SELECT product_id, sum(cents) AS cents FROM sales GROUP BY 1) s
      LEFT JOIN (SELECT DISTINCT product_id, label FROM product_labels) l USING (product_id) GROUP BY 1 ORDER BY 1

- name: two facts
  call: '{"metrics": ["revenue", "refunded"], "group_by": ["store.region"]}'
  malloy: >-
    stores extend {
      join_one: a is sales -> {group_by: store_id; aggregate: revenue} on id = a.store_id
      join_one: b is refunds -> {group_by: store_id; aggregate: refunded} on id = b.store_id
    } -> {group_by: region; aggregate: sold is a.revenue.sum(), returned is b.refunded.sum(); order_by: region}
  sql:
    - >-
      SELECT * FROM (SELECT region, sum(cents) AS sold FROM sales JOIN stores s ON s.id = store_id GROUP BY 1) a
      FULL JOIN (SELECT region, sum(cents) FROM refunds JOIN stores s ON s.id = store_id GROUP BY 1) b USING (region) ORDER BY 1
    - >-
      SELECT region, sum(a.cents), sum(b.cents) FROM stores
      LEFT JOIN (SELECT store_id AS id, sum(cents) AS cents FROM sales GROUP BY 1) a USING (id)
      LEFT JOIN (SELECT store_id AS id, sum(cents) AS cents FROM refunds GROUP BY 1) b USING (id) GROUP BY 1 ORDER BY 1

- name: top 10
  call: '{"name": "revenue", "group_by": ["product.title"], "order_by": [{"column": "revenue", "direction": "desc"}], "limit": 10}'
  malloy: >-
    sales -> {group_by: products.title; aggregate: revenue; order_by: revenue desc; limit: 10}
  sql:
    - SELECT title, sum(cents) FROM sales JOIN products p ON p.id = product_id GROUP BY 1 ORDER BY 2 DESC LIMIT 10
    - >-
      SELECT title, cents FROM (SELECT product_id AS id, sum(cents) AS cents FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 10) s
      JOIN products USING (id) ORDER BY 2 DESC

- name: trailing distinct count
  call: >-
    {"formulas": [{"name": "weekly", "formula": "trailing(baskets, 7, day)"}], "time_grain": "day",
     "time_range": {"start": "2025-01-01", "end": "2025-12-30"}}
  malloy: >-
    sales -> {where: sold_at >= @2025-01-01 and sold_at < @2025-12-31; group_by: d is sold_at.day} extend {
      join_many: seen is sales on seen.sold_at >= d - 6 days and seen.sold_at < d + 1 day
    } -> {group_by: d; aggregate: weekly is count(seen.basket_id); order_by: d}
  sql:
    - >-
      SELECT day::date, (SELECT count(DISTINCT basket_id) FROM sales
                         WHERE sold_at >= day - interval '6 days' AND sold_at < day + interval '1 day')
      FROM generate_series(timestamptz '2025-01-01', '2025-12-30', '1 day') day ORDER BY 1
    - >-
      WITH stays AS (
        SELECT since, until, count(*) AS n FROM (
          SELECT day AS since, least(lead(day) OVER (PARTITION BY basket_id ORDER BY day), day + 7) AS until
          FROM (SELECT sold_at::date AS day, basket_id FROM sales WHERE sold_at >= '2024-12-26' AND sold_at < '2025-12-31') seen
        ) each GROUP BY 1, 2
      )
      SELECT day::date, sum(n) FROM generate_series(timestamp '2025-01-01', '2025-12-30', '1 day') day
      JOIN stays ON since <= day AND day < until GROUP BY 1 ORDER BY 1

- name: growth by month
  call: >-
    {"formulas": [{"name": "change", "formula": "revenue - prior(revenue)"}], "time_grain": "month",
     "time_range": {"start": "2025-01-01", "end": "2025-12-31"}}
  malloy: >-
    sales -> {where: sold_at >= @2024-12-01; group_by: m is sold_at.month; aggregate: revenue; calculate: change is revenue - lag(revenue); order_by: m}
    -> {where: m ? @2025; select: m, change; order_by: m}
  sql:
    - >-
      SELECT * FROM (
        SELECT date_trunc('month', sold_at)::date AS month, sum(cents) - lag(sum(cents)) OVER (ORDER BY date_trunc('month', sold_at)::date)
        FROM sales WHERE sold_at >= '2024-12-01' AND sold_at < '2026-01-01' GROUP BY 1
      ) months WHERE month >= '2025-01-01' ORDER BY 1

- name: running total by day
  call: '{"formulas": [{"name": "so_far", "formula": "running(revenue)"}], "time_grain": "day"}'
  malloy: >-
    sales -> {group_by: d is sold_at.day; calculate: so_far is sum_cumulative(revenue); order_by: d}
  sql:
    - SELECT sold_at::date, sum(sum(cents)) OVER (ORDER BY sold_at::date) FROM sales GROUP BY 1 ORDER BY 1
