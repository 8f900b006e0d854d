package tagger_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sb/lib/catalog"
	"sb/lib/index/introspect"
	"sb/lib/index/tagger"
	"sb/lib/source"
	"sb/lib/test/pgtest"
	"sb/lib/test/sbtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func spell(tag catalog.Tag) string {
	return strings.Join(append([]string{string(tag.Sensitivity)}, tag.Categories.Names()...), " ")
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestNames(t *testing.T) {
	cat := new(catalog.Catalog)
	people, tags := map[*catalog.Table]bool{}, map[*catalog.Column]string{}
	var table *catalog.Table
	for line := range strings.Lines(read(t, "testdata/names.txt")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		tag, columns, ok := strings.Cut(line, ": ")
		if !ok {
			name, star := strings.CutSuffix(line, "*")
			table = &catalog.Table{Relation: catalog.Relation{Schema: "public", Name: name}}
			cat.Tables, people[table] = append(cat.Tables, table), star
		}
		for column := range strings.FieldsSeq(columns) {
			parts := strings.Split(column+":text", ":")
			c := &catalog.Column{Name: parts[0], DataType: parts[1]}
			table.Columns, tags[c] = append(table.Columns, c), tag
		}
	}
	tagger.Tag(cat)
	for _, table := range cat.Tables {
		if table.People != people[table] {
			t.Errorf("%s: People is %v", table.Name, table.People)
		}
		for _, c := range table.Columns {
			if spell(c.Tag) != tags[c] || c.Reason == "" {
				t.Errorf("%s.%s is %s (%s), want %s", table.Name, c.Name, spell(c.Tag), c.Reason, tags[c])
			}
		}
	}
}

