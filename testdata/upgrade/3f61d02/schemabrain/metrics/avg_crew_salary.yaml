# By its name and type, salary is a quantity. Each row weighs the same.
version: 1
name: avg_crew_salary
description: "Average salary per crew. It has no date of its own: to see it over time, choose a related row's as time_dimension."
origin: suggested
inference_method: name_match
entity: crew
measure: {agg: avg, column: salary}
