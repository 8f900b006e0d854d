version: 1
name: subscription_plan
description: The plan that a subscription is on.
source_entity: subscription
target_entity: plan
on: [{source: plan_id, target: id}]
cardinality: many_to_one
