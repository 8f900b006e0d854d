# Its identity is a unique key of public.vessels.
version: 1
name: vessel
description: One row per vessel, with its port. Has class and pennant.
origin: suggested
inference_method: fk_constraint
binding: {single_table: public.vessels}
identity: id
