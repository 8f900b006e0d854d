{version: 1, name: sale, binding: {single_table: sales}, identity: id}
---
{version: 1, name: refund, binding: {single_table: refunds}, identity: id}
---
{version: 1, name: store, binding: {single_table: stores}, identity: id}
---
{version: 1, name: product, binding: {single_table: products}, identity: id}
---
{version: 1, name: label, binding: {single_table: product_labels}, identity: id}
---
{version: 1, name: sale_store, source_entity: sale, target_entity: store, on: [{source: store_id, target: id}]}
---
{version: 1, name: refund_store, source_entity: refund, target_entity: store, on: [{source: store_id, target: id}]}
---
{version: 1, name: sale_product, source_entity: sale, target_entity: product, on: [{source: product_id, target: id}]}
---
{version: 1, name: label_product, source_entity: label, target_entity: product, on: [{source: product_id, target: id}]}
---
{version: 1, name: revenue, entity: sale, measure: {agg: sum, column: cents}, time_dimension: sale.sold_at}
---
{version: 1, name: refunded, entity: refund, measure: {agg: sum, column: cents}, time_dimension: refund.refunded_at}
---
{version: 1, name: baskets, entity: sale, measure: {agg: count_distinct, column: basket_id}, time_dimension: sale.sold_at}
---
{version: 1, name: store_count, entity: store, measure: {agg: count, column: id}}
