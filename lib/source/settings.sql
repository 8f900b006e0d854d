SELECT pg_catalog.set_config('TimeZone', 'UTC', true),
  pg_catalog.set_config('DateStyle', 'ISO, YMD', true),
  pg_catalog.set_config('IntervalStyle', 'iso_8601', true),
  pg_catalog.set_config('extra_float_digits', '3', true),
  pg_catalog.set_config('bytea_output', 'hex', true),
  pg_catalog.set_config('standard_conforming_strings', 'on', true),
  pg_catalog.set_config('jit', 'off', true),
  -- Ends the query of a client that was killed. Postgres has the setting from
  -- version 14, and refuses it on some other systems.
  CASE WHEN pg_catalog.current_setting('client_connection_check_interval', true) = '0' AND pg_catalog.version() LIKE '%-linux%'
    THEN pg_catalog.set_config('client_connection_check_interval', '1000', true) END
