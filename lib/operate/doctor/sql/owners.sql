-- Each schema that has tables, with each role that owns some. With no role, the
-- schema of citext, whose operators a query names.
SELECT DISTINCT n.nspname, pg_get_userbyid(c.relowner)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
UNION
SELECT nspname, '' FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
WHERE extname = 'citext' AND nspname <> 'pg_catalog'
ORDER BY 1, 2
