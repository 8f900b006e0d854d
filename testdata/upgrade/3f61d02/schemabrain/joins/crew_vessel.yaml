# From the foreign key crew_vessel_id_fkey.
version: 1
name: crew_vessel
description: The vessel of each crew.
origin: suggested
inference_method: fk_constraint
source_entity: crew
target_entity: vessel
on:
  - {source: vessel_id, target: id}
cardinality: many_to_one
