(SELECT ev_action::text FROM pg_catalog.pg_rewrite
 WHERE ev_class = relation AND rulename = '_RETURN' AND (SELECT relkind = 'v' FROM pg_catalog.pg_class WHERE oid = ev_class)
 UNION ALL
 SELECT polqual::text FROM pg_catalog.pg_policy WHERE polrelid = relation) AS stored (tree)
