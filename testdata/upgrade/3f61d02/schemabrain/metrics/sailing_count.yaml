# Counts the rows of public.sailings.
version: 1
name: sailing_count
description: Number of sailings.
origin: suggested
inference_method: fk_constraint
entity: sailing
measure: {agg: count, column: id}
time_dimension: sailing.departed_at
