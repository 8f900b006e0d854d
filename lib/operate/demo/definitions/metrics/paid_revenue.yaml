version: 1
name: paid_revenue
description: Amount of the invoices that have been paid, in US cents, by date of issue.
entity: invoice
measure: {agg: sum, column: invoice_total_cents}
filters: [{column: invoice.status, op: eq, value: paid}]
time_dimension: invoice.issued_at
time_grains: [day, week, month, quarter, year]
