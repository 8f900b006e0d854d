-- request: {"formulas":[{"name":"f","formula":"revenue - prior(revenue)"}],"time_grain":"month"}
-- status: success
-- rows: [["2026-01-01",550],["2026-02-01",800],["2026-03-01",810]]
WITH "revenue" AS (
  SELECT date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0') AS "time_bucket",
         sum("order"."total") AS "revenue"
  FROM "public"."orders" AS "order"
  GROUP BY date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0')
),
"extent" AS (
  SELECT max("buckets"."time_bucket") AS "last"
  FROM (
    SELECT "revenue"."time_bucket"
    FROM "revenue"
  ) AS "buckets"
  WHERE isfinite("buckets"."time_bucket")
)
SELECT "parts"."time_bucket"::date AS "time_bucket",
       coalesce(max("parts"."revenue"), 0)::numeric - CASE WHEN isfinite("parts"."time_bucket") THEN coalesce(max("parts"."revenue_prior"), 0) END AS "formula_1"
FROM (
  SELECT "revenue"."time_bucket",
         "revenue"."revenue",
         NULL AS "revenue_prior",
         true AS "matched"
  FROM "revenue"
  UNION ALL
  SELECT "revenue"."time_bucket" + interval '1 month',
         NULL,
         "revenue"."revenue",
         true
  FROM "revenue"
  CROSS JOIN "extent"
  WHERE isfinite("revenue"."time_bucket")
    AND "revenue"."time_bucket" + interval '1 month' <= "extent"."last"
) AS "parts"
GROUP BY "parts"."time_bucket"
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"revenue - prior(revenue)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [["2026-02-01",800],["2026-03-01",810]]
-- values: {"$1":"2026-01-01 00:00:00+00:00","$2":"2026-04-01 00:00:00+00:00","$3":"2026-02-01 00:00:00","$4":"2026-03-01 00:00:00"}
WITH "revenue" AS (
  SELECT date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0') AS "time_bucket",
         sum("order"."total") AS "revenue"
  FROM "public"."orders" AS "order"
  WHERE "order"."placed_at" >= $1::timestamptz
    AND "order"."placed_at" < $2::timestamptz
  GROUP BY date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0')
)
SELECT "parts"."time_bucket"::date AS "time_bucket",
       coalesce(max("parts"."revenue"), 0)::numeric - coalesce(max("parts"."revenue_prior"), 0) AS "formula_1"
FROM (
  SELECT "revenue"."time_bucket",
         "revenue"."revenue",
         NULL AS "revenue_prior",
         true AS "matched"
  FROM "revenue"
  WHERE "revenue"."time_bucket" >= $3::timestamp
  UNION ALL
  SELECT "revenue"."time_bucket" + interval '1 month',
         NULL,
         "revenue"."revenue",
         true
  FROM "revenue"
  WHERE isfinite("revenue"."time_bucket")
    AND "revenue"."time_bucket" + interval '1 month' <= $4::timestamp
    AND "revenue"."time_bucket" + interval '1 month' >= $3::timestamp
) AS "parts"
GROUP BY "parts"."time_bucket"
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"revenue / prior(revenue, 1, month)"}],"time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [[1.84736842105263]]
-- values: {"$1":"2026-02-01 00:00:00+00:00","$2":"2026-04-01 00:00:00+00:00","$3":"2026-01-01 00:00:00+00:00","$4":"2026-03-01 00:00:00+00:00"}
WITH "revenue" AS (
  SELECT sum("order"."total") AS "revenue",
         count(*) > 0 AS "matched"
  FROM "public"."orders" AS "order"
  WHERE "order"."placed_at" >= $1::timestamptz
    AND "order"."placed_at" < $2::timestamptz
),
"revenue_prior" AS (
  SELECT sum("order"."total") AS "revenue_prior",
         count(*) > 0 AS "matched"
  FROM "public"."orders" AS "order"
  WHERE "order"."placed_at" >= $3::timestamptz
    AND "order"."placed_at" < $4::timestamptz
)
SELECT coalesce(max("parts"."revenue"), 0)::numeric / nullif(coalesce(max("parts"."revenue_prior"), 0), 0) AS "formula_1"
FROM (
  SELECT "revenue"."revenue",
         NULL AS "revenue_prior",
         "revenue"."matched"
  FROM "revenue"
  UNION ALL
  SELECT NULL,
         "revenue_prior"."revenue_prior",
         "revenue_prior"."matched"
  FROM "revenue_prior"
) AS "parts"
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"revenue / total(revenue)"}],"group_by":["customer.country"]}
-- status: success
-- rows: [["FR",0.428571428571429],["JP",0.482758620689655],[null,0.0886699507389163]]
-- categories: ["contact"]
WITH "revenue" AS (
  SELECT "customer"."country" AS "group_col_0",
         sum("order"."total") AS "revenue"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  GROUP BY "customer"."country"
),
"revenue_total" AS (
  SELECT sum("order"."total") AS "revenue_total"
  FROM "public"."orders" AS "order"
)
SELECT "parts"."group_col_0",
       coalesce("parts"."revenue", 0)::numeric / nullif(coalesce("parts"."revenue_total", 0), 0) AS "formula_1"
