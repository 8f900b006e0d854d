-- Citus hides the shards on this node from pg_class, but not from every client.
SELECT oid FROM pg_class WHERE relkind IN ('r', 'p', 'f') AND relname ~ '_\d+$' AND relation_is_a_known_shard(oid)
