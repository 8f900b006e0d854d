version: 1
name: workspace_api_keys
description: The workspace that owns a key.
source_entity: api_key
target_entity: workspace
on: [{source: workspace_id, target: id}]
cardinality: many_to_one
