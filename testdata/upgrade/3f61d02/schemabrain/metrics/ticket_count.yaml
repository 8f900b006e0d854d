# Counts the rows of public.tickets.
version: 1
name: ticket_count
description: "Number of tickets, with no filter on status. It has no date of its own: to see it over time, choose a related row's as time_dimension."
origin: suggested
inference_method: fk_constraint
entity: ticket
measure: {agg: count, column: id}
