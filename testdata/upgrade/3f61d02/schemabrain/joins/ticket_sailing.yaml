# From the foreign key tickets_sailing_id_fkey.
version: 1
name: ticket_sailing
description: The sailing of each ticket.
origin: suggested
inference_method: fk_constraint
source_entity: ticket
target_entity: sailing
on:
  - {source: sailing_id, target: id}
cardinality: many_to_one
