# From the foreign key vessels_home_port_id_fkey.
version: 1
name: home_port
description: The port that each vessel names in home_port_id.
origin: suggested
inference_method: fk_constraint
source_entity: vessel
target_entity: port
on:
  - {source: home_port_id, target: id}
cardinality: many_to_one
