version: 1
name: workspace
description: A customer organisation, with its region, plan tier and seats.
binding: {single_table: public.workspaces}
identity: id
group: identity
synonyms: [customer, account]
columns:
  cohort:
    expr: date_trunc('month', min(subscription.started_at))::date
    description: The month in which its first subscription began.
