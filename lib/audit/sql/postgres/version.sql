-- A text that changes whenever the table, a trigger or its function does.
SELECT (SELECT xmin::text FROM pg_class WHERE oid = 'mcp_audit'::regclass) || ARRAY(
    SELECT t.xmin::text || '/' || (SELECT xmin FROM pg_proc WHERE oid = tgfoid)::text
    FROM pg_trigger t WHERE tgrelid = 'mcp_audit'::regclass)::text
