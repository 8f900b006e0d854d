version: 1
name: workspace_support_tickets
description: The workspace that asked for help.
source_entity: support_ticket
target_entity: workspace
on: [{source: workspace_id, target: id}]
cardinality: many_to_one