FROM (
  SELECT bool_or("parts"."matched") AS "matched",
         "parts"."group_col_0",
         max("parts"."revenue") AS "revenue",
         max(max("parts"."revenue_total")) OVER () AS "revenue_total"
  FROM (
    SELECT "revenue"."group_col_0",
           true AS "matched",
           "revenue"."revenue",
           NULL AS "revenue_total"
    FROM "revenue"
    UNION ALL
    SELECT NULL,
           NULL,
           NULL,
           "revenue_total"."revenue_total"
    FROM "revenue_total"
  ) AS "parts"
  GROUP BY "parts"."group_col_0"
) AS "parts"
WHERE "parts"."matched" IS NOT NULL
ORDER BY "group_col_0"
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"running(revenue, year)"}],"time_grain":"month"}
-- status: success
-- rows: [["2026-01-01",550],["2026-02-01",1900],["2026-03-01",4060]]
WITH "revenue_running_cells" AS (
  SELECT date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01') AS "cell",
         count(*) AS "row_count",
         sum("order"."total") AS "revenue_running"
  FROM "public"."orders" AS "order"
  GROUP BY date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')
),
"revenue_dates" AS (
  SELECT date_trunc('month', "revenue_running_cells"."cell") AS "time_bucket"
  FROM (
    SELECT "revenue_running_cells"."cell"
    FROM "revenue_running_cells"
  ) AS "revenue_running_cells"
  GROUP BY date_trunc('month', "revenue_running_cells"."cell")
),
"extent" AS (
  SELECT min("buckets"."time_bucket") AS "first",
         max("buckets"."time_bucket") AS "last"
  FROM (
    SELECT "revenue_dates"."time_bucket"
    FROM "revenue_dates"
  ) AS "buckets"
  WHERE isfinite("buckets"."time_bucket")
  HAVING CASE WHEN NOT max("buckets"."time_bucket") < min("buckets"."time_bucket") + interval '833 years 4 months' THEN ('sb asserts: too_many_periods ' || max("buckets"."time_bucket"))::boolean ELSE true END
),
"periods" AS (
  SELECT generate_series("extent"."first", "extent"."last", interval '1 month') AS "time_bucket"
  FROM "extent"
),
"revenue_running" AS (
  SELECT "timeline"."time_bucket",
         "timeline"."revenue_running"
  FROM (
    SELECT "timeline"."time_bucket",
           sum("timeline"."row_count") OVER (PARTITION BY "timeline"."restart" ORDER BY "timeline"."cell" RANGE BETWEEN UNBOUNDED PRECEDING AND interval '1 second' PRECEDING) AS "row_count",
           sum("timeline"."revenue_running") OVER (PARTITION BY "timeline"."restart" ORDER BY "timeline"."cell" RANGE BETWEEN UNBOUNDED PRECEDING AND interval '1 second' PRECEDING) AS "revenue_running"
    FROM (
      SELECT NULL AS "time_bucket",
             "revenue_running_cells"."row_count",
             date_trunc('year', "revenue_running_cells"."cell") AS "restart",
             "revenue_running_cells"."cell",
             "revenue_running_cells"."revenue_running"
      FROM "revenue_running_cells"
      UNION ALL
      SELECT "periods"."time_bucket",
             NULL,
             date_trunc('year', "periods"."time_bucket" + interval '1 month' - interval '1 day'),
             "periods"."time_bucket" + interval '1 month',
             NULL
      FROM "periods"
    ) AS "timeline"
  ) AS "timeline"
  WHERE "timeline"."time_bucket" IS NOT NULL
    AND "timeline"."row_count" > 0
)
SELECT "parts"."time_bucket"::date AS "time_bucket",
       CASE WHEN isfinite("parts"."time_bucket") THEN coalesce(max("parts"."revenue_running"), 0) END AS "formula_1"
