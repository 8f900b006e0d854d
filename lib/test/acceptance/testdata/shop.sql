CREATE TABLE client (id int PRIMARY KEY, country text);
CREATE TABLE purchase (id int PRIMARY KEY, client_id int REFERENCES client, total int, status text);
CREATE TABLE line (id int PRIMARY KEY, purchase_id int REFERENCES purchase, amount int);
CREATE TABLE refund (id int PRIMARY KEY, client_id int REFERENCES client, amount int);
CREATE TABLE shipment (id int PRIMARY KEY, purchase_id int, tenant_id int, carrier text);
INSERT INTO client VALUES (1, 'FR'), (2, 'DE');
INSERT INTO purchase VALUES (1, 1, 100, 'a'), (2, NULL, 5, 'b'), (3, 2, 3, NULL);
INSERT INTO line VALUES (1, 1, 20), (2, 1, 30), (3, 1, 50);
INSERT INTO refund VALUES (1, 1, 400), (2, NULL, 2);
INSERT INTO shipment VALUES (1, 1, 1, 'dhl'), (2, 2, 2, 'ups');

CREATE TABLE product (id int PRIMARY KEY, region text, stock int);
CREATE TABLE shop (id int PRIMARY KEY, kind text);
CREATE TABLE sale (id int PRIMARY KEY, product_id int REFERENCES product, shop_id int REFERENCES shop, units int);
INSERT INTO product VALUES (1, 'north', 100), (2, 'north', 110);
INSERT INTO shop SELECT n, 'kind_' || n FROM generate_series(1, 8) n;
INSERT INTO sale VALUES (1, 1, 1, 1), (2, 1, 1, 2), (3, 2, 2, 4);

CREATE TABLE firm (id int PRIMARY KEY);
CREATE TABLE deal (id int PRIMARY KEY, firm_id int REFERENCES firm);
CREATE TABLE seller (id int PRIMARY KEY, team text);
CREATE TABLE deal_seller (deal_id int REFERENCES deal, seller_id int REFERENCES seller, PRIMARY KEY (deal_id, seller_id));
INSERT INTO firm VALUES (1);
INSERT INTO deal VALUES (1, 1), (2, 1);
INSERT INTO seller VALUES (1, 'red'), (2, 'red');
INSERT INTO deal_seller VALUES (1, 1), (1, 2), (2, 1), (2, 2);

CREATE TABLE zone (id int PRIMARY KEY, label text);
CREATE TABLE trip (id int PRIMARY KEY, pickup_id int REFERENCES zone, dropoff_id int REFERENCES zone);
INSERT INTO zone VALUES (1, 'A'), (2, 'B');
INSERT INTO trip VALUES (1, 1, 2);

CREATE TABLE employee (id int PRIMARY KEY, manager_id int REFERENCES employee);
INSERT INTO employee VALUES (1, NULL), (2, 1), (3, 1), (4, 2);

CREATE TABLE "Account" ("Id" bigint PRIMARY KEY, "createdAt" date, "select" int);
INSERT INTO "Account" VALUES (9007199254740993, '2026-01-05', 7);

CREATE TABLE shelf (aisle int, bay int, label text, PRIMARY KEY (aisle, bay));
CREATE TABLE box (a int, b int, weight int, FOREIGN KEY (a, b) REFERENCES shelf);
INSERT INTO shelf VALUES (1, 1, 'x'), (1, 2, 'y'), (2, 1, 'z');
INSERT INTO box VALUES (1, 2, 10), (2, 1, 20);

CREATE TABLE ticket (id int PRIMARY KEY);
INSERT INTO ticket SELECT generate_series(1, 201);
