package acceptance

import (
	"strings"
	"testing"

	"sb/lib/serve"
	"sb/lib/test/agenttest"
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
	metric("top_salary", "max", "employee.salary"), metric("least_salary", "min", "employee.salary"), metric("median_salary", "median", "employee.salary"),
	metric("last_hire", "max", "employee.hired_on"), metric("budget", "sum", "department.budget"), metric("spent", "sum", "expense.cents"),

	// These entities have no joins.
	entity("lone_payslip", "payslips", "id"), metric("lone_paid", "avg", "lone_payslip.salary"),
	entity("old_payslip", "old_payslips", "id"), metric("old_paid", "avg", "old_payslip.salary"),
	entity("roster", "roster", "id"), metric("roster_mean", "avg", "roster.figure"),
	entity("ledger", "ledger", "id"), metric("ledger_mean", "avg", "ledger.figure"),
	entity("slim_ledger", "slim_ledger", "id"), metric("slim_mean", "avg", "slim_ledger.figure"),
	entity("other_gender", "employees", "id", "filters: [{column: gender, op: eq, value: x}]"), metric("others", "count", "other_gender.id"),
}, "")

// largeDepartments is the mean salary of each department of five or more.
const largeDepartments = "Design|60000; Sales|50000; Support|40000"

func byDepartment(members string) string { return `{"group_by":["department.name"],` + members + `}` }

func TestSmallGroupsAreDropped(t *testing.T) {
	t.Parallel()
	db := database(t, testdata(t, "company.sql"))
	a := agenttest.New(t, db, company)
	const bySalary = `"name":"mean_salary","order_by":[{"column":"mean_salary","direction":"desc"}]`
	const inBoard = `"filters":[{"column":"department.name","op":"eq","value":"Board"}]`

	answers(t, a, []answer{
		{"headcount by gender", grouped("headcount", "employee.gender"), "f|99; m|98"},
		{"average salary by department", grouped("mean_salary", "department.name"), largeDepartments},
		{"no rule without a confidential column", grouped("headcount", "department.name"), "Board|1; Design|5; Legal|4; Sales|120; Support|70"},
		{"a total of one person", `{"name":"payroll",` + inBoard + `}`, ""},
		{"a count that a filter makes small", filtered("headcount", "employee.gender", "eq", `"x"`), ""},
		{"a count that an entity's filter makes small", `{"name":"others"}`, ""},
		{"a count that a metric's filter makes small", grouped("women", "department.name"), "Sales|59; Support|35"},
		{"salaries as groups", grouped("headcount", "employee.salary"), "40000|70; 50000|120; 60000|5"},
		{"only people with a value count", grouped("bonuses", "department.name"), "Sales|12000"},

		{"salaries in a child table", grouped("paid", "department.name"), largeDepartments},
		{"salaries in a child table with no defined join", grouped("lone_paid", "lone_payslip.cost_centre"), largeDepartments},
		{"salaries in a child table with no foreign key", grouped("old_paid", "old_payslip.cost_centre"), largeDepartments},
		{"salaries in a view of people", grouped("roster_mean", "roster.unit"), largeDepartments},
		{"salaries in a view of a child table", grouped("ledger_mean", "ledger.cost_centre"), largeDepartments},
		{"groups beyond a to-many hop", grouped("payroll", "project.title"),
			"Crowd|500000; null|" + bySQL(t, db, `SELECT sum(salary) FROM employees WHERE id NOT IN (SELECT employee_id FROM assignments)`)},
		{"salaries beyond a to-many hop", grouped("budget", "department.name", "employee.salary"), "Design|60000|30; Sales|50000|10; Support|40000|20"},
		{"a filter beyond a to-many hop", filtered("budget", "employee.salary", "eq", "99999"), ""},
		{"many rows of few people", grouped("spent", "employee.gender"), "f|990; m|980"},
		{"many reports of one manager", `{"name":"headcount","group_by":["manager.salary"]}`, ""},

		{"several metrics", byDepartment(`"metrics":["headcount","mean_salary","spent"]`), "Design|5|60000|50; Sales|120|50000|1200; Support|70|40000|700"},
		{"several metrics of which one has few people", byDepartment(`"metrics":["mean_salary","bonuses"]`), "Sales|50000|12000"},
		{"a formula", byDepartment(`"formulas":[{"name":"f","formula":"payroll / headcount"}]`), largeDepartments},
		{"a hidden metric in order_by", byDepartment(`"name":"headcount","order_by":[{"column":"payroll"}]`), "Design|5; Support|70; Sales|120"},
		{"a filter on a hidden metric", byDepartment(`"name":"headcount","filters":[{"column":"mean_salary","op":"gt","value":55000}]`), "Design|5"},
		{"a filter that looks for small groups", byDepartment(`"name":"payroll","filters":[{"column":"headcount","op":"lt","value":5}]`), ""},
		{"a filter that looks for missing values", byDepartment(`"name":"headcount","filters":[{"column":"mean_salary","op":"is_null"}]`), ""},
		{"before the limit", byDepartment(bySalary + `,"limit":1`), "Design|60000"},
		{"before the offset", byDepartment(bySalary + `,"offset":2`), "Support|40000"},
		{"fill gives no zero", `{"name":"payroll","time_grain":"month","fill":true,"time_range":{"start":"2026-01-01","end":"2026-03-31"}}`,
			"2026-01-01|5000000; 2026-03-01|3700000"},
		{"prior neither shows a small period nor gives it zero",
			`{"name":"payroll","formulas":[{"name":"f","formula":"prior(payroll)"}],"time_grain":"month","time_range":{"start":"2026-03-01","end":"2026-04-30"}}`,
			"2026-03-01|3700000|null; 2026-04-01|711107|3700000"},
		{"prior with no grain",
			`{"formulas":[{"name":"f","formula":"prior(payroll, 1, month)"}],"time_range":{"start":"2026-03-01","end":"2026-03-31"}}`, "null"},
	})
	t.Run("salaries in a view that hides whose they are", func(t *testing.T) {
		env := a.Call(t, "get_metric", grouped("slim_mean", "slim_ledger.cost_centre"))
		if rows := env.Get("data.rows").Raw; strings.Contains(rows, "Board") {
			t.Errorf("one person's salary is in %s", rows)
		}
	})
	t.Run("dropped groups are not counted aloud", func(t *testing.T) {
		env := a.Call(t, "get_metric", byDepartment(bySalary+`,"limit":3`))
		wantFields(t, env, "status", "partial", "data.row_count", "3", "data.truncated", "false")
		wantText(t, env.Get("notes").Raw, "fewer than 5 people")
	})
	t.Run("a small group looks like no group", func(t *testing.T) {
		small := a.Call(t, "get_metric", filtered("headcount", "employee.salary", "eq", "99999"))
		none := a.Call(t, "get_metric", filtered("headcount", "employee.salary", "eq", "99998"))
		const told = "[status,notes,confidence,data.rows,data.truncated,data.near_values]"
		wantFields(t, small, told, none.Get(told).Raw)
	})
	t.Run("the operator sets the size", func(t *testing.T) {
		strict := agenttest.New(t, db, company, func(o *serve.Options) { o.Rules.MinGroupSize = 71 })
		wantRows(t, strict, grouped("mean_salary", "department.name"), "Sales|50000")
	})
}

