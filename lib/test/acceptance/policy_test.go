package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/serve"
	"sb/lib/serve/envelope"
	"sb/lib/test/agenttest"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestPersonalColumnsAreRefusedByDefault(t *testing.T) {
	t.Parallel()
	a, _ := serveToy(t)
	apply(t, a, metric("last_note", "max", "person.notes"), metric("salaries", "sum", "person.salary"), metric("passwords", "count", "person.password"))
	for what, request := range map[string]string{
		"free text":                grouped("people", "person.notes"),
		"the max of free text":     `{"name":"last_note"}`,
		"JSON":                     grouped("people", "person.prefs"),
		"a user name":              grouped("visits", "person.username"),
		"one person's salary":      grouped("salaries", "person.id"),
		"a password":               grouped("people", "person.password"),
		"a count of passwords":     `{"name":"passwords"}`,
		"a guess at a password":    filtered("people", "person.password", "eq", `"hunter2"`),
		"a guess at a birth date":  filtered("people", "person.birth_date", "eq", `"1980-02-03"`),
		"birth dates as buckets":   `{"name":"visits","time_grain":"day","time_dimension":"person.birth_date"}`,
		"a range of birth dates":   `{"name":"visits","time_range":{"end":"1978-01-01"},"time_dimension":"person.birth_date"}`,
		"an inherited time column": `{"name":"badges","time_grain":"day","group_by":["person.id"]}`,
	} {
		t.Run(what, func(t *testing.T) { wantRefused(t, a, request) })
	}
	t.Run("a blocked column has a name and nothing more", func(t *testing.T) {
		env := a.Call(t, "describe_entity", `{"name":"person"}`)
		wantFields(t, env.Get(`data.columns.#(name=="password")`), "redacted", "true", "pii_categories", `["credential"]`, "sample_values", "")
		wantText(t, env.Get("data.redacted_columns").Raw, "password")
	})
}

func TestNamesAreJudgedByWhatTheyMean(t *testing.T) {
	t.Parallel()
	personal := []string{"userEmail", "email2", "username", "passwords", "FirstName", "BillingAddress"}
	ordinary := []string{"order_state", "company_name", "country"}
	sql := `CREATE TABLE orders (id int PRIMARY KEY, token_count int DEFAULT 7);`
	for _, name := range append(personal, ordinary...) {
		sql += `ALTER TABLE orders ADD ` + catalog.Quote(name) + ` text DEFAULT 'x';`
	}
	a := serveKeys(t, database(t, sql+`INSERT INTO orders (id) VALUES (1)`), metric("tokens", "sum", "orders.token_count"))
	for _, name := range personal {
		wantRefused(t, a, grouped("tokens", "orders."+name))
	}
	for _, name := range ordinary {
		wantRows(t, a, grouped("tokens", "orders."+name), "x|7")
	}
}

func TestAKeyCannotCarryPersonalValuesOut(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `
		CREATE TABLE citizens (ssn text PRIMARY KEY, first_name text, birth_date date);
		CREATE TABLE permits (id int PRIMARY KEY, holder text REFERENCES citizens, kind text);
		CREATE TABLE calendar (day date PRIMARY KEY);
		CREATE TABLE members (id int PRIMARY KEY, first_name text, birth_date date);
		INSERT INTO citizens VALUES ('123456789', 'Ann'); INSERT INTO permits VALUES (1, '123456789', 'fishing');
		INSERT INTO calendar VALUES ('1980-02-03'); INSERT INTO members VALUES (1, 'Ann', '1980-02-03')`),
		entity("citizen", "citizens", "ssn")+entity("permit", "permits", "id")+entity("member", "members", "id")+entity("calendar", "calendar", "day")+
			join("holder", "permit.holder", "citizen.ssn")+join("born_on", "member.birth_date", "calendar.day")+
			metric("permits", "count", "permit.id")+metric("members", "count", "member.id"))
	t.Run("a foreign key is as blocked as its target", func(t *testing.T) {
		wantRefused(t, a, grouped("permits", "permit.holder"), filtered("permits", "citizen.first_name", "not_null", "null"))
		wantRows(t, a, grouped("permits", "permit.kind"), "fishing|1")
	})
	t.Run("the far side of a join shows no pii key", func(t *testing.T) {
		wantRefused(t, a, grouped("members", "member.id", "calendar.day"), filtered("members", "calendar.day", "lt", `"1990-01-01"`))
	})
}

