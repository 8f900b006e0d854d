-- Each read of a table with row security by the named relations, through any views. The columns
-- are those of a SecuredRead. The search path must be pg_catalog.
--
-- A view reads as its owner. One with security_invoker reads as the role that runs the query, even
-- from beneath another view. For a materialized view, that was its owner.
WITH RECURSIVE reads (place, view, relation, reader, runner, as_invoker, materialized) AS (
  SELECT place, 0::oid,
    (SELECT oid FROM pg_class WHERE relname = t.name AND relnamespace = to_regnamespace(t.schema)), me, me, true, false
  FROM ROWS FROM (unnest($1::text[]), unnest($2::name[])) WITH ORDINALITY AS t (schema, name, place),
    CAST(to_regrole(quote_ident(current_user)) AS oid) AS me
  UNION
  SELECT place, relation, unnest(beneath), CASE WHEN invoker THEN runner ELSE relowner END, CASE WHEN stored THEN relowner ELSE runner END,
    invoker AND NOT materialized, materialized OR stored
  FROM reads, LATERAL (
    SELECT relowner, relkind = 'm' AS stored,
      EXISTS (SELECT FROM pg_options_to_table(reloptions) WHERE CASE option_name WHEN 'security_invoker' THEN option_value::boolean END) AS invoker,
      ARRAY(SELECT refobjid FROM pg_depend
            WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_class'::regclass AND refobjid <> relation
              AND objid = (SELECT oid FROM pg_rewrite WHERE ev_class = relation AND rulename = '_RETURN')) AS beneath
    FROM pg_class WHERE oid = relation AND relkind IN ('v', 'm') OFFSET 0) AS v
)
SELECT place, relation, to_json((pg_identify_object_as_address('pg_class'::regclass, relation, 0)).object_names),
  to_json((pg_identify_object_as_address('pg_class'::regclass, nullif(view, 0), 0)).object_names), as_invoker, materialized, secured.*
FROM reads, LATERAL (
  SELECT (SELECT NOT (rolsuper OR rolbypassrls) FROM pg_roles WHERE oid = reader)
      AND (relforcerowsecurity OR NOT pg_has_role(reader, relowner, 'USAGE')),
    row_security_active(oid)
  FROM pg_class WHERE oid = relation AND relrowsecurity OFFSET 0) AS secured
