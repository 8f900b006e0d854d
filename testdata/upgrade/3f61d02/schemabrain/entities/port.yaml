# Its identity is a unique key of public.ports.
version: 1
name: port
description: One row per port. Has coast.
origin: suggested
inference_method: fk_constraint
binding: {single_table: public.ports}
identity: id