func TestTheStoreKeepsNoDefaultOfASecret(t *testing.T) {
	t.Parallel()
	a := agenttest.New(t, database(t, `CREATE TABLE users (id int PRIMARY KEY, password text DEFAULT 'swordfish', status text DEFAULT 'invited')`), "")
	users := catalogOf(t, a).Tables[0]
	wantText(t, users.Column("status").Default, "invited")
	if kept := users.Column("password").Default; strings.Contains(kept, "swordfish") {
		t.Errorf("the store holds the default %s", kept)
	}
}

func TestOnlyThisDatabasesHarmlessReadsAreExamples(t *testing.T) {
	t.Parallel()
	db, other := pgtest.New(t), database(t, `CREATE TABLE orders (id int, elsewhere int)`)
	db.Exec(t, `CREATE EXTENSION pg_stat_statements;`+testdata(t, "toy.sql"))
	other.Exec(t, `SELECT elsewhere FROM orders`)
	for _, sql := range []string{
		`SELECT /* for ann@example.com */ sum(cents) FROM orders WHERE qty > 1`,
		`SELECT password FROM people JOIN orders ON person_id = people.id`,
		`SELECT * FROM people JOIN orders ON person_id = people.id`,
		`UPDATE orders SET qty = qty`,
	} {
		db.Exec(t, sql)
	}
	a := agenttest.New(t, db, toy)
	a.Rows(t, grouped("rev", "tag.label"))
	a.Call(t, "describe_entity", `{"name":"order"}`)
	a.Reindex(t)

	queries := agenttest.Strings(a.Call(t, "get_example_queries", `{"qualified_name":"public.orders"}`).Get("data.queries.#.sql_text"))
	if len(queries) != 1 || !strings.Contains(queries[0], "sum(cents)") || strings.Contains(queries[0], "ann") {
		t.Errorf("the examples are %q", queries)
	}
}

func TestPolicyFailsClosed(t *testing.T) {
	t.Parallel()
	lookup := filtered("people", "person.username", "not_null", "null")
	t.Run("a slip in the file stops all answers", func(t *testing.T) {
		a, _ := serveToy(t)
		writePolicyFile(t, a, policy("contact, helth"))
		wantFields(t, a.Call(t, "get_metric", lookup), "status", "refused", "error.kind", "policy_blocked")
		wantText(t, a.Log(), "helth")
		if _, err := serve.Open(t.Context(), serve.Options{StorePath: a.StorePath, Logf: t.Logf}); err == nil {
			t.Error("a server starts")
		}
	})
	t.Run("the file's blocks add to the command line's", func(t *testing.T) {
		a, _ := serveToy(t, func(o *serve.Options) { o.Rules.Block = catalog.Financial })
		apply(t, a, policy("", "people.username: {sensitivity: pii, categories: [contact]}"))
		wantRows(t, a, lookup, "2")
		writePolicyFile(t, a, policy("contact"))
		wantRefused(t, a, lookup, filtered("people", "person.salary", "not_null", "null"))
	})
	t.Run("an edit loosens nothing until it is applied", func(t *testing.T) {
		a, _ := serveToy(t)
		writePolicyFile(t, a, policy("", "people.username: {sensitivity: public}", "tags.label: {sensitivity: pii}"))
		wantRefused(t, a, grouped("people", "person.username"), grouped("rev", "tag.label"))
	})
	t.Run("an override lasts as long as its line", func(t *testing.T) {
		a, _ := serveToy(t)
		apply(t, a, policy("", "people.username: {sensitivity: public}"))
		a.Reindex(t)
		wantRows(t, a, grouped("people", "person.username"), "ann|1; bob|1")
		apply(t, a, policy(""))
		wantRefused(t, a, grouped("people", "person.username"))
	})
	t.Run("an override needs its column, and force to leave the floor", func(t *testing.T) {
		a, _ := serveToy(t)
		for _, column := range []string{"nope", "password"} {
			if err := a.Apply(t, policy("", "people."+column+": {sensitivity: public}")); err == nil {
				t.Errorf("an override of %s is accepted", column)
			}
		}
	})
	t.Run("a sensitivity protects without a category", func(t *testing.T) {
		a, _ := serveToy(t)
		wantText(t, a.Call(t, "describe_table", `{"qualified_name":"tags"}`).Raw, `"sample_values":["a","b"]`)
		apply(t, a, policy("", "tags.label: {sensitivity: pii}"))
		wantRefused(t, a, grouped("rev", "tag.label"))
		wantFields(t, a.Call(t, "describe_column", `{"qualified_name":"tags.label"}`), "status", "success", "data.sample_values", "")
	})
}

