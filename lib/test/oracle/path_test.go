package oracle

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	getmetric "sb/lib/query/request"

	"github.com/tidwall/gjson"

	"sb/lib/catalog"
	"sb/lib/model"
	"sb/lib/model/semantic"
	"sb/lib/policy"
	"sb/lib/query"
	"sb/lib/serve/envelope"
	"sb/lib/source"
	"sb/lib/test/pgtest"
)

// A fixture is a hand-made database, with an entity for each table.
type fixture struct {
	db      *pgtest.DB
	source  *source.DB
	catalog *catalog.Catalog
}

func newFixture(t *testing.T, sql string) fixture {
	db := pgtest.New(t)
	db.Exec(t, sql)
	src := open(t, db)
	cat, err := describe(t.Context(), src)
	if err != nil {
		t.Fatal(err)
	}
	return fixture{db, src, cat}
}

// compiler defines the tables of one schema. A view has the identity of the
// table that it reads, and each column called amount has a metric TABLE_amount.
func (f fixture) compiler(t *testing.T, schema string, joins []*semantic.Join) *query.Compiler {
	defs := &semantic.Definitions{Joins: joins}
	for _, table := range f.catalog.Tables {
		if table.Schema != schema {
			continue
		}
		identity := table.PrimaryKey()
		if table.IsView() {
			identity = f.catalog.Table(table.Reads[0]).PrimaryKey()
		}
		defs.Entities = append(defs.Entities, &semantic.Entity{Header: header(table.Name), Table: table.Relation, Identity: identity})
		if table.Column("amount") != nil {
			measure := semantic.Measure{Agg: semantic.Sum, Column: "amount"}
			defs.Metrics = append(defs.Metrics, &semantic.Metric{Header: header(table.Name + "_amount"), Entity: table.Name, Measure: measure})
		}
	}
	sortDefinitions(defs)
	if faults := model.New(f.catalog, defs).Faults(); faults != nil {
		t.Fatal(faults)
	}
	return &query.Compiler{Model: model.New(f.catalog, defs), Guard: policy.NewGuard(f.catalog, policy.Rules{})}
}

// joinOf reads "child parent" or "child parent role". The join is called
// child_role, and its column is role_id.
func joinOf(spec string) *semantic.Join {
	words := strings.Fields(spec)
	role := words[len(words)-1]
	return &semantic.Join{Header: header(words[0] + "_" + role), Source: words[0], Target: words[1], On: []semantic.JoinKey{{Source: role + "_id", Target: "id"}}}
}

// answer runs a plan, and returns its rows as "a 1; b 2" with its notes.
func (f fixture) answer(t *testing.T, plan *query.Compiled) (rows, notes string) {
	answer, _, err := ask(t.Context(), f.source, plan)
	if err != nil {
		t.Fatalf("%v\nin %s", err, plan.SQL())
	}
	return strings.Join(each(answer.Get("data.rows").Array(), func(row gjson.Result) string {
		return strings.Join(each(row.Get("@values").Array(), func(v gjson.Result) string { return strings.Trim(v.Raw, `"`) }), " ")
	}), "; "), answer.Get("notes").Raw
}

