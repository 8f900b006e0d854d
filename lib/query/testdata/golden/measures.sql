-- request: {"name":"revenue"}
-- status: success
-- rows: [[4060]]
SELECT coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
LIMIT 1000;

-- request: {"metrics":["revenue","paid","buyers","latest"]}
-- status: success
-- rows: [[4060,2710,11,"2026-03-26T12:00:00Z"]]
-- values: {"$1":"paid"}
SELECT coalesce(sum("order"."total"), 0) AS "revenue",
       coalesce(sum("order"."total") FILTER (WHERE "order"."state" = $1), 0) AS "paid",
       coalesce(count(DISTINCT "order"."customer_id"), 0) AS "buyers",
       max("order"."placed_at") AS "latest"
FROM "public"."orders" AS "order"
LIMIT 1000;

-- request: {"metrics":["density","typical"]}
-- status: success
-- rows: [[3996,145]]
SELECT avg((("order"."total"::bigint * 100)::numeric - "order"."fee"::numeric)::float8 / nullif("order"."weight"::float8, 0)) AS "density",
       (percentile_cont(0.5) WITHIN GROUP (ORDER BY "order"."total"))::numeric AS "typical"
FROM "public"."orders" AS "order"
LIMIT 1000;

-- request: {"name":"paid_share"}
-- status: success
-- rows: [[0.667487684729064]]
-- values: {"$1":"paid"}
SELECT coalesce(sum("order"."total") FILTER (WHERE "order"."state" = $1), 0)::numeric / nullif(coalesce(sum("order"."total"), 0), 0) AS "paid_share"
FROM "public"."orders" AS "order"
LIMIT 1000;

-- request: {"name":"local_revenue"}
-- status: success
-- notes: ["local_revenue does not add up across values of customer.country, so it is grouped by that too. Do not add those rows together."]
-- rows: [["FR",1740],["JP",1960],[null,360]]
-- categories: ["contact"]
SELECT "customer"."country" AS "group_col_0",
       coalesce(sum("order"."total"), 0) AS "local_revenue"
FROM "public"."orders" AS "order"
LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
GROUP BY "customer"."country"
ORDER BY "group_col_0"
LIMIT 1000;

-- request: {"formulas":[{"name":"gap","formula":"paid / 3 - revenue / 7"}]}
-- status: success
-- rows: [[323.333333333333]]
-- values: {"$1":"paid","$2":"3","$3":"7"}
SELECT (coalesce(sum("order"."total") FILTER (WHERE "order"."state" = $1), 0)::numeric + 0e-40) / nullif($2::bigint, 0) - (coalesce(sum("order"."total"), 0)::numeric + 0e-40) / nullif($3::bigint, 0) AS "formula_1"
FROM "public"."orders" AS "order"
LIMIT 1000;

-- request: {"name":"revenue","group_by":["order.state"],"filters":[{"column":"buyers","op":"gt","value":1}],"order_by":[{"column":"paid","direction":"desc"}],"limit":1,"offset":1}
-- status: success
-- rows: [["open",1350]]
-- values: {"$1":"1","$2":"paid"}
SELECT "order"."state" AS "group_col_0",
       coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
GROUP BY "order"."state"
HAVING coalesce(count(DISTINCT "order"."customer_id"), 0) > $1::bigint
ORDER BY coalesce(sum("order"."total") FILTER (WHERE "order"."state" = $2), 0) DESC NULLS LAST, "group_col_0"
LIMIT 1 OFFSET 1;
