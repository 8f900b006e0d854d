CREATE SCHEMA analytics;
CREATE SCHEMA analytics_finance;
CREATE SCHEMA raw;
CREATE TABLE raw.customers (
    id integer,
    email text,
    segment text,
    region_code text,
    joined_on date
);
CREATE VIEW analytics.customers AS
 SELECT customers.id,
    customers.email,
    customers.segment,
    customers.region_code,
    customers.joined_on
   FROM raw.customers;
CREATE VIEW analytics.days AS
 SELECT (d.d)::date AS day
   FROM generate_series('2023-12-01 00:00:00'::timestamp without time zone, '2024-06-30 00:00:00'::timestamp without time zone, '1 day'::interval) d(d);
CREATE TABLE analytics.order_states (
    customer_id integer,
    status text
);
CREATE TABLE analytics.outlets_v1 (
    id integer NOT NULL
);
CREATE TABLE analytics.outlets_v2 (
    id integer NOT NULL,
    "Format" text
);
CREATE TABLE analytics.refunds (
    id integer,
    order_id integer,
    amount numeric(10,2),
    cause text,
    refunded_on date
);
CREATE TABLE analytics.regions (
    code text,
    climate text
);
CREATE TABLE analytics_finance.fct_orders (
    id integer,
    customer_id integer,
    store_id integer,
    status text,
    total numeric(10,2),
    discount integer,
    items integer,
    is_gift boolean,
    placed_at timestamp without time zone
);
CREATE VIEW analytics.shipments AS
 SELECT fct_orders.id,
    fct_orders.id AS order_id
   FROM analytics_finance.fct_orders;
CREATE TABLE analytics.spare_codes (
    code text
);
CREATE TABLE analytics.stock_levels (
    store_id integer,
    day date,
    units integer
);
CREATE TABLE raw.orders (
    id integer,
    customer_id integer,
    store_id integer,
    status text,
    total numeric(10,2),
    discount integer,
    items integer,
    is_gift boolean,
    placed_at timestamp without time zone
);
CREATE TABLE raw.refunds (
    id integer,
    order_id integer,
    amount numeric(10,2),
    cause text,
    refunded_on date
);
CREATE TABLE raw.stock (
    store_id integer,
    day date,
    units integer
);
CREATE TABLE raw.stores (
    id integer,
    format text
);
INSERT INTO analytics.order_states VALUES
	(8, 'paid'),
	(5, 'open'),
	(2, 'void'),
	(9, NULL),
	(6, 'paid'),
	(3, 'paid'),
	(10, 'open'),
	(7, 'void'),
	(4, NULL),
	(1, 'paid'),
	(8, 'paid'),
	(5, 'open'),
	(2, 'void'),
	(9, NULL),
	(6, 'paid'),
	(3, 'paid'),
	(10, 'open'),
	(7, 'void'),
	(4, NULL),
	(1, 'paid'),
	(8, 'paid'),
	(5, 'open'),
	(2, 'void'),
	(9, NULL),
	(6, 'paid'),
	(3, 'paid'),
	(10, 'open'),
	(7, 'void'),
	(4, NULL),
	(1, 'paid'),
	(8, 'paid'),
	(5, 'open'),
	(2, 'void'),
	(9, NULL),
	(6, 'paid'),
	(3, 'paid'),
	(10, 'open'),
	(7, 'void'),
	(4, NULL),
	(1, 'paid'),
	(8, 'paid'),
	(5, 'open'),
	(2, 'void'),
	(9, NULL),
	(6, 'paid'),
	(3, 'paid'),
	(10, 'open'),
	(7, 'void'),
	(4, NULL),
	(1, 'paid'),
	(8, 'paid'),
	(5, 'open'),
	(2, 'void'),
	(9, NULL),
	(6, 'paid'),
	(3, 'paid'),
	(10, 'open'),
	(7, 'void'),
	(4, NULL),
	(1, 'paid'),
	(8, 'paid'),
	(5, 'open'),
	(2, 'void'),
	(9, NULL),
	(6, 'paid'),
	(3, 'paid'),
	(10, 'open'),
	(7, 'void'),
	(4, NULL),
	(1, 'paid');
