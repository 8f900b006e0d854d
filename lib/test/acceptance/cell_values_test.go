package acceptance

import (
	"fmt"
	"testing"

	"sb/lib/test/agenttest"
)

// payroll serves twenty employees in two teams, with a salary of the given type and value.
func payroll(t *testing.T, salaryType, salary string) *agenttest.Agent {
	t.Helper()
	a := serveKeys(t, database(t, `
		CREATE TABLE employee (id int PRIMARY KEY, email text, team text, salary `+salaryType+`);
		INSERT INTO employee SELECT i, i || '@example.com', 't' || i % 2, `+salary+` FROM generate_series(1, 20) i`), "")
	apply(t, a, breakdowns("employee: [team]"))
	return a
}

func TestTheSumOfACellTellsOnlyItsValue(t *testing.T) {
	t.Parallel()
	const request = `{"select":["employee.team","sum(employee.salary)::text"]}`
	wantRows(t, payroll(t, "float8", "0.1"), request, "t0|1; t1|1")
	wantRows(t, payroll(t, "float8", "CASE i WHEN 3 THEN 1e17 WHEN 5 THEN -1e17 ELSE 1 END"), request, "t0|10; t1|8")
	wantRows(t, payroll(t, "numeric", "CASE i WHEN 1 THEN 0.125 WHEN 3 THEN 1.875 ELSE 1 END"), request, "t0|10; t1|10")
}

// A sum of floats tells in which order it met its terms, and no tie-break mends that.
func TestTheOrderOfCellsTellsNothing(t *testing.T) {
	t.Parallel()
	const request = `{"select":["employee.team as team","sum(employee.salary) as pay"],
		"then":[{"select":["sum((case team when '0' then 1e16 when '7' then -1e16 else pay end)::float)"]}]}`
	var want []string
	for _, smallTeams := range []int{1, 2000} {
		a := serveKeys(t, database(t, fmt.Sprintf(`
			CREATE TABLE employee (id int PRIMARY KEY, email text, team text, salary numeric);
			INSERT INTO employee SELECT i, i || '@example.com', i %% 20, 0.1 * (i %% 20 + 1) FROM generate_series(1, 100) i;
			INSERT INTO employee SELECT i, i || '@example.com', 100 + i %% %d, 0 FROM generate_series(101, 2100) i;
			ANALYZE`, smallTeams)), "")
		apply(t, a, breakdowns("employee: [team]"))
		if want == nil {
			want = a.Rows(t, request)
		}
		wantRows(t, a, request, want[0])
	}
}
