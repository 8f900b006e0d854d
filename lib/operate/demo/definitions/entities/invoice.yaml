version: 1
name: invoice
description: >-
  A bill sent to a workspace, in US cents. It is paid, open, void or
  uncollectible.
binding: {single_table: public.invoices}
identity: id
group: billing
