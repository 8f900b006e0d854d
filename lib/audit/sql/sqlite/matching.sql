-- The ids of the newest rows with a given status, tool, or both. The index is
-- in id order only within one status and tool, so this hops from pair to pair
-- and takes the newest rows of each.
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
SELECT a.id FROM pairs p CROSS JOIN mcp_audit a
WHERE a.id IN (
    SELECT id FROM mcp_audit
    WHERE status = p.status AND tool_name = p.tool AND id >= $1 AND id < $2
      AND ($3 = '' OR occurred_at >= $3)
    ORDER BY id DESC LIMIT $4
)
ORDER BY a.id DESC LIMIT $4
