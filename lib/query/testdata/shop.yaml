{version: 1, name: customer, binding: {single_table: customers}, identity: id, filters: [{column: deleted_at, op: is_null}]}
--- {version: 1, name: order, binding: {single_table: orders}, identity: id}
--- {version: 1, name: label, binding: {single_table: labels}, identity: id}
--- {version: 1, name: stock, binding: {single_table: stock}, identity: [sku, day]}
--- {version: 1, name: click, binding: {single_table: clicks}, identity: id}
--- {version: 1, name: region, binding: {single_table: regions}, identity: country}
--- {version: 1, name: buyer, source_entity: order, target_entity: customer, on: [{source: customer_id, target: id}]}
--- {version: 1, name: referrer, source_entity: customer, target_entity: customer, on: [{source: referrer_id, target: id}]}
--- {version: 1, name: labelled, source_entity: label, target_entity: order, on: [{source: order_id, target: id}]}
--- {version: 1, name: clicker, source_entity: click, target_entity: customer, on: [{source: customer_id, target: id}]}
--- {version: 1, name: home, source_entity: customer, target_entity: region, on: [{source: country, target: country}], cardinality: many_to_one}
--- {version: 1, name: revenue, entity: order, measure: {agg: sum, column: total}, time_dimension: order.placed_at}
--- {version: 1, name: paid, entity: order, measure: {agg: sum, column: total}, filters: [{column: state, op: eq, value: paid}], time_dimension: order.placed_at}
--- {version: 1, name: gifts, entity: order, measure: {agg: count, column: id}, filters: [{column: label.label, op: eq, value: gift}]}
--- {version: 1, name: local_revenue, entity: order, measure: {agg: sum, column: total}, split_by: [customer.country]}
--- {version: 1, name: buyers, entity: order, measure: {agg: count_distinct, column: customer_id}, time_dimension: order.placed_at}
--- {version: 1, name: typical, entity: order, measure: {agg: median, column: total}, time_dimension: order.placed_at}
--- {version: 1, name: density, entity: order, measure: {agg: avg, expression: (total * 100 - fee) / weight}}
--- {version: 1, name: latest, entity: order, measure: {agg: max, column: placed_at}}
--- {version: 1, name: customers, entity: customer, measure: {agg: count, column: id}}
--- {version: 1, name: in_stock, entity: stock, measure: {agg: sum, column: units}, snapshot: {take: last, per: [sku]}, time_dimension: stock.day}
--- {version: 1, name: dwell, entity: click, measure: {agg: avg, column: seconds}}
--- {version: 1, name: paid_share, formula: paid / revenue}
---
version: 1
breakdowns:
  order: [customer.gender, "date_trunc('quarter', placed_at)"]