FROM (
  SELECT "revenue_running"."time_bucket",
         "revenue_running"."revenue_running",
         true AS "matched"
  FROM "revenue_running"
) AS "parts"
GROUP BY "parts"."time_bucket"
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"trailing(buyers, 7, day)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [["2026-02-01",2],["2026-03-01",1]]
-- values: {"$1":"2026-01-25 00:00:00+00:00","$2":"2026-04-01 00:00:00+00:00","$3":"2026-02-01 00:00:00","$4":"2026-03-01 00:00:00"}
WITH "stays" AS (
  SELECT "order"."cell",
         "order"."until",
         count(*) AS "row_count",
         count("order"."value") AS "value_count"
  FROM (
    SELECT date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01') AS "cell",
           least(lead(date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')) OVER (PARTITION BY "order"."customer_id" ORDER BY date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')), date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01') + interval '7 days') AS "until",
           "order"."customer_id" AS "value"
    FROM "public"."orders" AS "order"
    WHERE "order"."placed_at" >= $1::timestamptz
      AND "order"."placed_at" < $2::timestamptz
    GROUP BY "order"."customer_id", date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')
  ) AS "order"
  GROUP BY "order"."cell", "order"."until"
),
"buyers_trailing_cells" AS (
  SELECT sum("changes"."row_count") AS "row_count",
         "changes"."cell",
         sum("changes"."value_count") AS "value_count"
  FROM (
    SELECT "stays"."cell",
           "stays"."row_count",
           "stays"."value_count"
    FROM "stays"
    UNION ALL
    SELECT "stays"."until",
           -"stays"."row_count"::numeric,
           -"stays"."value_count"::numeric
    FROM "stays"
  ) AS "changes"
  GROUP BY "changes"."cell"
),
"periods" AS (
  SELECT generate_series($3::timestamp, $4::timestamp, interval '1 month') AS "time_bucket"
),
"buyers_trailing" AS (
  SELECT "timeline"."time_bucket",
         "timeline"."buyers_trailing"
  FROM (
    SELECT "timeline"."time_bucket",
           sum("timeline"."row_count") OVER (ORDER BY "timeline"."cell" RANGE BETWEEN UNBOUNDED PRECEDING AND interval '1 second' PRECEDING) AS "row_count",
           sum("timeline"."value_count") OVER (ORDER BY "timeline"."cell" RANGE BETWEEN UNBOUNDED PRECEDING AND interval '1 second' PRECEDING) AS "buyers_trailing"
    FROM (
      SELECT NULL AS "time_bucket",
             "buyers_trailing_cells"."row_count",
             "buyers_trailing_cells"."cell",
             "buyers_trailing_cells"."value_count"
      FROM "buyers_trailing_cells"
      UNION ALL
      SELECT "periods"."time_bucket",
             NULL,
             "periods"."time_bucket" + interval '1 month',
             NULL
      FROM "periods"
    ) AS "timeline"
  ) AS "timeline"
  WHERE "timeline"."time_bucket" IS NOT NULL
    AND "timeline"."row_count" > 0
)
SELECT "parts"."time_bucket"::date AS "time_bucket",
       coalesce(max("parts"."buyers_trailing"), 0) AS "formula_1"
FROM (
  SELECT "buyers_trailing"."time_bucket",
         "buyers_trailing"."buyers_trailing",
         true AS "matched"
  FROM "buyers_trailing"
) AS "parts"
GROUP BY "parts"."time_bucket"
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"running(buyers)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [["2026-02-01",11],["2026-03-01",11]]
-- values: {"$1":"2026-04-01 00:00:00+00:00","$2":"2026-02-01 00:00:00","$3":"2026-03-01 00:00:00"}
WITH "buyers_running_cells" AS (
  SELECT count(*) AS "row_count",
         "order"."cell",
         count("order"."value") AS "value_count"
  FROM (
    SELECT min("order"."cell") AS "cell",
           "order"."value"
    FROM (
      SELECT "order"."customer_id" AS "value",
             date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01') AS "cell"
      FROM "public"."orders" AS "order"
      WHERE "order"."placed_at" < $1::timestamptz
      GROUP BY "order"."customer_id", date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')
    ) AS "order"
    GROUP BY "order"."value"
  ) AS "order"
  GROUP BY "order"."cell"
),
"periods" AS (
  SELECT generate_series($2::timestamp, $3::timestamp, interval '1 month') AS "time_bucket"
),
"buyers_running" AS (
  SELECT "timeline"."time_bucket",
         "timeline"."buyers_running"
  FROM (
    SELECT "timeline"."time_bucket",
           sum("timeline"."row_count") OVER (ORDER BY "timeline"."cell" RANGE BETWEEN UNBOUNDED PRECEDING AND interval '1 second' PRECEDING) AS "row_count",
           sum("timeline"."value_count") OVER (ORDER BY "timeline"."cell" RANGE BETWEEN UNBOUNDED PRECEDING AND interval '1 second' PRECEDING) AS "buyers_running"
    FROM (
      SELECT NULL AS "time_bucket",
             "buyers_running_cells"."row_count",
             "buyers_running_cells"."cell",
             "buyers_running_cells"."value_count"
      FROM "buyers_running_cells"
      UNION ALL
      SELECT "periods"."time_bucket",
             NULL,
             "periods"."time_bucket" + interval '1 month',
             NULL
      FROM "periods"
    ) AS "timeline"
  ) AS "timeline"
  WHERE "timeline"."time_bucket" IS NOT NULL
    AND "timeline"."row_count" > 0
)
SELECT "parts"."time_bucket"::date AS "time_bucket",
       coalesce(max("parts"."buyers_running"), 0) AS "formula_1"
