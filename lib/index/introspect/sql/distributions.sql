-- Each table that Citus holds, and how many shards it has.
SELECT logicalrelid::oid,
  CASE WHEN partmethod <> 'n' THEN 'sharded' WHEN repmodel = 't' THEN 'reference'
    WHEN colocationid <> 0 THEN 'single_shard' ELSE 'coordinator' END,
  (SELECT attname FROM pg_attribute WHERE attrelid = logicalrelid AND attnum = substring(partkey FROM ':varattno (\d+)')::int2),
  colocationid, (SELECT count(*) FROM pg_dist_shard s WHERE s.logicalrelid = p.logicalrelid)
FROM pg_dist_partition p
