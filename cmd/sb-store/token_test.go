package main

import (
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	enterShop(t)
	run(t, "sb-store token list", 0, "there are no tokens")
	secret := run(t, "sb-store token add acme --role customer --claim id=7 --claim id=a=b", 0, "sb_")
	run(t, "sb-store token add acme --role customer", 2, "already a token named acme")
	run(t, "sb-store token add other", 2, "give one name and a role")
	run(t, "sb-store token add other --role customer --claim id", 2, "a claim is written KEY=VALUE")
	run(t, "sb-store token list", 0, "id=7 id=a=b")
	run(t, "sb-store backup copy.db", 0, "")
	run(t, "sb-store token revoke acme", 0, "")
	run(t, "sb-store token revoke acme", 2, "revoked already")
	run(t, "sb-store token list --json --store-path copy.db", 0, `"revoked_at":null`)
	if strings.Contains(read(t, "copy.db"), strings.TrimSpace(secret)) {
		t.Error("the store holds the token itself")
	}
}