INSERT INTO analytics.outlets_v1 VALUES
	(1),
	(2),
	(3);
INSERT INTO analytics.outlets_v2 VALUES
	(1, 'mall'),
	(2, 'street'),
	(3, 'airport');
INSERT INTO analytics.refunds VALUES
	(1, 6, 3.50, 'broken', '2024-01-13'),
	(2, 12, 7.00, NULL, '2024-01-21'),
	(3, 18, 10.50, 'late', '2024-01-29'),
	(4, 24, 14.00, 'broken', '2024-02-06'),
	(5, 30, 17.50, NULL, '2024-02-14'),
	(6, 36, 21.00, 'late', '2024-02-22'),
	(7, 42, 24.50, 'broken', '2024-03-01'),
	(8, 48, 28.00, NULL, '2024-03-09'),
	(9, 54, 31.50, 'late', '2024-03-17'),
	(10, 60, 35.00, 'broken', '2024-03-25');
INSERT INTO analytics.regions VALUES
	('north', 'cold'),
	('south', 'warm');
INSERT INTO analytics.spare_codes VALUES
	('unused');
INSERT INTO analytics.stock_levels VALUES
	(1, '2024-01-02', 100),
	(1, '2024-01-11', 107),
	(1, '2024-01-20', 103),
	(1, '2024-01-29', 110),
	(1, '2024-02-07', 106),
	(1, '2024-02-16', 102),
	(1, '2024-02-25', 109),
	(1, '2024-03-05', 105),
	(1, '2024-03-14', 101),
	(1, '2024-03-23', 108),
	(2, '2024-01-03', 200),
	(2, '2024-01-12', 207),
	(2, '2024-01-21', 203),
	(2, '2024-01-30', 210),
	(2, '2024-02-08', 206),
	(2, '2024-02-17', 202),
	(2, '2024-02-26', 209),
	(2, '2024-03-06', 205),
	(3, '2024-01-04', 300),
	(3, '2024-01-13', 307),
	(3, '2024-01-22', 303),
	(3, '2024-01-31', 310),
	(3, '2024-02-09', 306),
	(3, '2024-02-18', 302);
