version: 1
name: customer
description: Someone with an account, test and closed accounts aside.
binding: {single_table: public.customers}
identity: id
group: identity
filters:
  - {column: deleted_at, op: is_null}
  - {column: is_test, op: eq, value: false}
---
version: 1
name: order
binding:
  single_table: orders
identity: id
---
version: 1
name: order_customer
source_entity: order
target_entity: customer
on:
  - source: customer_id
    target: id
cardinality: many_to_one
---
version: 1
name: revenue
description: Paid orders, in € with tax.
entity: order
measure: {agg: sum, column: total}
filters:
  - {column: order.status, op: in, values: [paid, expédié]}
time_dimension: order.placed_at
time_grains: [day, week, month]
---
version: 1
name: orders
entity: order
measure: {agg: count, column: id}
---
version: 1
name: average_order
formula: revenue / orders
---
version: 1
block: [health]
column_overrides:
  public.orders.note: {sensitivity: public}
