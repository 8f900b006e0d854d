-- Run this once, as a role that may create roles and owns the database.
-- Then give each role a password, as with \password in psql.
CREATE ROLE {server} LOGIN;
CREATE ROLE {reader} LOGIN;
REVOKE ALL ON DATABASE {database} FROM PUBLIC;
GRANT CONNECT ON DATABASE {database} TO {server}, {reader};
GRANT USAGE ON SCHEMA {schema} TO {server}, {reader};
GRANT SELECT ON {schema}.mcp_audit, {schema}.mcp_audit_issued, {schema}.mcp_audit_clock_steps, {schema}.mcp_tokens TO {server}, {reader};
GRANT INSERT ON {schema}.mcp_audit TO {server};
ALTER ROLE {server} IN DATABASE {database} SET search_path = {schema};
ALTER ROLE {reader} IN DATABASE {database} SET search_path = {schema};
