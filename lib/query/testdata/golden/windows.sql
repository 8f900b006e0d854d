-- request: {"formulas":[{"name":"f","formula":"revenue - prior(revenue)"}],"time_grain":"month"}
-- status: success
-- rows: [["2026-01-01",550],["2026-02-01",800],["2026-03-01",810]]
WITH "revenue" AS (
  SELECT date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0') AS time_bucket,
         sum("order"."total") AS "revenue"
  FROM "public"."orders" AS "order"
  GROUP BY date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0')
),
extent AS (
  SELECT min(time_bucket) AS first,
         max(time_bucket) AS last
  FROM (
    SELECT time_bucket
    FROM "revenue"
  ) AS buckets
  WHERE isfinite(time_bucket)
),
merged AS (
  SELECT time_bucket,
         max("revenue") AS "revenue",
         max("revenue_prior") AS "revenue_prior"
  FROM (
    SELECT time_bucket,
           "revenue",
           NULL::numeric AS "revenue_prior"
    FROM "revenue"
    UNION ALL
    SELECT time_bucket + interval '1 month' AS time_bucket,
           NULL,
           "revenue"
    FROM "revenue"
    WHERE isfinite(time_bucket)
      AND time_bucket + interval '1 month' <= (SELECT last FROM extent)
  ) AS parts
  GROUP BY time_bucket
)
SELECT merged.time_bucket::date AS time_bucket,
       (coalesce(merged."revenue", 0)::numeric - CASE WHEN isfinite(merged.time_bucket) THEN coalesce(merged."revenue_prior", 0) END) AS "formula_1"
FROM merged
ORDER BY time_bucket
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"revenue - prior(revenue)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [["2026-02-01",800],["2026-03-01",810]]
-- values: {"$1":"2026-01-01 00:00:00+00:00","$2":"2026-04-01 00:00:00+00:00","$3":"2026-02-01 00:00:00","$4":"2026-03-01 00:00:00"}
WITH "revenue" AS (
  SELECT date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0') AS time_bucket,
         sum("order"."total") AS "revenue"
  FROM "public"."orders" AS "order"
  WHERE "order"."placed_at" >= $1::timestamptz
    AND "order"."placed_at" < $2::timestamptz
  GROUP BY date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0')
),
merged AS (
  SELECT time_bucket,
         max("revenue") AS "revenue",
         max("revenue_prior") AS "revenue_prior"
  FROM (
    SELECT time_bucket,
           "revenue",
           NULL::numeric AS "revenue_prior"
    FROM "revenue"
    WHERE time_bucket >= $3::timestamp
    UNION ALL
    SELECT time_bucket + interval '1 month' AS time_bucket,
           NULL,
           "revenue"
    FROM "revenue"
    WHERE isfinite(time_bucket)
      AND time_bucket + interval '1 month' <= $4::timestamp
      AND time_bucket + interval '1 month' >= $3::timestamp
  ) AS parts
  GROUP BY time_bucket
)
SELECT merged.time_bucket::date AS time_bucket,
       (coalesce(merged."revenue", 0)::numeric - coalesce(merged."revenue_prior", 0)) AS "formula_1"
