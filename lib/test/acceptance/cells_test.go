package acceptance

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sb/lib/draft/suggest"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
	"sb/lib/test/sbtest"
)

var company = strings.Join([]string{
	entity("department", "departments", "id"), entity("employee", "employees", "id"), entity("payslip", "payslips", "id"),
	entity("expense", "expenses", "id"), entity("project", "projects", "id"), entity("assignment", "assignments", "id"),
	join("employee_department", "employee.department_id", "department.id"), join("manager", "employee.manager_id", "employee.id"),
	join("payslip_employee", "payslip.employee_id", "employee.id"), join("expense_employee", "expense.employee_id", "employee.id"),
	join("assignment_employee", "assignment.employee_id", "employee.id"), join("assignment_project", "assignment.project_id", "project.id"),

	metric("headcount", "count", "employee.id", "time_dimension: employee.hired_on"),
	metric("women", "count", "employee.id", "filters: [{column: gender, op: eq, value: f}]"),
	metric("mean_salary", "avg", "employee.salary", "time_dimension: employee.hired_on"),
	metric("payroll", "sum", "employee.salary", "time_dimension: employee.hired_on"),
	metric("bonuses", "sum", "employee.bonus"), metric("paid", "avg", "payslip.salary"),
	metric("top_salary", "max", "employee.salary"), metric("median_salary", "median", "employee.salary"),
	metric("last_hire", "max", "employee.hired_on"), metric("budget", "sum", "department.budget"), metric("spent", "sum", "expense.cents"),

	// These entities have no joins.
	entity("lone_payslip", "payslips", "id"), metric("lone_paid", "avg", "lone_payslip.salary"),
	entity("old_payslip", "old_payslips", "id"), metric("old_paid", "avg", "old_payslip.salary"),
	entity("roster", "roster", "id"), metric("roster_mean", "avg", "roster.figure"),
	entity("other_gender", "employees", "id", "filters: [{column: gender, op: eq, value: x}]"), metric("others", "count", "other_gender.id"),
}, "")

func breakdowns(lines ...string) string {
	return document("breakdowns:", "  "+strings.Join(lines, "\n  "))
}

// meanSalaries has Legal and the Board as one row.
const meanSalaries = "Design|60000; Sales|50000; Support|40000; (other)|82221.4"

func byDepartment(members string) string { return `{"group_by":["department.name"],` + members + `}` }

func byGender(members string) string {
	return `{"select":["employee.gender","count(*) as n"],` + members + `}`
}

