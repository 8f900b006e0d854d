version: 1
name: subscription_items_subscription
description: The subscription that a line belongs to.
source_entity: subscription_item
target_entity: subscription
on: [{source: subscription_id, target: id}]
cardinality: many_to_one
