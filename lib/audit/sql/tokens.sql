-- The same in SQLite and in Postgres. A revoked token keeps its row, and frees its name.
CREATE TABLE IF NOT EXISTS mcp_tokens (
    hash       TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    claims     TEXT NOT NULL,
    created_at TEXT NOT NULL,
    created_by TEXT NOT NULL,
    revoked_at TEXT
);

CREATE UNIQUE INDEX IF NOT EXISTS mcp_tokens_by_name ON mcp_tokens (name) WHERE revoked_at IS NULL;
