# Counts the rows of public.fuel_levels.
version: 1
name: fuel_level_count
description: Number of fuel level rows (a thing counts again in each period).
origin: suggested
inference_method: fk_constraint
entity: fuel_level
measure: {agg: count, column: vessel_id}
time_dimension: fuel_level.day
