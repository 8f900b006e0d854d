{version: 1, name: region, binding: {single_table: region}, identity: r_regionkey}
---
{version: 1, name: nation, binding: {single_table: nation}, identity: n_nationkey}
---
{version: 1, name: supplier, binding: {single_table: supplier}, identity: s_suppkey}
---
{version: 1, name: customer, binding: {single_table: customer}, identity: c_custkey}
---
{version: 1, name: part, binding: {single_table: part}, identity: p_partkey}
---
{version: 1, name: offer, binding: {single_table: partsupp}, identity: [ps_partkey, ps_suppkey]}
---
{version: 1, name: order, binding: {single_table: orders}, identity: o_orderkey}
---
{version: 1, name: line, binding: {single_table: lineitem}, identity: [l_orderkey, l_linenumber]}
---
{version: 1, name: nation_region, source_entity: nation, target_entity: region, on: [{source: n_regionkey, target: r_regionkey}]}
---
{version: 1, name: supplier_nation, source_entity: supplier, target_entity: nation, on: [{source: s_nationkey, target: n_nationkey}]}
---
{version: 1, name: customer_nation, source_entity: customer, target_entity: nation, on: [{source: c_nationkey, target: n_nationkey}]}
---
{version: 1, name: offer_part, source_entity: offer, target_entity: part, on: [{source: ps_partkey, target: p_partkey}]}
---
{version: 1, name: offer_supplier, source_entity: offer, target_entity: supplier, on: [{source: ps_suppkey, target: s_suppkey}]}
---
{version: 1, name: order_customer, source_entity: order, target_entity: customer, on: [{source: o_custkey, target: c_custkey}]}
---
{version: 1, name: line_order, source_entity: line, target_entity: order, on: [{source: l_orderkey, target: o_orderkey}]}
---
{version: 1, name: line_part, source_entity: line, target_entity: part, on: [{source: l_partkey, target: p_partkey}]}
---
{version: 1, name: line_supplier, source_entity: line, target_entity: supplier, on: [{source: l_suppkey, target: s_suppkey}]}
---
{version: 1, name: line_offer, source_entity: line, target_entity: offer, on: [{source: l_partkey, target: ps_partkey}, {source: l_suppkey, target: ps_suppkey}]}
