package exchange

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A prober writes calls with no regard for what is allowed, and with no meaning attached. It fills
// in templates, in which <name> stands for one of the templates of that name.
type prober struct {
	*world
	templates map[string][]string
}

var placeholder = regexp.MustCompile(`<[a-z ]+>`)

// grammar has the templates that are the same in every call.
var grammar = map[string][]string{
	"value": {
		"<column>", "<column>", "<column>", "<column>", "<column>", "<column>::text", "left(<column>::text, 1)", "length(<column>::text)", "<column>::text::int",
		"coalesce(<column>::text, 'x')::date", "<number> * 2", "round(<number>)", "1 / <number>", "sqrt(<number> - 50)", "<condition>",
		"case when <condition> then 1 else 0 end", "nullif(left(<column>::text, 1), 'p')", "date_trunc('<grain>', <time>)",
	},
	"condition": {
		"<test>", "<test>", "<test>", "<test>", "<column> is null", "<column> is not null", "not <test>", "(<test> or <test>)", "<value> is null",
		"<number> > 40", "<column>::text like 'p1%'", "<column>::text::int > 0", "<column> = <column>", "<time> >= '2025-01-15'",
		"exists(<entity>)", "exists(<entity> where <test>)", "not exists(<entity> where <test>)",
		"exists(employee as twin where twin.<employee column> = employee.<employee column>)", "<typo>", "<typo>",
	},
	"typo":      {"<column> = 'flue'", "<column> = 'Senior'", "<column> in ('sale', 'P1@example.com')", "<column> <> 'ann le'", "<column> = 'M'"},
	"near miss": {"department.name = 'sale'", "department.region = 'East'", "<entity>.currency = 'euro'", "<typo>"},
	"figure": {
		"<metric>", "<metric>", "count(<entity>.*)", "count(<entity>.*)", "count(<column>)", "count(distinct <column>)", "sum(<number>)", "avg(<number>)",
		"<aggregate>(<number>)", "<aggregate>(<column>)", "sum(<number> * 2)", "sum(case when <test> then <number> end)", "sum(distinct <number>)",
		"<metric> filter (where <condition>)", "count(<entity>.*) filter (where <condition>)", "string_agg(<column>::text, ',')",
		"first(<column> order by <column>)", "<window>(<metric>)", "<metric> - <metric>",
	},
	"aggregate": {"min", "max", "median", "stddev", "mode"},
	"window":    {"total", "total", "total", "prior", "running"},
	// These read a result that has m0 and, mostly, g0.
	"of result": {
		"m0::text", "1 / m0", "sqrt(m0 - 20)", "rank() over (order by m0)", "row_number() over ()", "lag(m0) over ()", "sum(m0) over ()", "count(*) over ()",
		"g0::text::int", "coalesce(g0::text, 'none')", "g0 is null", "string_agg(g0::text, ',') over ()", "first_value(g0) over (order by m0 > 0)", "ntile(2) over ()",
		"last_value(g0) over (order by m0 > 0)", "nth_value(m0, 2) over ()", "string_agg(m0::text, ',') over (order by m0 > 6)", "sum(m0::float / 7) over ()",
	},
	"over time": {"prior(m0)", "running(m0)", "trailing(m0, 1, <grain>)", "prior(m0, 1, <grain>)", "running(m0, year)"},
	"of stage": {
		"count(*)", "sum(m0)", "min(m0)", "string_agg(m0::text, ',')", "string_agg(g0::text, ',')", "count(distinct g0)", "median(m0)", "first(g0 order by m0 > 0)",
		"sum(m0::float / 7)::text", "stddev(m0::float)::text",
	},
	"result test": {"m0 > 6", "m0 is null", "g0 is not null", "<of result> is not null", "<figure> > 5"},
	"grain":       {"day", "week", "month", "quarter", "year", "year"},
	"direction":   {"", " desc", " nulls first"},
}

