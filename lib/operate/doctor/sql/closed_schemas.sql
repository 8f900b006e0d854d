-- The schemas in which the role may name nothing.
SELECT nspname FROM pg_namespace WHERE NOT has_schema_privilege(oid, 'USAGE')
