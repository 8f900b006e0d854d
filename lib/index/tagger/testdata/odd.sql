CREATE DOMAIN email AS text;
CREATE TYPE kind AS ENUM ('Male', 'Female', 'other');
CREATE TYPE pair AS (a text, b text);
CREATE TABLE genders (id int PRIMARY KEY, gender_name text);
CREATE TABLE people (
    id int PRIMARY KEY,
    handle_ text UNIQUE,
    gender_id int REFERENCES genders,
    salary int DEFAULT 91000,
    tier text DEFAULT 'free',
    x1 text, -- differs for everyone
    x2 email,
    x3 kind,
    x4 text,
    x5 text,
    x6 int,
    relationship text,
    x7 text GENERATED ALWAYS AS (lower(x2)) STORED
);
COMMENT ON COLUMN people.x4 IS 'Social security number of the holder, for tax';
COMMENT ON COLUMN people.x5 IS 'PII. Comes from the old system';
COMMENT ON COLUMN people.x6 IS 'Number of passports; not PII';
INSERT INTO people (id, tier, x1, relationship)
SELECT n, 'free', 'q' || n, 'we have shared a flat for the last ' || n || ' months' FROM generate_series(1, 50) n;

CREATE TABLE things (
    id int PRIMARY KEY,
    owner_ref text REFERENCES people (handle_),
    maker int REFERENCES people,
    c1 text, c2 text, c3 text, c4 text, c5 text, c6 text, c7 text, c8 pair,
    serial16 text, serial9 bigint, lot text, reason text, title text
);
INSERT INTO things (id, c1, c2, c3, c4, c5, c6, c7, serial16, serial9, lot, reason, title)
SELECT n,
    CASE WHEN n = 7 THEN 'ann@example.com' ELSE 'none' END,
    CASE WHEN n % 50 = 0 THEN '4111 1111 1111 1111' ELSE 'cash' END,
    '$2b$12$' || md5(n::text),
    (ARRAY['Mary', 'James', 'Priya', 'Zork'])[n % 4 + 1] || ' Quill',
    'the parcel came late and was wet on day ' || n,
    n || ' Osborne Street',
    '{"k": ' || n || '}',
    (4000000000000000 + n * 7919)::text,
    100000000 + n * 7919,
    (10000000 + n * 7919)::text || 'Z',
    (ARRAY['late', 'too dear'])[n % 2 + 1],
    'a long tale of the sea and the ships on it, part ' || n
FROM generate_series(1, 200) n;

CREATE VIEW v1 AS SELECT id, x2 AS a, salary * 12 AS b FROM people;
CREATE VIEW v2 AS SELECT id, upper(a) AS a FROM v1;
CREATE VIEW totals AS SELECT tier, count(x2) AS email, avg(salary) AS b FROM people GROUP BY tier;
CREATE VIEW busy_people AS SELECT p.id, t.reason FROM people p JOIN things t ON t.maker = p.id;
