version: 1
name: invoice_count
description: Number of invoices of any status, by date of issue.
entity: invoice
measure: {agg: count, column: id}
time_dimension: invoice.issued_at
time_grains: [day, week, month, quarter, year]
