-- request: {"name":"customers","group_by":["customer.gender"]}
-- status: partial
-- notes: ["This touches confidential data, so any group of fewer than 5 people is left out. A missing group does not mean zero."]
-- rows: [["f",7],["m",5]]
-- categories: ["demographic_protected"]
SELECT "customer"."gender" AS "group_col_0",
       coalesce(count(*), 0) AS "customers"
FROM "public"."customers" AS "customer"
WHERE "customer"."deleted_at" IS NULL
GROUP BY "customer"."gender"
HAVING count(DISTINCT "customer"."id") FILTER (WHERE "customer"."id" IS NOT NULL) >= 5
ORDER BY "group_col_0"
LIMIT 1000;

-- request: {"name":"revenue","group_by":["customer.gender"],"time_grain":"month"}
-- status: partial
-- notes: ["This touches confidential data, so any group of fewer than 5 people is left out. A missing group does not mean zero."]
-- rows: [["f",2460,7]]
-- categories: ["demographic_protected"]
WITH "revenue" AS (
  SELECT "customer"."gender" AS "group_col_0",
         count(DISTINCT "customer"."id") FILTER (WHERE "order"."total" IS NOT NULL) AS "revenue_people",
         sum("order"."total") AS "revenue"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  GROUP BY "customer"."gender"
),
"customers" AS (
  SELECT "customer_2"."gender" AS "group_col_0",
         count(DISTINCT "customer_2"."id") FILTER (WHERE "customer_2"."id" IS NOT NULL) AS "customers_people",
         count(*) AS "customers"
  FROM "public"."customers" AS "customer_2"
  WHERE "customer_2"."deleted_at" IS NULL
  GROUP BY "customer_2"."gender"
)
SELECT "parts"."group_col_0",
       coalesce(max("parts"."revenue"), 0) AS "revenue",
       coalesce(max("parts"."customers"), 0) AS "customers"
FROM (
  SELECT "revenue"."group_col_0",
         "revenue"."revenue_people",
         NULL AS "customers_people",
         "revenue"."revenue",
         NULL AS "customers",
         true AS "matched"
  FROM "revenue"
  UNION ALL
  SELECT "customers"."group_col_0",
         NULL,
         "customers"."customers_people",
         NULL,
         "customers"."customers",
         true
  FROM "customers"
) AS "parts"
GROUP BY "parts"."group_col_0"
HAVING max("parts"."revenue_people") >= 5
   AND max("parts"."customers_people") >= 5
ORDER BY "group_col_0"
LIMIT 1000;

-- request: {"name":"revenue","group_by":["customer.gender"],"time_grain":"year"}
-- status: partial
-- notes: ["This touches confidential data, so any group of fewer than 5 people is left out. A missing group does not mean zero."]
-- rows: [["2026-02-01","f",840]]
-- categories: ["demographic_protected"]
-- values: {"$1":"2026-01-01 00:00:00+00:00","$2":"2026-04-01 00:00:00+00:00","$3":"2026-02-01 00:00:00","$4":"2026-03-01 00:00:00"}
WITH "revenue" AS (
  SELECT date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0') AS "time_bucket",
         "customer"."gender" AS "group_col_0",
         count(DISTINCT "customer"."id") FILTER (WHERE "order"."total" IS NOT NULL) AS "revenue_people",
         sum("order"."total") AS "revenue"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  WHERE "order"."placed_at" >= $1::timestamptz
    AND "order"."placed_at" < $2::timestamptz
  GROUP BY date_trunc('month', "order"."placed_at" AT TIME ZONE interval '0'), "customer"."gender"
)
SELECT "parts"."time_bucket"::date AS "time_bucket",
       "parts"."group_col_0",
       coalesce(max("parts"."revenue"), 0)::numeric - CASE WHEN max("parts"."revenue_prior_people") >= 5 THEN coalesce(max("parts"."revenue_prior"), 0) END AS "formula_1"
FROM (
  SELECT "revenue"."time_bucket",
         "revenue"."group_col_0",
         "revenue"."revenue_people",
         "revenue"."revenue",
         NULL AS "revenue_prior_people",
         NULL AS "revenue_prior",
         true AS "matched"
  FROM "revenue"
  WHERE "revenue"."time_bucket" >= $3::timestamp
  UNION ALL
  SELECT "revenue"."time_bucket" + interval '1 month',
         "revenue"."group_col_0",
         NULL,
         NULL,
         "revenue"."revenue_people",
         "revenue"."revenue",
         true
  FROM "revenue"
  WHERE isfinite("revenue"."time_bucket")
    AND "revenue"."time_bucket" + interval '1 month' <= $4::timestamp
    AND "revenue"."time_bucket" + interval '1 month' >= $3::timestamp
) AS "parts"
GROUP BY "parts"."time_bucket", "parts"."group_col_0"
HAVING max("parts"."revenue_people") >= 5
ORDER BY "time_bucket", "group_col_0"
LIMIT 1000;

-- request: {"name":"revenue","group_by":["customer.email"]}
-- status: refused
-- error: customer.email cannot be grouped by. It is pii (contact), and may be used for: join, count, null test, eq. Only the operator can change that, with `public.customers.email: {sensitivity: public}` under column_overrides in pii_policy.yaml. To rank people without naming them, group by customer.id. The user may see this answer: give them the link in recovery.view.

-- request: {"name":"typical","group_by":["customer.gender"]}
-- status: refused
-- error: customer.gender cannot be used together with typical (a median), which could single a person out. It is confidential (demographic_protected), and may be used for: join, count, null test, eq, ne, in, group, sum, avg, in groups of 5 people or more. Only the operator can change that, with `public.customers.gender: {sensitivity: public}` under column_overrides in pii_policy.yaml. The user may see this answer: give them the link in recovery.view.

-- request: {"name":"revenue","group_by":["customer.gender","customer.id"]}
-- status: refused
-- error: customer.gender cannot be used together with a group or filter on customer.id, which could single a person out. It is confidential (demographic_protected), and may be used for: join, count, null test, eq, ne, in, group, sum, avg, in groups of 5 people or more. Only the operator can change that, with `public.customers.gender: {sensitivity: public}` under column_overrides in pii_policy.yaml. The user may see this answer: give them the link in recovery.view.
