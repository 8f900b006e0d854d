SELECT current_setting('server_version_num'),
  (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_stat_statements'),
  (SELECT extversion FROM pg_extension WHERE extname = 'citus')
