# Its identity is a unique key of public.sailings.
version: 1
name: sailing
description: One row per sailing, with its port and vessel. Has is_trial.
origin: suggested
inference_method: fk_constraint
binding: {single_table: public.sailings}
identity: id
filters: [{column: is_trial, op: eq, value: false}]
