-- What setting up must know of a database: its name and encoding, the schema for new tables,
-- whether it has the log, and one table of anyone else's. Those of extensions do not count.
SELECT current_database(), current_setting('server_encoding'), coalesce(current_schema(), ''),
    to_regclass('mcp_audit') IS NOT NULL,
    coalesce((
        SELECT min(format('%I.%I', n.nspname, c.relname))
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
          AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ), '')
