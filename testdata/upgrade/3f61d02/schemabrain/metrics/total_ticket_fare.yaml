# By its name and type, fare adds up.
version: 1
name: total_ticket_fare
description: "Sum of fare over tickets, with no filter on status. It has no date of its own: to see it over time, choose a related row's as time_dimension."
origin: suggested
inference_method: name_match
entity: ticket
measure: {agg: sum, column: fare}
split_by: [ticket.currency]