INSERT INTO analytics_finance.fct_orders VALUES
	(1, 8, 2, 'paid', 37.25, 1, 2, true, '2024-01-03 08:00:00'),
	(2, 5, 3, 'open', 74.25, 2, 3, NULL, '2024-01-05 07:00:00'),
	(3, 2, 1, 'void', 111.25, 3, 4, false, '2024-01-07 06:00:00'),
	(4, 9, 2, NULL, 148.25, NULL, 5, true, '2024-01-09 05:00:00'),
	(5, 6, 3, 'paid', 185.25, 1, 6, NULL, '2024-01-11 04:00:00'),
	(6, 3, 1, 'paid', 22.25, 2, 1, false, '2024-01-13 03:00:00'),
	(7, 10, 2, 'open', 59.25, 3, 2, true, '2024-01-15 02:00:00'),
	(8, 7, 3, 'void', 96.25, NULL, 3, NULL, '2024-01-17 01:00:00'),
	(9, 4, 1, NULL, 133.25, 1, 4, false, '2024-01-19 00:00:00'),
	(10, 1, 2, 'paid', 170.25, 2, 5, true, '2024-01-20 23:00:00'),
	(11, 8, 3, 'paid', 7.25, 3, 6, NULL, '2024-01-22 22:00:00'),
	(12, 5, 1, 'open', 44.25, NULL, 1, false, '2024-01-24 21:00:00'),
	(13, 2, 2, 'void', 81.25, 1, 2, true, '2024-01-26 20:00:00'),
	(14, 9, 3, NULL, 118.25, 2, 3, NULL, '2024-01-28 19:00:00'),
	(15, 6, 1, 'paid', 155.25, 3, 4, false, '2024-01-30 18:00:00'),
	(16, 3, 2, 'paid', 192.25, NULL, 5, true, '2024-02-01 17:00:00'),
	(17, 10, 3, 'open', 29.25, 1, 6, NULL, '2024-02-03 16:00:00'),
	(18, 7, 1, 'void', 66.25, 2, 1, false, '2024-02-05 15:00:00'),
	(19, 4, 2, NULL, 103.25, 3, 2, true, '2024-02-07 14:00:00'),
	(20, 1, 3, 'paid', 140.25, NULL, 3, NULL, '2024-02-09 13:00:00'),
	(21, 8, 1, 'paid', 177.25, 1, 4, false, '2024-02-11 12:00:00'),
	(22, 5, 2, 'open', 14.25, 2, 5, true, '2024-02-13 11:00:00'),
	(23, 2, 3, 'void', 51.25, 3, 6, NULL, '2024-02-15 10:00:00'),
	(24, 9, 1, NULL, 88.25, NULL, 1, false, '2024-02-17 09:00:00'),
	(25, 6, 2, 'paid', 125.25, 1, 2, true, '2024-02-19 08:00:00'),
	(26, 3, 3, 'paid', 162.25, 2, 3, NULL, '2024-02-21 07:00:00'),
	(27, 10, 1, 'open', 199.25, 3, 4, false, '2024-02-23 06:00:00'),
	(28, 7, 2, 'void', 36.25, NULL, 5, true, '2024-02-25 05:00:00'),
	(29, 4, 3, NULL, 73.25, 1, 6, NULL, '2024-02-27 04:00:00'),
	(30, 1, 1, 'paid', 110.25, 2, 1, false, '2024-02-29 03:00:00'),
	(31, 8, 2, 'paid', 147.25, 3, 2, true, '2024-03-02 02:00:00'),
	(32, 5, 3, 'open', 184.25, NULL, 3, NULL, '2024-03-04 01:00:00'),
	(33, 2, 1, 'void', 21.25, 1, 4, false, '2024-03-06 00:00:00'),
	(34, 9, 2, NULL, 58.25, 2, 5, true, '2024-03-07 23:00:00'),
	(35, 6, 3, 'paid', 95.25, 3, 6, NULL, '2024-03-09 22:00:00'),
	(36, 3, 1, 'paid', 132.25, NULL, 1, false, '2024-03-11 21:00:00'),
	(37, 10, 2, 'open', 169.25, 1, 2, true, '2024-03-13 20:00:00'),
	(38, 7, 3, 'void', 6.25, 2, 3, NULL, '2024-03-15 19:00:00'),
	(39, 4, 1, NULL, 43.25, 3, 4, false, '2024-03-17 18:00:00'),
	(40, 1, 2, 'paid', 80.25, NULL, 5, true, '2024-03-19 17:00:00'),
	(41, 8, 3, 'paid', 117.25, 1, 6, NULL, '2024-03-21 16:00:00'),
	(42, 5, 1, 'open', 154.25, 2, 1, false, '2024-03-23 15:00:00'),
	(43, 2, 2, 'void', 191.25, 3, 2, true, '2024-03-25 14:00:00'),
	(44, 9, 3, NULL, 28.25, NULL, 3, NULL, '2024-03-27 13:00:00'),
	(45, 6, 1, 'paid', 65.25, 1, 4, false, '2024-03-29 12:00:00'),
	(46, 3, 2, 'paid', 102.25, 2, 5, true, '2024-03-31 11:00:00'),
	(47, 10, 3, 'open', 139.25, 3, 6, NULL, '2024-04-02 10:00:00'),
	(48, 7, 1, 'void', 176.25, NULL, 1, false, '2024-04-04 09:00:00'),
	(49, 4, 2, NULL, 13.25, 1, 2, true, '2024-04-06 08:00:00'),
	(50, 1, 3, 'paid', 50.25, 2, 3, NULL, '2024-04-08 07:00:00'),
	(51, 8, 1, 'paid', 87.25, 3, 4, false, '2024-04-10 06:00:00'),
	(52, 5, 2, 'open', 124.25, NULL, 5, true, '2024-04-12 05:00:00'),
	(53, 2, 3, 'void', 161.25, 1, 6, NULL, '2024-04-14 04:00:00'),
	(54, 9, 1, NULL, 198.25, 2, 1, false, '2024-04-16 03:00:00'),
	(55, 6, 2, 'paid', 35.25, 3, 2, true, '2024-04-18 02:00:00'),
	(56, 3, 3, 'paid', 72.25, NULL, 3, NULL, '2024-04-20 01:00:00'),
	(57, 10, 1, 'open', 109.25, 1, 4, false, '2024-04-22 00:00:00'),
	(58, 7, 2, 'void', 146.25, 2, 5, true, '2024-04-23 23:00:00'),
	(59, 4, 3, NULL, 183.25, 3, 6, NULL, '2024-04-25 22:00:00'),
	(60, 1, 1, 'paid', 20.25, NULL, 1, false, '2024-04-27 21:00:00'),
	(61, 8, 2, 'paid', 57.25, 1, 2, true, '2024-04-29 20:00:00'),
	(62, 5, 3, 'open', 94.25, 2, 3, NULL, '2024-05-01 19:00:00'),
	(63, 2, 1, 'void', 131.25, 3, 4, false, '2024-05-03 18:00:00'),
	(64, 9, 2, NULL, 168.25, NULL, 5, true, '2024-05-05 17:00:00'),
	(65, 6, 3, 'paid', 5.25, 1, 6, NULL, '2024-05-07 16:00:00'),
	(66, 3, 1, 'paid', 42.25, 2, 1, false, '2024-05-09 15:00:00'),
	(67, 10, 2, 'open', 79.25, 3, 2, true, '2024-05-11 14:00:00'),
	(68, 7, 3, 'void', 116.25, NULL, 3, NULL, '2024-05-13 13:00:00'),
	(69, 4, 1, NULL, 153.25, 1, 4, false, '2024-05-15 12:00:00'),
	(70, 1, 2, 'paid', 190.25, 2, 5, true, '2024-05-17 11:00:00');