FROM merged
ORDER BY time_bucket
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"revenue / prior(revenue, 1, month)"}],"time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [[1.84736842105263]]
-- values: {"$1":"2026-02-01 00:00:00+00:00","$2":"2026-04-01 00:00:00+00:00","$3":"2026-01-01 00:00:00+00:00","$4":"2026-03-01 00:00:00+00:00"}
WITH "revenue" AS (
  SELECT sum("order"."total") AS "revenue",
         count(*) > 0 AS matched
  FROM "public"."orders" AS "order"
  WHERE "order"."placed_at" >= $1::timestamptz
    AND "order"."placed_at" < $2::timestamptz
),
"revenue_prior" AS (
  SELECT sum("order"."total") AS "revenue_prior",
         count(*) > 0 AS matched
  FROM "public"."orders" AS "order"
  WHERE "order"."placed_at" >= $3::timestamptz
    AND "order"."placed_at" < $4::timestamptz
),
merged AS (
  SELECT max("revenue") AS "revenue",
         max("revenue_prior") AS "revenue_prior",
         bool_or(matched) AS matched
  FROM (
    SELECT "revenue",
           NULL::numeric AS "revenue_prior",
           matched
    FROM "revenue"
    UNION ALL
    SELECT NULL,
           "revenue_prior",
           matched
    FROM "revenue_prior"
  ) AS parts
)
SELECT (coalesce(merged."revenue", 0)::numeric / nullif(coalesce(merged."revenue_prior", 0), 0)) AS "formula_1"
FROM merged
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"revenue / total(revenue)"}],"group_by":["customer.country"]}
-- status: success
-- rows: [["FR",0.428571428571429],["JP",0.482758620689655],[null,0.0886699507389163]]
-- categories: ["contact"]
WITH "revenue" AS (
  SELECT "customer"."country" AS group_col_0,
         sum("order"."total") AS "revenue"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  GROUP BY "customer"."country"
),
"revenue_total" AS (
  SELECT sum("order"."total") AS "revenue_total"
  FROM "public"."orders" AS "order"
),
merged AS (
  SELECT group_col_0,
         max("revenue") AS "revenue",
         max(max("revenue_total")) OVER () AS "revenue_total",
         bool_or(matched) AS matched
  FROM (
    SELECT group_col_0,
           "revenue",
           NULL::numeric AS "revenue_total",
           true AS matched
    FROM "revenue"
    UNION ALL
    SELECT NULL,
           NULL,
           "revenue_total",
           NULL AS matched
    FROM "revenue_total"
  ) AS parts
  GROUP BY group_col_0
)
SELECT merged.group_col_0 AS group_col_0,
       (coalesce(merged."revenue", 0)::numeric / nullif(coalesce(merged."revenue_total", 0), 0)) AS "formula_1"
FROM merged
WHERE merged.matched IS NOT NULL
ORDER BY group_col_0
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"running(revenue, year)"}],"time_grain":"month"}
-- status: success
-- rows: [["2026-01-01",550],["2026-02-01",1900],["2026-03-01",4060]]
WITH "revenue_total_dates" AS (
  SELECT date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0') AS time_bucket
  FROM "public"."orders" AS "order"
  GROUP BY date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0')
),
extent AS (
  SELECT min(time_bucket) AS first,
         max(time_bucket) AS last
  FROM (
    SELECT time_bucket
    FROM "revenue_total_dates"
  ) AS buckets
  WHERE isfinite(time_bucket)
),
periods AS (
  SELECT generate_series((SELECT first FROM extent), (SELECT last FROM extent), interval '1 month') AS time_bucket
  WHERE CASE WHEN (SELECT last FROM extent) >= (SELECT first FROM extent) + interval '833 years 4 months' THEN ('too many periods up to ' || (SELECT last FROM extent))::boolean ELSE true END
),
"revenue_running_cells" AS (
  SELECT date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01') AS cell,
         count(*) AS row_count,
         sum("order"."total") AS part_1
  FROM "public"."orders" AS "order"
  GROUP BY date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')
),
"revenue_running" AS (
  SELECT time_bucket,
         "revenue_running"
  FROM (
    SELECT time_bucket,
           sum(row_count) OVER w AS row_count,
           sum(part_1) OVER w AS "revenue_running"
    FROM (
      SELECT NULL::timestamp AS time_bucket,
             cell,
             date_trunc('year', cell) AS era,
             row_count,
             part_1
      FROM "revenue_running_cells"
      UNION ALL
      SELECT time_bucket,
             time_bucket + interval '1 month',
             date_trunc('year', (time_bucket + interval '1 month' - interval '1 day')),
             NULL,
             NULL
      FROM periods
    ) AS timeline
    WINDOW w AS (PARTITION BY era ORDER BY cell RANGE BETWEEN UNBOUNDED PRECEDING AND interval '1 second' PRECEDING)
  ) AS sums
  WHERE time_bucket IS NOT NULL
    AND row_count > 0
),
merged AS (
  SELECT time_bucket,
         max("revenue_running") AS "revenue_running"
  FROM (
    SELECT time_bucket,
           "revenue_running"
    FROM "revenue_running"
  ) AS parts
  GROUP BY time_bucket
)
SELECT merged.time_bucket::date AS time_bucket,
       CASE WHEN isfinite(merged.time_bucket) THEN coalesce(merged."revenue_running", 0) END AS "formula_1"
