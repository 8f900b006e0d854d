version: 1
name: total_revenue_real
description: >-
  Contracted value of subscription lines, as seats times seat price, in US cents
  a month. It includes trials and canceled subscriptions unless you filter on
  subscription.status.
entity: subscription_item
measure: {agg: sum, expression: unit_price_cents * seats}
