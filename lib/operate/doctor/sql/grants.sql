-- What the login can change: a phrase with %s for its objects, one object, and
-- the words to revoke the grant if every role has it. A role counts if the login
-- inherits from it or may become it.
WITH roles AS (
  SELECT * FROM pg_roles
  WHERE pg_has_role(session_user, oid, 'USAGE')
     OR pg_has_role(session_user, oid, CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END)
), holders AS (
  -- Each role's privileges include those that it inherits, so only the login
  -- and the roles that it must first become need asking.
  SELECT oid FROM roles WHERE rolname = session_user OR NOT pg_has_role(session_user, oid, 'USAGE')
), schemas AS (
  SELECT * FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
), relations AS (
  SELECT c.oid, c.relkind, c.relowner, n.nspname, c.relname
  FROM pg_class c JOIN schemas n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm', 'S')
), powers (rank, what, schema, name, revoke) AS MATERIALIZED (
  -- Otherwise the planner may ask about a sequence privilege of a table, which is an error.
  SELECT 1, CASE rolname WHEN session_user THEN 'is a superuser' ELSE 'can become the superuser %s' END, NULL::name, rolname, NULL::text
  FROM roles WHERE rolsuper AND (rolname = session_user OR NOT (SELECT rolsuper FROM pg_roles WHERE rolname = session_user))
  UNION ALL
  SELECT 2, 'can create roles, as %s', NULL, rolname, NULL FROM roles WHERE rolcreaterole
  UNION ALL
  SELECT 3, 'can create databases, as %s', NULL, rolname, NULL FROM roles WHERE rolcreatedb
  UNION ALL
  SELECT 4, 'is a member of %s', NULL, rolname, NULL FROM roles
  WHERE rolname IN ('pg_write_all_data', 'pg_write_server_files', 'pg_execute_server_program')
  UNION ALL
  SELECT 5, 'owns the database %s', NULL, datname, NULL FROM pg_database
  WHERE datname = current_database() AND datdba IN (SELECT oid FROM roles)
  UNION ALL
  SELECT 6, 'owns %s', nspname, relname, NULL FROM relations WHERE relkind <> 'S' AND relowner IN (SELECT oid FROM roles)
  UNION ALL
  SELECT 7, 'can write to %s', nspname, relname,
    CASE WHEN has_table_privilege('public', r.oid, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER')
      OR has_any_column_privilege('public', r.oid, 'INSERT, UPDATE') THEN 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER ON' END
  FROM relations r
  WHERE relkind NOT IN ('S', 'm') AND EXISTS (
    SELECT FROM holders h
    WHERE has_table_privilege(h.oid, r.oid, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER') OR has_any_column_privilege(h.oid, r.oid, 'INSERT, UPDATE'))
  UNION ALL
  SELECT 8, 'can advance %s', nspname, relname,
    CASE WHEN has_sequence_privilege('public', r.oid, 'USAGE, UPDATE') THEN 'USAGE, UPDATE ON SEQUENCE' END
  FROM relations r
  WHERE CASE WHEN relkind = 'S' THEN EXISTS (SELECT FROM holders h WHERE has_sequence_privilege(h.oid, r.oid, 'USAGE, UPDATE')) END
  UNION ALL
  SELECT 9, 'can create objects in %s', NULL, nspname,
    CASE WHEN has_schema_privilege('public', n.oid, 'CREATE') THEN 'CREATE ON SCHEMA' END
  FROM schemas n
  WHERE nspowner IN (SELECT oid FROM roles) OR EXISTS (SELECT FROM holders h WHERE has_schema_privilege(h.oid, n.oid, 'CREATE'))
  UNION ALL
  SELECT 10, 'can create schemas in %s', NULL, current_database(),
    CASE WHEN has_database_privilege('public', current_database(), 'CREATE') THEN 'CREATE ON DATABASE' END
  WHERE EXISTS (SELECT FROM holders h WHERE has_database_privilege(h.oid, current_database(), 'CREATE'))
)
SELECT what, coalesce(schema, ''), name, revoke FROM powers
WHERE rank = 1 OR revoke IS NOT NULL OR NOT EXISTS (SELECT FROM roles WHERE rolsuper)
ORDER BY rank, schema, name
