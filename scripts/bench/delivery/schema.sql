-- A delivery service with bench.rows orders. Its keys are indexed, and the foreign keys of scans are not declared.
SELECT setseed(0.25);
CREATE FUNCTION pg_temp.rows(share float8) RETURNS int RETURN greatest(current_setting('bench.rows')::int * share, 20);
CREATE FUNCTION pg_temp.pick(n int) RETURNS int VOLATILE RETURN 1 + floor(random() * n);

CREATE TABLE depots AS SELECT i AS id, 'Depot ' || i AS name, (ARRAY['north', 'east', 'south', 'west'])[1 + i % 4] AS region
FROM generate_series(1, 20) i;

CREATE TABLE couriers AS SELECT i AS id, pg_temp.pick(20) AS depot_id, 'courier' || i || '@example.com' AS email,
  (ARRAY['f', 'm'])[pg_temp.pick(2)] AS gender, 20000 + pg_temp.pick(30000) AS salary
FROM generate_series(1, pg_temp.rows(0.02)) i;

CREATE TABLE shops AS SELECT i AS id, 'Shop ' || i AS title, (ARRAY['food', 'books', 'toys', 'tools', 'plants'])[pg_temp.pick(5)] AS trade
FROM generate_series(1, pg_temp.rows(0.001)) i;

CREATE TABLE customers AS SELECT i AS id, 'customer' || i || '@example.com' AS email, (ARRAY['free', 'plus', 'max'])[pg_temp.pick(3)] AS tier,
  timestamptz '2024-01-01Z' + random() * interval '365 days' AS joined_at
FROM generate_series(1, pg_temp.rows(0.1)) i;

CREATE TABLE passes AS SELECT i AS id, pg_temp.pick(pg_temp.rows(0.1)) AS customer_id, 500 * pg_temp.pick(4) AS monthly_cents,
  started_on, CASE WHEN i % 3 > 0 THEN started_on + pg_temp.pick(400) END AS ended_on
FROM (SELECT i, date '2024-01-01' + pg_temp.pick(700) AS started_on FROM generate_series(1, pg_temp.rows(0.1)) i) AS started;

CREATE TABLE orders AS SELECT i AS id, pg_temp.pick(pg_temp.rows(0.1)) AS customer_id, pg_temp.pick(pg_temp.rows(0.001)) AS shop_id,
  pg_temp.pick(pg_temp.rows(0.02)) AS courier_id, CASE WHEN random() < 0.03 THEN 'lost' WHEN random() < 0.1 THEN 'returned' ELSE 'delivered' END AS status,
  pg_temp.pick(20000) AS total_cents, timestamptz '2024-01-01Z' + i::float8 / pg_temp.rows(1) * interval '730 days' AS placed_at,
  jsonb_build_object('channel', (ARRAY['app', 'web', 'phone'])[pg_temp.pick(3)]) AS details
FROM generate_series(1, pg_temp.rows(1)) i;

CREATE TABLE scans AS SELECT row_number() OVER () AS id, orders.id AS order_id, pg_temp.pick(20) AS depot_id, stage,
  placed_at + n * interval '5 hours' + random() * interval '6 hours' AS scanned_at
FROM orders, unnest(ARRAY['picked', 'sorted', 'handed']) WITH ORDINALITY AS stages (stage, n) WHERE (orders.id + n) % 11 > 0;

-- One in a thousand has a diagnosis that few people have, and each of those has it often.
CREATE TABLE prescriptions AS SELECT i AS id,
  CASE WHEN i % 1000 = 0 THEN i / 1000 % 6 + 1 ELSE pg_temp.pick(pg_temp.rows(0.1)) END AS customer_id,
  CASE WHEN i % 1000 = 0 THEN 'rare ' || i / 1000 % 2 ELSE 'common ' || pg_temp.pick(40) END AS diagnosis,
  'drug ' || pg_temp.pick(40) AS medication
FROM generate_series(1, pg_temp.rows(1)) i;

ALTER TABLE depots ADD PRIMARY KEY (id);
ALTER TABLE couriers ADD PRIMARY KEY (id), ADD FOREIGN KEY (depot_id) REFERENCES depots;
ALTER TABLE shops ADD PRIMARY KEY (id);
ALTER TABLE customers ADD PRIMARY KEY (id);
ALTER TABLE passes ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
ALTER TABLE orders ADD PRIMARY KEY (id), ALTER placed_at SET NOT NULL, ADD FOREIGN KEY (customer_id) REFERENCES customers,
  ADD FOREIGN KEY (shop_id) REFERENCES shops, ADD FOREIGN KEY (courier_id) REFERENCES couriers;
ALTER TABLE scans ADD PRIMARY KEY (id);
ALTER TABLE prescriptions ADD PRIMARY KEY (id), ADD FOREIGN KEY (customer_id) REFERENCES customers;
CREATE INDEX ON orders (customer_id);
CREATE INDEX ON orders (shop_id);
CREATE INDEX ON orders (placed_at);
CREATE INDEX ON scans (order_id);
