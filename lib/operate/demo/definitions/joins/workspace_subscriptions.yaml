version: 1
name: workspace_subscriptions
description: The workspace that subscribes.
source_entity: subscription
target_entity: workspace
on: [{source: workspace_id, target: id}]
cardinality: many_to_one
