version: 1
name: payment_method
description: A card on file. A workspace may have several, or none.
binding: {single_table: public.payment_methods}
identity: id
group: billing
