SELECT session_user, current_user, current_database(), split_part(current_setting('server_version'), ' ', 1),
  (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_stat_statements'),
  -- A name for a read-only role that no role has yet.
  (SELECT name FROM generate_series(1, 1000) AS n, concat('sb_reader', nullif('_' || n, '_1')) AS name
   WHERE to_regrole(name) IS NULL ORDER BY n LIMIT 1),
  (SELECT extversion FROM pg_extension WHERE extname = 'citus')
