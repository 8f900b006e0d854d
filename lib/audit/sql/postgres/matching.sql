-- The ids of the newest rows with a given status, tool, or both. As in SQLite, this hops
-- from pair to pair in the index, and takes the newest rows of each.
WITH RECURSIVE
statuses(status) AS (
    SELECT coalesce(nullif($5, ''), (SELECT min(status) FROM mcp_audit))
    UNION ALL
    SELECT (SELECT min(status) FROM mcp_audit WHERE status > s.status)
    FROM statuses s WHERE s.status IS NOT NULL AND $5 = ''
),
pairs(status, tool) AS (
    SELECT status, coalesce(nullif($6, ''), (SELECT min(tool_name) FROM mcp_audit WHERE status = s.status))
    FROM statuses s
    UNION ALL
    SELECT status, (SELECT min(tool_name) FROM mcp_audit WHERE status = p.status AND tool_name > p.tool)
    FROM pairs p WHERE p.tool IS NOT NULL AND $6 = ''
)
SELECT a.id FROM pairs p, LATERAL (
    -- The tool is given as a range, so that only that index has the order which is asked for.
    -- Postgres would otherwise walk the primary key, to its very start for a rare pair.
    SELECT id FROM mcp_audit
    WHERE status = p.status AND tool_name BETWEEN p.tool AND p.tool AND id >= $1 AND id < $2 AND occurred_at >= $3
    ORDER BY tool_name DESC, id DESC LIMIT $4
) a
ORDER BY a.id DESC LIMIT $4
