version: 1
name: workspace_billing_profile
description: The workspace that a profile is for. Free workspaces have no profile.
source_entity: billing_profile
target_entity: workspace
on: [{source: workspace_id, target: id}]
cardinality: one_to_one
