FROM (
  SELECT (SELECT oid FROM pg_catalog.pg_class WHERE relname = t.name AND relnamespace = pg_catalog.to_regnamespace(t.schema)) AS view
  FROM ROWS FROM (pg_catalog.unnest($1::text[]), pg_catalog.unnest($2::name[])) AS t (schema, name)
  OFFSET 0
) AS views
