select d::date as day from generate_series(timestamp '2023-12-01', '2024-06-30', '1 day') d
