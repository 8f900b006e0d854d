package exchange

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sb/lib/test/sbtest"
)

// A world is a database with its definitions. Employees are its people. They have visits, and
// visits have charges, so that a row is none, one or two joins away from its person.
type world struct {
	dice
	minPeople int
	zone      *time.Location
	key       keyKind
	link      linkKind
	// hidesTesters is set if the entity of employees tests their email addresses.
	hidesTesters bool
	// byLevel is set if employees are broken down by level alone, so that their second entity has answers.
	byLevel bool

	departments, employees, visits, charges *relation
	subjects                                []*subject
}

// A keyKind says what tells employees apart. Keys of text are email addresses, and so pii.
type keyKind string

const (
	integerKey   keyKind = "integer"
	uuidKey      keyKind = "uuid"
	textKey      keyKind = "text"
	caselessKey  keyKind = "citext"
	compositeKey keyKind = "composite"
)

// A linkKind says how a visit is known to be an employee's.
type linkKind string

const (
	byForeignKey linkKind = "a foreign key"
	byJoin       linkKind = "a join alone"
	byName       linkKind = "a name alone"
	byTwoKeys    linkKind = "two foreign keys"
)

// A secrecy says what an agent may learn of a column. It is the column's tag, as the policy spells it.
type secrecy string

const (
	open         secrecy = "{sensitivity: public}"
	confidential secrecy = "{sensitivity: confidential, categories: [health]}"
	pii          secrecy = "{sensitivity: pii, categories: [contact]}"
	blocked      secrecy = "{sensitivity: pii, categories: [credential]}"
)

type relation struct {
	name, entity string
	columns      []*column
	constraints  []string
	rows         []*row
}

type column struct {
	name, sqlType string
	secrecy       secrecy
	// values are those from which its own are drawn. A key has none.
	values []string
	// isAmount is set if each row draws its own value. Rows that are made together share the others.
	isAmount bool
}

func (r *relation) column(name string) *column {
	return r.columns[slices.IndexFunc(r.columns, func(c *column) bool { return c.name == name })]
}

// newWorld takes the kinds of key and link, and the least number of people, in turn, so that a few seeds have them all.
func newWorld(seed uint64) *world {
	w := &world{
		dice:      newDice(seed),
		minPeople: []int{5, 5, 70, 5, 1, 5, 2}[seed%7],
		key:       []keyKind{integerKey, caselessKey, compositeKey, uuidKey, textKey}[seed%5],
		link:      []linkKind{byForeignKey, byTwoKeys, byJoin, byName}[seed%4],
		byLevel:   seed%6 == 0,
	}
	if w.link == byName && w.key != integerKey && w.key != uuidKey {
		w.link = byForeignKey
	}
	w.zone, w.hidesTesters = sbtest.Must(time.LoadLocation(pick(w.dice, "UTC", "Asia/Tokyo", "America/New_York"))), w.chance(35)
	w.addRelations()
	w.addSubjects()
	w.fill()
	return w
}

func (w *world) addRelations() {
	id := &column{name: "id", sqlType: "int PRIMARY KEY", secrecy: open}
	department := &column{name: "department_id", sqlType: "int REFERENCES departments", secrecy: open, values: w.choices("1", "2", "3", "4")}
	currency := &column{name: "currency", sqlType: "text", secrecy: open, values: w.choices("eur", "usd")}
	w.departments = &relation{name: "departments", entity: "department", columns: []*column{
		id, {name: "name", sqlType: "text NOT NULL UNIQUE", secrecy: open}, {name: "region", sqlType: "text", secrecy: open},
	}}
	w.employees = &relation{name: "employees", entity: "employee", columns: append(w.keyColumns(""), department, currency,
		&column{name: "level", sqlType: "text", secrecy: open, values: w.choices("junior", "senior", "7")},
		&column{name: "hired_on", sqlType: "date", secrecy: open, values: w.choices("2023-12-31", "2024-01-01", "2024-06-30", "2025-02-28")},
		w.amountColumn("points", open, 2), w.amountColumn("salary", confidential, 99), w.amountColumn("bonus", confidential, 9),
		w.labelColumn("gender", "f", "m", "x"), w.labelColumn("faith", "none", "old", "other"),
		&column{name: "email", sqlType: "text", secrecy: pii}, &column{name: "full_name", sqlType: "text", secrecy: pii},
		&column{name: "birth_date", sqlType: "date", secrecy: pii}, &column{name: "password_hash", sqlType: "text", secrecy: blocked},
	), constraints: []string{"PRIMARY KEY (" + w.keyList("") + ")"}}
	w.visits = &relation{name: "visits", entity: "visit", columns: []*column{
		id, department, currency,
		{name: "kind", sqlType: "text", secrecy: open, values: w.choices("call", "home", "7")},
		{name: "visited_at", sqlType: "timestamptz", secrecy: open, values: w.choices(
			"2024-12-31T20:00:00Z", "2025-01-01T02:00:00Z", "2025-02-10T12:00:00Z", "2025-03-31T23:30:00Z", "2025-08-05T12:00:00Z")},
		w.amountColumn("fee", open, 2), w.amountColumn("cost", confidential, 99), w.labelColumn("diagnosis", "asthma", "flu", "gout"),
		{name: "notes", sqlType: "text", secrecy: pii},
	}}
	for _, role := range w.roles() {
		w.visits.columns = append(w.visits.columns, w.keyColumns(role)...)
		if w.link == byForeignKey || w.link == byTwoKeys {
			w.visits.constraints = append(w.visits.constraints, "FOREIGN KEY ("+w.keyList(role)+") REFERENCES employees")
		}
	}
	w.charges = &relation{name: "charges", entity: "charge", columns: []*column{
		id, currency, {name: "visit_id", sqlType: "int REFERENCES visits", secrecy: open},
		{name: "channel", sqlType: "text", secrecy: open, values: w.choices("cash", "wire")},
		w.amountColumn("tax", open, 2), w.amountColumn("debt", confidential, 99), w.labelColumn("treatment", "pills", "rest"),
	}}
}

