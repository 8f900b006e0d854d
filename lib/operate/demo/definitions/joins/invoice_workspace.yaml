version: 1
name: invoice_workspace
description: The workspace that an invoice was sent to.
source_entity: invoice
target_entity: workspace
on: [{source: workspace_id, target: id}]
cardinality: many_to_one
