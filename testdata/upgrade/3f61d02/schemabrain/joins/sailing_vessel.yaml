# From the foreign key sailings_vessel_id_fkey.
version: 1
name: sailing_vessel
description: The vessel of each sailing.
origin: suggested
inference_method: fk_constraint
source_entity: sailing
target_entity: vessel
on:
  - {source: vessel_id, target: id}
cardinality: many_to_one
