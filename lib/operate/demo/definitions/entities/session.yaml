version: 1
name: session
description: One login by a user.
binding: {single_table: public.sessions}
identity: id
group: activity
