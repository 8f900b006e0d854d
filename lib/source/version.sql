-- A snapshot lists the transactions whose work can be seen, so it changes with each commit on the
-- server. On a standby it leaves out those in progress, and the log must not have moved either.
-- Aurora's replicas have no such log, and Yugabyte's snapshots do not follow its commits.
CASE WHEN pg_catalog.version() LIKE '%-YB-%' THEN NULL
  WHEN NOT pg_catalog.pg_is_in_recovery() THEN 'primary'
  WHEN pg_catalog.to_regproc('pg_catalog.aurora_version') IS NOT NULL THEN NULL
  WHEN pg_catalog.pg_last_wal_receive_lsn() = pg_catalog.pg_last_wal_replay_lsn() THEN pg_catalog.pg_last_wal_replay_lsn()::text
END || pg_catalog.concat_ws(' ', '', pg_catalog.pg_current_snapshot(), pg_catalog.pg_postmaster_start_time(), pg_catalog.current_database(), current_user,
  pg_catalog.current_setting('TimeZone'), pg_catalog.current_setting('DateStyle'), current_date),
-- In every zone, a day begins on a quarter of an hour.
pg_catalog.date_bin('15 minutes', pg_catalog.now(), '2000-01-01 00:00Z')
