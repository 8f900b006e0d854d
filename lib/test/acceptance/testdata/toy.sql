CREATE TABLE people (id int PRIMARY KEY, username text, birth_date date, salary int, notes text, password text, prefs jsonb);
INSERT INTO people VALUES
    (1, 'ann', '1980-02-03', 91000, 'SSN 123-45-6789, has diabetes', 's3cret', '{"theme": "dark"}'),
    (2, 'bob', '1975-11-30', 64000, NULL, 'hunter2', NULL);

CREATE TABLE orders (id int PRIMARY KEY, person_id int REFERENCES people, cents int, qty int, n numeric(5, 2), placed_at timestamptz);
INSERT INTO orders VALUES
    (1, 1,    100, 3, 1.50, '2026-01-31 23:30Z'),
    (2, 1,    200, 0, NULL, '2026-03-15 12:00Z'),
    (3, NULL, 400, 1, NULL, '2026-03-16 12:00Z');

CREATE TABLE tags (id int PRIMARY KEY, order_id int REFERENCES orders, label text, "Sort Key" bigint);
INSERT INTO tags VALUES (1, 1, 'a', 5), (2, 1, 'a', 5), (3, 2, 'b', 1);

CREATE TABLE visits (id int PRIMARY KEY, person_id int REFERENCES people, placed_at date);
INSERT INTO visits VALUES (1, 1, '2020-01-01'), (2, 2, '2021-01-01');

-- Its only time column is its person's birth date.
CREATE TABLE badges (id int PRIMARY KEY, person_id int REFERENCES people);
INSERT INTO badges VALUES (1, 1), (2, 2);

CREATE TABLE returns (id int PRIMARY KEY, order_id int REFERENCES orders, placed_at timestamptz);
INSERT INTO returns VALUES (1, 1, '2020-05-05 12:00Z');
