-- Relations are found in pg_class, since a view may read a schema in which the role may not look
-- up names. The settings make Postgres print views as it did for the index.
(SELECT ARRAY(SELECT (SELECT oid FROM pg_catalog.pg_class WHERE relname = t.name AND relnamespace = pg_catalog.to_regnamespace(t.schema))
              FROM ROWS FROM (pg_catalog.unnest($1::text[]), pg_catalog.unnest($2::name[])) AS t (schema, name)) AS oids,
   pg_catalog.set_config('search_path', 'pg_catalog', true), pg_catalog.set_config('quote_all_identifiers', 'off', true),
   pg_catalog.set_config('TimeZone', 'UTC', true)
 OFFSET 0) AS found,
