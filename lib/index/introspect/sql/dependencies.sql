-- What each view reads and calls, learnt without the locks that its text needs.
SELECT DISTINCT r.ev_class, d.refclassid = 'pg_proc'::regclass, d.refobjid
FROM pg_rewrite r
JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
WHERE r.ev_type = '1' AND r.ev_class >= 16384 AND d.refobjid <> r.ev_class
  AND d.refclassid IN ('pg_class'::regclass, 'pg_proc'::regclass)
