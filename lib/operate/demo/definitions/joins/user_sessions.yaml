version: 1
name: user_sessions
description: The user who signed in.
source_entity: session
target_entity: user
on: [{source: user_id, target: id}]
cardinality: many_to_one