// newProber returns one that mostly names the columns of some entities.
func (w *world) newProber(near ...string) prober {
	p := prober{w, map[string][]string{"entity": near}}
	add := func(name string, texts ...string) { p.templates[name] = append(p.templates[name], texts...) }
	for _, r := range w.relations() {
		times := 1
		if slices.Contains(near, r.entity) {
			times = 8
		}
		for _, c := range r.columns {
			text := r.entity + "." + c.name
			add("column", slices.Repeat([]string{text}, times)...)
			if c.isAmount || c.name == "id" {
				add("number", slices.Repeat([]string{text}, times)...)
			}
			if r.rows != nil && pick(w.dice, r.rows...).get(c.name) != null {
				add("test", slices.Repeat([]string{text + pick(w.dice, " = ", " = ", " <> ", " > ") + literal(pick(w.dice, r.rows...).get(c.name))}, times)...)
			}
		}
	}
	add("column", indirectColumns...)
	add("number", "employee.monthly", "employee.pay_rank", "staff.salary", "staff.doubled", "senior.salary", "incident.fee")
	add("test", "employee.is_rich", "employee.pay_band = 'low'", "employee.domain = 'example.org'", "employee.initial = 'a'", "staff.gender is null")
	add("time", "visit.visited_at", "employee.hired_on", "employee.birth_date")
	add("entity", append(slices.Repeat(near, 5), entities...)...)
	add("employee column", each(w.employees.columns, func(c *column) string { return c.name })...)
	add("metric", "senior_pay", "high_pay", "testers", "last_fee")
	for _, s := range keep(w.subjects, func(s *subject) bool { return slices.Contains(near, s.entity) }) {
		for _, f := range s.amounts {
			add("metric", s.entity+"_rows", "sum_"+columnName(f), "avg_"+columnName(f), "count_"+columnName(f), "max_"+columnName(f))
		}
	}
	return p
}

var (
	entities = []string{"department", "employee", "senior", "visit", "charge", "staff", "incident"}
	// indirectColumns are computed, or are those of a view or of a second entity.
	indirectColumns = []string{
		"employee.monthly", "employee.tier", "employee.pay_band", "employee.birth_band", "employee.domain", "employee.initial", "employee.is_rich", "employee.pay_rank",
		"staff.salary", "staff.doubled", "staff.gender", "staff.email", "staff.level", "senior.salary", "senior.gender", "incident.kind", "incident.id",
	}
)

func (p prober) write(template string) string {
	return placeholder.ReplaceAllStringFunc(template, func(name string) string {
		name = strings.Trim(name, "<>")
		return p.write(pick(p.dice, slices.Concat(grammar[name], p.templates[name])...))
	})
}

// newProbe returns a call of query or get_metric. Most begin as a question that cells can answer, and are then bent.
func (w *world) newProbe() call {
	q := w.newQuestion()
	p := w.newProber(q.entity)
	switch w.IntN(12) {
	case 0:
		return q.call(w.dice)
	case 5:
		return (&queryCall{stage: stage{Select: []string{p.write("<figure>")}, Where: p.write(pick(w.dice, "<near miss>", "<condition>"))}}).call()
	case 1:
		return p.bend(&queryCall{stage: stage{Select: []string{p.write("<value> as g0"), p.write("<figure> as m0")}}}, w.IntN(2)).call()
	case 2:
		return p.newListing(q.entity).call()
	case 3, 4:
		return p.bendMetrics(q).call()
	}
	return p.bend(q.asQuery(w.dice), 1+w.IntN(2)).call()
}

func (p prober) bend(c *queryCall, times int) *queryCall {
	for i := range times {
		name := fmt.Sprint(" as x", i)
		switch p.IntN(13) {
		case 0:
			c.Select = append(c.Select, p.write(pick(p.dice, "<value>", "<figure>", "<figure>"))+name)
		case 1, 2:
			c.Select = append(c.Select, p.write("<of result>")+name)
		case 3:
			c.Select = append(c.Select, p.write(pick(p.dice, "m0 / total(m0)", "total(m0, g0)"))+name)
			if c.TimeGrain != "" {
				c.Select, c.Fill = append(c.Select, p.write("<over time>")), p.chance(50)
			}
		case 4:
			c.Where = strings.TrimPrefix(c.Where+" and "+p.write("<condition>"), " and ")
		case 5:
			c.Having = p.write("<result test>")
		case 6:
			c.OrderBy, c.Limit = []string{p.write(pick(p.dice, "m0", "g0", "<of result>", "<figure>") + "<direction>")}, p.IntN(4)
		case 7:
			c.Then = []stage{{Select: []string{p.write("<of stage>"), p.write(pick(p.dice, "<of stage>", "g0", "m0 > 9"))}}}
		case 8:
			c.Then = []stage{{Select: []string{p.write("<of result>")}, Distinct: p.chance(50), Where: pick(p.dice, "", "m0 > 6", "g0::text::int > 0")}}
		case 9:
			let := p.write(fmt.Sprint("<entity>.made", i))
			c.Let = append(c.Let, let+p.write(pick(p.dice, " = <value>", " = <figure>", " = <figure>", " = rank() over (order by <column>)")))
			c.Select = append(c.Select, fmt.Sprintf(pick(p.dice, "%s", "sum(%s)", "count(%s)"), let)+name)
		case 10:
			c.Where = strings.TrimPrefix(c.Where+" and "+p.write("<near miss>"), " and ")
		case 11:
			c.From = p.write("<entity>")
		default:
			p.bendOptions(&c.options)
		}
	}
	c.Explain = p.chance(30)
	return c
}

