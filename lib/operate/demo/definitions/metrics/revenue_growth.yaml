version: 1
name: revenue_growth
description: >-
  Change in the amount billed since the period before, as a fraction (0.1 is 10%
  more). It needs a time_grain.
formula: (total_revenue - prior(total_revenue)) / prior(total_revenue)
