package dashboard

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
)

const companySQL = `
CREATE TABLE regions (id int PRIMARY KEY, code text);
CREATE TABLE departments (id int PRIMARY KEY, region_id int REFERENCES regions, name text, budget int);
CREATE TABLE employees (id int PRIMARY KEY, department_id int REFERENCES departments, email text, password_hash text,
  salary int, birth_date date, hired_on date, grade text);
CREATE TABLE sales (id int PRIMARY KEY, ref int UNIQUE, employee_id int REFERENCES employees, approver_id int REFERENCES employees, total int, cost int, sku text);
INSERT INTO regions VALUES (1, 'north');
INSERT INTO departments VALUES (1, 1, 'Sales', 10), (2, 1, 'Legal', 20);
INSERT INTO employees SELECT i, 1 + i % 2, i || '@example.com', 'x', 1000 * i, '1990-01-01', '2020-01-01', 'A' FROM generate_series(1, 30) i;
INSERT INTO sales SELECT i, i, i, 1, 10, 5, 'sku-' || i FROM generate_series(1, 30) i`

const companyYAML = `
{version: 1, name: region, binding: {single_table: regions}, identity: id}
--- {version: 1, name: department, binding: {single_table: departments}, identity: id}
--- {version: 1, name: employee, binding: {single_table: employees}, identity: id, columns: {domain: {expr: "split_part(email, '@', 2)"}, salt: {expr: "left(password_hash, 2)"}}}
--- {version: 1, name: sale, binding: {single_table: sales}, identity: ref, columns: {margin: {expr: total - cost}}}
--- {version: 1, name: located, source_entity: department, target_entity: region, on: [{source: region_id, target: id}]}
--- {version: 1, name: works_in, source_entity: employee, target_entity: department, on: [{source: department_id, target: id}]}
--- {version: 1, name: seller, source_entity: sale, target_entity: employee, on: [{source: employee_id, target: id}]}
--- {version: 1, name: approver, source_entity: sale, target_entity: employee, on: [{source: approver_id, target: id}]}
--- {version: 1, name: revenue, entity: sale, measure: {agg: sum, column: total}}
--- {version: 1, name: profit, entity: sale, measure: {agg: sum, column: margin}}
--- {version: 1, name: profit_rate, formula: profit / revenue}
--- {version: 1, name: profit_percent, formula: 100 * profit_rate}
--- {version: 1, name: budget, entity: department, measure: {agg: sum, column: budget}}
--- {version: 1, name: northern_budget, entity: department, measure: {agg: sum, column: budget}, where: "region.code = 'north'"}
--- {version: 1, name: hires, entity: employee, measure: {agg: count, column: id}, time_dimension: employee.hired_on}
--- {version: 1, name: hire_growth, formula: hires - prior(hires)}
--- {version: 1, name: payroll, entity: employee, measure: {agg: sum, column: salary}}
--- {version: 1, name: top_pay, entity: employee, measure: {agg: max, column: salary}}
--- {version: 1, name: top_pay_in_thousands, formula: top_pay / 1000}
--- {version: 1, name: first_birth, entity: employee, measure: {agg: min, column: birth_date}}
--- {version: 1, name: passwords, entity: employee, measure: {agg: count, column: password_hash}}
---
version: 1
breakdowns: {employee: [department.name]}
roles:
  support: {members: ["group:help"], entities: [employee, department], lookup: [contact], view: [contact]}
  manager: {entities: [department, employee], rows: {department.id: claim.department}}
`

func newCompany(t *testing.T) (site, *agenttest.Agent, *pgtest.DB) {
	db := pgtest.New(t)
	db.Exec(t, companySQL)
	agent := agenttest.New(t, db, companyYAML)
	connection := func(context.Context) (string, error) { return db.URL, nil }
	return serve(t, Options{StorePath: agent.StorePath, Connection: connection}), agent, db
}

// marks calls each metric, and fails the test unless its row is marked as the agent's answer says.
// It returns the marks, by metric.
func (s site) marks(agent *agenttest.Agent) map[string]string {
	s.t.Helper()
	marks := map[string]string{}
	_, page := s.get("metrics")
	for _, m := range s.views.last.Definitions.Metrics {
		grain := ""
		if strings.Contains(m.Formula, "prior") {
			grain = `, "time_grain": "year"`
		}
		got := agent.Call(s.t, "get_metric", fmt.Sprintf(`{"name": %q%s}`, m.Name, grain))
		want, known := map[string]string{"": "", "schema_drift": "broken", "pii_blocked": "refused"}[got.Get("error.kind").Str]
		_, row, _ := strings.Cut(page, ">"+m.Name+"</a>")
		row, _, _ = strings.Cut(row, `<td class="lead">`)
		_, mark, _ := strings.Cut(row, `<tr class="marks">`)
		if mark = visible(mark); !known || row == "" || !strings.HasPrefix(mark, want) || want == "" && mark != "" {
			s.t.Errorf("%s is marked %q, and the agent got %s", m.Name, mark, got.Get("error"))
		}
		if mark != "" {
			marks[m.Name] = mark
		}
	}
	return marks
}

