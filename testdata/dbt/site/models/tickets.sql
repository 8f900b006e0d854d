select n as id, n % 4 + 1 as desk_id, n * 7 % 50 as minutes, n * 3 % 10 as waited from generate_series(1, 30) n
