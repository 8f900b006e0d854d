-- The highest id ever written, the one clock of all servers, and a text that changes whenever
-- the table, a trigger or its function does.
SELECT (SELECT coalesce(max(id), 0) FROM mcp_audit_issued), clock_timestamp(),
    (SELECT xmin::text FROM pg_class WHERE oid = 'mcp_audit'::regclass) || ARRAY(
        SELECT t.xmin::text || '/' || (SELECT xmin FROM pg_proc WHERE oid = tgfoid)::text
        FROM pg_trigger t WHERE tgrelid = 'mcp_audit'::regclass)::text
