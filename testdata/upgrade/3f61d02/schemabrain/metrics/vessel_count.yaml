# Counts the rows of public.vessels.
version: 1
name: vessel_count
description: "Number of vessels. It has no date of its own: to see it over time, choose a related row's as time_dimension."
origin: suggested
inference_method: fk_constraint
entity: vessel
measure: {agg: count, column: id}
