-- Each table that Citus holds, how many shards it has, and how many copies there are of each.
SELECT logicalrelid::oid,
  CASE WHEN partmethod <> 'n' THEN 'sharded' WHEN repmodel = 't' THEN 'reference'
    WHEN colocationid <> 0 THEN 'single_shard' ELSE 'coordinator' END,
  (SELECT attname FROM pg_attribute WHERE attrelid = logicalrelid AND attnum = substring(partkey FROM ':varattno (\d+)')::int2),
  colocationid, shards, placements / greatest(shards, 1)
FROM pg_dist_partition
LEFT JOIN (SELECT logicalrelid, count(DISTINCT shardid) AS shards, count(*) AS placements
      FROM pg_dist_shard JOIN pg_dist_placement USING (shardid) GROUP BY logicalrelid) AS counts USING (logicalrelid)
