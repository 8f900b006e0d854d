-- One row for each column, dropped ones too, of each relation that exists. Relations are found in
-- pg_class, since a view may read a schema in which the role may not look up names. OFFSET 0 keeps
-- each step a look-up by index, and spares the planner the search for a better order.
SELECT place, relation.*, attribute.*
FROM ROWS FROM (pg_catalog.unnest($1::text[]), pg_catalog.unnest($2::name[])) WITH ORDINALITY AS t (schema, name, place),
  LATERAL (SELECT oid, relkind, pg_catalog.row_security_active(oid) FROM pg_catalog.pg_class
           WHERE relname = t.name AND relnamespace = pg_catalog.to_regnamespace(t.schema) OFFSET 0) AS relation
  LEFT JOIN LATERAL (SELECT attnum, attname, atttypid FROM pg_catalog.pg_attribute
                     WHERE attrelid = relation.oid AND attnum > 0 OFFSET 0) AS attribute ON true
