-- A unique index covers partitions, but not inheritance children.
SELECT FROM pg_catalog.pg_index
WHERE indexrelid = ANY ($1::regclass[]::oid[])
  AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
  AND (SELECT true FROM pg_catalog.pg_inherits
       WHERE inhparent = indrelid AND pg_catalog.pg_partition_root(indrelid) IS NULL LIMIT 1) IS NULL
