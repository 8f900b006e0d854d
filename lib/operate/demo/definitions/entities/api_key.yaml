version: 1
name: api_key
description: A key with which a workspace's programs call the API, live or revoked.
binding: {single_table: public.api_keys}
identity: id
group: identity
