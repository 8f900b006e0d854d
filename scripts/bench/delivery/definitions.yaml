{version: 1, name: depot, binding: {single_table: depots}, identity: id}
--- {version: 1, name: courier, binding: {single_table: couriers}, identity: id}
--- {version: 1, name: shop, binding: {single_table: shops}, identity: id}
--- {version: 1, name: customer, binding: {single_table: customers}, identity: id, time: joined_at}
--- {version: 1, name: pass, binding: {single_table: passes}, identity: id}
--- {version: 1, name: scan, binding: {single_table: scans}, identity: id, time: scanned_at}
--- {version: 1, name: prescription, binding: {single_table: prescriptions}, identity: id}
---
version: 1
name: order
binding: {single_table: orders}
identity: id
time: placed_at
columns:
  channel: {expr: "details ->> 'channel'"}
--- {version: 1, name: courier_depot, source_entity: courier, target_entity: depot, on: [{source: depot_id, target: id}]}
--- {version: 1, name: pass_customer, source_entity: pass, target_entity: customer, on: [{source: customer_id, target: id}]}
--- {version: 1, name: order_customer, source_entity: order, target_entity: customer, on: [{source: customer_id, target: id}]}
--- {version: 1, name: order_shop, source_entity: order, target_entity: shop, on: [{source: shop_id, target: id}]}
--- {version: 1, name: order_courier, source_entity: order, target_entity: courier, on: [{source: courier_id, target: id}]}
--- {version: 1, name: scan_order, source_entity: scan, target_entity: order, on: [{source: order_id, target: id}]}
--- {version: 1, name: prescription_customer, source_entity: prescription, target_entity: customer, on: [{source: customer_id, target: id}]}
--- {version: 1, name: revenue, entity: order, measure: {agg: sum, column: total_cents}, where: "status = 'delivered'"}
--- {version: 1, name: mrr, entity: pass, measure: {agg: sum, column: monthly_cents}, active: {from: started_on, to: ended_on}}
--- {version: 1, name: calendar, fiscal_year_start: april}
---
version: 1
lookup: [contact]
column_overrides:
  public.orders.details: {sensitivity: public}
breakdowns:
  courier: [depot.region]
roles:
  analyst: {members: ["group:data"]}
  shopkeeper: {members: ["claim:kind=shop"], entities: [shop, order, scan], rows: {shop.id: claim.shop}}
