SELECT query, sum(calls) AS calls
FROM %s.pg_stat_statements
WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
  AND octet_length(query) <= $2 AND right(query, length($1)) <> $1
  AND query ~* '^\s*(select|with|table|\(|/\*|--)'
GROUP BY query
ORDER BY calls DESC, query COLLATE "C"
LIMIT $3
