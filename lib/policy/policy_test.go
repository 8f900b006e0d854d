package policy

import (
	"strings"
	"testing"

	"sb/lib/catalog"
	"sb/lib/model/semantic"
)

func column(name, baseType string, s catalog.Sensitivity, categories catalog.Categories) *catalog.Column {
	return &catalog.Column{Name: name, BaseType: baseType, Tag: catalog.Tag{Sensitivity: s, Categories: categories}}
}

func TestEachSensitivityHasItsUses(t *testing.T) {
	g := NewGuard(new(catalog.Catalog), Rules{Block: catalog.Health, Stored: &semantic.Policy{Lookup: semantic.Grant{Categories: catalog.Contact, FreeText: true}}})
	// One letter for each use, from Describe to Show: Allow, LargeGroups or none.
	for want, columns := range map[string][]*catalog.Column{
		"AAAAAAAAAAAAA": {column("total", "int4", catalog.Public, 0), column("city", "text", catalog.Internal, catalog.Contact)},
		"ACCCCCCCCCC--": {column("salary", "int4", catalog.Confidential, catalog.Financial)},
		"AAAAAAA------": {column("email", "text", catalog.PII, catalog.Contact), column("notes", "citext", catalog.PII, 0)},
		"AAAAAA-------": {column("ip", "text", catalog.PII, catalog.Contact|catalog.OnlineIdentifier), column("born", "date", catalog.PII, 0), column("document", "jsonb", catalog.PII, 0)},
		"-------------": {
			column("password", "text", catalog.PII, catalog.Credential), column("ssn", "text", catalog.Public, catalog.GovernmentID),
			column("card", "text", catalog.Internal, catalog.PaymentCard), column("diagnosis", "text", catalog.Confidential, catalog.Health),
			column("untagged", "text", "", 0),
		},
	} {
		for _, c := range columns {
			var got []byte
			for use := Describe; use <= Show; use++ {
				got = append(got, "-CA"[g.Decide(c, use)])
			}
			if string(got) != want {
				t.Errorf("%s: got %s, want %s", c.Name, got, want)
			}
		}
	}
}

var (
	users = catalog.Relation{Schema: "public", Name: "users"}
	cards = catalog.Relation{Schema: "public", Name: "cards"}
	view  = catalog.Relation{Schema: "public", Name: "view"}
)

// family is a column, a foreign key to it, and a view's copy and count of that key.
func family() *catalog.Catalog {
	derived := func(name string, how catalog.Derivation) *catalog.Column {
		c := column(name, "text", catalog.Public, 0)
		c.Lineage = &catalog.Lineage{Derivation: how, Sources: []catalog.ColumnID{cards.ColumnID("owner")}}
		return c
	}
	return &catalog.Catalog{Tables: []*catalog.Table{
		{Relation: users, Columns: []*catalog.Column{column("code", "text", catalog.Public, 0), column("email", "text", catalog.PII, catalog.Contact)}},
		{
			Relation: cards, Columns: []*catalog.Column{column("owner", "text", catalog.Public, 0)},
			ForeignKeys: []catalog.ForeignKey{{Columns: []string{"owner"}, Target: users, TargetColumns: []string{"code"}}},
		},
		{Relation: view, Columns: []*catalog.Column{derived("copy", catalog.Copied), derived("count", catalog.Counted)}},
	}}
}

func overriding(id catalog.ColumnID, s catalog.Sensitivity, categories catalog.Categories) *semantic.Policy {
	return &semantic.Policy{Overrides: []semantic.Override{{Column: id, Tag: catalog.Tag{Sensitivity: s, Categories: categories}}}}
}

