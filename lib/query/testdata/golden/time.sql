-- request: {"name":"revenue","time_grain":"month"}
-- status: success
-- rows: [["2026-01-01",550],["2026-02-01",1350],["2026-03-01",2160]]
SELECT date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0')::date AS "time_bucket",
       coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
GROUP BY date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0')
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"name":"revenue","time_grain":"week","week_start":"sunday","time_zone":"Asia/Tokyo","time_range":{"start":"2026-01-01","end":"2026-01-10"}}
-- status: success
-- notes: ["time_range covers only part of the week that begins on 2025-12-28."]
-- rows: [["2026-01-04",60]]
-- values: {"$1":"Asia/Tokyo","$2":"2026-01-01 00:00:00+09:00","$3":"2026-01-11 00:00:00+09:00"}
SELECT date_bin(interval '7 days', "order"."placed_at" AT TIME ZONE $1::text, timestamp '0001-01-07')::date AS "time_bucket",
       coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
WHERE "order"."placed_at" >= $2::timestamptz
  AND "order"."placed_at" < $3::timestamptz
GROUP BY date_bin(interval '7 days', "order"."placed_at" AT TIME ZONE $1::text, timestamp '0001-01-07')
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"name":"revenue","time_grain":"hour","time_zone":"Europe/Paris","limit":2}
-- status: partial
-- notes: ["There are more rows. To go on, repeat the call with offset 2."]
-- rows: [["2026-01-04T13:00:00+01:00",10],["2026-01-07T13:00:00+01:00",20]]
-- values: {"$1":"Europe/Paris"}
SELECT (date_trunc('hour', "order"."placed_at", $1::text) AT TIME ZONE interval '0') AT TIME ZONE interval '0' AS "time_bucket",
       coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
GROUP BY date_trunc('hour', "order"."placed_at", $1::text) AT TIME ZONE interval '0'
ORDER BY "time_bucket"
LIMIT 2;

-- request: {"name":"paid","time_grain":"month","fill":true,"group_by":["customer.country"]}
-- status: success
-- rows: [["2026-01-01","FR",240],["2026-01-01","JP",130],["2026-02-01","FR",300],["2026-02-01","JP",600],["2026-03-01","FR",960],["2026-03-01","JP",480]]
-- categories: ["contact"]
-- values: {"$1":"paid"}
WITH "paid" AS (
  SELECT date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0') AS "time_bucket",
         "customer"."country" AS "group_col_0",
         sum("order"."total") AS "paid"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  WHERE "order"."state" = $1
  GROUP BY date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0'), "customer"."country"
),
"parts" AS (
  SELECT true AS "matched",
         "paid"."group_col_0",
         "paid"."time_bucket",
         "paid"."paid"
  FROM "paid"
),
"extent" AS (
  SELECT min("buckets"."time_bucket") AS "first",
         max("buckets"."time_bucket") AS "last"
  FROM (
    SELECT "paid"."time_bucket"
    FROM "paid"
  ) AS "buckets"
  WHERE isfinite("buckets"."time_bucket")
  HAVING CASE WHEN NOT max("buckets"."time_bucket") < min("buckets"."time_bucket") + interval '833 years 4 months' THEN ('sb asserts: too_many_periods ' || max("buckets"."time_bucket"))::boolean ELSE true END
),
"periods" AS (
  SELECT generate_series("extent"."first", "extent"."last", interval '1 month') AS "time_bucket"
  FROM "extent"
)
SELECT "filled"."time_bucket"::date AS "time_bucket",
       "filled"."group_col_0",
       coalesce(max("filled"."paid"), 0) AS "paid"
FROM (
  SELECT "parts"."time_bucket",
         "parts"."group_col_0",
         "parts"."paid",
         "parts"."matched"
  FROM "parts"
  UNION ALL
  SELECT "periods"."time_bucket",
         "parts"."group_col_0",
         NULL,
         false
  FROM "periods"
  CROSS JOIN (
    SELECT "parts"."group_col_0"
    FROM "parts"
    WHERE "parts"."matched"
    GROUP BY "parts"."group_col_0"
  ) AS "parts"
) AS "filled"
GROUP BY "filled"."time_bucket", "filled"."group_col_0"
ORDER BY "time_bucket", "group_col_0"
LIMIT 1000;

-- request: {"name":"customers","time_grain":"month","time_dimension":"order.placed_at"}
-- status: success
-- notes: ["One customer can count under several values of order.placed_at, once in each. The groups overlap, and do not add up to the total: for that, ask without this group. For groups that add up, use a metric of order: local_revenue, paid, revenue."]
-- rows: [["2026-01-01",10],["2026-02-01",8],["2026-03-01",8],[null,1]]
SELECT "order"."time_bucket"::date AS "time_bucket",
       coalesce(count(*), 0) AS "customers"
FROM "public"."customers" AS "customer"
LEFT JOIN (
  SELECT "order"."customer_id" AS "key",
         date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0') AS "time_bucket"
  FROM "public"."orders" AS "order"
  GROUP BY "order"."customer_id", date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0')
) AS "order" ON "order"."key" = "customer"."id"
WHERE "customer"."deleted_at" IS NULL
GROUP BY "order"."time_bucket"
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"name":"in_stock","time_grain":"month"}
-- status: success
-- notes: ["in_stock is a snapshot, so do not add it up over time."]
-- rows: [["2026-01-01",11],["2026-02-01",20]]
SELECT date_trunc('month', "stock"."day"::timestamp)::date AS "time_bucket",
       coalesce(sum("stock"."units"), 0) AS "in_stock"
FROM (
  SELECT DISTINCT ON ("stock"."sku", date_trunc('month', "stock"."day"::timestamp))
         "stock"."day",
         "stock"."units"
  FROM "public"."stock" AS "stock"
  ORDER BY "stock"."sku", date_trunc('month', "stock"."day"::timestamp), "day" DESC NULLS LAST, "day" DESC NULLS LAST
) AS "stock"
GROUP BY date_trunc('month', "stock"."day"::timestamp)
ORDER BY "time_bucket"
LIMIT 1000;

-- request: {"name":"in_stock"}
-- status: success
-- rows: [[21]]
SELECT coalesce(sum("stock"."units"), 0) AS "in_stock"
FROM (
  SELECT DISTINCT ON ("stock"."sku")
         "stock"."units"
  FROM "public"."stock" AS "stock"
  ORDER BY "stock"."sku", "stock"."day" DESC NULLS LAST, "stock"."day" DESC NULLS LAST
) AS "stock"
LIMIT 1000;
