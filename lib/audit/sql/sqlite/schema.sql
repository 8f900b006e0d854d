-- A store's table and triggers are compared with this text, so any change but
-- one of spacing needs a new store version. A blank line ends a statement.

CREATE TABLE mcp_audit (
    id                   INTEGER PRIMARY KEY AUTOINCREMENT,
    occurred_at          TEXT NOT NULL,
    source_connection_id TEXT NOT NULL,
    caller_id            TEXT,
    tool_name            TEXT NOT NULL,
    status               TEXT NOT NULL,
    refusal_reason       TEXT,
    cost_class           TEXT NOT NULL,
    pii_categories       TEXT NOT NULL,
    ast_shape_hash       BLOB,
    rule_id              TEXT,
    fingerprint          BLOB NOT NULL,
    fingerprint_version  TEXT NOT NULL,
    chain_hash           BLOB NOT NULL,
    anchor_entity        TEXT,
    error_kind           TEXT,
    row_count            INTEGER,
    duration_us          INTEGER NOT NULL,
    policy_hash          TEXT,
    arguments            TEXT,
    sql                  TEXT,
    person               TEXT,
    role                 TEXT,
    columns_touched      TEXT,
    link_id              TEXT,
    sealed_call          BLOB
);

CREATE TRIGGER mcp_audit_no_update BEFORE UPDATE ON mcp_audit
BEGIN SELECT RAISE(ABORT, 'mcp_audit is append-only'); END;

CREATE TRIGGER mcp_audit_no_delete BEFORE DELETE ON mcp_audit
BEGIN SELECT RAISE(ABORT, 'mcp_audit is append-only'); END;

-- INSERT OR REPLACE removes a row without firing the delete trigger.

CREATE TRIGGER mcp_audit_no_replace BEFORE INSERT ON mcp_audit
WHEN NEW.id <> 1 + coalesce((SELECT max(id) FROM mcp_audit), 0)
BEGIN SELECT RAISE(ABORT, 'mcp_audit is append-only'); END;

-- Each index is one more page to sync on every call, so this one serves all
-- the filters on status and tool.

CREATE INDEX mcp_audit_by_status_and_tool ON mcp_audit (status, tool_name);

-- Time needs no index: it rises with id, except at the rows listed here.

CREATE TABLE mcp_audit_clock_steps (id INTEGER PRIMARY KEY);

CREATE TRIGGER mcp_audit_clock_step AFTER INSERT ON mcp_audit
WHEN NEW.occurred_at < (SELECT occurred_at FROM mcp_audit WHERE id = NEW.id - 1)
BEGIN INSERT OR IGNORE INTO mcp_audit_clock_steps VALUES (NEW.id); END;
