# From the foreign key sailings_port_id_fkey.
version: 1
name: sailing_port
description: The port of each sailing.
origin: suggested
inference_method: fk_constraint
source_entity: sailing
target_entity: port
on:
  - {source: port_id, target: id}
cardinality: many_to_one
