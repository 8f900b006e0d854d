SELECT a.attrelid, a.attnum, a.attname, a.atttypid, format_type(a.atttypid, a.atttypmod),
  NOT a.attnotnull OR (a.attrelid, a.attnum) IN (
    SELECT conrelid, conkey[1] FROM pg_constraint WHERE contype = 'n' AND NOT convalidated),
  c.description,
  a.attacl IS NOT NULL AND has_column_privilege(a.attrelid, a.attnum, 'SELECT'),
  a.attgenerated <> '',
  -- Given a table, pg_get_expr waits for its lock. A default needs none, and
  -- a generated column's sources can be read from the stored tree.
  CASE WHEN a.atthasdef THEN (
    SELECT CASE a.attgenerated WHEN '' THEN pg_get_expr(adbin, 0) ELSE adbin::text END
    FROM pg_attrdef WHERE adrelid = a.attrelid AND adnum = a.attnum) END,
  -- 100 is the database's default.
  CASE WHEN a.attcollation NOT IN (0, 100) THEN (
    SELECT json_build_object('schema', nspname, 'name', collname, 'nondeterministic', NOT collisdeterministic)
    FROM pg_collation JOIN pg_namespace n ON n.oid = collnamespace WHERE pg_collation.oid = a.attcollation) END
FROM pg_attribute a
LEFT JOIN pg_description c ON c.objoid = a.attrelid AND c.classoid = 'pg_class'::regclass AND c.objsubid = a.attnum
WHERE a.attrelid = ANY ($1::oid[]) AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY a.attrelid, a.attnum
