# From the foreign key fuel_levels_vessel_id_fkey.
version: 1
name: fuel_level_vessel
description: The vessel of each fuel level.
origin: suggested
inference_method: fk_constraint
source_entity: fuel_level
target_entity: vessel
on:
  - {source: vessel_id, target: id}
cardinality: many_to_one
