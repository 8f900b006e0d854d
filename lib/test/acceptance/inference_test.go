package acceptance

import (
	"fmt"
	"regexp"
	"testing"

	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
)

const practice = `
	CREATE TABLE patients (id int PRIMARY KEY, full_name text, email text, mrn text, birth_date date);
	CREATE TABLE diagnoses (id int PRIMARY KEY, name text);
	CREATE TABLE icd_codes (id int PRIMARY KEY, code text, description text);
	CREATE TABLE visits (id int PRIMARY KEY, patient_id int REFERENCES patients, diagnosis_id int REFERENCES diagnoses, diagnosis_notes text, vitals jsonb);
	CREATE TABLE problems (id int PRIMARY KEY, patient_id int REFERENCES patients, icd_code_id int REFERENCES icd_codes);
	CREATE TABLE lab_results (id int PRIMARY KEY, patient_id int REFERENCES patients, visit_id int REFERENCES visits);
	CREATE TABLE invoices (id int PRIMARY KEY, visit_id int REFERENCES visits, lab_result_id int REFERENCES lab_results);
	CREATE TABLE invoice_items (id int PRIMARY KEY, invoice_id int REFERENCES invoices, cpt_code text, description text);
	CREATE TABLE custom_field_values (id int PRIMARY KEY, patient_id int REFERENCES patients, field_id int, value_text text);
	INSERT INTO patients SELECT i, 'Ann Lee', i || '@example.com', 'M' || i, date '1980-01-01' + i FROM generate_series(1, 12) i;
	INSERT INTO diagnoses VALUES (0, 'flu'), (1, 'gout');
	INSERT INTO icd_codes VALUES (0, 'J10', 'flu'), (1, 'M10', 'gout');
	INSERT INTO visits SELECT id, id, id % 2, 'seen ' || id % 2, '{}' FROM patients;
	INSERT INTO problems SELECT id, id, id % 2 FROM patients;
	INSERT INTO lab_results SELECT id, id, id FROM patients;
	INSERT INTO invoices SELECT id, id, id FROM patients;
	INSERT INTO invoice_items SELECT id, id, '8670' || id % 2, 'test ' || id % 2 FROM patients;
	INSERT INTO custom_field_values SELECT id, id, 1, 'faith ' || id % 2 FROM patients;`

const firm = `
	CREATE TABLE employees (id int PRIMARY KEY, first_name text, department text, salary int, monthly_cost int GENERATED ALWAYS AS (salary / 12) STORED);
	CREATE TABLE payslips (id int PRIMARY KEY, employee_id int REFERENCES employees, paid_on date, gross int);
	CREATE TABLE leave_requests (id int PRIMARY KEY, employee_id int REFERENCES employees, leave_type text, days int);
	INSERT INTO employees SELECT i, 'Ann', 'Sales', 1200 * i FROM generate_series(1, 12) i;
	INSERT INTO payslips SELECT id, id, '2026-03-31', monthly_cost FROM employees;
	INSERT INTO leave_requests SELECT id, id, 'sick', 2 FROM employees;
	CREATE TABLE employees_history AS SELECT * FROM employees WHERE id < 12;`

// wantViewsRefused checks that the id and the column x of each view cannot be listed.
func wantViewsRefused(t *testing.T, schema string, queries ...string) {
	t.Helper()
	var yaml string
	for i, query := range queries {
		schema += fmt.Sprintf("CREATE VIEW v%d (id, x) AS %s;", i, query)
		yaml += entity(fmt.Sprint("v", i), fmt.Sprint("v", i), "id")
	}
	a := agenttest.New(t, database(t, schema), yaml)
	for i := range queries {
		wantRefused(t, a, fmt.Sprintf(`{"select":["v%d.id","v%[1]d.x"]}`, i), fmt.Sprintf(`{"select":["v%d.id","v%[1]d.x","count(*)"]}`, i))
	}
}

func wantRefusal(t *testing.T, a *agenttest.Agent, request string, pieces ...string) {
	t.Helper()
	failure, _ := wantError(t, a, request, envelope.PIIBlocked)
	wantText(t, failure.Get("error.message").Str, pieces...)
}

func TestWhatAViewReachesByAGuardedKeyIsGuarded(t *testing.T) {
	t.Parallel()
	wantViewsRefused(t, practice+`CREATE TABLE days (day date PRIMARY KEY, year int); CREATE TABLE listed (id int PRIMARY KEY);`,
		`SELECT v.id, d.name FROM visits v JOIN diagnoses d ON d.id = diagnosis_id`,
		`SELECT v.id, d.id FROM visits v LEFT JOIN diagnoses d ON d.id = diagnosis_id`,
		`SELECT id, (SELECT name FROM diagnoses d WHERE d.id = diagnosis_id) FROM visits`,
		`SELECT id, EXISTS (SELECT FROM listed l WHERE l.id = diagnosis_id) FROM visits`,
		`SELECT id, patient_id FROM visits WHERE diagnosis_id IN (SELECT id FROM listed)`,
		`SELECT id, upper(x) FROM v0`,
		`SELECT v.id, 1 FROM visits v JOIN diagnoses d ON d.id = diagnosis_id JOIN listed l ON l.id = d.id`,
		`SELECT v.id, count(d.name) FROM visits v JOIN diagnoses d ON d.id = diagnosis_id AND d.name = 'flu' GROUP BY 1`,
		`SELECT id, year FROM patients JOIN days ON day = birth_date`,
		`SELECT id, 1 FROM patients JOIN days ON day = birth_date WHERE year = 1980`)
}

