package audit

import (
	"strings"
	"testing"
)

func TestNoClaimIsCutOrPassesForAnother(t *testing.T) {
	long := strings.Repeat("x", 2*maxText)
	claims := map[string][]string{"org.id": {long, "1] [org.id=2", "\x00\xff\n"}, "email": {"ada@example.com"}}
	want := `[email=ada@example.com] [org.id="\x00\xff\n"] [org.id="1\x5d \x5borg.id=2"] [org.id=` + long + "]"
	if role, tenant := splitRole(roleWithClaims("customer", claims).(string)); role != "customer" || tenant != want {
		t.Errorf("the role is %s, and the tenant %.200s", role, tenant)
	}
}
