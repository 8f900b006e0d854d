-- Takes the lock that writers share. It is advisory, because a lock on the table takes the right
-- to change rows. A server that stalls while it holds the lock loses its session, and a commit
-- waits for the disk whatever the database's default.
SELECT set_config('idle_in_transaction_session_timeout', '5s', true),
    set_config('lock_timeout', '9s', true),
    CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END,
    pg_advisory_xact_lock(x'73626462'::int, 1)
