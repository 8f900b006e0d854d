version: 1
name: invoice
description: >-
  A bill sent to a workspace, in US cents. It is paid, open, void or
  uncollectible.
binding: {single_table: public.invoices}
identity: id
group: billing
time: issued_at
columns:
  invoice_total_cents: {unit: cents}
  days_to_pay:
    expr: (paid_at - issued_at) / interval '1 day'
    description: Days from issue to payment. NULL until it is paid.
    unit: days
