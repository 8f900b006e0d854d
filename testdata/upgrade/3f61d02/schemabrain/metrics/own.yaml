version: 1
name: takings
description: Fares of paid tickets.
entity: ticket
measure: {agg: sum, column: fare}
filters: [{column: ticket.status, op: eq, value: paid}]
time_dimension: sailing.departed_at
split_by: [ticket.currency]
---
version: 1
name: tickets_sold
entity: ticket
measure: {agg: count, column: id}
---
version: 1
name: tickets_refunded
entity: ticket
measure: {agg: count, column: id}
filters: [{column: status, op: in, value: [refunded]}]
---
version: 1
name: refund_share
formula: tickets_refunded / tickets_sold
---
version: 1
name: fuel_on_board
entity: fuel_level
measure: {agg: sum, column: litres}
snapshot: {take: last, per: [vessel_id]}
time_dimension: fuel_level.day
---
version: 1
name: mean_salary
entity: crew
measure: {agg: avg, column: salary}
