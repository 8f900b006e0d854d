version: 1
name: mrr
description: >-
  Monthly recurring revenue of the subscriptions that are running at the end of a
  period, or now. Trials are included.
entity: subscription
measure: {agg: sum, column: mrr_cents}
active: {from: started_at, to: canceled_at}
synonyms: [recurring revenue]