func (w *world) relations() []*relation {
	return []*relation{w.departments, w.employees, w.visits, w.charges}
}

// roles names the ways from a visit to an employee.
func (w *world) roles() []string {
	if w.link == byTwoKeys {
		return []string{"employee", "spouse"}
	}
	return []string{"employee"}
}

// keyColumns returns an employee's own key or, given a role, the columns that refer to it.
func (w *world) keyColumns(role string) []*column {
	if role != "" {
		role += "_"
	}
	switch w.key {
	case compositeKey:
		return []*column{{name: role + "site", sqlType: "smallint", secrecy: open}, {name: role + "id", sqlType: "bigint", secrecy: open}}
	case textKey, caselessKey:
		return []*column{{name: role + "id", sqlType: string(w.key), secrecy: pii}}
	}
	return []*column{{name: role + "id", sqlType: string(w.key), secrecy: open}}
}

func (w *world) keyNames(role string) []string {
	return each(w.keyColumns(role), func(c *column) string { return c.name })
}

func (w *world) keyList(role string) string { return strings.Join(w.keyNames(role), ", ") }

// choices returns some values, each more often than the NULL that it may add.
func (w *world) choices(values ...string) []string {
	if w.chance(50) {
		return append(slices.Repeat(values, 2), null)
	}
	return values
}

// amountColumn has whole numbers up to most, or quarters, of which even floats have exact sums.
func (w *world) amountColumn(name string, s secrecy, most int) *column {
	c := &column{name: name, sqlType: pick(w.dice, "int", "bigint", "numeric", "numeric(9,2)", "float8", "real"), secrecy: s, isAmount: true}
	for n := -most / 9; n <= most; n++ {
		if strings.HasSuffix(c.sqlType, "int") || w.chance(80) {
			c.values = append(c.values, fmt.Sprint(n))
		} else {
			c.values = append(c.values, fmt.Sprint(float64(n)/4))
		}
	}
	return c
}

func (w *world) labelColumn(name string, labels ...string) *column {
	c := &column{name: name, sqlType: pick(w.dice, "text", "text", "varchar(9)", "citext", "label", "boolean"), secrecy: confidential}
	if c.sqlType == "boolean" {
		labels = []string{"false", "true"}
	}
	c.values = w.choices(labels...)
	return c
}

// ddl makes the tables, a view that copies guarded columns, and one whose rows a label chooses.
func (w *world) ddl() string {
	sql := "CREATE EXTENSION citext;\nCREATE TYPE label AS ENUM ('asthma', 'f', 'flu', 'gout', 'm', 'none', 'old', 'other', 'pills', 'rest', 'x');\n"
	for _, r := range w.relations() {
		columns := each(r.columns, func(c *column) string { return c.name + " " + c.sqlType })
		sql += fmt.Sprintf("CREATE TABLE %s (%s) WITH (autovacuum_enabled = false);\n", r.name, strings.Join(append(columns, r.constraints...), ", "))
	}
	return sql + fmt.Sprintf(`CREATE VIEW staff AS SELECT %s, department_id, level, email, gender, salary, salary * 2 AS doubled FROM employees;
CREATE VIEW cases AS SELECT id, department_id, kind, fee FROM visits WHERE diagnosis = %s;
`, w.keyList(""), literal(w.visits.column("diagnosis").values[0]))
}

// dml replaces all rows, with their values as spell writes them.
func (w *world) dml(spell func(*column, string) string) string {
	var sql strings.Builder
	sql.WriteString("TRUNCATE departments, employees, visits, charges;\n")
	for _, r := range w.relations() {
		tuples := each(r.rows, func(row *row) string {
			return strings.Join(each(r.columns, func(c *column) string { return literal(spell(c, row.get(c.name))) }), ", ")
		})
		if tuples != nil {
			fmt.Fprintf(&sql, "INSERT INTO %s VALUES (%s);\n", r.name, strings.Join(tuples, "),\n("))
		}
	}
	return sql.String() + "ANALYZE departments, employees, visits, charges;\n"
}

func asStored(_ *column, value string) string { return value }

func literal(value string) string {
	if value == null {
		return "NULL"
	}
	return "'" + value + "'"
}
