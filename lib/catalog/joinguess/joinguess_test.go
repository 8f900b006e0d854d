package joinguess

import (
	"slices"
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/catalog/nouns"
)

// build makes tables written as "schema.name: column column; ...". A table whose
// name ends in * holds people. A column that ends in * is the primary key, one
// that ends in ! is unique, and one that ends in # is an integer.
func build(specs string) (tables []*catalog.Table) {
	for spec := range strings.SplitSeq(specs, "; ") {
		name, columns, _ := strings.Cut(spec, ":")
		t := &catalog.Table{Relation: catalog.Relation{Schema: "public"}}
		t.Name, t.People = strings.CutSuffix(name, "*")
		if schema, name, ok := strings.Cut(t.Name, "."); ok {
			t.Relation = catalog.Relation{Schema: schema, Name: name}
		}
		for column := range strings.FieldsSeq(columns) {
			c := &catalog.Column{Name: strings.TrimRight(column, "*!#"), BaseType: "text"}
			switch mark := column[len(c.Name):]; mark {
			case "*", "!":
				t.UniqueKeys = append(t.UniqueKeys, catalog.UniqueKey{Columns: []string{c.Name}, Primary: mark == "*"})
			case "#":
				c.BaseType = "int4"
			}
			t.Columns = append(t.Columns, c)
		}
		tables = append(tables, t)
	}
	return tables
}

// candidates returns those of the last column of the first table.
func candidates(specs string) []Candidate {
	tables := build(specs)
	from := tables[0]
	all := slices.Collect(New(nouns.Read(tables), AllTargets(tables)).Candidates(from, from.Columns[len(from.Columns)-1]))
	return slices.DeleteFunc(all, func(c Candidate) bool { return c.Evidence == SharedKeyName && len(c.Targets) == 1 }) // the column itself
}

func spell(c Candidate) string {
	var targets []string
	for _, t := range c.Targets {
		targets = append(targets, strings.TrimPrefix(t.String(), "public.")+"."+t.Key)
	}
	return strings.Join(targets, " ")
}

func TestTheSurestCandidate(t *testing.T) {
	tested := map[Evidence]bool{}
	for _, c := range []struct {
		tables   string
		evidence Evidence
		targets  string
	}{
		{"orders: id* customer_id; customers: id*", Noun, "customers.id"},
		{"orders: id* id_customer; dim_customer: sk*", Noun, "dim_customer.sk"},
		{"orders: o_id* o_date o_customer_id; customers: id*", Noun, "customers.id"},
		{"orders: id* customer_id; crm.customers: id*", Noun, "crm.customers.id"},
		{"orders: id* customer_id; crm.customers: id*; customers: id*", Noun, "customers.id"},
		{"orders: id* customer_id; crm.customers: id*; erp.customers: id*", Noun, "crm.customers.id erp.customers.id"},
		{"order_items: order_item_id*; items: id*", Noun, "order_items.order_item_id"},
		{"ci_builds: id* runner_id; ci_runners: id*", FamilyNoun, "ci_runners.id"},
		{"orders: id* billing_address_id; addresses: id*", RoleAndNoun, "addresses.id"},
		{"muted_users: id* muted_user_id; users: id*", RoleAndNoun, "users.id"},
		{"folders: id* parent_id", SelfRole, "folders.id"},
		{"staff*: id* manager_id", SelfRole, "staff.id"},
		{"posts: id* created_by; users: id*", UserRole, "users.id"},
		{"orders: id* buyerkey; parties: buyerkey*", KeyName, "parties.buyerkey"},
		{"orders: id* cust_id; customers: id*", SpelledOutNoun, "customers.id"},
		{"orders: id* customer#; customers: id*", SpelledOutNoun, "customers.id"},
		{"courses: id* term_id; stvt: term_code*", KeyNoun, "stvt.term_code"},
		{"orders: id* customer_id; erp_customer_master: id*", EndOfTableName, "erp_customer_master.id"},
		{"ohead: orno ship_cuno; ocusma: cuno cunm", CrypticKeyName, "ocusma.cuno"},
		{"bills: id* subs_id; subscriptions: id*", PartOfTableName, "subscriptions.id"},
		{"a: id* tenant_id; b: id* TenantId", SharedKeyName, "a.id b.id"},
		{"xxorders: xxorid* xxorday xxorzzid; clients: xxzzid*", PrefixedKeyName, "clients.xxzzid"},
		{"cite: id* citedpaperid; paper: id*", RunTogetherRole, "paper.id"},
		{"cities: id* state_name; states: id*", NounAndLabel, "states.id"},
		{"flights: id* from_airport; airports: code*", LastNoun, "airports.code"},
		{"clients: id* support_rep; employees: id*", StaffRole, "employees.id"},
		{"deals: id* buyer; companies: id*", PartyRole, "companies.id"},
	} {
		tested[c.evidence] = true
		got := candidates(c.tables)
		if got == nil {
			t.Errorf("%s: no candidate", c.tables)
		} else if got[0].Evidence != c.evidence || spell(got[0]) != c.targets {
			t.Errorf("%s: got %s by evidence %d, want %s by %d", c.tables, spell(got[0]), got[0].Evidence, c.targets, c.evidence)
		}
	}
	for i, convention := range conventions {
		if convention.evidence != Evidence(i) || !tested[convention.evidence] {
			t.Errorf("convention %d is out of order, or has no case here", i)
		}
	}
}

func TestColumnsThatReferToNoOtherTable(t *testing.T) {
	for _, tables := range []string{
		"orders: id* customer_name; customers: id*",
		"orders: id* customer; customers: id*",
		"orders: id* customer_id; customs: id*",
		"orders: id*; customers: id*",
		"orders: id* _; customers: id*",
	} {
		for _, c := range candidates(tables) {
			if c.Evidence <= SharedKeyName && slices.ContainsFunc(c.Targets, func(t Target) bool { return t.Name != "orders" }) {
				t.Errorf("%s: got %s by evidence %d", tables, spell(c), c.Evidence)
			}
		}
	}
}

func TestAllTargetsTakesAFirstColumnForTheKey(t *testing.T) {
	var keys []string
	for _, target := range AllTargets(build("a: name id*; b: cuno cunm; c: itno itds; links: cuno itno; single: x")) {
		keys = append(keys, target.Key)
	}
	if want := []string{"id", "cuno", "itno", "", ""}; !slices.Equal(keys, want) {
		t.Errorf("keys %q, want %q", keys, want)
	}
}