func TestAnUntaggedStreamIsNotStored(t *testing.T) {
	t.Parallel()
	db, path := database(t, testdata(t, "toy.sql")), filepath.Join(t.TempDir(), "schemabrain.db")
	stream := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-introspect"}, Env: []string{"DATABASE_URL=" + db.URL}}).Stdout
	result := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-store", "--store-path", path}, Stdin: stream})
	wantText(t, result.Stderr, "sb-tag")
	if _, err := os.Stat(path); result.Code == 0 || err == nil {
		t.Errorf("exit status %d, and of the store: %v", result.Code, err)
	}
}

func TestARefusalTellsHowToAllowTheColumn(t *testing.T) {
	t.Parallel()
	suggestion := regexp.MustCompile("(?s)change that, with `(.*)` under column_overrides")
	const forceFlag = "--force-catastrophic-downgrade"
	for _, c := range []struct{ table, column, uses string }{
		{"users", "email", "count"},
		{"users", "salary", "cells of 5"},
		{"users", "password", "nothing"},
		{"User List", "Home: Email #2", "count"},
		{"a.b", `"first" 'name' \ {x}`, "count"},
		{"élèves", "email\tprivé\n\u0085\u2028\U000e0001", "count"},
	} {
		t.Run(c.column, func(t *testing.T) {
			table, column := catalog.Quote(c.table), catalog.Quote(c.column)
			db := database(t, fmt.Sprintf(`CREATE TABLE %s (id int PRIMARY KEY, %s text); INSERT INTO %[1]s VALUES (1, 'ann@example.com')`, table, column))
			if c.column == "salary" {
				db.Exec(t, `ALTER TABLE users ALTER salary TYPE int USING 9`)
			}
			a := agenttest.New(t, db, entity("row", table, "id")+metric("n", "count", "row.id"))
			request := grouped("n", "row.id", "row."+column)
			failure, _ := wantError(t, a, request, envelope.PIIBlocked)
			message := failure.Get("error.message").Str
			wantText(t, message, "."+catalog.Spell(c.column), c.uses)

			line := suggestion.FindStringSubmatch(message)
			if line == nil {
				t.Fatalf("no line of YAML in %q", message)
			}
			writePolicyFile(t, a, policy("", line[1]))
			command := []string{"sb-store", "apply", "schemabrain"}
			if strings.Contains(message, forceFlag) {
				command = append(command, forceFlag)
			}
			if result := sbtest.Run(t, sbtest.Cmd{Args: command, Dir: filepath.Dir(a.StorePath)}); result.Code != 0 {
				t.Fatalf("%s cannot be applied: %s", line[1], result.Stderr)
			}
			wantRows(t, a, request, bySQL(t, db, `SELECT *, 1 FROM `+table))
		})
	}
}