FROM merged
ORDER BY time_bucket
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"trailing(buyers, 7, day)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [["2026-02-01",2],["2026-03-01",1]]
-- values: {"$1":"2026-02-01 00:00:00","$2":"2026-03-01 00:00:00","$3":"2026-01-25 00:00:00+00:00","$4":"2026-04-01 00:00:00+00:00"}
WITH periods AS (
  SELECT generate_series($1::timestamp, $2::timestamp, interval '1 month') AS time_bucket
),
"buyers_trailing_cells" AS (
  SELECT cell,
         sum(sign * stays) AS row_count,
         sum(sign * counted) AS part_1
  FROM (
    SELECT since,
           until,
           count(*) AS stays,
           count(value) AS counted
    FROM (
      SELECT value,
             cell AS since,
             least(lead(cell) OVER (PARTITION BY value ORDER BY cell), cell + interval '7 days') AS until
      FROM (
        SELECT date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01') AS cell,
               "order"."customer_id" AS value
        FROM "public"."orders" AS "order"
        WHERE "order"."placed_at" >= $3::timestamptz
          AND "order"."placed_at" < $4::timestamptz
        GROUP BY "order"."customer_id", date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')
      ) AS seen
    ) AS stays
    GROUP BY since, until
  ) AS alike
  CROSS JOIN LATERAL (VALUES (since, 1), (until, -1)) AS change (cell, sign)
  GROUP BY cell
),
"buyers_trailing" AS (
  SELECT time_bucket,
         "buyers_trailing"
  FROM (
    SELECT time_bucket,
           sum(row_count) OVER w AS row_count,
           sum(part_1) OVER w AS "buyers_trailing"
    FROM (
      SELECT NULL::timestamp AS time_bucket,
             cell,
             row_count,
             part_1
      FROM "buyers_trailing_cells"
      UNION ALL
      SELECT time_bucket,
             time_bucket + interval '1 month',
             NULL,
             NULL
      FROM periods
    ) AS timeline
    WINDOW w AS (ORDER BY cell RANGE BETWEEN UNBOUNDED PRECEDING AND interval '1 second' PRECEDING)
  ) AS sums
  WHERE time_bucket IS NOT NULL
    AND row_count > 0
),
merged AS (
  SELECT time_bucket,
         max("buyers_trailing") AS "buyers_trailing"
  FROM (
    SELECT time_bucket,
           "buyers_trailing"
    FROM "buyers_trailing"
  ) AS parts
  GROUP BY time_bucket
)
SELECT merged.time_bucket::date AS time_bucket,
       coalesce(merged."buyers_trailing", 0) AS "formula_1"
FROM merged
ORDER BY time_bucket
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"running(buyers)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [["2026-02-01",11],["2026-03-01",11]]
-- values: {"$1":"2026-02-01 00:00:00","$2":"2026-03-01 00:00:00","$3":"2026-04-01 00:00:00+00:00"}
WITH periods AS (
  SELECT generate_series($1::timestamp, $2::timestamp, interval '1 month') AS time_bucket
),
"buyers_running_cells" AS (
  SELECT cell,
         count(*) AS row_count,
         count(value) AS part_1
  FROM (
    SELECT value,
           min(cell) AS cell
    FROM (
      SELECT date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01') AS cell,
             "order"."customer_id" AS value
      FROM "public"."orders" AS "order"
      WHERE "order"."placed_at" < $3::timestamptz
      GROUP BY "order"."customer_id", date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')
    ) AS seen
    GROUP BY value
  ) AS first_seen
  GROUP BY cell
),
"buyers_running" AS (
  SELECT time_bucket,
         "buyers_running"
  FROM (
    SELECT time_bucket,
           sum(row_count) OVER w AS row_count,
           sum(part_1) OVER w AS "buyers_running"
    FROM (
      SELECT NULL::timestamp AS time_bucket,
             cell,
             row_count,
             part_1
      FROM "buyers_running_cells"
      UNION ALL
      SELECT time_bucket,
             time_bucket + interval '1 month',
             NULL,
             NULL
      FROM periods
    ) AS timeline
    WINDOW w AS (ORDER BY cell RANGE BETWEEN UNBOUNDED PRECEDING AND interval '1 second' PRECEDING)
  ) AS sums
  WHERE time_bucket IS NOT NULL
    AND row_count > 0
),
merged AS (
  SELECT time_bucket,
         max("buyers_running") AS "buyers_running"
  FROM (
    SELECT time_bucket,
           "buyers_running"
    FROM "buyers_running"
  ) AS parts
  GROUP BY time_bucket
)
SELECT merged.time_bucket::date AS time_bucket,
       coalesce(merged."buyers_running", 0) AS "formula_1"
