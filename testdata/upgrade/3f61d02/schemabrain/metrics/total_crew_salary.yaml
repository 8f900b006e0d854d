# By its name and type, salary adds up.
version: 1
name: total_crew_salary
description: "Sum of salary over crews. It has no date of its own: to see it over time, choose a related row's as time_dimension."
origin: suggested
inference_method: name_match
entity: crew
measure: {agg: sum, column: salary}
