-- request: {"name":"customers","group_by":["customer.gender"]}
-- status: success
-- rows: [["f",7],["m",5]]
-- categories: ["demographic_protected"]
WITH "customer_cells_all" AS MATERIALIZED (
  SELECT "customer"."weight",
         "customer"."gender",
         "customer"."rows"
  FROM (
    SELECT count(*) AS "weight",
           "customer"."gender",
           count(*) AS "rows"
    FROM "public"."customers" AS "customer"
    WHERE "customer"."deleted_at" IS NULL
    GROUP BY "customer"."gender"
  ) AS "customer"
),
"customer_cells" AS MATERIALIZED (
  SELECT "customer_cells_all"."withheld",
         "customer_cells_all"."pooled",
         "customer_cells_all"."gender",
         "customer_cells_all"."rows"
  FROM (
    SELECT unnest(array_agg("customer_cells_all"."pooled" ORDER BY "customer_cells_all"."pooled", "customer_cells_all"."withheld", "customer_cells_all"."gender")) AS "pooled",
           unnest(array_agg("customer_cells_all"."withheld" ORDER BY "customer_cells_all"."pooled", "customer_cells_all"."withheld", "customer_cells_all"."gender")) AS "withheld",
           unnest(array_agg("customer_cells_all"."gender" ORDER BY "customer_cells_all"."pooled", "customer_cells_all"."withheld", "customer_cells_all"."gender")) AS "gender",
           unnest(array_agg(CASE WHEN NOT "customer_cells_all"."withheld" THEN "customer_cells_all"."rows" END ORDER BY "customer_cells_all"."pooled", "customer_cells_all"."withheld", "customer_cells_all"."gender")) AS "rows"
    FROM (
      SELECT "customer_cells_all"."pooled",
             "customer_cells_all"."withheld",
             CASE WHEN NOT "customer_cells_all"."pooled" THEN "customer_cells_all"."gender" END AS "gender",
             sum("customer_cells_all"."rows") AS "rows"
      FROM (
        SELECT "customer_cells_all"."pooled",
               "customer_cells_all"."short" AND NOT bool_or("customer_cells_all"."large") OVER () AS "withheld",
               "customer_cells_all"."gender",
               "customer_cells_all"."rows"
        FROM (
          SELECT NOT "customer_cells_all"."large" OR "customer_cells_all"."short" AND row_number() OVER (ORDER BY NOT "customer_cells_all"."large", "customer_cells_all"."weight", "customer_cells_all"."gender") = 1 AS "pooled",
                 "customer_cells_all"."short",
                 "customer_cells_all"."large",
                 "customer_cells_all"."gender",
                 "customer_cells_all"."rows"
          FROM (
            SELECT "customer_cells_all"."large",
                   bool_or(NOT "customer_cells_all"."large") OVER () AND NOT "customer_cells_all"."pool_is_large" AS "short",
                   "customer_cells_all"."weight",
                   "customer_cells_all"."gender",
                   "customer_cells_all"."rows"
            FROM (
              SELECT coalesce("customer_cells_all"."weight", 0) >= 5 AS "large",
                     coalesce(sum("customer_cells_all"."weight") FILTER (WHERE NOT coalesce("customer_cells_all"."weight", 0) >= 5) OVER (), 0) >= 5 AS "pool_is_large",
                     "customer_cells_all"."weight",
                     "customer_cells_all"."gender",
                     "customer_cells_all"."rows"
              FROM "customer_cells_all"
            ) AS "customer_cells_all"
          ) AS "customer_cells_all"
        ) AS "customer_cells_all"
      ) AS "customer_cells_all"
      GROUP BY "customer_cells_all"."pooled", "customer_cells_all"."withheld", CASE WHEN NOT "customer_cells_all"."pooled" THEN "customer_cells_all"."gender" END
    ) AS "customer_cells_all"
  ) AS "customer_cells_all"
)
SELECT "customer_cells"."group_col_0",
       coalesce("customer_cells"."customers"::bigint, CASE WHEN NOT (EXISTS (
  SELECT 1
  FROM "customer_cells"
  WHERE "customer_cells"."pooled"
) OR NOT EXISTS (
  SELECT 1
  FROM "customer_cells"
)) THEN 0 END) AS "customers"
FROM (
  SELECT "customer_cells"."pooled",
         CASE WHEN NOT "customer_cells"."pooled" THEN "customer_cells"."gender" END AS "group_col_0",
         sum("customer_cells"."rows") AS "customers",
         true::boolean AS "matched"
  FROM "customer_cells"
  WHERE NOT "customer_cells"."withheld"
  GROUP BY CASE WHEN NOT "customer_cells"."pooled" THEN "customer_cells"."gender" END, "customer_cells"."pooled"
) AS "customer_cells"
ORDER BY "customer_cells"."pooled", "group_col_0"
LIMIT 1000;

-- request: {"name":"revenue","group_by":["customer.gender"],"time_grain":"month"}
-- status: refused
-- error: public.customers.gender is confidential (demographic_protected), so it is read only by cells of 5 people or more. They can be grouped and filtered only by customer.country, customer.gender, date_trunc('quarter', order.placed_at). This call needs date_trunc('month', order.placed_at). Only the operator can change that, with `order: [customer.gender, "date_trunc('quarter', order.placed_at)", "date_trunc('month', order.placed_at)"]` under breakdowns in pii_policy.yaml. The suggested call leaves out what may not be shown. The user may see this answer: give them the link in recovery.view.

-- request: {"name":"revenue","group_by":["customer.gender"],"time_grain":"year"}
-- status: partial
-- notes: ["The SQL is too long to show here. The operator can print it with sb-compile.","Confidential cells of fewer than 5 people are pooled as (other), at times with the next smallest. It may hold rows of any group, shown or not. The user can see the exact figures at the link in data.view."]
-- rows: [["(other)","(other)",3700]]
-- categories: ["contact","demographic_protected"]

-- request: {"name":"revenue","group_by":["customer.email"]}
-- status: refused
-- error: customer.email cannot be grouped by. It is pii (contact), and may be used for: join, count, null test. Only the operator can change that, with `public.customers.email: {sensitivity: public}` under column_overrides in pii_policy.yaml. The suggested call has customer.id in place of what may not be shown. The user may see this answer: give them the link in recovery.view.

-- request: {"name":"typical","group_by":["customer.gender"]}
-- status: refused
-- error: public.customers.gender is confidential (demographic_protected), so it is read only by cells of 5 people or more. typical cannot be computed from cells. They give the sum, the avg and the count of a bare column, and counts of rows and of people; do any arithmetic on the results. Only the operator can change that, with `public.customers.gender: {sensitivity: public}` under column_overrides in pii_policy.yaml. The suggested call leaves out what may not be shown. The user may see this answer: give them the link in recovery.view.

-- request: {"name":"revenue","group_by":["customer.gender","customer.id"]}
-- status: refused
-- error: public.customers.gender is confidential (demographic_protected), so it is read only by cells of 5 people or more. They can be grouped and filtered only by customer.country, customer.gender, date_trunc('quarter', order.placed_at). Only the operator can change that, with `public.customers.gender: {sensitivity: public}` under column_overrides in pii_policy.yaml. The suggested call leaves out what may not be shown. The user may see this answer: give them the link in recovery.view.
