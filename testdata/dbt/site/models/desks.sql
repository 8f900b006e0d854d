select n as id, n * 2 as seats from generate_series(1, 4) n
