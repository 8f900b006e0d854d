-- A shop in which some customers have no orders, some orders no customer or no lines,
-- and some keys lead nowhere.
CREATE TABLE customers (id int PRIMARY KEY, tier text, is_test boolean, opened_on date);
CREATE TABLE orders (
    id int PRIMARY KEY, customer_id int, status text, total int, attributes jsonb,
    created_at timestamptz, placed_at timestamptz, completed_at timestamptz, deleted_at timestamptz
);
CREATE TABLE lines (id int PRIMARY KEY, order_id int, quantity int, price int);

INSERT INTO customers
SELECT i, (ARRAY['gold', 'basic', NULL])[1 + i % 3], CASE WHEN i % 7 = 0 THEN true WHEN i % 2 = 0 THEN false END, date '2025-01-01' + i * 9
FROM generate_series(1, 24) i;
INSERT INTO orders
SELECT i, CASE WHEN i % 13 = 0 THEN NULL WHEN i % 17 = 0 THEN 999 ELSE 1 + i * i % 19 END, (ARRAY['paid', 'paid', 'open', NULL])[1 + i % 4], i * 137 % 9000,
       jsonb_build_object('channel', (ARRAY['web', 'app'])[1 + i % 2]),
       at - interval '40 days', at, CASE WHEN i % 5 > 0 THEN at + interval '2 hours' END, CASE WHEN i % 11 = 0 THEN at END
FROM generate_series(1, 120) i, LATERAL (SELECT timestamptz '2026-01-01 00:00Z' + i * interval '19 hours' AS at) t;
INSERT INTO lines SELECT i, 1 + i * 7 % 100, 1 + i % 4, 100 + i % 9 FROM generate_series(1, 260) i;

-- The rows of the entity order.
CREATE VIEW kept AS
SELECT o.* FROM orders o LEFT JOIN customers c ON c.id = o.customer_id WHERE o.deleted_at IS NULL AND c.is_test IS NOT TRUE;
