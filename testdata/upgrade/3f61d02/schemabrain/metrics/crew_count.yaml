# Counts the rows of public.crew.
version: 1
name: crew_count
description: "Number of crews. It has no date of its own: to see it over time, choose a related row's as time_dimension."
origin: suggested
inference_method: fk_constraint
entity: crew
measure: {agg: count, column: id}
