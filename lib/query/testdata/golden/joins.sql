-- request: {"name":"revenue","group_by":["customer.country","referrer.country"]}
-- status: success
-- rows: [["FR","FR",600],["FR","JP",720],["FR",null,420],["JP","FR",640],["JP","JP",480],["JP",null,840],[null,null,360]]
-- categories: ["contact"]
SELECT "customer"."country" AS "group_col_0",
       "referrer"."country" AS "group_col_1",
       coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
LEFT JOIN "public"."customers" AS "referrer" ON "referrer"."id" = "customer"."referrer_id" AND "referrer"."deleted_at" IS NULL
GROUP BY "customer"."country", "referrer"."country"
ORDER BY "group_col_0", "group_col_1"
LIMIT 1000;

-- request: {"name":"revenue","group_by":["label.label"]}
-- status: success
-- notes: ["One order can count under several values of label.label, once in each. The groups overlap, and do not add up to the total: for that, ask without this group."]
-- rows: [["gift",150],["rush",100],[null,3910]]
SELECT "label"."group_col_0",
       coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
LEFT JOIN (
  SELECT "label"."order_id" AS "key",
         "label"."label" AS "group_col_0"
  FROM "public"."labels" AS "label"
  GROUP BY "label"."order_id", "label"."label"
) AS "label" ON "label"."key" = "order"."id"
GROUP BY "label"."group_col_0"
ORDER BY "group_col_0"
LIMIT 1000;

-- request: {"name":"revenue","group_by":["region.region"]}
-- status: success
-- notes: ["No unique index proves that each order has one region.region. If some have several they count once in each group, and the groups do not add up to the total."]
-- rows: [["Asia",1960],["Europe",1740],[null,360]]
-- categories: ["contact"]
SELECT "region"."group_col_0",
       coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
LEFT JOIN (
  SELECT "region"."country" AS "key",
         "region"."region" AS "group_col_0"
  FROM "public"."regions" AS "region"
  GROUP BY "region"."country", "region"."region"
) AS "region" ON "region"."key" = "customer"."country"
GROUP BY "region"."group_col_0"
ORDER BY "group_col_0"
LIMIT 1000;

-- request: {"name":"gifts"}
-- status: success
-- rows: [[5]]
-- values: {"$1":"gift"}
SELECT coalesce(count(*), 0) AS "gifts"
FROM "public"."orders" AS "order"
WHERE EXISTS (
  SELECT 1
  FROM "public"."labels" AS "label"
  WHERE "label"."order_id" = "order"."id"
    AND "label"."label" = $1
)
LIMIT 1000;

-- request: {"name":"customers","filters":[{"column":"order.id","op":"is_null"}]}
-- status: success
-- rows: [[1]]
SELECT coalesce(count(*), 0) AS "customers"
FROM "public"."customers" AS "customer"
WHERE "customer"."deleted_at" IS NULL
  AND NOT EXISTS (
  SELECT 1
  FROM "public"."orders" AS "order"
  WHERE "order"."customer_id" = "customer"."id"
    AND "order"."id" IS NOT NULL
)
LIMIT 1000;

-- request: {"name":"revenue","filters":[{"column":"label.label","op":"ne","value":"gift"}]}
-- status: success
-- rows: [[4010]]
-- values: {"$1":"gift"}
SELECT coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
LEFT JOIN (
  SELECT "label"."order_id" AS "key",
         bool_or((("label"."label" = $1) IS NOT TRUE) IS TRUE) AS "passes"
  FROM "public"."labels" AS "label"
  GROUP BY "label"."order_id"
) AS "label" ON "label"."key" = "order"."id"
WHERE coalesce("label"."passes", true)
LIMIT 1000;

-- request: {"name":"customers","group_by":["label.label"],"filters":[{"column":"order.total","op":"gt","value":10}]}
-- status: success
-- notes: ["One customer can count under several values of label.label, once in each. The groups overlap, and do not add up to the total: for that, ask without this group."]
-- rows: [["gift",4],["rush",3],[null,11]]
-- values: {"$1":"10"}
SELECT "order"."group_col_0",
       coalesce(count(*), 0) AS "customers"
FROM "public"."customers" AS "customer"
JOIN (
  SELECT "order"."customer_id" AS "key",
         "label"."label" AS "group_col_0"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."labels" AS "label" ON "label"."order_id" = "order"."id"
  WHERE "order"."total" > $1::bigint
  GROUP BY "order"."customer_id", "label"."label"
) AS "order" ON "order"."key" = "customer"."id"
WHERE "customer"."deleted_at" IS NULL
GROUP BY "order"."group_col_0"
ORDER BY "group_col_0"
LIMIT 1000;

-- request: {"metrics":["revenue","customers"],"group_by":["customer.country"]}
-- status: success
-- rows: [["FR",1740,6],["JP",1960,6],[null,360,0]]
-- categories: ["contact"]
WITH "revenue" AS (
  SELECT "customer"."country" AS "group_col_0",
         sum("order"."total") AS "revenue"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  GROUP BY "customer"."country"
),
"customers" AS (
  SELECT "customer_2"."country" AS "group_col_0",
         count(*) AS "customers"
  FROM "public"."customers" AS "customer_2"
  WHERE "customer_2"."deleted_at" IS NULL
  GROUP BY "customer_2"."country"
)
SELECT "parts"."group_col_0",
       coalesce(max("parts"."revenue"), 0) AS "revenue",
       coalesce(max("parts"."customers"), 0) AS "customers"
FROM (
  SELECT "revenue"."group_col_0",
         "revenue"."revenue",
         NULL AS "customers",
         true AS "matched"
  FROM "revenue"
  UNION ALL
  SELECT "customers"."group_col_0",
         NULL,
         "customers"."customers",
         true
  FROM "customers"
) AS "parts"
GROUP BY "parts"."group_col_0"
ORDER BY "group_col_0"
LIMIT 1000;

-- request: {"name":"dwell","group_by":["customer.country","click.page"]}
-- status: success
-- rows: [["FR","page 1",2.99986666666667],["JP","page 0",3.00003333333333]]
-- categories: ["contact"]
SELECT "customer"."country" AS "group_col_0",
       "click"."group_col_1",
       sum("click"."dwell_sum")::numeric / nullif(sum("click"."dwell_count"), 0) AS "dwell"
FROM (
  SELECT "click"."customer_id",
         "click"."page" AS "group_col_1",
         sum("click"."seconds") AS "dwell_sum",
         count("click"."seconds") AS "dwell_count"
  FROM "public"."clicks" AS "click"
  GROUP BY "click"."customer_id", "click"."page"
) AS "click"
LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "click"."customer_id" AND "customer"."deleted_at" IS NULL
GROUP BY "customer"."country", "click"."group_col_1"
ORDER BY "group_col_0", "group_col_1"
LIMIT 1000;
