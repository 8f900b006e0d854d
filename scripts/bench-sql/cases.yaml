# Each question as a get_metric call, and as the ways that an expert might write
# it. The call is timed against the fastest of those.
- name: plain sum
  call: '{"name": "revenue"}'
  sql:
    - SELECT sum(cents) FROM sales

- name: sum by month
  call: '{"name": "revenue", "time_grain": "month"}'
  sql:
    - SELECT date_trunc('month', sold_at)::date, sum(cents) FROM sales GROUP BY 1 ORDER BY 1
    - >-
      SELECT date_trunc('month', day)::date, sum(cents)
      FROM (SELECT sold_at::date AS day, sum(cents) AS cents FROM sales GROUP BY 1) days GROUP BY 1 ORDER BY 1

- name: one month by day
  call: '{"name": "revenue", "time_grain": "day", "time_range": {"start": "2025-03-01", "end": "2025-03-31"}}'
  sql:
    - SELECT sold_at::date, sum(cents) FROM sales WHERE sold_at >= '2025-03-01' AND sold_at < '2025-04-01' GROUP BY 1 ORDER BY 1

- name: fan-out
  call: '{"name": "revenue", "group_by": ["label.label"]}'
  sql:
    - >-
      SELECT label, sum(cents) FROM sales
      LEFT JOIN (SELECT DISTINCT product_id, label FROM product_labels) l USING (product_id) GROUP BY 1 ORDER BY 1
    - >-
      SELECT label, sum(cents) FROM (SELECT product_id, sum(cents) AS cents FROM sales GROUP BY 1) s
      LEFT JOIN (SELECT DISTINCT product_id, label FROM product_labels) l USING (product_id) GROUP BY 1 ORDER BY 1

- name: two facts
  call: '{"metrics": ["revenue", "refunded"], "group_by": ["store.region"]}'
  sql:
    - >-
      SELECT * FROM (SELECT region, sum(cents) FROM sales JOIN stores s ON s.id = store_id GROUP BY 1) a
      FULL JOIN (SELECT region, sum(cents) FROM refunds JOIN stores s ON s.id = store_id GROUP BY 1) b USING (region) ORDER BY 1
    - >-
      SELECT region, sum(a.cents), sum(b.cents) FROM stores
      LEFT JOIN (SELECT store_id AS id, sum(cents) AS cents FROM sales GROUP BY 1) a USING (id)
      LEFT JOIN (SELECT store_id AS id, sum(cents) AS cents FROM refunds GROUP BY 1) b USING (id) GROUP BY 1 ORDER BY 1

- name: top 10
  call: '{"name": "revenue", "group_by": ["product.title"], "order_by": [{"column": "revenue", "direction": "desc"}], "limit": 10}'
  sql:
    - SELECT title, sum(cents) FROM sales JOIN products p ON p.id = product_id GROUP BY 1 ORDER BY 2 DESC LIMIT 10
    - >-
      SELECT title, cents FROM (SELECT product_id AS id, sum(cents) AS cents FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 10) s
      JOIN products USING (id) ORDER BY 2 DESC

- name: trailing distinct count
  call: >-
    {"formulas": [{"name": "weekly", "formula": "trailing(baskets, 7, day)"}], "time_grain": "day",
     "time_range": {"start": "2025-01-01", "end": "2025-12-30"}}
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
  sql:
    - >-
      SELECT * FROM (
        SELECT date_trunc('month', sold_at)::date AS month, sum(cents) - lag(sum(cents)) OVER (ORDER BY date_trunc('month', sold_at)::date)
        FROM sales WHERE sold_at >= '2024-12-01' AND sold_at < '2026-01-01' GROUP BY 1
      ) months WHERE month >= '2025-01-01' ORDER BY 1
