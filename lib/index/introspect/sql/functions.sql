-- Objects from 16384 up were made after initdb.
SELECT p.oid, p.proname,
  -- Compiled code that returns rows of any shape, as dblink does, runs SQL.
  l.lanname = 'c' AND p.provolatile <> 'i' AND p.prorettype = 'record'::regtype,
  -- An aggregate or a BEGIN ATOMIC body has dependencies in place of text.
  concat_ws(' ', CASE WHEN l.lanname NOT IN ('c', 'internal') THEN p.prosrc END, (
    SELECT string_agg(CASE d.refclassid
      WHEN 'pg_class'::regclass THEN (SELECT 'from ' || relname FROM pg_class WHERE oid = d.refobjid)
      WHEN 'pg_proc'::regclass THEN (SELECT proname::text FROM pg_proc WHERE oid = d.refobjid) END, ' ')
    FROM pg_depend d WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid))
FROM pg_proc p
JOIN pg_language l ON l.oid = p.prolang
WHERE p.oid >= 16384 AND p.prorettype <> 'trigger'::regtype
  AND EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_proc'::regclass AND refobjid >= 16384)
