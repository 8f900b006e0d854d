-- One row for each column of each relation, dropped ones too. A table with none has a row for ctid.
SELECT pg_catalog.array_position(:oids, attrelid), attrelid, pg_catalog.row_security_active(attrelid),
  CASE attnum WHEN 1 THEN :definition END, attnum, attname, atttypid
FROM :from pg_catalog.pg_attribute
WHERE attrelid = ANY (:oids) AND attnum >= -1
