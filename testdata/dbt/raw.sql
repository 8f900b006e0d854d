-- The tables that the project's sources name. Every row is made up.
CREATE SCHEMA raw;

CREATE TABLE raw.stores AS
SELECT n AS id, (ARRAY['mall', 'street', 'airport'])[n] AS format FROM generate_series(1, 3) n;

CREATE TABLE raw.customers AS
SELECT n AS id, 'c' || n || '@example.com' AS email,
       (ARRAY['retail', 'trade', NULL])[n % 3 + 1] AS segment,
       (ARRAY['north', 'south'])[n % 2 + 1] AS region_code,
       date '2023-12-01' + n AS joined_on
FROM generate_series(1, 9) n;

-- Some orders have no status, no discount, or a customer who does not exist.
CREATE TABLE raw.orders AS
SELECT n AS id, n * 7 % 10 + 1 AS customer_id, n % 3 + 1 AS store_id,
       (ARRAY['paid', 'paid', 'open', 'void', NULL])[n % 5 + 1] AS status,
       (n * 37 % 200 + 0.25)::numeric(10, 2) AS total,
       nullif(n % 4, 0) AS discount, n % 6 + 1 AS items, nullif(n % 3, 2) = 1 AS is_gift,
       timestamp '2024-01-01 09:00' + n * interval '47 hours' AS placed_at
FROM generate_series(1, 70) n;

CREATE TABLE raw.refunds AS
SELECT n AS id, n * 6 AS order_id, (n * 3.5)::numeric(10, 2) AS amount,
       (ARRAY['late', 'broken', NULL])[n % 3 + 1] AS cause, date '2024-01-05' + n * 8 AS refunded_on
FROM generate_series(1, 10) n;

CREATE TABLE raw.stock AS
SELECT s AS store_id, date '2024-01-01' + d * 9 + s AS day, s * 100 + d * 7 % 11 AS units
FROM generate_series(1, 3) s, generate_series(0, 11 - s * 2) d;