func tagged(t *testing.T, db *pgtest.DB, exclude ...string) *catalog.Catalog {
	t.Helper()
	conn, err := source.Open(db.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	cat, err := introspect.Run(t.Context(), conn, introspect.Options{Exclude: exclude})
	if err != nil {
		t.Fatal(err)
	}
	tagger.Tag(cat)
	return cat
}

// expect checks the tables of people, and the columns listed under each tag.
func expect(t *testing.T, cat *catalog.Catalog, people string, want map[string]string) {
	t.Helper()
	var got []string
	for _, table := range cat.Tables {
		if table.People {
			got = append(got, table.Name)
		}
	}
	if strings.Join(got, " ") != people {
		t.Errorf("the tables of people are %v, want %s", got, people)
	}
	for tag, names := range want {
		for name := range strings.FieldsSeq(names) {
			table, column, _ := strings.Cut(name, ".")
			c := cat.Column(catalog.ColumnID{Schema: "public", Table: table, Column: column})
			if c == nil {
				t.Errorf("there is no %s", name)
			} else if spell(c.Tag) != tag {
				t.Errorf("%s is %s (%s), want %s", name, spell(c.Tag), c.Reason, tag)
			}
		}
	}
}

func TestDemo(t *testing.T) {
	db := pgtest.New(t)
	for _, file := range []string{"schema.sql", "rows.sql"} {
		db.Exec(t, read(t, filepath.Join(sbtest.Root(), "lib", "operate", "demo", file)))
	}
	expect(t, tagged(t, db), "users", map[string]string{
		"pii contact":           "users.email users.full_name support_tickets.body",
		"pii credential":        "users.password_hash sessions.session_token api_keys.api_key_hash",
		"pii payment_card":      "payment_methods.card_number_last4",
		"pii government_id":     "billing_profiles.tax_id billing_profiles.national_id",
		"pii online_identifier": "sessions.last_login_ip",
		"pii":                   "users.bio",
		"public": `payment_methods.card_brand payment_methods.card_exp_month payment_methods.card_exp_year workspaces.name
			workspaces.region workspaces.slug invoices.invoice_total_cents invoices.status invoices.invoice_number users.role users.id
			sessions.id sessions.user_id plans.title billing_profiles.legal_entity api_keys.scope`,
	})
}

func TestChinook(t *testing.T) {
	db := pgtest.New(t)
	db.Load(t, sbtest.Shared(t, "data/samples/chinook_quoted.sql.gz"))
	expect(t, tagged(t, db), "Customer Employee", map[string]string{
		"pii contact":               "Customer.FirstName Customer.LastName Invoice.BillingAddress",
		"pii demographic_protected": "Employee.BirthDate",
		"internal contact":          "Customer.Country Customer.City Invoice.BillingCountry Invoice.BillingState",
		"public": `Genre.Name Artist.Name Track.Name Track.Composer Album.Title Customer.CustomerId Customer.Company
			Customer.SupportRepId Invoice.CustomerId Invoice.Total Employee.Title Employee.ReportsTo`,
	})
}

func TestColumnsWhoseNamesSayNothing(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, read(t, "testdata/odd.sql"))
	cat := tagged(t, db)
	expect(t, cat, "people v1 v2", map[string]string{
		"pii contact":                        "things.c1 things.c4 things.c6 people.x2 people.x7 v1.a v2.a",
		"pii demographic_protected":          "people.relationship",
		"pii payment_card":                   "things.c2",
		"pii credential":                     "things.c3",
		"pii government_id":                  "people.x4",
		"pii online_identifier":              "things.owner_ref",
		"pii":                                "things.c5 things.c7 things.c8 people.x1 people.x5",
		"confidential demographic_protected": "people.x3 people.gender_id",
		"confidential financial":             "v1.b totals.b",
		"internal demographic_protected":     "genders.gender_name",
		"public": `things.serial16 things.serial9 things.lot things.reason things.title things.maker people.x6 genders.id
			totals.email totals.tier busy_people.reason`,
	})

	people := cat.Table(catalog.Relation{Schema: "public", Name: "people"})
	if got := people.Column("salary").Default; got != "" {
		t.Errorf("the default salary %s is kept", got)
	}

	cat.Queries = []*catalog.Query{{Columns: []catalog.ColumnID{people.ColumnID("salary"), people.ColumnID("x2")}}}
	tagger.Tag(cat)
	if got := spell(cat.Queries[0].Tag); got != "pii contact financial" {
		t.Errorf("the query is %s", got)
	}

	var first, second bytes.Buffer
	if err := cat.Write(&first); err != nil {
		t.Fatal(err)
	}
	for _, table := range cat.Tables {
		table.People = !table.People
		for _, c := range table.Columns {
			c.Tag = catalog.Tag{Sensitivity: catalog.PII, Categories: catalog.Genetic}
		}
	}
	if err := cat.Write(&second); err != nil {
		t.Fatal(err)
	}
	if again := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-tag"}, Stdin: second.String()}); again.Stdout != first.String() {
		t.Errorf("the tags in the input changed the output: %s", again.Stderr)
	}
}

func TestRecordsFollowForeignKeys(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `
		CREATE TABLE employee (businessentityid int PRIMARY KEY);
		CREATE TABLE employeepayhistory (businessentityid int REFERENCES employee, rate numeric);
		CREATE TABLE patients (id int PRIMARY KEY);
		CREATE TABLE services (id int PRIMARY KEY, name text, price numeric);
		CREATE TABLE claims (id int PRIMARY KEY, subject int REFERENCES patients, reason text, replaces int REFERENCES claims);
		CREATE TABLE lines (claim int REFERENCES claims, service int REFERENCES services, code text, user_id int, PRIMARY KEY (claim, code));
		INSERT INTO claims (id, reason) SELECT n, 'HIV follow-up' FROM generate_series(1, 50) n`)
	expect(t, tagged(t, db), "employee patients", map[string]string{
		"confidential financial": "employeepayhistory.rate",
		"confidential health":    "claims.reason lines.service lines.code",
		"public":                 "employeepayhistory.businessentityid claims.subject claims.replaces lines.claim services.name services.price",
	})
}

