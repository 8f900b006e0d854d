version: 1
name: workspace_usage_events
description: The workspace whose use was metered.
source_entity: usage_event
target_entity: workspace
on: [{source: workspace_id, target: id}]
cardinality: many_to_one
