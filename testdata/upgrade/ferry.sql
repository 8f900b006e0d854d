-- A made-up ferry line.
CREATE TABLE ports (id int PRIMARY KEY, code text NOT NULL UNIQUE, coast text NOT NULL);
CREATE TABLE vessels (id int PRIMARY KEY, class text NOT NULL, home_port_id int REFERENCES ports, pennant text, api_token text);
CREATE TABLE crew (id int PRIMARY KEY, vessel_id int NOT NULL REFERENCES vessels, email text, password_hash text, salary int);
CREATE TABLE sailings (
    id int PRIMARY KEY, vessel_id int NOT NULL REFERENCES vessels, port_id int REFERENCES ports,
    departed_at timestamptz NOT NULL, is_trial boolean NOT NULL);
CREATE TABLE tickets (
    id int PRIMARY KEY, sailing_id int NOT NULL REFERENCES sailings, status text NOT NULL,
    currency text NOT NULL, fare numeric(8, 2) NOT NULL);
CREATE TABLE fuel_levels (vessel_id int REFERENCES vessels, day date, litres int NOT NULL, PRIMARY KEY (vessel_id, day));

INSERT INTO ports VALUES (1, 'NRH', 'north'), (2, 'STH', 'south');
INSERT INTO vessels VALUES (1, 'catamaran', 1, 'P1', 'blue'), (2, 'freighter', 2, 'P2', 'green');
INSERT INTO crew SELECT n, 1 + n / 6, 'crew' || n || '@example.com', 'x', 1000 * n FROM generate_series(1, 7) n;
INSERT INTO sailings VALUES
    (1, 1, 1, '2026-01-10 08:00Z', false), (2, 1, 2, '2026-02-10 08:00Z', false),
    (3, 2, NULL, '2026-02-20 08:00Z', false), (4, 2, 1, '2026-02-25 08:00Z', true);
INSERT INTO tickets VALUES
    (1, 1, 'paid', 'EUR', 10.50), (2, 1, 'paid', 'EUR', 20), (3, 1, 'refunded', 'EUR', 40),
    (4, 2, 'paid', 'EUR', 80), (5, 2, 'paid', 'NOK', 300), (6, 3, 'paid', 'NOK', 500), (7, 3, 'refunded', 'NOK', 700),
    (8, 3, 'paid', 'EUR', 160);
INSERT INTO fuel_levels VALUES
    (1, '2026-01-05', 900), (1, '2026-01-31', 400), (1, '2026-02-28', 700), (2, '2026-01-20', 5000), (2, '2026-02-14', 3000);
ANALYZE;