INSERT INTO raw.customers VALUES
	(1, 'c1@example.com', 'trade', 'south', '2023-12-02'),
	(2, 'c2@example.com', NULL, 'north', '2023-12-03'),
	(3, 'c3@example.com', 'retail', 'south', '2023-12-04'),
	(4, 'c4@example.com', 'trade', 'north', '2023-12-05'),
	(5, 'c5@example.com', NULL, 'south', '2023-12-06'),
	(6, 'c6@example.com', 'retail', 'north', '2023-12-07'),
	(7, 'c7@example.com', 'trade', 'south', '2023-12-08'),
	(8, 'c8@example.com', NULL, 'north', '2023-12-09'),
	(9, 'c9@example.com', 'retail', 'south', '2023-12-10');
INSERT INTO raw.orders VALUES
	(1, 8, 2, 'paid', 37.25, 1, 2, true, '2024-01-03 08:00:00'),
	(2, 5, 3, 'open', 74.25, 2, 3, NULL, '2024-01-05 07:00:00'),
	(3, 2, 1, 'void', 111.25, 3, 4, false, '2024-01-07 06:00:00'),
	(4, 9, 2, NULL, 148.25, NULL, 5, true, '2024-01-09 05:00:00'),
	(5, 6, 3, 'paid', 185.25, 1, 6, NULL, '2024-01-11 04:00:00'),
	(6, 3, 1, 'paid', 22.25, 2, 1, false, '2024-01-13 03:00:00'),
	(7, 10, 2, 'open', 59.25, 3, 2, true, '2024-01-15 02:00:00'),
	(8, 7, 3, 'void', 96.25, NULL, 3, NULL, '2024-01-17 01:00:00'),
	(9, 4, 1, NULL, 133.25, 1, 4, false, '2024-01-19 00:00:00'),
	(10, 1, 2, 'paid', 170.25, 2, 5, true, '2024-01-20 23:00:00'),
	(11, 8, 3, 'paid', 7.25, 3, 6, NULL, '2024-01-22 22:00:00'),
	(12, 5, 1, 'open', 44.25, NULL, 1, false, '2024-01-24 21:00:00'),
	(13, 2, 2, 'void', 81.25, 1, 2, true, '2024-01-26 20:00:00'),
	(14, 9, 3, NULL, 118.25, 2, 3, NULL, '2024-01-28 19:00:00'),
	(15, 6, 1, 'paid', 155.25, 3, 4, false, '2024-01-30 18:00:00'),
	(16, 3, 2, 'paid', 192.25, NULL, 5, true, '2024-02-01 17:00:00'),
	(17, 10, 3, 'open', 29.25, 1, 6, NULL, '2024-02-03 16:00:00'),
	(18, 7, 1, 'void', 66.25, 2, 1, false, '2024-02-05 15:00:00'),
	(19, 4, 2, NULL, 103.25, 3, 2, true, '2024-02-07 14:00:00'),
	(20, 1, 3, 'paid', 140.25, NULL, 3, NULL, '2024-02-09 13:00:00'),
	(21, 8, 1, 'paid', 177.25, 1, 4, false, '2024-02-11 12:00:00'),
	(22, 5, 2, 'open', 14.25, 2, 5, true, '2024-02-13 11:00:00'),
	(23, 2, 3, 'void', 51.25, 3, 6, NULL, '2024-02-15 10:00:00'),
	(24, 9, 1, NULL, 88.25, NULL, 1, false, '2024-02-17 09:00:00'),
	(25, 6, 2, 'paid', 125.25, 1, 2, true, '2024-02-19 08:00:00'),
	(26, 3, 3, 'paid', 162.25, 2, 3, NULL, '2024-02-21 07:00:00'),
	(27, 10, 1, 'open', 199.25, 3, 4, false, '2024-02-23 06:00:00'),
	(28, 7, 2, 'void', 36.25, NULL, 5, true, '2024-02-25 05:00:00'),
	(29, 4, 3, NULL, 73.25, 1, 6, NULL, '2024-02-27 04:00:00'),
	(30, 1, 1, 'paid', 110.25, 2, 1, false, '2024-02-29 03:00:00'),
	(31, 8, 2, 'paid', 147.25, 3, 2, true, '2024-03-02 02:00:00'),
	(32, 5, 3, 'open', 184.25, NULL, 3, NULL, '2024-03-04 01:00:00'),
	(33, 2, 1, 'void', 21.25, 1, 4, false, '2024-03-06 00:00:00'),
	(34, 9, 2, NULL, 58.25, 2, 5, true, '2024-03-07 23:00:00'),
	(35, 6, 3, 'paid', 95.25, 3, 6, NULL, '2024-03-09 22:00:00'),
	(36, 3, 1, 'paid', 132.25, NULL, 1, false, '2024-03-11 21:00:00'),
	(37, 10, 2, 'open', 169.25, 1, 2, true, '2024-03-13 20:00:00'),
	(38, 7, 3, 'void', 6.25, 2, 3, NULL, '2024-03-15 19:00:00'),
	(39, 4, 1, NULL, 43.25, 3, 4, false, '2024-03-17 18:00:00'),
	(40, 1, 2, 'paid', 80.25, NULL, 5, true, '2024-03-19 17:00:00'),
	(41, 8, 3, 'paid', 117.25, 1, 6, NULL, '2024-03-21 16:00:00'),
	(42, 5, 1, 'open', 154.25, 2, 1, false, '2024-03-23 15:00:00'),
	(43, 2, 2, 'void', 191.25, 3, 2, true, '2024-03-25 14:00:00'),
	(44, 9, 3, NULL, 28.25, NULL, 3, NULL, '2024-03-27 13:00:00'),
	(45, 6, 1, 'paid', 65.25, 1, 4, false, '2024-03-29 12:00:00'),
	(46, 3, 2, 'paid', 102.25, 2, 5, true, '2024-03-31 11:00:00'),
	(47, 10, 3, 'open', 139.25, 3, 6, NULL, '2024-04-02 10:00:00'),
	(48, 7, 1, 'void', 176.25, NULL, 1, false, '2024-04-04 09:00:00'),
	(49, 4, 2, NULL, 13.25, 1, 2, true, '2024-04-06 08:00:00'),
	(50, 1, 3, 'paid', 50.25, 2, 3, NULL, '2024-04-08 07:00:00'),
	(51, 8, 1, 'paid', 87.25, 3, 4, false, '2024-04-10 06:00:00'),
	(52, 5, 2, 'open', 124.25, NULL, 5, true, '2024-04-12 05:00:00'),
	(53, 2, 3, 'void', 161.25, 1, 6, NULL, '2024-04-14 04:00:00'),
	(54, 9, 1, NULL, 198.25, 2, 1, false, '2024-04-16 03:00:00'),
	(55, 6, 2, 'paid', 35.25, 3, 2, true, '2024-04-18 02:00:00'),
	(56, 3, 3, 'paid', 72.25, NULL, 3, NULL, '2024-04-20 01:00:00'),
	(57, 10, 1, 'open', 109.25, 1, 4, false, '2024-04-22 00:00:00'),
	(58, 7, 2, 'void', 146.25, 2, 5, true, '2024-04-23 23:00:00'),
	(59, 4, 3, NULL, 183.25, 3, 6, NULL, '2024-04-25 22:00:00'),
	(60, 1, 1, 'paid', 20.25, NULL, 1, false, '2024-04-27 21:00:00'),
	(61, 8, 2, 'paid', 57.25, 1, 2, true, '2024-04-29 20:00:00'),
	(62, 5, 3, 'open', 94.25, 2, 3, NULL, '2024-05-01 19:00:00'),
	(63, 2, 1, 'void', 131.25, 3, 4, false, '2024-05-03 18:00:00'),
	(64, 9, 2, NULL, 168.25, NULL, 5, true, '2024-05-05 17:00:00'),
	(65, 6, 3, 'paid', 5.25, 1, 6, NULL, '2024-05-07 16:00:00'),
	(66, 3, 1, 'paid', 42.25, 2, 1, false, '2024-05-09 15:00:00'),
	(67, 10, 2, 'open', 79.25, 3, 2, true, '2024-05-11 14:00:00'),
	(68, 7, 3, 'void', 116.25, NULL, 3, NULL, '2024-05-13 13:00:00'),
	(69, 4, 1, NULL, 153.25, 1, 4, false, '2024-05-15 12:00:00'),
	(70, 1, 2, 'paid', 190.25, 2, 5, true, '2024-05-17 11:00:00');
