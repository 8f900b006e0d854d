-- Two years of the company in docs/recipes.md.
SELECT setseed(0.25);
CREATE FUNCTION pg_temp.draw(n int) RETURNS int RETURN floor(random() * n);
CREATE FUNCTION pg_temp.after(t timestamptz, days int) RETURNS timestamptz RETURN date_trunc('second', t + random() * days * interval '24 hours');

INSERT INTO customers
SELECT id, (ARRAY['free', 'team', 'business'])[1 + pg_temp.draw(3)], pg_temp.after('2025-01-01Z', 300),
       CASE WHEN id % 9 > 0 THEN jsonb_build_object('source', (ARRAY['ads', 'search', 'friend'])[1 + pg_temp.draw(3)]) ELSE '{}' END
FROM generate_series(1, 120) AS id;

INSERT INTO subscriptions
SELECT row_number() OVER (), id, 10 * (1 + pg_temp.draw(9)), began, CASE WHEN random() < 0.6 THEN pg_temp.after(began, 200) END
FROM (SELECT id, pg_temp.after(signed_up_at, 150) AS began FROM customers, generate_series(1, id % 3)) AS s;

INSERT INTO events
SELECT row_number() OVER (), id, (ARRAY['visit', 'visit', 'trial', 'project', 'purchase'])[1 + pg_temp.draw(5)], pg_temp.after(signed_up_at, 30)
FROM customers, generate_series(1, id % 8);

INSERT INTO orders
SELECT row_number() OVER (), id, (ARRAY['paid', 'paid', 'paid', 'failed'])[1 + pg_temp.draw(4)], 1 + pg_temp.draw(900), pg_temp.after(signed_up_at, 400)
FROM customers, generate_series(1, id % 7);

INSERT INTO products VALUES (1, 'camera'), (2, 'lens'), (3, 'tripod'), (4, 'bag');
INSERT INTO lines SELECT row_number() OVER (), id, 1 + pg_temp.draw(4) FROM orders, generate_series(0, id % 2);
