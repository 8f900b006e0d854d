version: 1
name: collection_rate
description: Share of the amount billed that has been paid, from 0 to 1.
formula: paid_revenue / total_revenue