func (p prober) bendOptions(o *options) {
	switch p.IntN(6) {
	case 0:
		o.TimeZone = pick(p.dice, "UTC", "Asia/Tokyo", "Pacific/Kiritimati")
	case 1:
		o.TimeRange = &timeRange{pick(p.dice, "2024-01-01", "2025-01-01", "2025-01-02"), pick(p.dice, "2025-02-10", "2025-03-31", "2025-12-31")}
	case 2:
		o.Limit, o.Offset = 1+p.IntN(3), p.IntN(3)
	case 3:
		o.Via = []string{pick(p.dice, "visit_spouse", "visit_employee", "employee_department")}
	default:
		o.TimeGrain, o.Fill = p.write("<grain>"), p.chance(50)
	}
}

func (p prober) newListing(entity string) *queryCall {
	c := &queryCall{From: entity, Explain: p.chance(30), options: options{Limit: 1 + p.IntN(20)}}
	c.Select = []string{p.write(pick(p.dice, entity+".*", entity+".*", "<value>", "<column>", entity+".currency"))}
	switch p.IntN(6) {
	case 0, 1:
		c.Where = p.write("<condition>")
	case 2:
		c.OrderBy = []string{p.write("<column><direction>")}
	case 3:
		c.Select = append(c.Select, p.write(pick(p.dice, "row_number() over ()", "rank() over (order by <column>)", "count(*) over (partition by <column>)")))
	case 4:
		c.Let, c.Select = []string{entity + p.write(".made = <figure>")}, append(c.Select, entity+".made")
	}
	return c
}

func (p prober) bendMetrics(q *question) *metricCall {
	q.groups = keep(q.groups, (*field).isColumn)
	q.where = keep(q.where, func(c condition) bool { return c.filter != nil && c.isColumn() })
	c := q.asGetMetric(p.dice)
	switch p.IntN(6) {
	case 0:
		c.Metrics = []string{p.write("<metric>")}
	case 1:
		c.Formulas = append(c.Formulas, formula{"x", p.write(pick(p.dice, "<figure>", "<window>("+q.measures[0].text+")"))})
	case 2:
		c.GroupBy = append(c.GroupBy, p.write("<column>"))
	case 3:
		op := pick(p.dice, "eq", "eq", "ne", "gt", "contains", "starts_with")
		c.Filters = append(c.Filters, filter{Column: p.write("<column>"), Op: op, Value: pick(p.dice, "flue", "Senior", "p1@example.com", "f", "40")})
	case 4:
		c.Filters = append(c.Filters, filter{Column: p.write("<column>"), Op: pick(p.dice, "is_null", "not_null")})
	default:
		p.bendOptions(&c.options)
	}
	return c
}

// otherCalls returns some of each tool but query and get_metric.
func (w *world) otherCalls() []call {
	var calls []call
	add := func(tool, format string, a ...any) { calls = append(calls, call{tool, fmt.Sprintf(format, a...)}) }
	for _, tool := range []string{"list_entities", "list_metrics", "list_joins"} {
		add(tool, "{}")
	}
	for _, name := range entities {
		add("describe_entity", `{"name":%q}`, name)
	}
	for _, name := range []string{"departments", "employees", "visits", "charges", "staff", "cases"} {
		add("describe_table", `{"qualified_name":"public.%s"}`, name)
	}
	for _, r := range w.relations()[1:] {
		for _, c := range some(w.dice, 4, keep(r.columns, func(c *column) bool { return c.secrecy != open })) {
			add("describe_column", `{"qualified_name":"public.%s.%s"}`, r.name, c.name)
		}
	}
	for _, words := range []string{"salary of an employee", "flu", "ann lee p1@example.com"} {
		add("find_relevant_tables", `{"query":%q}`, words)
		add("find_relevant_entities", `{"query":%q}`, words)
	}
	add("get_example_queries", `{"qualified_name":"public.employees"}`)
	add("suggest_joins", `{"tables":["employees","charges","staff"]}`)
	add("resolve_join", `{"entity_a":"visit","entity_b":%q}`, pick(w.dice, "employee", "department"))
	return calls
}