func TestCells(t *testing.T) {
	t.Parallel()
	db := database(t, testdata(t, "company.sql"))
	yaml := company + breakdowns("employee: [department_id]", `payslip: [cost_centre, "date_trunc('quarter', paid_on)"]`, "old_payslip: [cost_centre]", "expense: [employee.gender]")
	a := agenttest.New(t, db, yaml)
	const bySalary = `"name":"mean_salary","order_by":[{"column":"mean_salary","direction":"desc"}]`
	const sales = `"where":"payslip.cost_centre = 'Sales'"`

	answers(t, a, []answer{
		{"an amount by what a part leads to", grouped("mean_salary", "department.name"), meanSalaries},
		{"the total is exact", `{"name":"payroll"}`, bySQL(t, db, "SELECT sum(salary) FROM employees")},
		{"a label is one more part", grouped("headcount", "employee.gender"), "f|94; m|93; (other)|13"},
		{"no cells without a confidential column", grouped("headcount", "department.name"), "Board|1; Design|5; Legal|4; Sales|120; Support|70"},
		{"a filter finds nothing in the pool", filtered("payroll", "department.name", "eq", `"Board"`), "null"},
		{"nor does one on a label", filtered("headcount", "employee.gender", "starts_with", `"x"`), "null"},
		{"a second entity's filter is the call's own", `{"name":"others"}`, "null"},
		{"so is a metric's", grouped("women", "department.name"), "Sales|59; Support|35"},
		{"a short pool takes in the smallest cell", grouped("bonuses", "department.name"), "(other)|12200"},
		{"many rows of one person are one person", grouped("paid", "payslip.cost_centre"), meanSalaries},
		{"also with no foreign key to say so", grouped("old_paid", "old_payslip.cost_centre"), meanSalaries},
		{"a second entity reads the same cells", grouped("lone_paid", "lone_payslip.cost_centre"), meanSalaries},
		{"an open amount by a label in the breakdown", grouped("spent", "employee.gender"), "f|990; (other)|1010"},

		{"a count beside an amount is of the same cells", byDepartment(`"metrics":["headcount","payroll"]`), "Design|5|300000; Sales|120|6000000; Support|70|2800000; (other)|5|411107"},
		{"another entity's figure has no value in the pool", byDepartment(`"metrics":["budget","mean_salary"]`),
			"Board|50|null; Design|30|60000; Legal|40|null; Sales|10|50000; Support|20|40000; (other)|null|82221.4"},
		{"arithmetic", byDepartment(`"formulas":[{"name":"f","formula":"payroll / headcount"}]`), meanSalaries},
		{"a share", `{"select":["employee.gender","count(*) / total(count(*))"]}`, "f|0.47; m|0.465; (other)|0.065"},
		{"having finds no small group", byDepartment(`"name":"payroll","filters":[{"column":"headcount","op":"lt","value":5}]`), ""},
		{"order and limit", byDepartment(bySalary + `,"limit":2`), "(other)|82221.4; Design|60000"},
		{"the pool is no NULL group", `{"select":["coalesce(department.name, 'none')","count(distinct employee.id)"],"where":"true","having":"payroll > 0","then":[{"distinct":true}]}`,
			"Design|5; Sales|120; Support|70; (other)|5"},
		{"nor does a later stage find it null", byGender(`"then":[{"select":["sum(n)"],"where":"gender is null"}]`), "0"},
		{"nor in an aggregate", byGender(`"then":[{"select":["sum(n) filter (where coalesce(gender, 'f') = 'f')","sum(case when gender is null then n else 0 end)","sum(n)"]}]`), "94|0|200"},
		{"nor through a column", byGender(`"then":[{"select":["case when gender = 'f' then 1 else 2 end as k","n"]},{"select":["sum(n)"],"where":"k = 2"}]`), "93"},
		{"nor does having", byGender(`"having":"employee.gender is distinct from 'f'"`), "m|93"},
		{"unless a figure settles the test", byGender(`"having":"employee.gender is null or n < 20"`), "(other)|13"},
		{"a window keeps it apart", byGender(`"then":[{"select":["n","sum(n) over (partition by nullif(gender, 'f'))"]}]`), "94|94; 93|93; 13|13"},

		{"a period that holds the breakdown's", `{"select":["sum(payslip.salary)"],"time_grain":"year",` + sales + `}`, "2026-01-01|72000000"},
		{"windows over periods", `{"select":["sum(payslip.salary) as pay","prior(pay)","running(pay)"],"time_grain":"quarter","time_range":{"start":"2026-04-01","end":"2026-09-30"},` + sales + `}`,
			"2026-04-01|18000000|18000000|36000000; 2026-07-01|18000000|18000000|54000000"},
		{"dates at which periods begin and end", `{"select":["extract(year from payslip.paid_on)","count(payslip.salary)"],"where":"payslip.paid_on between '2026-01-01' and '2026-06-30'"}`, "2026|1170"},
	})
	t.Run("status says whether the pool may hold some of the answer", func(t *testing.T) {
		wantFields(t, a.Call(t, "get_metric", `{"name":"payroll"}`), "status", "success", "notes", "[]")
		env := a.Call(t, "get_metric", grouped("payroll", "department.name"))
		wantFields(t, env, "status", "partial")
		wantText(t, env.Get("notes").Raw, "fewer than 5 people are pooled as (other)")
	})
	t.Run("a small group looks like no group", func(t *testing.T) {
		const told = "[status,notes,confidence,data.rows,data.truncated,data.near_values]"
		none := a.Call(t, "get_metric", filtered("headcount", "employee.gender", "eq", `"y"`))
		wantFields(t, a.Call(t, "get_metric", filtered("headcount", "employee.gender", "eq", `"x"`)), told, none.Get(told).Raw)
	})
	t.Run("the operator sets the size", func(t *testing.T) {
		for size, rows := range map[int]string{71: "Sales|50000; (other)|43888.8375", 201: ""} {
			strict := agenttest.New(t, db, yaml, func(o *serve.Options) { o.Rules.MinGroupSize = size })
			wantRows(t, strict, grouped("mean_salary", "department.name"), rows)
		}
	})
	t.Run("the operator is shown each breakdown", func(t *testing.T) {
		result := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-store", "policy", "employees"}, Dir: filepath.Dir(a.StorePath)})
		wantText(t, result.Stdout, "sum, avg, count, in cells of 5 people or more, by employee.department_id", "by employee.department_id, employee.gender")
	})
}

