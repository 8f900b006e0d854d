version: 1
name: subscription_item
description: A line of a subscription, as seats at a monthly price in US cents.
binding: {single_table: public.subscription_items}
identity: id
group: billing
