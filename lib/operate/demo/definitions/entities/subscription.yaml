version: 1
name: subscription
description: A workspace's time on one plan. An upgrade cancels one and starts another.
binding: {single_table: public.subscriptions}
identity: id
group: billing
columns:
  mrr_cents: {unit: cents}
