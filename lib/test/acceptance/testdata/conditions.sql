-- Remarks on posts or on videos, prices that hold between two dates, codes that match only
-- once they are trimmed, and parts within parts.
CREATE TABLE posts (id int PRIMARY KEY, topic text);
CREATE TABLE videos (id int PRIMARY KEY, topic text);
CREATE TABLE remarks (id int PRIMARY KEY, subject_type text, subject_id int, votes int);
INSERT INTO posts VALUES (1, 'go'), (2, 'sql'), (3, 'css');
INSERT INTO videos VALUES (1, 'cats'), (2, 'dogs');
INSERT INTO remarks VALUES (1, 'Post', 1, 1), (2, 'Post', 1, 2), (3, 'Video', 1, 4), (4, 'Post', 2, 8), (5, 'Video', 3, 16), (6, NULL, 2, 32);

CREATE TABLE prices (id int PRIMARY KEY, sku text, cents int, valid_from date, valid_to date);
CREATE TABLE sales (id int PRIMARY KEY, sku text, quantity int, sold_on date, typed_code text);
CREATE TABLE offers (code text PRIMARY KEY, campaign text);
INSERT INTO prices VALUES (1, 'pen', 100, '2026-01-01', '2026-02-01'), (2, 'pen', 120, '2026-02-01', NULL), (3, 'mug', 500, '2026-01-15', NULL);
INSERT INTO sales VALUES
    (1, 'pen', 1, '2026-01-31', ' spring'), (2, 'pen', 2, '2026-02-01', 'SPRING '), (3, 'mug', 4, '2026-01-10', 'Fall'), (4, 'mug', 8, '2026-03-01', 'none');
INSERT INTO offers VALUES ('SPRING', 'first'), ('FALL', 'second'), ('WINTER', 'third');

CREATE TABLE parts (id int PRIMARY KEY, title text, whole_id int, grams int, retired boolean);
INSERT INTO parts VALUES (1, 'bike', NULL, 0, false), (2, 'wheel', 1, 900, false), (3, 'frame', 1, 2000, true), (4, 'spoke', 2, 5, false), (5, 'lug', 3, 40, false);