// tenantTables has a %s where each table's key may begin with the tenant.
const tenantTables = `
CREATE TABLE tenant (id int PRIMARY KEY, name text);
CREATE TABLE author (tenant_id int, id int, PRIMARY KEY (%[1]s id));
CREATE TABLE category (tenant_id int, id int, author_id int, name text, PRIMARY KEY (%[1]s id));
CREATE TABLE product (tenant_id int, id int, author_id int, category_id int, PRIMARY KEY (%[1]s id));
CREATE TABLE listing (tenant_id int, product_id int, category_id int, PRIMARY KEY (%[1]s product_id, category_id));
CREATE TABLE variant (tenant_id int, id int, product_id int, PRIMARY KEY (%[1]s id));
CREATE TABLE sale (tenant_id int, id int, author_id int, amount int, PRIMARY KEY (%[1]s id));
CREATE TABLE line (tenant_id int, id int, sale_id int, product_id int, variant_id int, amount int, PRIMARY KEY (%[1]s id));
CREATE TEMP VIEW t AS SELECT * FROM (VALUES (1, 0), (2, %[2]d)) AS t (id, n); -- n is added to each of a tenant's ids
INSERT INTO tenant VALUES (1, 'acme'), (2, 'bolt');
INSERT INTO author SELECT id, n + 1 FROM t;
INSERT INTO category SELECT id, n + k, n + 1, chr(94 + 2 * id + k) FROM t, generate_series(1, 2) k;
INSERT INTO product SELECT id, n + k, n + 1, n + k FROM t, generate_series(1, 2) k;
INSERT INTO listing SELECT tenant_id, id, category_id FROM product;
INSERT INTO variant SELECT tenant_id, id, id FROM product;
INSERT INTO sale SELECT id, n + k, n + 1, 10 * id + k FROM t, generate_series(1, 2) k;
INSERT INTO line SELECT tenant_id, id, id, id, id, amount FROM sale;
DROP VIEW t;
`

var tenantTableNames = []string{"tenant", "author", "category", "product", "listing", "variant", "sale", "line"}

// realPaths lead from line to category without passing the tenant.
var realPaths = map[string][]string{
	"direct":   {"line product", "product category"},
	"longer":   {"line variant", "variant product", "product category"},
	"junction": {"line product", "listing product", "listing category"},
	"missing":  {"line product"},
}

// A tenancy is one way to define the multi-tenant schema.
type tenancy struct {
	schema, path string
	declared     bool // the joins give their cardinality
	authors      bool // a second parent is shared too
	favoured     bool // the joins to the tenant are marked default
}

func tenancies() (all []tenancy) {
	for _, schema := range []string{"simple", "composite", "views"} {
		for path := range realPaths {
			for flags := range 8 {
				all = append(all, tenancy{schema, path, flags&1 != 0, flags&2 != 0, flags&4 != 0})
			}
		}
	}
	return all
}

func (tc tenancy) joins() []*semantic.Join {
	specs := append([]string{"line sale"}, realPaths[tc.path]...)
	for _, name := range tenantTableNames[1:] {
		specs = append(specs, name+" tenant")
	}
	if tc.authors {
		specs = append(specs, "sale author", "product author", "category author")
	}
	return each(specs, func(spec string) *semantic.Join {
		j := joinOf(spec)
		if j.Target == "tenant" {
			j.Default = tc.favoured
		} else if tc.schema == "composite" {
			j.On = append(j.On, semantic.JoinKey{Source: "tenant_id", Target: "tenant_id"})
		}
		if tc.declared {
			j.Cardinality = semantic.ManyToOne
		}
		return j
	})
}

// Where every table joins to the tenant, the shortest path to a category would
// credit it with all of its tenant's revenue.
func TestRevenueByCategoryIsRightOrRefused(t *testing.T) {
	sql := "CREATE SCHEMA simple; SET search_path = simple;" + fmt.Sprintf(tenantTables, "", 100) +
		"CREATE SCHEMA composite; SET search_path = composite;" + fmt.Sprintf(tenantTables, "tenant_id,", 0) + "CREATE SCHEMA views;"
	for _, name := range tenantTableNames {
		sql += fmt.Sprintf("CREATE VIEW views.%s AS TABLE simple.%[1]s;", name)
	}
	f := newFixture(t, sql)
	for _, tc := range tenancies() {
		c := f.compiler(t, tc.schema, tc.joins())
		for _, metric := range []string{"line_amount", "sale_amount"} {
			for groups, want := range map[string]string{
				`"category.name"`:               "a 11; b 12; c 21; d 22",
				`"tenant.name","category.name"`: "acme a 11; acme b 12; bolt c 21; bolt d 22",
			} {
				request := fmt.Sprintf(`{"name":%q,"group_by":[%s]}`, metric, groups)
				if err := f.checkTenancy(t, c, tc, request, want); err != nil {
					t.Errorf("%+v: %s: %v", tc, request, err)
				}
			}
		}
	}
}

