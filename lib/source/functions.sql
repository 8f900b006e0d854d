coalesce((
  -- Postgres records no dependency on its own functions, and 13 is the language C.
  SELECT ' -- ' || pg_catalog.string_agg(hash, ' ' ORDER BY hash) FROM (
    SELECT (SELECT pg_catalog.encode(pg_catalog.sha256(pg_catalog.convert_to(pg_catalog.pg_get_functiondef(refobjid), 'UTF8')), 'hex')
            FROM pg_catalog.pg_proc WHERE pg_proc.oid = refobjid AND prokind = 'f' AND prolang > 13) COLLATE "C" AS hash
    FROM pg_catalog.pg_depend
    WHERE classid = 'pg_catalog.pg_rewrite'::regclass AND refclassid = 'pg_catalog.pg_proc'::regclass
      AND objid = (SELECT pg_rewrite.oid FROM pg_catalog.pg_rewrite WHERE ev_class = :view AND rulename = '_RETURN')
    OFFSET 0
  ) AS functions
), '')
