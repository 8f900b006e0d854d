version: 1
name: customer
binding: {single_table: public.customers}
identity: id
columns:
  label: {expr: "coalesce(tier, 'none')"}
  paid_orders: {expr: count(order.*) filter (where order.status = 'paid')}
  spend: {expr: revenue}
  has_large: {expr: exists(order where order.size = 'large')}
  cohort: {expr: "date_trunc('month', min(order.placed_at))::date"}
  place: {expr: rank() over (order by spend desc)}
---
version: 1
name: order
binding: {single_table: public.orders}
identity: id
where: deleted_at is null and customer.is_test is not true
time: placed_at
columns:
  total: {unit: cents}
  size:
    expr: >
      case when total < 5000 then 'small'
      else 'large' end
  channel: {expr: attributes ->> 'channel'}
  tier: {expr: customer.label}
  items: {expr: sum(line.quantity)}
  number: {expr: row_number() over (partition by customer_id order by placed_at)}
  due_on: {expr: placed_at::date + 30}
---
version: 1
name: line
binding: {single_table: public.lines}
identity: id
columns:
  amount: {expr: quantity * price, unit: cents}
---
{version: 1, name: buyer, source_entity: order, target_entity: customer, on: {source: customer_id, target: id}}
---
{version: 1, name: line_order, source_entity: line, target_entity: order, on: {source: order_id, target: id}}
---
version: 1
name: revenue
entity: order
measure: {agg: sum, column: total}
where: status = 'paid'
---
{version: 1, name: sales, entity: line, measure: {agg: sum, column: amount}}
---
version: 1
block: []
column_overrides:
  public.orders.attributes: {sensitivity: public}
