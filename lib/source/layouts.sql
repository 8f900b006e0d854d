-- One row for each column of each relation, dropped ones too. The xmin of a table's ctid, whose
-- number is -1, is the transaction that made the table.
SELECT pg_catalog.array_position(:oids, attrelid), attrelid, pg_catalog.row_security_active(attrelid),
  CASE attnum WHEN 1 THEN :definition END, attnum, attname, atttypid, xmin,
  CASE WHEN atttypid < 16384 THEN '' ELSE (SELECT typoutput::text FROM pg_catalog.pg_type WHERE oid = atttypid) END
FROM :from pg_catalog.pg_attribute
WHERE attrelid = ANY (:oids) AND attnum >= -1
