version: 1
name: workspace
description: A customer organisation, with its region, plan tier and seats.
binding: {single_table: public.workspaces}
identity: id
group: identity
