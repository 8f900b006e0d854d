package main

import (
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	enterShop(t)
	run(t, "sb-store token list", 0, "there are no tokens")
	run(t, "sb-store token add acme --role customer", 2, "the applied policy has none")
	run(t, "sb-store apply", 0, "")
	write(t, "roles.yaml", "{version: 1, roles: {staff: {}, customer: {rows: {customer.id: claim.id}}}}")
	run(t, "sb-store apply roles.yaml", 0, "")
	run(t, "sb-store token add acme --role custmer", 2, "the applied policy has staff, customer")
	run(t, "sb-store token add acme --role customer", 2, "needs the claim id")
	run(t, "sb-store token add acme --role customer --claim id=a=b", 2, "not of the type")
	run(t, "sb-store token add acme --role staff --claim id=7", 2, "would keep the token from nothing")
	secret := run(t, "sb-store token add acme --role customer --claim id=7 --claim id=8", 0, "added the token acme in the store ./schemabrain.db")
	run(t, "sb-store token add acme --role staff", 2, "already a token named acme")
	run(t, "sb-store token add other", 2, "give one name and a role")
	run(t, "sb-store token add other --role customer --claim id", 2, "a claim is written KEY=VALUE")
	run(t, "sb-store token list", 0, "id=7 id=8")
	run(t, "sb-store backup copy.db", 0, "")
	run(t, "sb-store token revoke acme", 0, "revoked the token acme in the store")
	run(t, "sb-store token revoke acme", 2, "revoked already")
	run(t, "sb-store token list --json --store-path copy.db", 0, `"revoked_at":null`)
	if strings.Contains(read(t, "copy.db"), strings.TrimSpace(secret)) {
		t.Error("the store holds the token itself")
	}
}

func TestTheTeamsPolicyIsAWholeFile(t *testing.T) {
	enterShop(t)
	run(t, "sb-store apply", 0, "")
	write(t, "pii_policy.yaml", strings.Replace(blocks(t, "docs/team.md", "yaml")[0], "workspace, user, support_ticket", "customer", 1))
	run(t, "sb-store apply pii_policy.yaml", 0, "")
	run(t, "sb-store token add reports --role support", 0, "sb_")
}
