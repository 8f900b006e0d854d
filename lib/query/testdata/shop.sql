CREATE TYPE state AS ENUM ('open', 'paid', 'void');
CREATE TABLE customers (id int PRIMARY KEY, email text, country text, gender text, referrer_id int REFERENCES customers, deleted_at timestamptz);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, state state, total int, weight real, fee money, placed_at timestamptz);
CREATE TABLE labels (id int PRIMARY KEY, order_id int REFERENCES orders, label text);
CREATE TABLE stock (sku text, day date, units int, PRIMARY KEY (sku, day));
CREATE TABLE clicks (id int PRIMARY KEY, customer_id int REFERENCES customers, page text, seconds int);
CREATE VIEW regions AS SELECT * FROM (VALUES ('FR', 'Europe'), ('JP', 'Asia')) AS r (country, region);

INSERT INTO customers SELECT i, i || '@example.com', (ARRAY['FR', 'JP'])[1 + i % 2], (ARRAY['f', 'm'])[1 + i / 8], nullif(i / 4, 0) FROM generate_series(1, 12) i;
INSERT INTO orders SELECT i, nullif(i % 12, 0), (ARRAY['open', 'paid', 'paid'])[1 + i % 3]::state, 10 * i, i / 4.0, i,
  timestamptz '2026-01-01 12:00Z' + i * interval '3 days' FROM generate_series(1, 28) i;
INSERT INTO labels SELECT i, 1 + i / 3, (ARRAY['gift', 'rush'])[1 + i % 2] FROM generate_series(1, 12) i;
INSERT INTO stock VALUES ('a', '2026-01-15', 5), ('a', '2026-01-31', 10), ('b', '2026-01-20', 1), ('a', '2026-02-28', 20);
INSERT INTO clicks SELECT i, 1 + i % 12, 'page ' || i % 2, i % 7 FROM generate_series(1, 60000) i;
ANALYZE;
