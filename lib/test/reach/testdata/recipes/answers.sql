-- MRR movements
WITH months AS (SELECT generate_series('2025-01-01'::timestamptz, '2025-12-01', '1 month') AS m),
levels AS (
  SELECT m, customer_id,
    coalesce(sum(monthly) FILTER (WHERE started_at < m + '1 month' AND coalesce(ended_at, 'infinity') >= m + '1 month'), 0) AS latest,
    coalesce(sum(monthly) FILTER (WHERE started_at < m AND coalesce(ended_at, 'infinity') >= m), 0) AS before
  FROM months, subscriptions GROUP BY 1, 2)
SELECT m, sum(CASE WHEN before = 0 THEN latest ELSE 0 END), sum(CASE WHEN before > 0 AND latest > before THEN latest - before ELSE 0 END),
  sum(CASE WHEN latest > 0 AND latest < before THEN before - latest ELSE 0 END), sum(CASE WHEN latest = 0 THEN before ELSE 0 END)
FROM levels WHERE latest + before > 0 GROUP BY 1 ORDER BY 1;

-- Retention by cohort
WITH firsts AS (SELECT customer_id, date_trunc('quarter', min(placed_at)) AS cohort FROM orders GROUP BY 1)
SELECT cohort, date_trunc('quarter', placed_at), count(DISTINCT customer_id),
  count(DISTINCT customer_id)::numeric / (SELECT count(*) FROM firsts f WHERE f.cohort = firsts.cohort)
FROM orders JOIN firsts USING (customer_id) GROUP BY 1, 2 ORDER BY 1, 2;

-- A funnel
SELECT count(visit), count(trial), count(purchase)
FROM customers c,
  LATERAL (SELECT min(at) FROM events WHERE customer_id = c.id AND kind = 'visit') AS v (visit),
  LATERAL (SELECT min(at) FROM events WHERE customer_id = c.id AND kind = 'trial' AND at > visit) AS t (trial),
  LATERAL (SELECT min(at) FROM events WHERE customer_id = c.id AND kind = 'purchase' AND at > trial) AS p (purchase);

-- Activation within seven days
SELECT date_trunc('quarter', signed_up_at),
  avg((id IN (SELECT customer_id FROM events WHERE kind = 'project' AND at < signed_up_at + '7 days'))::int)
FROM customers GROUP BY 1 ORDER BY 1;

-- The top three on each plan
SELECT * FROM (
  SELECT plan, c.id, sum(total), rank() OVER (PARTITION BY plan ORDER BY sum(total) DESC) AS place
  FROM customers c JOIN orders o ON o.customer_id = c.id WHERE status = 'paid' GROUP BY 1, 2) AS ranked
WHERE place <= 3 ORDER BY plan, place, id;

-- Bought one thing and never another
SELECT customer_id FROM orders o JOIN lines ON order_id = o.id JOIN products p ON p.id = product_id
GROUP BY 1 HAVING bool_or(title = 'camera') AND NOT bool_or(title = 'lens') ORDER BY 1;

-- A fiscal year from February
SELECT make_date(extract(year FROM placed_at)::int - (extract(month FROM placed_at) = 1)::int, 2, 1), sum(total) FROM orders GROUP BY 1 ORDER BY 1;

-- An attribute in JSON
SELECT settings #>> '{source}', count(*) FROM customers GROUP BY 1 ORDER BY 1;

-- Size bands
SELECT band, count(*), sum(total)
FROM orders JOIN (VALUES ('small', 0, 99), ('medium', 100, 499), ('large', 500, 9999)) AS bands (band, low, high) ON total BETWEEN low AND high
GROUP BY band, low ORDER BY low;

-- Day of the week
SET TimeZone = 'America/New_York';
SELECT to_char(placed_at, 'Dy'), count(*) FROM orders GROUP BY 1, to_char(placed_at, 'ID') ORDER BY to_char(placed_at, 'ID');

-- The ten latest failures
SELECT o.id, placed_at, total, plan FROM orders o JOIN customers c ON c.id = customer_id WHERE status = 'failed' ORDER BY placed_at DESC LIMIT 10;

-- Time to the second order
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY extract(epoch FROM times[2] - times[1]) / 86400)
FROM (SELECT array_agg(placed_at ORDER BY placed_at) AS times FROM orders GROUP BY customer_id) AS each_customer;

-- The average day
SELECT sum(total) / 92.0, (SELECT sum(total) FROM orders WHERE placed_at >= '2025-10-01' AND placed_at < '2026-01-01' GROUP BY placed_at::date ORDER BY 1 DESC LIMIT 1)
FROM orders WHERE placed_at >= '2025-10-01' AND placed_at < '2026-01-01';
