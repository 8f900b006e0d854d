SELECT conrelid, confrelid, conname,
  to_json(ARRAY(SELECT (SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = n) FROM unnest(conkey) n)),
  to_json(ARRAY(SELECT (SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = n) FROM unnest(confkey) n))
FROM pg_constraint
-- A key that Postgres copied for a partition has a parent. One with a PERIOD
-- rests on an exclusion index, and is no equality.
WHERE contype = 'f' AND conparentid = 0
  AND conindid NOT IN (SELECT indexrelid FROM pg_index WHERE indisexclusion)
ORDER BY conname, conrelid::regclass::text COLLATE "C"
