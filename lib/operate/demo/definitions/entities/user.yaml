version: 1
name: user
description: A person who can sign in to one workspace.
binding: {single_table: public.users}
identity: id
group: identity
