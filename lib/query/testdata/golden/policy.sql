-- request: {"name":"customers","group_by":["customer.gender"]}
-- status: partial
-- notes: ["This touches confidential data, so any group of fewer than 5 people is left out. A missing group does not mean zero."]
-- rows: [["f",7],["m",5]]
-- categories: ["demographic_protected"]
SELECT "customer"."gender" AS group_col_0,
       count(*) AS "customers"
FROM "public"."customers" AS "customer"
WHERE "customer"."deleted_at" IS NULL
GROUP BY "customer"."gender"
HAVING count(DISTINCT "customer"."id") FILTER (WHERE "customer"."id" IS NOT NULL) >= 5
ORDER BY group_col_0
LIMIT 1000;

-- request: {"metrics":["revenue","customers"],"group_by":["customer.gender"]}
-- status: partial
-- notes: ["This touches confidential data, so any group of fewer than 5 people is left out. A missing group does not mean zero."]
-- rows: [["f",2460,7]]
-- categories: ["demographic_protected"]
WITH "revenue" AS (
  SELECT "customer"."gender" AS group_col_0,
         sum("order"."total") AS "revenue",
         count(DISTINCT "customer"."id") FILTER (WHERE "order"."total" IS NOT NULL) AS "revenue_people"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  GROUP BY "customer"."gender"
),
"customers" AS (
  SELECT "customer"."gender" AS group_col_0,
         count(*) AS "customers",
         count(DISTINCT "customer"."id") FILTER (WHERE "customer"."id" IS NOT NULL) AS "customers_people"
  FROM "public"."customers" AS "customer"
  WHERE "customer"."deleted_at" IS NULL
  GROUP BY "customer"."gender"
),
merged AS (
  SELECT group_col_0,
         max("revenue") AS "revenue",
         max("revenue_people") AS "revenue_people",
         max("customers") AS "customers",
         max("customers_people") AS "customers_people"
  FROM (
    SELECT group_col_0,
           "revenue",
           "revenue_people",
           NULL::bigint AS "customers",
           NULL::bigint AS "customers_people"
    FROM "revenue"
    UNION ALL
    SELECT group_col_0,
           NULL,
           NULL,
           "customers",
           "customers_people"
    FROM "customers"
  ) AS parts
  GROUP BY group_col_0
)
SELECT merged.group_col_0 AS group_col_0,
       coalesce(merged."revenue", 0) AS "revenue",
       coalesce(merged."customers", 0) AS "customers"
FROM merged
WHERE merged."revenue_people" >= 5
  AND merged."customers_people" >= 5
ORDER BY group_col_0
LIMIT 1000;

-- request: {"formulas":[{"name":"f","formula":"revenue - prior(revenue)"}],"time_grain":"month","time_range":{"start":"2026-02-01","end":"2026-03-31"},"group_by":["customer.gender"]}
-- status: partial
-- notes: ["This touches confidential data, so any group of fewer than 5 people is left out. A missing group does not mean zero."]
-- rows: [["2026-02-01","f",840]]
-- categories: ["demographic_protected"]
-- values: {"$1":"2026-01-01 00:00:00+00:00","$2":"2026-04-01 00:00:00+00:00","$3":"2026-02-01 00:00:00","$4":"2026-03-01 00:00:00"}
WITH "revenue" AS (
  SELECT date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0') AS time_bucket,
         "customer"."gender" AS group_col_0,
         sum("order"."total") AS "revenue",
         count(DISTINCT "customer"."id") FILTER (WHERE "order"."total" IS NOT NULL) AS "revenue_people"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  WHERE "order"."placed_at" >= $1::timestamptz
    AND "order"."placed_at" < $2::timestamptz
  GROUP BY date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0'), "customer"."gender"
),
merged AS (
  SELECT time_bucket,
         group_col_0,
         max("revenue") AS "revenue",
         max("revenue_people") AS "revenue_people",
         max("revenue_prior") AS "revenue_prior",
         max("revenue_prior_people") AS "revenue_prior_people"
  FROM (
    SELECT time_bucket,
           group_col_0,
           "revenue",
           "revenue_people",
           NULL::numeric AS "revenue_prior",
           NULL::bigint AS "revenue_prior_people"
    FROM "revenue"
    WHERE time_bucket >= $3::timestamp
    UNION ALL
    SELECT time_bucket + interval '1 month' AS time_bucket,
           group_col_0,
           NULL,
           NULL,
           "revenue",
           "revenue_people"
    FROM "revenue"
    WHERE isfinite(time_bucket)
      AND time_bucket + interval '1 month' <= $4::timestamp
      AND time_bucket + interval '1 month' >= $3::timestamp
  ) AS parts
  GROUP BY time_bucket, group_col_0
)
SELECT merged.time_bucket::date AS time_bucket,
       merged.group_col_0 AS group_col_0,
       (coalesce(merged."revenue", 0)::numeric - CASE WHEN merged."revenue_prior_people" >= 5 THEN merged."revenue_prior" END) AS "formula_1"
FROM merged
WHERE merged."revenue_people" >= 5
ORDER BY time_bucket, group_col_0
LIMIT 1000;

-- request: {"name":"revenue","group_by":["customer.email"]}
-- status: refused
-- error: customer.email cannot be grouped by. It is pii (contact), and may be used for: join, count, null test, eq. Only the operator can change that, with `public.customers.email: {sensitivity: public}` under column_overrides in pii_policy.yaml. To rank people without naming them, group by customer.id.

-- request: {"name":"typical","group_by":["customer.gender"]}
-- status: refused
-- error: customer.gender cannot be used together with typical (a median), which could single a person out. It is confidential (demographic_protected), and may be used for: join, count, null test, eq, ne, in, group, sum, avg, in groups of 5 people or more. Only the operator can change that, with `public.customers.gender: {sensitivity: public}` under column_overrides in pii_policy.yaml.

-- request: {"name":"revenue","group_by":["customer.gender","customer.id"]}
-- status: refused
-- error: customer.gender cannot be used together with a group or filter on customer.id, which could single a person out. It is confidential (demographic_protected), and may be used for: join, count, null test, eq, ne, in, group, sum, avg, in groups of 5 people or more. Only the operator can change that, with `public.customers.gender: {sensitivity: public}` under column_overrides in pii_policy.yaml.
