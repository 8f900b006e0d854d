-- One row for each column that is still proven to hold no NULL. A constraint covers partitions, but
-- an inheritance child may lack it, and from Postgres 18 it may be NOT VALID.
SELECT FROM ROWS FROM (pg_catalog.unnest($1::regclass[]), pg_catalog.unnest($2::name[])) AS claim (relation, name)
WHERE (SELECT attnotnull AND (SELECT true FROM pg_catalog.pg_constraint
                              WHERE conrelid = relation AND contype = 'n' AND conkey[1] = attnum AND NOT convalidated) IS NULL
       FROM pg_catalog.pg_attribute WHERE attrelid = relation AND attname = claim.name)
  AND (SELECT true FROM pg_catalog.pg_inherits
       WHERE inhparent = relation AND pg_catalog.pg_partition_root(relation) IS NULL LIMIT 1) IS NULL
