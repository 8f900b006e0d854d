-- Each schema that has tables, with each role that owns some. With no role, each
-- schema of a type that a query may name: citext, and those of columns.
SELECT DISTINCT n.nspname, pg_get_userbyid(c.relowner)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
UNION
SELECT nspname, '' FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
WHERE extname = 'citext' AND nspname <> 'pg_catalog'
UNION
SELECT nspname, '' FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
WHERE t.typtype IN ('b', 'e') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
  AND t.oid IN (SELECT atttypid FROM pg_attribute UNION SELECT typbasetype FROM pg_type)
ORDER BY 1, 2