func TestWhatCellsCannotAnswerIsRefused(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, testdata(t, "company.sql")), company+breakdowns("employee: [department.name]", `payslip: ["date_trunc('quarter', paid_on)"]`))
	const quarterly = `{"select":["sum(payslip.salary)"],`
	for name, request := range map[string]string{
		"max":                                `{"name":"top_salary"}`,
		"median":                             `{"name":"median_salary"}`,
		"max of another column":              grouped("last_hire", "employee.gender"),
		"max in order_by":                    byDepartment(`"name":"headcount","order_by":[{"column":"top_salary"}]`),
		"max in a filter":                    byDepartment(`"name":"headcount","filters":[{"column":"top_salary","op":"gt","value":90000}]`),
		"weights of the agent's own":         `{"select":["sum(employee.salary * employee.id)"]}`,
		"a function of a label":              `{"select":["length(employee.gender)","count(*)"]}`,
		"amounts as groups":                  grouped("headcount", "employee.salary"),
		"a range of amounts":                 filtered("headcount", "employee.salary", "gt", "90000"),
		"an amount by a label":               grouped("payroll", "employee.gender"),
		"an open amount by a label":          grouped("spent", "employee.gender"),
		"a group that is no part":            grouped("payroll", "employee.hired_on"),
		"a filter that is no part":           filtered("payroll", "employee.hired_on", "ne", `"2026-02-10"`),
		"a filter on a person's key":         filtered("payroll", "employee.id", "ne", "200"),
		"a filter on a key elsewhere":        filtered("payroll", "expense.employee_id", "ne", "200"),
		"a group beyond a to-many join":      grouped("payroll", "project.title"),
		"a test of a pii column":             filtered("payroll", "employee.birth_date", "not_null", "null"),
		"an aggregate's own filter":          `{"select":["sum(employee.salary) filter (where employee.id < 200)"]}`,
		"exists":                             `{"from":"department","select":["name"],"where":"exists(employee where employee.gender = 'x')"}`,
		"a let":                              `{"let":["department.pay = sum(employee.salary)"],"select":["max(department.pay)"]}`,
		"a view's copy of the column":        `{"name":"roster_mean"}`,
		"time, where there is none":          `{"name":"payroll","time_range":{"end":"2026-02-10"}}`,
		"a finer grain":                      quarterly + `"time_grain":"month"}`,
		"a range that cuts a period":         quarterly + `"time_range":{"start":"2026-02-01"}}`,
		"a date that cuts a period":          quarterly + `"where":"payslip.paid_on < '2026-03-31'"}`,
		"a window that cuts a period":        `{"select":["trailing(sum(payslip.salary), 2, month)"],"time_grain":"quarter"}`,
		"people over cells that may overlap": `{"select":["count(distinct payslip.employee_id)"],"having":"sum(payslip.salary) > 0","where":"payslip.salary > 0"}`,
	} {
		t.Run(name, func(t *testing.T) { wantRefused(t, a, request) })
	}
}

func TestARefusalGivesTheBreakdownThatWouldDo(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, testdata(t, "company.sql")), company)
	suggestion := regexp.MustCompile("with `(.*)` under breakdowns")
	for request, rows := range map[string]string{
		grouped("mean_salary", "department.name"):   meanSalaries,
		grouped("spent", "employee.gender"):         "f|990; (other)|1010",
		`{"name":"payroll","time_grain":"quarter"}`: "2026-01-01|8800000; 2026-04-01|711107",
	} {
		apply(t, a, document("block: []"))
		failure, nearest := wantError(t, a, request, envelope.PIIBlocked)
		wantFields(t, nearest, "data.row_count", "1")
		apply(t, a, breakdowns(suggestion.FindStringSubmatch(failure.Get("error.message").Str)[1]))
		wantRows(t, a, request, rows)
	}
}

func TestFaultsOfBreakdowns(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, testdata(t, "company.sql")), company+entity("recent", "payslips", "id", "where: paid_on > current_date - 30"))
	for want, lines := range map[string][]string{
		"has a breakdown too":            {"employee: [department_id]", "roster: [unit]"},
		"of recent use the current time": {"recent: [cost_centre]"},
		"it uses the current time":       {"employee: [current_date - hired_on > 90]"},
		"would show public.employees":    {"employee: [email]"},
		"can have several of project":    {"employee: [project.title]"},
		"did you mean employee?":         {"employe: [department_id]"},
		"has no column departmen":        {"employee: [departmen]"},
	} {
		wantText(t, fmt.Sprint(a.Apply(t, breakdowns(lines...))), want)
	}
}

