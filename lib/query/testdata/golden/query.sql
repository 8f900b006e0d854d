-- request: {"select":["customer.country","sum(order.total) as sales","count(label.*) as labels"],"where":"order.state = 'paid'","explain":true}
-- status: success
-- rows: [["FR",1500,6],["JP",1210,3]]
-- values: {"$1":"paid"}
WITH "order_sum" AS (
  SELECT "customer"."country" AS "group_col_0",
         sum("order"."total") AS "order_sum"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  WHERE "order"."state" = $1
  GROUP BY "customer"."country"
),
"label_count" AS (
  SELECT "buyer"."country" AS "group_col_0",
         count(*) AS "label_count"
  FROM "public"."labels" AS "label"
  LEFT JOIN "public"."orders" AS "labelled" ON "labelled"."id" = "label"."order_id"
  LEFT JOIN "public"."customers" AS "buyer" ON "buyer"."id" = "labelled"."customer_id" AND "buyer"."deleted_at" IS NULL
  WHERE "labelled"."state" = $1
  GROUP BY "buyer"."country"
)
SELECT "parts"."group_col_0" AS "column_1",
       coalesce(max("parts"."order_sum"), 0) AS "column_2",
       coalesce(max("parts"."label_count"), 0) AS "column_3"
FROM (
  SELECT "order_sum"."group_col_0",
         "order_sum"."order_sum",
         NULL AS "label_count",
         true AS "matched"
  FROM "order_sum"
  UNION ALL
  SELECT "label_count"."group_col_0",
         NULL,
         "label_count"."label_count",
         true
  FROM "label_count"
) AS "parts"
GROUP BY "parts"."group_col_0"
ORDER BY "column_1"
LIMIT 100;

-- request: {"from":"customer","select":["id","count(order.*) filter (where order.total > 250) as large"],"order_by":["large desc"],"limit":3,"explain":true}
-- status: success
-- notes: ["count(order.*) also counts each order that has no customer. To leave those out, add where customer.id is not null."]
-- rows: [[2,1],[3,1],[4,1]]
-- values: {"$1":"250"}
WITH "order_count" AS (
  SELECT "customer"."id" AS "group_col_0",
         count(*) FILTER (WHERE "order"."total" > $1::bigint) AS "order_count"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  GROUP BY "customer"."id"
),
"customer_count" AS (
  SELECT "customer_2"."id" AS "group_col_0"
  FROM "public"."customers" AS "customer_2"
  WHERE "customer_2"."deleted_at" IS NULL
  GROUP BY "customer_2"."id"
)
SELECT "parts"."group_col_0" AS "column_1",
       coalesce(max("parts"."order_count"), 0) AS "column_2"
FROM (
  SELECT "order_count"."group_col_0",
         "order_count"."order_count",
         true AS "matched"
  FROM "order_count"
  UNION ALL
  SELECT "customer_count"."group_col_0",
         NULL,
         true
  FROM "customer_count"
) AS "parts"
GROUP BY "parts"."group_col_0"
ORDER BY "column_2" DESC NULLS LAST, "column_1"
LIMIT 3;

-- request: {"select":["order.id","customer.country"],"where":"placed_at >= date '2026-03-20'","order_by":["placed_at desc"],"explain":true}
-- status: success
-- rows: [[28,"FR"],[27,"JP"],[26,"FR"]]
-- values: {"$1":"2026-03-20 00:00:00+00:00"}
SELECT "order"."id" AS "column_1",
       "customer"."country" AS "column_2"
FROM "public"."orders" AS "order"
LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
WHERE "order"."placed_at" >= $1::timestamptz
ORDER BY "order"."placed_at" DESC NULLS LAST, "column_1"
LIMIT 100;

-- request: {"from":"customer","select":["count(*)"],"where":"exists(order) and not exists(label where label = 'gift')","explain":true}
-- status: success
-- rows: [[6]]
-- values: {"$1":"gift"}
SELECT coalesce(count(*), 0) AS "column_1"
FROM "public"."customers" AS "customer"
WHERE "customer"."deleted_at" IS NULL
  AND EXISTS (
  SELECT 1
  FROM "public"."orders" AS "order"
  WHERE "order"."customer_id" = "customer"."id"
)
  AND NOT EXISTS (
  SELECT 1
  FROM "public"."labels" AS "label"
  JOIN "public"."orders" AS "labelled" ON "labelled"."id" = "label"."order_id"
  WHERE "labelled"."customer_id" = "customer"."id"
    AND "label"."label" = $1
)
LIMIT 100;

-- request: {"let":["customer.orders = count(order.*)"],"select":["customer.orders","count(customer.*)"],"explain":true}
-- status: success
-- rows: [[0,1],[2,7],[3,4]]
SELECT "customer"."group_col_0" AS "column_1",
       "customer"."customer_count" AS "column_2"
FROM (
  SELECT coalesce("order"."count", 0) AS "group_col_0",
         coalesce(count(*), 0) AS "customer_count",
         true::boolean AS "matched"
  FROM "public"."customers" AS "customer"
  LEFT JOIN (
    SELECT "order"."customer_id" AS "key",
           count(*) AS "count"
    FROM "public"."orders" AS "order"
    GROUP BY "order"."customer_id"
  ) AS "order" ON "order"."key" = "customer"."id"
  WHERE "customer"."deleted_at" IS NULL
  GROUP BY coalesce("order"."count", 0)
) AS "customer"
ORDER BY "column_1"
LIMIT 100;

-- request: {"select":["customer.country","order.state","revenue","rank() over (partition by customer.country order by revenue desc) as place"],"having":"place = 1","explain":true}
-- status: success
-- rows: [["FR","paid",1500,1],["JP","paid",1210,1],[null,"open",360,1]]
-- values: {"$1":"1"}
SELECT "order"."group_col_0" AS "column_1",
       "order"."group_col_1" AS "column_2",
       "order"."revenue" AS "column_3",
       "order"."rank" AS "column_4"
FROM (
  SELECT rank() OVER (PARTITION BY "customer"."country" ORDER BY coalesce(sum("order"."total"), 0) DESC NULLS LAST) AS "rank",
         "customer"."country" AS "group_col_0",
         "order"."state" AS "group_col_1",
         coalesce(sum("order"."total"), 0) AS "revenue",
         true::boolean AS "matched"
  FROM "public"."orders" AS "order"
  LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
  GROUP BY "customer"."country", "order"."state"
) AS "order"
WHERE "order"."rank" = $1::bigint
ORDER BY "column_1", "column_2"
LIMIT 100;

-- request: {"select":["revenue"],"time_grain":"week","then":[{"select":["avg(revenue)"]}],"explain":true}
-- status: success
-- notes: ["A period with no rows is skipped, not taken as 0. To count it, set fill."]
-- rows: [[312.307692307692]]
SELECT avg("order"."column_2") AS "column_1"
FROM (
  SELECT coalesce(sum("order"."total"), 0) AS "column_2"
  FROM "public"."orders" AS "order"
  GROUP BY date_bin(interval '7 days', "order"."placed_at" AT TIME ZONE interval '0', timestamp '0001-01-01')
) AS "order"
LIMIT 100;
