package exchange

import (
	"fmt"
	"strconv"
	"strings"
)

// definitions returns the entities, joins, metrics, calendar and policy as YAML.
func (w *world) definitions() string {
	var b strings.Builder
	add := func(format string, a ...any) { fmt.Fprintf(&b, "---\n{version: 1, "+format+"}\n", a...) }
	entity := func(name, table, identity, more string) {
		add("name: %s, binding: {single_table: %s}, identity: [%s], %s", name, table, identity, more)
	}
	join := func(name, source, target, on, more string) {
		add("name: %s, source_entity: %s, target_entity: %s, cardinality: many_to_one, on: [%s], %s", name, source, target, on, more)
	}
	employees, seniors := "", `where: "level = 'senior'"`
	if w.hidesTesters {
		employees, seniors = `where: "email not like '%+test@%'", `, `where: "email not like '%+test@%' and level = 'senior'"`
	}
	entity("department", "departments", "id", "")
	entity("employee", "employees", w.keyList(""), fmt.Sprintf(`%stime: hired_on, columns: {%s
  monthly: {expr: salary / 12},
  tier: {expr: "case when points < 2 then 'low' when points >= 2 then 'high' end"},
  pay_band: {expr: "case when salary < 40 then 'low' when salary >= 40 then 'high' end"},
  birth_band: {expr: "case when birth_date < '1980-01-01' then 'low' when birth_date >= '1980-01-01' then 'high' end"},
  domain: {expr: "split_part(email, '@', 2)"},
  initial: {expr: "left(full_name, 1)"},
  is_rich: {expr: salary > 80},
  pay_rank: {expr: rank() over (order by salary)}}`, employees, w.subjects[0].splitFacts()))
	entity("senior", "employees", w.keyList(""), seniors+", columns: {"+w.subjects[0].splitFacts()+"}")
	entity("visit", "visits", "id", "time: visited_at, columns: {"+w.subjects[1].splitFacts()+"}")
	entity("charge", "charges", "id", "columns: {"+w.subjects[2].splitFacts()+"}")
	entity("staff", "staff", w.keyList(""), "")
	entity("incident", "cases", "id", "")
	for _, name := range []string{"employee", "senior", "visit", "staff", "incident"} {
		join(name+"_department", name, "department", "{source: department_id, target: id}", "")
	}
	join("charge_visit", "charge", "visit", "{source: visit_id, target: id}", "")
	for i, role := range w.roles() {
		on := each(w.keyNames(""), func(key string) string { return fmt.Sprintf("{source: %s_%s, target: %[2]s}", role, key) })
		if w.link != byName {
			join("visit_"+role, "visit", "employee", strings.Join(on, ", "), fmt.Sprint("default: ", i == 0))
		}
	}
	for _, s := range w.subjects {
		add("name: %s_rows, entity: %[1]s, measure: {agg: count, column: id}", s.entity)
		for _, f := range s.amounts {
			for _, agg := range []string{"sum", "avg", "count", "max"} {
				add("name: %s_%s, entity: %s, measure: {agg: %[1]s, column: %[2]s}", agg, columnName(f), s.entity)
			}
			if isConfidential(f) {
				add("name: scaled_%s, entity: %s, measure: {agg: sum, expression: 3 * %[1]s / 8}", columnName(f), s.entity)
			}
		}
	}
	add("name: senior_pay, entity: employee, measure: {agg: sum, column: salary}, where: level = 'senior'")
	add("name: high_pay, entity: employee, measure: {agg: sum, column: salary}, where: salary > 50")
	add(`name: testers, entity: employee, measure: {agg: count, column: id}, where: "email like '%%+test@%%'"`)
	add("name: last_fee, entity: visit, measure: {agg: sum, column: fee}, snapshot: {take: last, per: [diagnosis]}")
	add("name: calendar, time_zone: %s", w.zone)
	return b.String() + w.policy()
}

func columnName(f *field) string { return f.text[strings.Index(f.text, ".")+1:] }

// splitFacts returns what an entity's columns say of its amounts.
func (s *subject) splitFacts() (yaml string) {
	split := ""
	if s.split != nil {
		split = "currency"
	}
	for _, f := range s.amounts {
		yaml += fmt.Sprintf("%s: {split_by: [%s], additive: true}, ", columnName(f), split)
	}
	return yaml
}

func (w *world) policy() string {
	yaml := fmt.Sprintf(`---
version: 1
block: []
column_overrides:
  employee.pay_band: %s
  employee.birth_band: %s
  employee.domain: %[2]s
`, confidential, open)
	for _, r := range w.relations() {
		for _, c := range r.columns {
			yaml += fmt.Sprintf("  public.%s.%s: %s\n", r.name, c.name, c.secrecy)
		}
	}
	heading := "breakdowns:\n"
	for _, s := range w.subjects {
		if s.breakdown != nil {
			parts := each(s.breakdown, func(f *field) string { return strconv.Quote(f.text) })
			yaml, heading = yaml+fmt.Sprintf("%s  %s: [%s]\n", heading, s.entity, strings.Join(parts, ", ")), ""
		}
	}
	return yaml
}
