SELECT c.oid, n.nspname, c.relname, c.relkind,
  (SELECT description FROM pg_description
   WHERE objoid = c.oid AND classoid = 'pg_class'::regclass AND objsubid = 0),
  greatest(c.reltuples, 0)::bigint, c.relrowsecurity, c.relispartition, c.relispopulated,
  -- TimescaleDB makes its chunks after the extension, which does not own them.
  n.nspname ~ '^_timescaledb_' OR c.oid IN (
    SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e'),
  has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT'),
  has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'),
  -- The row of ctid is written when the table is made, and never again.
  (SELECT xmin FROM pg_attribute WHERE attrelid = c.oid AND attnum = -1)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
ORDER BY n.nspname, c.relname