FROM (
  SELECT "buyers_running"."time_bucket",
         "buyers_running"."buyers_running",
         true AS "matched"
  FROM "buyers_running"
) AS "parts"
GROUP BY "parts"."time_bucket"
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"trailing(typical, 45, day)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [["2026-02-01",120],["2026-03-01",215]]
-- values: {"$1":"2026-02-01 00:00:00","$2":"2026-03-01 00:00:00","$3":"2025-12-18 00:00:00+00:00","$4":"2026-04-01 00:00:00+00:00"}
WITH "periods" AS (
  SELECT generate_series($1::timestamp, $2::timestamp, interval '1 month') AS "time_bucket"
),
"typical_trailing" AS (
  SELECT "cells"."time_bucket",
         (percentile_cont(0.5) WITHIN GROUP (ORDER BY "order"."total"))::numeric AS "typical_trailing"
  FROM "public"."orders" AS "order"
  JOIN (
    SELECT generate_series("periods"."time_bucket" + interval '1 month' - interval '45 days', "periods"."time_bucket" + interval '1 month' - interval '1 day', interval '1 day') AS "cell",
           "periods"."time_bucket"
    FROM "periods"
  ) AS "cells" ON "cells"."cell" = date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')
  WHERE "order"."placed_at" >= $3::timestamptz
    AND "order"."placed_at" < $4::timestamptz
  GROUP BY "cells"."time_bucket"
)
SELECT "parts"."time_bucket"::date AS "time_bucket",
       max("parts"."typical_trailing") AS "formula_1"
FROM (
  SELECT "typical_trailing"."time_bucket",
         "typical_trailing"."typical_trailing",
         true AS "matched"
  FROM "typical_trailing"
) AS "parts"
GROUP BY "parts"."time_bucket"
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"running(in_stock)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- notes: ["in_stock is a snapshot, so do not add it up over time."]
-- rows: [["2026-02-01",21],["2026-03-01",21]]
-- values: {"$1":"2026-02-01 00:00:00","$2":"2026-03-01 00:00:00","$3":"2026-04-01"}
WITH "periods" AS (
  SELECT generate_series($1::timestamp, $2::timestamp, interval '1 month') AS "time_bucket"
),
"in_stock_running" AS (
  SELECT "stock"."time_bucket",
         sum("stock"."units") AS "in_stock_running"
  FROM (
    SELECT DISTINCT ON ("stock"."sku", "periods"."time_bucket")
           "periods"."time_bucket",
           "stock"."units"
    FROM "public"."stock" AS "stock"
    JOIN "periods" ON "stock"."day"::timestamp < "periods"."time_bucket" + interval '1 month'
    WHERE "stock"."day" < $3::date
    ORDER BY "stock"."sku", "time_bucket", "stock"."day" DESC NULLS LAST, "stock"."day" DESC NULLS LAST
  ) AS "stock"
  GROUP BY "stock"."time_bucket"
)
SELECT "parts"."time_bucket"::date AS "time_bucket",
       coalesce(max("parts"."in_stock_running"), 0) AS "formula_1"
FROM (
  SELECT "in_stock_running"."time_bucket",
         "in_stock_running"."in_stock_running",
         true AS "matched"
  FROM "in_stock_running"
) AS "parts"
GROUP BY "parts"."time_bucket"
ORDER BY "time_bucket"
LIMIT 1000;