func TestALookupGuardsOnlyWhatItFinds(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, practice+`CREATE VIEW list AS SELECT v.id, patient_id, d.name FROM visits v JOIN diagnoses d ON d.id = diagnosis_id`),
		entity("list", "list", "id"))
	wantRows(t, a, `{"select":["list.patient_id"],"where":"list.id = 3"}`, "3")
	wantRows(t, a, `{"select":["list.name","count(*)"]}`, "flu|6; gout|6")
	wantRefused(t, a, `{"select":["list.patient_id","list.name"]}`)
}

func TestOrderWithinAViewIsTraced(t *testing.T) {
	t.Parallel()
	wantViewsRefused(t, firm+`CREATE VIEW sorted AS SELECT id FROM employees ORDER BY salary;`,
		`SELECT id, lag(id) OVER (ORDER BY salary) FROM employees`,
		`SELECT id, first_value(id) OVER w FROM employees WINDOW w AS (ORDER BY salary DESC)`,
		`SELECT id, min(id) OVER (PARTITION BY salary / 1000) FROM employees`,
		`SELECT min(id), (array_agg(id ORDER BY salary))[1] FROM employees`,
		`SELECT min(id), max(id) FILTER (WHERE salary > 5000) FROM employees`,
		`SELECT min(id), rank(5000) WITHIN GROUP (ORDER BY salary) FROM employees`,
		`SELECT id, row_number() OVER () FROM (SELECT id FROM employees ORDER BY salary) s`,
		`SELECT id, row_number() OVER () FROM sorted`)
}

func TestWhichRowsShareAFactStaysIn(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, practice), "")
	for _, column := range []string{"visits.diagnosis_notes", "visits.vitals", "custom_field_values.value_text", "patients.birth_date"} {
		wantRefusal(t, a, `{"select":["count(distinct `+column+`)"]}`, "which rows share a value")
		wantRows(t, a, `{"select":["count(`+column+`)"]}`, "12")
	}
	wantRows(t, a, `{"select":["count(distinct patients.email)","count(distinct patients.full_name)","count(distinct patients.mrn)"]}`, "12|1|12")
	wantRefusal(t, a, `{"select":["patients.full_name","count(visits.*)"]}`, "unless patients.id is among the groups")
}

func TestNoOtherKeyTellsWhoseARowIs(t *testing.T) {
	t.Parallel()
	for name, schema := range map[string]string{"foreign keys": practice, "none": regexp.MustCompile(` REFERENCES \w+`).ReplaceAllString(practice, "")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := agenttest.New(t, database(t, schema), entity("visit", "visits", "id")+entity("lab", "lab_results", "id")+entity("invoice", "invoices", "id")+
				entity("item", "invoice_items", "id")+entity("problem", "problems", "id")+entity("icd", "icd_codes", "id")+
				join("drawn", "lab.visit_id", "visit.id")+join("coded", "problem.icd_code_id", "icd.id"))
			wantRefused(t, a, `{"select":["visit.patient_id","lab.id"]}`, `{"select":["lab.visit_id"]}`, `{"select":["invoice.lab_result_id"]}`,
				`{"select":["item.id","item.description"]}`, `{"select":["problem.patient_id","icd.code"]}`)
			wantRows(t, a, `{"select":["count(lab.*)","max(invoice.visit_id)"]}`, "12|12")
			wantRows(t, a, `{"select":["icd.code","count(problem.*)"]}`, "J10|6; M10|6")
		})
	}
}

func TestAHistoryHasNoCellsOfItsOwn(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, firm), entity("employee", "employees", "id")+entity("past", "employees_history", "id"))
	wantRows(t, a, `{"select":["sum(employee.salary)"]}`, "93600")
	wantRefusal(t, a, `{"select":["sum(past.salary)"]}`, "Ask about employee.salary", "`past: []` under breakdowns")
	wantRefused(t, a, `{"select":["past.id","past.monthly_cost"]}`, `{"select":["sum(past.monthly_cost)"]}`)
	apply(t, a, breakdowns("past: []", "employee: [department]"))
	wantRows(t, a, `{"select":["sum(past.salary)"]}`, "79200")
}

func TestAdviceOnBreakdowns(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, firm), "")
	wantRefusal(t, a, `{"select":["payslips.paid_on","sum(payslips.gross)"]}`, "one person's amount")
	wantRefusal(t, a, `{"select":["leave_requests.leave_type","sum(leave_requests.days)"]}`, "Only counts can be grouped", "`leave_requests: [")
}
