version: 1
name: usage_event
description: A batch of metered operations by a workspace, such as API calls or exports.
binding: {single_table: public.usage_events}
identity: id
group: activity