func TestMarksAgreeWithAnswers(t *testing.T) {
	const refused = "top_pay top_pay_in_thousands first_birth passwords"
	for column, broken := range map[string]string{
		"sales.cost":            "profit profit_rate profit_percent", // a computed column, then formulas
		"sales.ref":             "revenue profit profit_rate profit_percent",
		"departments.region_id": "northern_budget",
		"employees.hired_on":    "hires hire_growth",
	} {
		t.Run(column, func(t *testing.T) {
			s, agent, db := newCompany(t)
			if marks := s.marks(agent); len(marks) != len(strings.Fields(refused)) {
				t.Errorf("at first: %q", marks)
			}
			table, name, _ := strings.Cut(column, ".")
			db.Exec(t, "ALTER TABLE "+table+" DROP "+name)
			s.get("compare")
			for metric := range strings.FieldsSeq(broken) {
				s.shows("metrics?marked=1&q=drifted+"+name, " "+metric+" ")
			}
			agent.Reindex(t)
			marks := s.marks(agent)
			for metric := range strings.FieldsSeq(broken) {
				if !strings.Contains(marks[metric], "has no column "+name) {
					t.Errorf("%s is marked %q", metric, marks[metric])
				}
				s.shows("drift", "breaks "+metric+" metric")
			}
			s.shows("", fmt.Sprintf("%d failing", len(marks)))
		})
	}
}

func TestFormulasAreOnTheirEntity(t *testing.T) {
	s, agent, db := newCompany(t)
	s.shows("entity?name=sale", "profit / revenue", "100 * profit_rate", "4 metrics", "!top_pay")
	db.Exec(t, "ALTER TABLE sales DROP cost")
	agent.Reindex(t)
	s.shows("entity?name=sale", "100 * profit_rate broken it needs the metric profit_rate, which has a fault: in the entity sale, sale has no column cost")
	db.Exec(t, "DROP TABLE departments CASCADE")
	agent.Reindex(t)
	s.marks(agent)
	s.crawl("entities", "graph?from=sale&to=region")
}

func TestRolesBreakdownsAndComputedColumns(t *testing.T) {
	s, agent, db := newCompany(t)
	s.shows("policy", "support group:help employee, department lookup contact; view contact", "department.id in the claim department", "employee department.name")
	s.shows("role?name=support", "employee all rows", "sale hidden, as it is not among", "join, count, null test, eq The person sees it", "!salary")
	s.shows("role?name=manager", "department.id", "works_in", "region hidden")
	s.shows("entity?name=employee", "Breakdown department.name", "by department.name")
	s.shows("pii?show=computed", "3 columns", "employee computes split_part(email, '@', 2) pii contact", "left(password_hash, 2) blocked")
	db.Exec(t, "ALTER TABLE departments DROP name")
	agent.Reindex(t)
	s.shows("policy", "department.name broken")
	s.shows("drift", "breakdowns.employee policy · definition_broken")
}

func TestPath(t *testing.T) {
	s, _, _ := newCompany(t)
	s.shows("graph?from=employee&to=REGION", "2 joins from", "works_in employee one department", "located department one region", "!via")
	s.shows("graph?from=sale&to=department", "has to choose with via", "approver sale one employee", "seller sale one employee")
	s.shows("graph?from=sale&to=regoin", "did you mean region")
	s.shows("graph?from=sale&to=sale", "two different entities")

	s = serve(t, Options{StorePath: fixture(t, storePath(t), 200)})
	for _, q := range []string{"e077 e150", "How are e077 and E150 linked?", "e077→e150"} {
		s.shows("graph?q="+url.QueryEscape(q), "2 joins from e077", "j077 e077 many e000", "j150 e000 many e150", "!e078")
	}
	if _, page := s.get("graph?from=e077&to=e150"); strings.Count(page, `<g class="box`) != 3 || strings.Count(page, `<g class="line`) != 2 {
		t.Error("the picture is not that of the path")
	}
	s.shows("graph?from=e001&to=e199", "no joins lead from e001 to e199")
}

func TestDriftThatAComparisonMisses(t *testing.T) {
	s, agent, db := newCompany(t)
	db.Exec(t, "ALTER TABLE sales RENAME total TO sum")
	for _, metric := range []string{"profit", "revenue", "revenue", "nonesuch"} {
		agent.Call(t, "get_metric", `{"name": "`+metric+`"}`)
	}
	s.shows("drift", "2 calls revenue The last was row 5 . 1 call profit", "!nonesuch")
	s.shows("", "Agents have met drift", "3 calls got schema_drift")
	db.Exec(t, "ALTER TABLE sales RENAME sum TO total")

	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = db.Server.Exec(t.Context(), db.Name, "LOCK regions; SELECT pg_sleep(60)") // it is cancelled
	}()
	const holder = "FROM pg_locks WHERE relation = 'regions'::regclass AND mode = 'AccessExclusiveLock'"
	for db.Rows(t, "SELECT "+holder) == nil {
		t.Log("waiting for the lock")
	}
	s.get("compare")
	s.shows("drift", "No drift in what could be read", "public.regions was not sampled, since it was locked")
	db.Exec(t, "SELECT pg_cancel_backend(pid) "+holder)
	<-done
}