func TestTheBalancesOfAPersonsAccountAreTheirs(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `
		CREATE TABLE customers (id int PRIMARY KEY, first_name text, photo_path text);
		CREATE TABLE accounts (id int PRIMARY KEY, customer_id int REFERENCES customers, sort_code text);
		CREATE TABLE days (account int REFERENCES accounts, closing_balance numeric, receipt_url text);
		CREATE TABLE loans (customer_id int REFERENCES customers, principal numeric, term_months int)`)
	expect(t, tagged(t, db), "customers", map[string]string{
		"confidential financial": "days.closing_balance loans.principal",
		"pii":                    "customers.photo_path days.receipt_url",
		"public":                 "loans.term_months",
	})
}

func TestFirmsAreToldFromPersons(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `
		CREATE TABLE customers AS SELECT 'Acme Corp ' || n AS name FROM generate_series(1, 20) n;
		CREATE TABLE clients AS SELECT CASE WHEN n < 16 THEN 'Globex Ltd' ELSE 'Initech' END AS name, 'x' AS industry FROM generate_series(1, 20) n;
		CREATE TABLE buyers AS SELECT name FROM clients;
		CREATE TABLE leads AS SELECT * FROM clients UNION ALL SELECT 'Mary Quill', 'x';
		CREATE TABLE users AS SELECT 'u' || n AS user_id, 'cus' || n AS stripe_customer_id, 'o' || n AS order_id FROM generate_series(1, 20) n`)
	expect(t, tagged(t, db), "buyers leads users", map[string]string{
		"public":      "customers.name clients.name users.user_id users.order_id",
		"pii contact": "buyers.name leads.name",
		"pii":         "users.stripe_customer_id",
	})
}

func TestSourcesThatAreNotIndexed(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `
		CREATE TABLE users (id int PRIMARY KEY, password_hash text, salary int, x1 text, x2 int, born date);
		CREATE TYPE mood AS ENUM ('good', 'bad');
		CREATE TABLE orders (amount numeric, order_date date, status text, channel text, customer_id int, paid bool, m mood, value int, aux text, doc jsonb);
		CREATE VIEW sales AS SELECT amount, date_trunc('month', order_date) AS month, lower(status) AS status, channel, customer_id, paid, m,
			value * 2 AS worth, CASE WHEN amount > 9 THEN 'big' END AS size, aux, (doc->>'n')::int AS n FROM orders;
		COMMENT ON COLUMN users.x2 IS 'PII';
		CREATE VIEW v AS SELECT id, password_hash AS a, salary AS b, x1 AS c, x2 AS d, id + x2 AS e, born AS day, x1 AS notes FROM users;
		CREATE VIEW w AS SELECT upper(a) AS a, count(c) AS n FROM v GROUP BY 1`)
	cat := tagged(t, db, "users", "orders")
	expect(t, cat, "", map[string]string{
		"pii credential":            "v.a w.a",
		"confidential financial":    "v.b",
		"pii demographic_protected": "v.day",
		"pii":                       "v.c v.d v.e v.notes sales.aux sales.n",
		"public":                    "v.id w.n sales.amount sales.month sales.status sales.channel sales.customer_id sales.paid sales.m sales.worth sales.size",
	})

	key := func(column, target string) catalog.ForeignKey {
		return catalog.ForeignKey{Columns: []string{column}, Target: catalog.Relation{Name: "users"}, TargetColumns: []string{target}}
	}
	cat = &catalog.Catalog{Tables: []*catalog.Table{{
		Relation:    catalog.Relation{Schema: "public", Name: "t"},
		Columns:     []*catalog.Column{{Name: "a", BaseType: "int8"}, {Name: "b", BaseType: "int8"}},
		ForeignKeys: []catalog.ForeignKey{key("a", "ssn"), key("b", "id")},
	}}}
	tagger.Tag(cat)
	expect(t, cat, "", map[string]string{"pii government_id": "t.a", "public": "t.b"})
}

