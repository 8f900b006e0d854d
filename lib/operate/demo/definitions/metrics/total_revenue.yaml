version: 1
name: total_revenue
description: >-
  Amount billed, in US cents, by date of issue. It sums all invoices, even open,
  void and uncollectible ones. For money received use paid_revenue.
entity: invoice
measure: {agg: sum, column: invoice_total_cents}
time_dimension: invoice.issued_at
time_grains: [day, week, month, quarter, year]
