version: 1
name: user_count
description: Number of users, in any role.
entity: user
measure: {agg: count, column: id}
