# Its identity is a unique key of public.tickets.
version: 1
name: ticket
description: One row per ticket, with its sailing. Has status and currency.
origin: suggested
inference_method: fk_constraint
binding: {single_table: public.tickets}
identity: id
