package main

import (
	"os"
	"path/filepath"
	"testing"
)

const (
	contactQuestion = "names and contact details? [y/N]"
	policyFile      = "schemabrain/pii_policy.yaml"
)

// emails returns the reply to a call that lists them.
func (u *user) emails(code int) string {
	u.Helper()
	return u.run(code, `sb-mcp call query {"select":["customer.email"]}`).Stdout
}

// wizardAgain runs the wizard where it should have nothing to ask but the database and the host.
func (u *user) wizardAgain() {
	u.Helper()
	u.expect(u.wizard(0, "DATABASE_URL? [y/N]", "y\r", "Host [manual]:", "\r"), "!"+contactQuestion)
}

func TestYesOpensContactDetails(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	u.wizard(130, "DATABASE_URL? [y/N]", "y\r", contactQuestion, "\x03")
	screen := u.wizard(0, "DATABASE_URL? [y/N]", "y\r", contactQuestion, "y\r", "Apply this?", "\r", "Host [manual]:", "\r")
	u.expect(screen, "customers.email", "+ allow: [contact]")
	u.expect(u.read(u.dir, policyFile), "\nallow: [contact]\n")
	u.expect(u.emails(0), "a@example.com")
	u.wizardAgain()
}

func TestEnterKeepsContactDetails(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	u.wizard(0, "DATABASE_URL? [y/N]", "y\r", contactQuestion, "\r", "Apply this?", "\r", "Host [manual]:", "\r")
	u.expect(u.emails(1), "pii_blocked")
	u.wizardAgain()
	u.must(os.Remove(filepath.Join(u.dir, policyFile)))
	u.wizardAgain()
}

func TestContactDetailsAreNotAskedAboutWithoutATerminal(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	u.expect(u.run(0, "sb-init --no-embed").Stderr, "!contact details")
	u.expect(u.emails(1), "pii_blocked")
}

func TestTheOperatorsPolicyIsLeftAlone(t *testing.T) {
	t.Parallel()
	u := newUser(t, shop)
	const own = "version: 1 # mine\nblock: [health]\n"
	u.must(os.Mkdir(filepath.Join(u.dir, "schemabrain"), 0o700))
	u.write(policyFile, own)
	u.expect(u.wizard(0, "DATABASE_URL? [y/N]", "y\r", "Apply this?", "\r", "Host [manual]:", "\r"), "!"+contactQuestion)
	if got := u.read(u.dir, policyFile); got != own {
		t.Errorf("the policy became\n%s", got)
	}
}