func TestEachCurrencyHasItsOwnPool(t *testing.T) {
	t.Parallel()
	a := serveKeys(t, database(t, `
		CREATE TABLE employee (id int PRIMARY KEY, email text, team text, currency text, salary numeric);
		INSERT INTO employee SELECT i, i || '@example.com', 't' || i % 4, CASE WHEN i <= 6 THEN 'JPY' WHEN i <= 9 THEN 'GBP' ELSE 'EUR' END, 10 FROM generate_series(1, 29) i`), "")
	apply(t, a, entity("employee", "employee", "id", "columns: {salary: {split_by: [currency]}}"), breakdowns("employee: [team]"))
	wantRows(t, a, `{"select":["employee.team","sum(employee.salary)"]}`, "t0|EUR|50; t1|EUR|50; t2|EUR|50; t3|EUR|50; (other)|JPY|60")
	env := a.Call(t, "query", `{"select":["sum(employee.salary)"]}`)
	wantFields(t, env, "status", "partial", "data.rows", `[["EUR",200],["JPY",60]]`)
	wantText(t, env.Get("notes").Raw, "withheld")
}

func TestTheDraftedBreakdownAnswersTheUsualQuestions(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, testdata(t, "company.sql")+`
		CREATE TABLE patients (id int PRIMARY KEY, email text);
		CREATE TABLE visits (id int PRIMARY KEY, patient_id int REFERENCES patients, clinic text, visited_at timestamptz, diagnosis text);
		INSERT INTO patients SELECT i, i || '@example.com' FROM generate_series(1, 30) i;
		INSERT INTO visits SELECT i, 1 + i % 30, 'c' || i % 7, '2026-01-01Z'::timestamptz + i * interval '1 day', (ARRAY['cold', 'flu'])[1 + i % 2] FROM generate_series(1, 90) i`), "")
	dir := t.TempDir()
	sbtest.Must(suggest.FromCatalog(catalogOf(t, a), suggest.Options{}).Write(dir))
	a.ApplyFolder(t, dir)
	wantRows(t, a, `{"select":["department.name","avg(employee.salary)"]}`, meanSalaries)
	wantRows(t, a, `{"select":["employee.gender","count(*)"]}`, "f|94; m|93; (other)|13")
	wantRows(t, a, `{"select":["visit.diagnosis","count(*)"]}`, "cold|45; flu|45")
	wantRows(t, a, `{"select":["visit.diagnosis","count(patient.*)"]}`, "cold|15; flu|15")

	// Two answers could be subtracted, and so could two days.
	wantRefused(t, a,
		`{"select":["employee.hired_on","count(*)"],"where":"employee.first_name = 'Name200'"}`,
		`{"select":["sum(employee.salary) - prior(sum(employee.salary), 1, day)"],"time_range":{"start":"2026-01-01","end":"2026-02-10"}}`,
		`{"select":["sum(employee.salary)"],"where":"employee.manager_id is not null"}`,
		`{"select":["sum(payslip.salary)"],"time_grain":"month"}`,
		`{"select":["visit.visited_at","count(visit.*)"],"where":"patient.email = '1@example.com'"}`,
		`{"select":["visit.diagnosis","count(*)"],"time_range":{"end":"2026-01-30"}}`)
}

func TestCountingPeopleByABlockedKeyIsRefused(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `
		CREATE TABLE employees (ssn text PRIMARY KEY, email text);
		CREATE TABLE payslips (id int PRIMARY KEY, ssn text REFERENCES employees, salary int)`), entity("payslip", "payslips", "id"))
	failure, _ := wantError(t, a, `{"select":["avg(payslip.salary)"]}`, envelope.PIIBlocked)
	wantFields(t, failure, "error.pii_categories", `["government_id"]`)
}

func TestTheNearestCallKeepsAnOrderByAllRows(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, testdata(t, "company.sql")), company)
	_, nearest := wantError(t, a, `{"select":["employee.gender","sum(employee.salary)"],"order_by":["count(*) over ()"]}`, envelope.PIIBlocked)
	wantFields(t, nearest, "data.row_count", "1")
}
