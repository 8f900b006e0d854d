# Its identity is a unique key of public.fuel_levels.
version: 1
name: fuel_level
description: One row per fuel level, with its vessel.
origin: suggested
inference_method: fk_constraint
binding: {single_table: public.fuel_levels}
identity: [vessel_id, day]
