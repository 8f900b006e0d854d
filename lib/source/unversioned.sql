-- Finds a row if the relations can read differently while the version stays the same. It follows
-- views, row security and partitions, and reads the first two from their stored parse trees.
WITH RECURSIVE reached (relation) AS (
  SELECT pg_catalog.unnest($1::regclass[])::oid
  UNION
  SELECT beneath FROM reached, LATERAL (
    SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhparent = relation
    UNION ALL
    SELECT found[1]::oid FROM :trees, pg_catalog.regexp_matches(tree, ':relid ([1-9]\d*)', 'g') AS found
  ) AS next (beneath)
), trees AS MATERIALIZED (SELECT tree FROM reached, LATERAL :trees)

-- Citus keeps rows on other servers.
SELECT WHERE pg_catalog.to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL
UNION ALL
-- Foreign tables, sequences, unlogged tables, the system's own, and other storage than the heap (2).
SELECT FROM reached JOIN pg_catalog.pg_class ON oid = relation
WHERE relkind NOT IN ('r', 'p', 'm', 'v') OR relpersistence <> 'p' OR oid < 16384 OR relam NOT IN (0, 2)
UNION ALL
-- Samples, current_timestamp with its like, and times that are read from XML or JSON.
SELECT FROM trees WHERE tree ~ '\{(TABLESAMPLECLAUSE|TABLEFUNC|JSONEXPR|SQLVALUEFUNCTION :op [1-8]) '
UNION ALL
-- Casts of text to a time, or to what may hold one, since the text may be "now".
SELECT FROM trees, pg_catalog.regexp_matches(tree, ':resulttype (\d+) :resultcollid \d+ :coerceformat', 'g') AS found
WHERE (SELECT typcategory IN ('D', 'R', 'A', 'C') AND oid <> 'date'::regtype FROM pg_catalog.pg_type WHERE oid = found[1]::oid)
UNION ALL
-- Functions that are not immutable, save Postgres's own that depend only on the settings which sb
-- fixes, and on the date.
SELECT FROM pg_catalog.pg_proc
WHERE oid = ANY (ARRAY(SELECT found[1]::oid FROM trees, pg_catalog.regexp_matches(tree, ':(?:funcid|opfuncid|aggfnoid|winfnoid) (\d+)', 'g') AS found))
  AND (provolatile <> 'i' OR prokind = 'a' AND oid >= 16384) -- every aggregate is marked immutable
  AND NOT (provolatile = 's' AND oid < 16384 AND (
    proargtypes::oid[] && '{date,timestamp,timestamptz,interval}'::regtype[]::oid[]
    OR proname ~ '^(concat(_ws)?|format|textanycat|anytextcat|array_to_string|to_(char|date|number|timestamp)|make_timestamptz|numeric|money|(array_|row_)?to_jsonb?|jsonb?_build_.*)$'))
LIMIT 1
