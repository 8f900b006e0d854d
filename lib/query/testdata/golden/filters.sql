-- request: {"name":"revenue","filters":[{"column":"order.state","op":"in","values":["paid","new"]},{"column":"order.total","op":"ne","value":20}]}
-- status: success
-- notes: ["A filter value matches no row. data.near_values lists real values like it; values are case-sensitive."]
-- rows: [[2690]]
-- values: {"$1":"paid","$2":"new","$3":"20"}
SELECT coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
WHERE "order"."state"::text IN ($1, $2)
  AND ("order"."total" = $3::bigint) IS NOT TRUE
LIMIT 1000;

-- request: {"name":"revenue","filters":[{"column":"order.placed_at","op":"eq","value":"2026-01-04"}],"time_zone":"Asia/Tokyo"}
-- status: success
-- rows: [[10]]
-- values: {"$1":"2026-01-04 00:00:00+09:00","$2":"2026-01-05 00:00:00+09:00"}
SELECT coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
WHERE "order"."placed_at" >= $1::timestamptz AND "order"."placed_at" < $2::timestamptz
LIMIT 1000;

-- request: {"name":"revenue","filters":[{"column":"customer.country","op":"starts_with","value":"F"},{"column":"order.fee","op":"lte","value":9.5}]}
-- status: success
-- rows: [[200]]
-- categories: ["contact"]
-- values: {"$1":"F%","$2":"9.5"}
SELECT coalesce(sum("order"."total"), 0) AS "revenue"
FROM "public"."orders" AS "order"
LEFT JOIN "public"."customers" AS "customer" ON "customer"."id" = "order"."customer_id" AND "customer"."deleted_at" IS NULL
WHERE "customer"."country" LIKE $1
  AND "order"."fee"::numeric <= $2::numeric
LIMIT 1000;

-- request: {"name":"revenue","filters":[{"column":"customer.email","op":"eq","value":"1@example.com"}]}
-- status: refused
-- error: customer.email cannot be filtered with eq. It is pii (contact), and may be used for: join, count, null test. Only the operator can change that, with `public.customers.email: {sensitivity: public}` under column_overrides in pii_policy.yaml, or `lookup: [contact]` for eq alone on all such columns. The user may see this answer: give them the link in recovery.view.
