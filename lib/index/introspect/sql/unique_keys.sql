SELECT i.indrelid, (SELECT relname FROM pg_class WHERE oid = i.indexrelid) AS name, i.indisprimary, key.columns
FROM pg_index i, LATERAL (
  SELECT json_agg(a.attname ORDER BY n) AS columns,
    -- Values that the index's collation tells apart may be equal under the column's.
    bool_and(a.attcollation = i.indcollation[n]
      OR (SELECT collisdeterministic FROM pg_collation WHERE oid = a.attcollation)) AS sound
  FROM generate_series(0, i.indnkeyatts - 1) n,
    LATERAL (SELECT attname, attcollation FROM pg_attribute WHERE attrelid = i.indrelid AND attnum = i.indkey[n] LIMIT 1) a
) key
WHERE i.indrelid = ANY ($1::oid[]) AND i.indisunique AND i.indisvalid AND i.indisready
  AND i.indpred IS NULL AND i.indexprs IS NULL AND key.sound
ORDER BY i.indisprimary DESC, name
