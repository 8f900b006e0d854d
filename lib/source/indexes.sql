-- One row for each table and key that some index still proves unique. An index
-- covers partitions, but not inheritance children.
SELECT FROM ROWS FROM (pg_catalog.unnest($1::regclass[]), pg_catalog.unnest($2::text[])) AS claim (relation, key)
WHERE (SELECT true FROM pg_catalog.pg_index
       WHERE indrelid = relation AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
         AND ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute
                   WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])) <@ key::text[]
       LIMIT 1)
  AND (SELECT true FROM pg_catalog.pg_inherits
       WHERE inhparent = relation AND pg_catalog.pg_partition_root(relation) IS NULL LIMIT 1) IS NULL
