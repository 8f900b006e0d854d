-- One row for each pair of join keys that differ in their collations, where one of
-- those takes different texts to be equal.
SELECT FROM (
  SELECT (SELECT attcollation FROM pg_catalog.pg_attribute WHERE attrelid = a_table AND attname = a_column) AS a,
         (SELECT attcollation FROM pg_catalog.pg_attribute WHERE attrelid = b_table AND attname = b_column) AS b
  FROM ROWS FROM (pg_catalog.unnest($1::regclass[]), pg_catalog.unnest($2::name[]), pg_catalog.unnest($3::regclass[]), pg_catalog.unnest($4::name[]))
    AS keys (a_table, a_column, b_table, b_column)
  OFFSET 0
) AS pairs
WHERE a <> b AND (SELECT true FROM pg_catalog.pg_collation WHERE oid IN (a, b) AND NOT collisdeterministic LIMIT 1)
