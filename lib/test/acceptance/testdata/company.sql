-- A company of 200. Sales has 120 people, Support 70, Design 5, Legal 4 and
-- Board 1. Everyone in a department earns the same.
CREATE TABLE departments (id int PRIMARY KEY, name text, budget int);
INSERT INTO departments VALUES (1, 'Sales', 10), (2, 'Support', 20), (3, 'Design', 30), (4, 'Legal', 40), (5, 'Board', 50);

CREATE TABLE employees (
    id int PRIMARY KEY, department_id int REFERENCES departments, manager_id int REFERENCES employees,
    first_name text, email text, birth_date date, gender text, salary int, bonus int, hired_on date
);
INSERT INTO employees
SELECT n, d, CASE WHEN n < 200 THEN 200 END, 'Name' || n, 'e' || n || '@example.com', date '1970-01-01' + n,
       CASE WHEN n <= 3 THEN 'x' WHEN n % 2 = 0 THEN 'f' ELSE 'm' END,
       (ARRAY[50000, 40000, 60000, 77777, 99999])[d],
       CASE WHEN d = 1 OR n IN (121, 122) THEN 100 END,
       CASE WHEN n <= 100 THEN date '2026-01-10' WHEN n <= 102 THEN '2026-02-10' WHEN n <= 190 THEN '2026-03-10' ELSE '2026-04-10' END
FROM generate_series(1, 200) n, LATERAL (SELECT width_bucket(n, ARRAY[1, 121, 191, 196, 200])) x (d);

CREATE TABLE payslips (id serial PRIMARY KEY, employee_id int REFERENCES employees, cost_centre text, salary int, paid_on date);
INSERT INTO payslips (employee_id, cost_centre, salary, paid_on)
SELECT e.id, d.name, salary, make_date(2026, m, 25) FROM employees e JOIN departments d ON d.id = department_id, generate_series(1, 12) m;

-- The same rows, with no foreign key.
CREATE TABLE old_payslips (LIKE payslips INCLUDING INDEXES);
INSERT INTO old_payslips TABLE payslips;

CREATE VIEW roster AS SELECT e.id, d.name AS unit, salary AS figure FROM employees e JOIN departments d ON d.id = department_id;

CREATE TABLE expenses (id serial PRIMARY KEY, employee_id int REFERENCES employees, cents int);
INSERT INTO expenses (employee_id, cents) SELECT id, 1 FROM employees, generate_series(1, 10);

CREATE TABLE projects (id int PRIMARY KEY, title text);
CREATE TABLE assignments (id serial PRIMARY KEY, project_id int REFERENCES projects, employee_id int REFERENCES employees);
INSERT INTO projects VALUES (1, 'Crowd'), (2, 'Solo');
INSERT INTO assignments (project_id, employee_id) SELECT 1, n FROM generate_series(4, 13) n UNION ALL SELECT 2, 200 FROM generate_series(1, 9);
