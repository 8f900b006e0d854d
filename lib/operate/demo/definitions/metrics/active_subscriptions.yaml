version: 1
name: active_subscriptions
description: >-
  Number of subscriptions whose status is now active, free plans included. Over
  time it counts them by when they started.
entity: subscription
measure: {agg: count, column: id}
filters: [{column: subscription.status, op: eq, value: active}]
time_dimension: subscription.started_at
time_grains: [day, week, month, quarter, year]
