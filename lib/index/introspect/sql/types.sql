-- Each type that a column has, with the type beneath its domains and arrays.
WITH RECURSIVE layers (top, oid, depth, is_array, domain) AS (
  SELECT DISTINCT atttypid, atttypid, 0, false, NULL::name
  FROM pg_attribute WHERE attrelid = ANY ($1::oid[]) AND attnum > 0
  UNION ALL
  SELECT top, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, depth + 1,
    is_array OR typtype <> 'd', coalesce(domain, CASE typtype WHEN 'd' THEN typname END)
  FROM layers JOIN pg_type USING (oid)
  WHERE typtype = 'd' OR typcategory = 'A' AND typelem <> 0
)
SELECT DISTINCT ON (top) top, typname,
  (SELECT nspname FROM pg_namespace n WHERE n.oid = typnamespace AND nspname <> 'pg_catalog'),
  is_array, domain,
  (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = layers.oid)
FROM layers JOIN pg_type USING (oid)
ORDER BY top, depth DESC
