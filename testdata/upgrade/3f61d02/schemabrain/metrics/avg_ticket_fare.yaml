# By its name and type, fare is a quantity. Each row weighs the same.
version: 1
name: avg_ticket_fare
description: "Average fare per ticket. It has no date of its own: to see it over time, choose a related row's as time_dimension."
origin: suggested
inference_method: name_match
entity: ticket
measure: {agg: avg, column: fare}
split_by: [ticket.currency]
