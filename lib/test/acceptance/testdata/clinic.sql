CREATE TABLE genders (id int PRIMARY KEY, label text);
INSERT INTO genders VALUES (1, 'f'), (2, 'm');
CREATE TABLE patients (
    id int PRIMARY KEY, full_name text, ward text, hiv_positive bool, salary int, diagnosis text,
    password_hash text, active bool, gender_id int REFERENCES genders
);
INSERT INTO patients
SELECT i, 'Person ' || i, CASE WHEN i <= 2 THEN 'East' ELSE 'West' END, i <= 8, 70000 - i * 1000,
    CASE WHEN i <= 8 THEN 'flu' END, 'x', true, 1 + i % 2
FROM generate_series(1, 20) i;

CREATE TABLE cancer_registry (patient_id int PRIMARY KEY REFERENCES patients, entered_on date NOT NULL);
INSERT INTO cancer_registry SELECT i, '2026-01-05' FROM generate_series(1, 8) i;
CREATE TABLE cancer_patients AS SELECT id, full_name, ward FROM patients WHERE id <= 8;
CREATE TABLE visits (id int PRIMARY KEY, pt int REFERENCES patients, visited_on date, cc text);
INSERT INTO visits SELECT i, 1, '2026-01-05', 'cough' FROM generate_series(1, 3) i;

-- Each of these holds the first eight patients.
CREATE VIEW by_flag AS SELECT id, full_name, ward FROM patients WHERE hiv_positive;
CREATE VIEW by_range AS SELECT id, full_name, ward FROM patients WHERE salary > 61000;
CREATE VIEW by_null AS SELECT id, full_name, ward FROM patients WHERE diagnosis IS NOT NULL;
CREATE VIEW by_limit AS SELECT id, full_name, ward FROM patients ORDER BY salary DESC LIMIT 8;
CREATE VIEW by_view AS SELECT p.id, p.full_name, p.ward FROM patients p JOIN by_flag f USING (id);
CREATE VIEW by_join AS SELECT id, full_name, ward FROM patients JOIN cancer_registry ON patient_id = id;
CREATE VIEW by_subquery AS SELECT id, full_name, ward FROM patients WHERE id IN (SELECT patient_id FROM cancer_registry);

CREATE VIEW harmless AS
SELECT p.id, full_name, ward FROM patients p JOIN genders g ON g.id = gender_id
WHERE active AND password_hash IS NOT NULL AND full_name NOT LIKE 'Test%';
CREATE VIEW sorted AS SELECT id, ward FROM patients ORDER BY salary DESC;

CREATE TABLE orders (id int PRIMARY KEY, customer_id int, amount numeric, order_date date, status text, channel text, x1 text);
INSERT INTO orders VALUES (1, 7, 10, '2026-01-05', 'paid', 'web', 'a'), (2, 7, 5, '2026-02-05', 'paid', 'shop', 'b');
CREATE TABLE payslips (id int PRIMARY KEY, employee_id int, salary int);
INSERT INTO payslips SELECT i, 1, 5000 FROM generate_series(1, 12) i;
CREATE SCHEMA marts;
CREATE VIEW marts.fct_orders AS SELECT * FROM orders;
CREATE VIEW marts.fct_pay AS SELECT id, employee_id, salary AS amount FROM payslips;
CREATE VIEW marts.by_view AS SELECT * FROM by_view;
CREATE VIEW marts.by_join AS SELECT * FROM by_join;
