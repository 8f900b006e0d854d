package identity

import (
	"testing"

	"sb/lib/model/semantic"
)

func TestACallerHasTheFirstRoleThatFits(t *testing.T) {
	role := func(name string, m semantic.Member) *semantic.Role {
		return &semantic.Role{Name: name, Members: []semantic.Member{m}}
	}
	policy := &semantic.Policy{Roles: []*semantic.Role{
		role("kim", semantic.Member{Kind: semantic.EmailMember, Value: "kim@example.com"}),
		role("support", semantic.Member{Kind: semantic.GroupMember, Value: "support"}),
		role("staff", semantic.Member{Kind: semantic.DomainMember, Value: "example.com"}),
		role("customer", semantic.Member{Kind: semantic.ClaimMember, Claim: "org.kind", Value: "customer"}),
		role("guest", semantic.Member{Kind: semantic.ClaimMember, Claim: "email", Value: "lee@example.org"}),
	}}
	for behaviour, c := range map[string]struct {
		caller Identity
		role   string
	}{
		"an address in any letter case": {Identity{Email: "Kim@Example.com", Groups: []string{"support"}}, "kim"},
		"a letter that folds to k":      {Identity{Email: "\u212aim@example.com"}, "staff"},
		"a group before a domain":       {Identity{Email: "ann@example.com", Groups: []string{"support"}}, "support"},
		"a group in another case":       {Identity{Groups: []string{"Support"}}, ""},
		"a subdomain":                   {Identity{Email: "ann@mail.example.com"}, ""},
		"a longer domain":               {Identity{Email: "ann@myexample.com"}, ""},
		"a nested list":                 {Identity{Claims: ParseClaims([]byte(`{"org":{"kind":["trial","customer"]}}`))}, "customer"},
		"an address that is verified":   {Identity{Email: "lee@example.org"}, "guest"},
		"one that is not":               {Identity{Claims: Claims{"email": {"lee@example.org"}}}, ""},
		"groups that were cut short":    {Identity{Email: "ann@example.com", GroupsTruncated: true}, ""},
		"a token's own role":            {Identity{Role: "customer", Groups: []string{"support"}}, "customer"},
		"a token's role that is gone":   {Identity{Role: "robot", Groups: []string{"support"}}, ""},
	} {
		got := ""
		if r, err := c.caller.RoleIn(policy); err == nil {
			got = r.Name
		}
		if got != c.role {
			t.Errorf("%s: the role is %q, want %q", behaviour, got, c.role)
		}
	}
}