func TestWhatCouldSingleAPersonOutIsRefused(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, testdata(t, "company.sql")), company)
	const monthly = `,"time_grain":"month"`
	for companion, request := range map[string]string{
		"max":                              `{"name":"top_salary"}`,
		"min":                              `{"name":"least_salary"}`,
		"median":                           `{"name":"median_salary"}`,
		"max of another column":            grouped("last_hire", "employee.gender"),
		"max in order_by":                  byDepartment(`"name":"headcount","order_by":[{"column":"top_salary"}]`),
		"max in a filter":                  filtered("headcount", "top_salary", "gt", "90000"),
		"running":                          formula("running(payroll)", monthly),
		"trailing":                         formula("trailing(payroll, 2, month)", monthly),
		"total":                            formula("headcount / total(headcount)", `,"group_by":["employee.gender"]`),
		"a range filter":                   filtered("headcount", "employee.salary", "gt", "90000"),
		"a filter on part of the text":     filtered("headcount", "employee.gender", "starts_with", `"x"`),
		"a group by a person's key":        grouped("payroll", "employee.id"),
		"a filter on a person's key":       filtered("payroll", "employee.id", "ne", "200"),
		"a group by a key to a person":     grouped("paid", "payslip.employee_id"),
		"a filter on a key to a person":    filtered("lone_paid", "lone_payslip.employee_id", "ne", "200"),
		"a filter on an undeclared key":    filtered("old_paid", "old_payslip.employee_id", "eq", "200"),
		"a filter on the row's own key":    filtered("paid", "payslip.id", "ne", "1"),
		"a filter on a view's copy of one": filtered("ledger_mean", "ledger.ref", "ne", "200"),
		"a filter on a view's own key":     filtered("roster_mean", "roster.id", "ne", "200"),
		"a filter on a key elsewhere":      filtered("payroll", "expense.employee_id", "ne", "200"),
		"a filter on a pii column":         filtered("payroll", "employee.email", "eq", `"e200@example.com"`),
		"a test of a pii column":           filtered("payroll", "employee.birth_date", "not_null", "null"),
	} {
		t.Run(companion, func(t *testing.T) { wantRefused(t, a, request) })
	}
}
