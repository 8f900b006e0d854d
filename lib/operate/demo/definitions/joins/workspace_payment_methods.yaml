version: 1
name: workspace_payment_methods
description: >-
  The workspace that keeps a card on file. No row says which card paid an
  invoice.
source_entity: payment_method
target_entity: workspace
on: [{source: workspace_id, target: id}]
cardinality: many_to_one
