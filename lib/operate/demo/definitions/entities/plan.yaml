version: 1
name: plan
description: A plan on the price list. Prices are in US cents a month.
binding: {single_table: public.plans}
identity: id
group: billing
