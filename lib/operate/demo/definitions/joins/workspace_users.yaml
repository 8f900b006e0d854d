version: 1
name: workspace_users
description: The workspace that a user is a member of.
source_entity: user
target_entity: workspace
on: [{source: workspace_id, target: id}]
cardinality: many_to_one