func TestRareRemarksAreNotCodes(t *testing.T) {
	for want, p := range map[string]*catalog.Profile{
		"public": {Sampled: 1000, Distinct: 9, MaxLength: 20, MeanWords: 2},
		"pii":    {Sampled: 1000, Blanks: 992, Distinct: 9, MaxLength: 20, MeanWords: 2},
	} {
		c := &catalog.Column{Name: "reason", BaseType: "text", Profile: p}
		tagger.Tag(&catalog.Catalog{Tables: []*catalog.Table{{Columns: []*catalog.Column{c}}}})
		if got := spell(c.Tag); got != want {
			t.Errorf("%+v is %s, want %s", p, got, want)
		}
	}
}

func TestCutStreamIsRefused(t *testing.T) {
	got := sbtest.Run(t, sbtest.Cmd{Args: []string{"sb-tag"}, Stdin: `{"kind":"source","format":1}`})
	if got.Code != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, "no end record") {
		t.Errorf("got %+v", got)
	}
}

func FuzzName(f *testing.F) {
	for _, name := range []string{"", "_", "2", "id", "emailsemail", "名前", "\u0301", "last4", "of"} {
		f.Add(name, name, name)
	}
	f.Fuzz(func(t *testing.T, table, column, comment string) {
		c := &catalog.Column{Name: column, DataType: "text", Comment: comment}
		tagger.Tag(&catalog.Catalog{Tables: []*catalog.Table{{Relation: catalog.Relation{Name: table}, Columns: []*catalog.Column{c}}}})
		if c.Sensitivity == "" || c.Reason == "" || c.Sensitivity == catalog.Public && c.Categories != 0 {
			t.Errorf("the tag is %+v", c.Tag)
		}
	})
}

func TestWhatASampleAndACommentDoNotProve(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `
		CREATE TABLE product (productnumber text, code text);
		COMMENT ON COLUMN product.productnumber IS 'Unique product identification number.';
		COMMENT ON COLUMN product.code IS 'Identification number';
		CREATE TABLE schools AS SELECT n || ' Osborne Street' AS address, 'N1 9GU' AS postcode, n || ' Elm Road' AS aux FROM generate_series(1, 20) n;
		CREATE TABLE rotas AS SELECT 'Y' AS monday, (ARRAY['John Smith', 'Jane Doe'])[n % 2 + 1] AS wednesday,
			md5(n::text) || ':' || left(md5('s' || n), 12) AS blob9 FROM generate_series(1, 20) n;
		CREATE TABLE migrants (id int PRIMARY KEY, first_name text);
		CREATE TABLE letters (pregnant_client_id int REFERENCES migrants)`)
	expect(t, tagged(t, db), "migrants", map[string]string{
		"public":         "product.productnumber product.code schools.address schools.postcode rotas.monday letters.pregnant_client_id",
		"pii contact":    "schools.aux rotas.wednesday",
		"pii credential": "rotas.blob9",
	})
}

func TestJSONKeysAreTaggedFromTheirOwnSamples(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `
		CREATE TABLE users AS SELECT n AS id,
			jsonb_build_object('plan', 'p' || n % 3, 'seats', n, 'beta', true, 'ref', n || '@example.com', 'label', 'zq' || n, 'salary', n,
				'address', jsonb_build_object('country', 'NZ', 'line1', 'x')) AS settings,
			jsonb_build_object('status', 'ok') AS medical_history, jsonb_build_object('host', 'db') AS credentials
		FROM generate_series(1, 40) n;
		CREATE TABLE user_fields AS SELECT id AS user_id, 1 AS field_id, medical_history AS value FROM users`)
	got := map[string]string{}
	for _, table := range tagged(t, db).Tables {
		for _, c := range table.Columns {
			for _, k := range c.Keys {
				got[c.Name+"."+strings.Join(k.Path, ".")] = spell(k.Tag)
			}
		}
	}
	want := map[string]string{
		"settings.plan": "public", "settings.seats": "public", "settings.beta": "public",
		"settings.ref": "pii contact", "settings.label": "pii", "settings.salary": "confidential financial",
		"settings.address.country": "internal contact", "settings.address.line1": "pii contact",
		"medical_history.status": "confidential health", "credentials.host": "pii credential", "value.status": "pii",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
