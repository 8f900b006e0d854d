-- A shop with two years of sales. The size is in the setting bench.rows.
SELECT setseed(0.5);

CREATE TABLE stores AS
SELECT i AS id, 'region ' || i % 12 AS region FROM generate_series(1, 200) i;

CREATE TABLE products AS
SELECT i AS id, 'product ' || i AS title, 'category ' || i % 40 AS category FROM generate_series(1, 20000) i;

-- One to five labels on a product, some of them twice.
CREATE TABLE product_labels AS
SELECT row_number() OVER ()::int AS id, p AS product_id, 'label ' || floor(random() * 30) AS label
FROM generate_series(1, 20000) p, generate_series(1, 1 + p % 5);

CREATE TABLE sales AS
SELECT i::bigint AS id,
       1 + floor(random() * 200)::int AS store_id,
       1 + floor(random() ^ 2 * 20000)::int AS product_id,
       1 + floor(random() ^ 2 * 200000)::int AS basket_id,
       100 + floor(random() * 10000)::int AS cents,
       timestamptz '2024-01-01 00:00Z' + i::float8 / n * interval '730 days' AS sold_at
FROM (SELECT current_setting('bench.rows')::int AS n) size, generate_series(1, n) i;

CREATE TABLE refunds AS
SELECT id, store_id, cents / 2 AS cents, sold_at + interval '3 days' AS refunded_at FROM sales WHERE id % 5 = 0;

ALTER TABLE stores ADD PRIMARY KEY (id);
ALTER TABLE products ADD PRIMARY KEY (id);
ALTER TABLE product_labels ADD PRIMARY KEY (id);
ALTER TABLE sales ADD PRIMARY KEY (id);
ALTER TABLE refunds ADD PRIMARY KEY (id);
CREATE INDEX ON sales (sold_at);