func (f fixture) checkTenancy(t *testing.T, c *query.Compiler, tc tenancy, request, want string) error {
	plan, refusal := compileJSON(c, []byte(request))
	if refusal != nil {
		proven := tc.declared || tc.schema != "views"
		if proven && strings.Contains(request, "line") && (tc.path == "direct" || tc.path == "longer") {
			return fmt.Errorf("the real path is to-one, and yet: %w", refusal)
		}
		// An agent will make the suggested call, so that must be right as well.
		request = string(envelope.Marshal(refusal.Recovery.Args))
		plan, _ = compileJSON(c, []byte(request))
		if plan == nil {
			return fmt.Errorf("no call is suggested after: %w", refusal)
		}
	}
	switch rows, notes := f.answer(t, plan); {
	case tc.path == "missing" && !strings.Contains(notes, "category.name is reached through a shared"):
		return fmt.Errorf("%s has no note on the shared parent: %s", request, notes)
	case tc.path != "missing" && rows != want:
		return fmt.Errorf("%s gave %s, want %s", request, rows, want)
	}
	return nil
}

// Each store and city has its own name, so that an answer shows which path it took.
const rentalTables = `
CREATE TABLE city (id int PRIMARY KEY, name text, zone text);
CREATE TABLE store (id int PRIMARY KEY, name text, head_id int);
CREATE TABLE staff (id int PRIMARY KEY, name text, store_id int, boss_id int, amount int);
CREATE TABLE customer (id int PRIMARY KEY, name text, store_id int);
CREATE TABLE film (id int PRIMARY KEY, name text, lead_id int);
CREATE TABLE actor (id int PRIMARY KEY, name text);
CREATE TABLE part (film_id int, actor_id int, PRIMARY KEY (film_id, actor_id));
CREATE TABLE copy (id int PRIMARY KEY, store_id int, film_id int, amount int);
CREATE TABLE rental (id int PRIMARY KEY, copy_id int);
CREATE TABLE payment (id int PRIMARY KEY, customer_id int, staff_id int, rental_id int, billing_id int, shipping_id int, method text, amount int);
INSERT INTO city VALUES (1, 'billed', 'north'), (2, 'shipped', 'south');
INSERT INTO store VALUES (1, 'customers', NULL), (2, 'staffs', 3), (3, 'copys', NULL);
INSERT INTO staff VALUES (1, 'clerk', 2, 2, 30), (2, 'boss', NULL, NULL, 40), (3, 'head', NULL, NULL, 0);
INSERT INTO customer VALUES (1, 'buyer', 1);
INSERT INTO film VALUES (1, 'heat', 1);
INSERT INTO actor VALUES (1, 'star'), (2, 'extra');
INSERT INTO part VALUES (1, 1), (1, 2);
INSERT INTO copy VALUES (1, 3, 1, 5);
INSERT INTO rental VALUES (1, 1);
INSERT INTO payment VALUES (1, 1, 1, 1, 1, 2, 'card', 7);
`

var rentalJoins = []string{
	"payment customer", "payment staff", "payment rental", "payment city billing", "payment city shipping", "customer store",
	"staff store", "staff staff boss", "store staff head", "rental copy", "copy store", "copy film", "film actor lead", "part film", "part actor",
}

