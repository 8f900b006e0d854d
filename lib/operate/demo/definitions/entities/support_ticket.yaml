version: 1
name: support_ticket
description: A customer's request for help. It is open, pending or closed.
binding: {single_table: public.support_tickets}
identity: id
group: activity
