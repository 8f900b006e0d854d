-- The log's table and each of its triggers, with a description that is the same on every
-- version of Postgres. Row security, a rule or a child table could hide or swallow rows, and
-- an unlogged table loses them in a crash.
SELECT 'table mcp_audit', concat_ws(' ',
    (SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
     FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
    CASE WHEN relkind <> 'r' OR relpersistence <> 'p' OR relrowsecurity
        OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid)
        OR EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) THEN 'altered' END)
FROM pg_class c WHERE c.oid = to_regclass('mcp_audit')
UNION ALL
SELECT 'trigger ' || tgname, concat_ws(' ', tgtype, (SELECT prosrc FROM pg_proc WHERE oid = tgfoid),
    CASE WHEN tgenabled NOT IN ('O', 'A') OR tgqual IS NOT NULL OR tgattr::text <> '' THEN 'altered' END)
FROM pg_trigger WHERE tgrelid = to_regclass('mcp_audit') AND NOT tgisinternal
