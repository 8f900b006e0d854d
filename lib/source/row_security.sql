-- The tables are found in pg_class, since a view may read a schema in which
-- the role may not look up names.
SELECT FROM ROWS FROM (pg_catalog.unnest($1::regnamespace[]), pg_catalog.unnest($2::name[])) AS t (schema, name)
WHERE pg_catalog.row_security_active(
  (SELECT oid FROM pg_catalog.pg_class WHERE relname = t.name AND relnamespace = t.schema))