var pathCases = []struct {
	name, metrics, groups, via string
	defaults                   []string
	want                       string // rows, or the kind of refusal and part of its message
}{
	{name: "a tie", groups: "store.name", want: "ambiguous_path: (via payment_customer, customer_store), or payment → staff → store"},
	{name: "a tie of roles", groups: "city.name", want: "ambiguous_join: (via payment_billing), or payment → city (via payment_shipping)"},
	{name: "a default join", groups: "store.name", defaults: []string{"staff_store"}, want: "staffs 7"},
	{name: "two default joins", groups: "city.name", defaults: []string{"payment_billing", "payment_shipping"}, want: "ambiguous_join: more than one way"},
	{name: "a default join on a longer path", groups: "store.name", defaults: []string{"copy_store"}, want: "ambiguous_path: more than one way"},
	{name: "a named entity", groups: "customer.name store.name", want: "buyer customers 7"},
	{name: "a named entity beats a default", groups: "store.name customer.name", defaults: []string{"staff_store"}, want: "customers buyer 7"},
	{name: "two named entities", groups: "customer.name staff.name store.name", want: "ambiguous_path: more than one way"},
	{name: "via beats both", groups: "customer.name store.name", via: "staff_store", defaults: []string{"customer_store"}, want: "buyer staffs 7"},
	{name: "two roles", groups: "payment_billing.name payment_shipping.name", want: "billed shipped 7"},
	{name: "three roles", groups: "customer_store.name staff_store.name copy_store.name", want: "customers staffs copys 7"},
	{name: "a self-join", groups: "staff.name staff_boss.name", want: "clerk boss 7"},
	{name: "a self-join of the anchor", metrics: "staff_amount", groups: "staff_boss.name", want: "boss 30; null 40"},
	{name: "a role of the anchor's entity", metrics: "staff_amount", groups: "store_head.name", want: "head 30; null 40"},
	{name: "a role from its target", metrics: "staff_amount", groups: "payment_staff.id", want: "1 30; null 40"},
	{name: "a column of a role's near side", groups: "payment_billing.method", want: "unreachable_entity: leads to city, which has no column method"},
	{name: "a role read both ways", metrics: "copy_amount", groups: "payment_staff.method payment_staff.name", want: "ambiguous_join: one of its sides"},
	{name: "to-one before short", metrics: "copy_amount", groups: "staff.name", want: "null 5"},
	{name: "to-one before a junction", groups: "actor.name", want: "star 7"},
	{name: "a bridge", groups: "actor.name", via: "actor_film_via_part", want: "extra 7; star 7"},
	{name: "via the end of a longer path", groups: "store.name", via: "copy_store", want: "copys 7"},
	{name: "via the start of a longer path", groups: "store.name", via: "payment_rental", want: "copys 7"},
	{name: "via all of a longer path", groups: "store.name", via: "payment_rental rental_copy copy_store", want: "copys 7"},
	{name: "via for one branch", groups: "store.name film.name", via: "payment_staff", want: "staffs heat 7"},
	{name: "via for each branch", groups: "store.name city.name actor.name", via: "copy_store payment_shipping part_actor", want: "copys shipped extra 7; copys shipped star 7"},
	{name: "via for one of two anchors", metrics: "payment_amount copy_amount", groups: "store.name", via: "payment_staff", want: "copys 0 5; staffs 7 0"},
	{name: "a longer path for one of two anchors", metrics: "payment_amount staff_amount", groups: "store.name", via: "copy_store", want: "copys 7 0; staffs 0 30; null 0 40"},
	{name: "via both sides of a tie", groups: "city.name", via: "payment_billing payment_shipping", want: "unknown_via_join: write payment_shipping.column"},
	{name: "via on no path", groups: "customer.name", via: "payment_billing", want: "unknown_via_join: on no path"},
}

func TestPathRule(t *testing.T) {
	f := newFixture(t, rentalTables)
	for _, tc := range pathCases {
		t.Run(tc.name, func(t *testing.T) {
			joins := each(rentalJoins, joinOf)
			for _, j := range joins {
				j.Default = slices.Contains(tc.defaults, j.Name)
			}
			req := getmetric.GetMetric{Metrics: strings.Fields(tc.metrics), GroupBy: strings.Fields(tc.groups), Options: getmetric.Options{Via: strings.Fields(tc.via)}}
			if tc.metrics == "" {
				req.Name = "payment_amount"
			}
			c := f.compiler(t, "public", joins)
			plan, refusal := compileJSON(c, envelope.Marshal(req))
			if refusal == nil {
				if rows, _ := f.answer(t, plan); rows != tc.want {
					t.Errorf("got %s, want %s", rows, tc.want)
				}
				return
			}
			if kind, part, _ := strings.Cut(tc.want, ": "); string(refusal.Kind) != kind || !strings.Contains(refusal.Message, part) {
				t.Errorf("got %v, want %s", refusal, tc.want)
			}
			if _, err := replay(c, refusal); err != nil {
				t.Error(err)
			}
		})
	}
}
