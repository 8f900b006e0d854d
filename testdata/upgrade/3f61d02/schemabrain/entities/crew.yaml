# Its identity is a unique key of public.crew.
version: 1
name: crew
description: One row per crew, with its vessel. To rank them, group by id.
origin: suggested
inference_method: fk_constraint
binding: {single_table: public.crew}
identity: id
