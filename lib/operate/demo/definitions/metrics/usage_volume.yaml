version: 1
name: usage_volume
description: >-
  Number of metered operations, by when they took place. Group by
  usage_event.event_type to tell API calls from reports, exports and webhooks.
entity: usage_event
measure: {agg: sum, column: quantity}
time_dimension: usage_event.occurred_at
time_grains: [day, week, month, quarter, year]