func TestTagInForce(t *testing.T) {
	email, code, copied := users.ColumnID("email"), users.ColumnID("code"), view.ColumnID("copy")
	free, tight := overriding(email, catalog.Public, 0), overriding(code, catalog.PII, catalog.Health)
	for behaviour, c := range map[string]struct {
		rules  Rules
		column catalog.ColumnID
		want   string
	}{
		"an applied override loosens":         {Rules{Stored: free}, email, "public "},
		"the file does not loosen":            {Rules{File: free}, email, "pii contact"},
		"the file adds and takes nothing":     {Rules{File: overriding(email, catalog.Public, catalog.Health)}, email, "pii contact,health"},
		"the file tightens an override":       {Rules{Stored: free, File: overriding(email, catalog.Confidential, 0)}, email, "confidential "},
		"tightening reaches keys and views":   {Rules{File: tight}, copied, "pii health"},
		"tightening does not reach a count":   {Rules{Stored: tight}, view.ColumnID("count"), "public "},
		"an heir's applied override stands":   {Rules{Stored: overriding(copied, catalog.Public, 0), File: tight}, copied, "public "},
		"an heir's line in the file does not": {Rules{Stored: tight, File: overriding(copied, catalog.Internal, 0)}, copied, "pii health"},
		"an override of a lost column":        {Rules{Stored: overriding(users.ColumnID("gone"), catalog.PII, 0)}, code, "public "},
	} {
		cat := family()
		tag := NewGuard(cat, c.rules).Tag(cat.Column(c.column))
		if got := string(tag.Sensitivity) + " " + tag.Categories.String(); got != c.want {
			t.Errorf("%s: got %q, want %q", behaviour, got, c.want)
		}
	}
}

func TestBlocksAddUp(t *testing.T) {
	g := NewGuard(family(), Rules{Stored: &semantic.Policy{Block: catalog.Health}, File: &semantic.Policy{Block: catalog.Contact}, Block: catalog.Genetic})
	if want := catalog.Floor | catalog.Health | catalog.Contact | catalog.Genetic; g.Block != want {
		t.Errorf("got %s, want %s", g.Block, want)
	}
}

func TestHashFollowsThePolicyInForce(t *testing.T) {
	email := users.ColumnID("email")
	free := overriding(email, catalog.Public, 0)
	seen := map[string]bool{}
	for _, alike := range [][]Rules{
		{{}, {MinGroupSize: DefaultMinGroupSize}, {Block: catalog.Floor}, {File: free}},
		{{MinGroupSize: 10}},
		{{Block: catalog.Health}, {File: &semantic.Policy{Block: catalog.Health}}},
		{{Stored: free}, {Stored: free, File: free}},
		{{Stored: overriding(email, catalog.Public, catalog.Health)}},
		{{File: overriding(email, catalog.Public, catalog.Health)}},
	} {
		hash := NewGuard(family(), alike[0]).Hash()
		if seen[hash] {
			t.Errorf("%+v has the hash of another policy", alike[0])
		}
		seen[hash] = true
		for _, rules := range alike[1:] {
			if NewGuard(family(), rules).Hash() != hash {
				t.Errorf("%+v and %+v differ in hash", alike[0], rules)
			}
		}
	}
}

func TestExplainGivesUsesAndTheWayOut(t *testing.T) {
	g, table := NewGuard(new(catalog.Catalog), Rules{}), &catalog.Table{Relation: users}
	for want, c := range map[string]*catalog.Column{
		"It is pii (contact), and may be used for: join, count, null test.":                                         column("email", "text", catalog.PII, catalog.Contact),
		"sum, avg, count, in cells of 5 people or more.":                                                            column("salary", "int4", catalog.Confidential, 0),
		"It is blocked (credential), so nothing may be done with it.":                                               column("password", "text", catalog.PII, catalog.Credential|catalog.Contact),
		"`public.users.pin: {sensitivity: public}` under column_overrides in pii_policy.yaml, applied with --force": column("pin", "text", catalog.PII, catalog.Credential),
		"`\"public.users.\\\"E-mail: 2\\\"\": {sensitivity: internal}`":                                             column("E-mail: 2", "text", catalog.PII, 0),
	} {
		if got := g.Explain(table.ColumnID(c.Name), c, Pick).Error(); !strings.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
	const least = "`public.users.city: {sensitivity: confidential, categories: [location]}`"
	if got := g.Explain(table.ColumnID("city"), column("city", "int4", catalog.PII, catalog.Location), Group).Error(); !strings.Contains(got, least) {
		t.Errorf("%q is not in %q", least, got)
	}
}
