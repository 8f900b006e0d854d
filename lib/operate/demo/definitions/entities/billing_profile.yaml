version: 1
name: billing_profile
description: The company and country that a workspace's invoices are made out to.
binding: {single_table: public.billing_profiles}
identity: id
group: billing