INSERT INTO raw.refunds VALUES
	(1, 6, 3.50, 'broken', '2024-01-13'),
	(2, 12, 7.00, NULL, '2024-01-21'),
	(3, 18, 10.50, 'late', '2024-01-29'),
	(4, 24, 14.00, 'broken', '2024-02-06'),
	(5, 30, 17.50, NULL, '2024-02-14'),
	(6, 36, 21.00, 'late', '2024-02-22'),
	(7, 42, 24.50, 'broken', '2024-03-01'),
	(8, 48, 28.00, NULL, '2024-03-09'),
	(9, 54, 31.50, 'late', '2024-03-17'),
	(10, 60, 35.00, 'broken', '2024-03-25');
INSERT INTO raw.stock VALUES
	(1, '2024-01-02', 100),
	(1, '2024-01-11', 107),
	(1, '2024-01-20', 103),
	(1, '2024-01-29', 110),
	(1, '2024-02-07', 106),
	(1, '2024-02-16', 102),
	(1, '2024-02-25', 109),
	(1, '2024-03-05', 105),
	(1, '2024-03-14', 101),
	(1, '2024-03-23', 108),
	(2, '2024-01-03', 200),
	(2, '2024-01-12', 207),
	(2, '2024-01-21', 203),
	(2, '2024-01-30', 210),
	(2, '2024-02-08', 206),
	(2, '2024-02-17', 202),
	(2, '2024-02-26', 209),
	(2, '2024-03-06', 205),
	(3, '2024-01-04', 300),
	(3, '2024-01-13', 307),
	(3, '2024-01-22', 303),
	(3, '2024-01-31', 310),
	(3, '2024-02-09', 306),
	(3, '2024-02-18', 302);
INSERT INTO raw.stores VALUES
	(1, 'mall'),
	(2, 'street'),
	(3, 'airport');
ALTER TABLE ONLY analytics.outlets_v1
    ADD CONSTRAINT outlets_v1__dbt_tmp_pkey PRIMARY KEY (id);
ALTER TABLE ONLY analytics.outlets_v2
    ADD CONSTRAINT outlets_v2__dbt_tmp_pkey PRIMARY KEY (id);