FROM merged
ORDER BY time_bucket
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"trailing(typical, 45, day)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- rows: [["2026-02-01",120],["2026-03-01",215]]
-- values: {"$1":"2026-02-01 00:00:00","$2":"2026-03-01 00:00:00","$3":"2025-12-18 00:00:00+00:00","$4":"2026-04-01 00:00:00+00:00"}
WITH periods AS (
  SELECT generate_series($1::timestamp, $2::timestamp, interval '1 month') AS time_bucket
),
"typical_trailing" AS (
  SELECT periods.time_bucket AS time_bucket,
         (percentile_cont(0.5) WITHIN GROUP (ORDER BY "order"."total"))::numeric AS "typical_trailing"
  FROM "public"."orders" AS "order"
  JOIN (
    SELECT time_bucket,
           generate_series(time_bucket + interval '1 month' - interval '45 days', time_bucket + interval '1 month' - interval '1 day', interval '1 day') AS cell
    FROM periods
  ) AS periods ON periods.cell = date_bin(interval '1 day', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')
  WHERE "order"."placed_at" >= $3::timestamptz
    AND "order"."placed_at" < $4::timestamptz
  GROUP BY periods.time_bucket
),
merged AS (
  SELECT time_bucket,
         max("typical_trailing") AS "typical_trailing"
  FROM (
    SELECT time_bucket,
           "typical_trailing"
    FROM "typical_trailing"
  ) AS parts
  GROUP BY time_bucket
)
SELECT merged.time_bucket::date AS time_bucket,
       merged."typical_trailing" AS "formula_1"
FROM merged
ORDER BY time_bucket
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"running(in_stock)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"}}
-- status: success
-- notes: ["in_stock is a snapshot, so do not add it up over time."]
-- rows: [["2026-02-01",21],["2026-03-01",21]]
-- values: {"$1":"2026-02-01 00:00:00","$2":"2026-03-01 00:00:00","$3":"2026-04-01"}
WITH periods AS (
  SELECT generate_series($1::timestamp, $2::timestamp, interval '1 month') AS time_bucket
),
"in_stock_running" AS (
  SELECT "stock".time_bucket AS time_bucket,
         sum("stock"."units") AS "in_stock_running"
  FROM (
    SELECT DISTINCT ON ("stock"."sku", periods.time_bucket)
           "stock"."units",
           periods.time_bucket AS time_bucket
    FROM "public"."stock" AS "stock"
    JOIN periods ON "stock"."day"::timestamp < periods.time_bucket + interval '1 month'
    WHERE "stock"."day" < $3::date
    ORDER BY "stock"."sku", periods.time_bucket, "stock"."day" DESC NULLS LAST, "stock"."sku" DESC NULLS LAST, "stock"."day" DESC NULLS LAST
  ) AS "stock"
  GROUP BY "stock".time_bucket
),
merged AS (
  SELECT time_bucket,
         max("in_stock_running") AS "in_stock_running"
  FROM (
    SELECT time_bucket,
           "in_stock_running"
    FROM "in_stock_running"
  ) AS parts
  GROUP BY time_bucket
)
SELECT merged.time_bucket::date AS time_bucket,
       coalesce(merged."in_stock_running", 0) AS "formula_1"
FROM merged
ORDER BY time_bucket
LIMIT 1000;
