version: 1
name: invoice_subscription
description: The subscription that an invoice bills. A one-off charge has none.
source_entity: invoice
target_entity: subscription
on: [{source: subscription_id, target: id}]
cardinality: many_to_one
