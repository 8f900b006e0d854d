-- From format 1 to format 2. No row is rewritten, so it takes no longer for a long log.
ALTER TABLE mcp_audit ADD COLUMN person TEXT;
ALTER TABLE mcp_audit ADD COLUMN role TEXT;
ALTER TABLE mcp_audit ADD COLUMN columns_touched TEXT;
ALTER TABLE mcp_audit ADD COLUMN link_id TEXT;
ALTER TABLE mcp_audit ADD COLUMN sealed_call BLOB;
