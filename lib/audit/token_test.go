package audit

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"sb/lib/test/sbtest"
)

// reopen opens the log again, as another process would.
func (s testStore) reopen() *Log {
	s.Helper()
	if s.inPostgres() {
		return openURL(s, s.path)
	}
	log := sbtest.Must(Location{}.Open(s.Context(), s.path))
	s.Cleanup(func() { log.Close() })
	return log
}

func TestTokens(t *testing.T) {
	inBoth(t, 1, func(t *testing.T, s testStore) {
		ctx, server := t.Context(), s.reopen()
		wantNone := func(secrets ...string) {
			t.Helper()
			for _, secret := range secrets {
				if got, err := server.Token(ctx, secret); !errors.Is(err, ErrNoToken) {
					t.Errorf("%q gave %v, %v", secret, got, err)
				}
			}
		}
		wantNone("", TokenPrefix)
		wantError(t, s.log.RevokeToken(ctx, "acme"), "no token named")

		acme := Token{Name: "acme", Role: "customer", Claims: map[string][]string{"workspace_id": {"7", "8"}}}
		secret := sbtest.Must(s.log.AddToken(ctx, acme))
		if got := sbtest.Must(server.Token(ctx, secret)); fmt.Sprint(got.Name, got.Role, got.Claims) != "acmecustomermap[workspace_id:[7 8]]" {
			t.Errorf("the token is %+v", got)
		}
		wantNone(secret+"A", strings.ToLower(secret), hashSecret(secret), TokenPrefix+hashSecret(secret), TokenPrefix+"\x00\xff")
		_, err := s.log.AddToken(ctx, acme)
		wantError(t, err, "already a token named acme")
		_, err = s.log.AddToken(ctx, Token{Name: "a b", Role: "customer"})
		wantError(t, err, "cannot name a token")

		sbtest.Must(server.Token(ctx, secret))
		sbtest.Check(t, s.log.RevokeToken(ctx, "acme"))
		wantNone(secret)
		sbtest.Must(server.Token(ctx, sbtest.Must(s.log.AddToken(ctx, acme))))
		wantNone(secret)

		tokens := sbtest.Must(server.Tokens(ctx))
		if len(tokens) != 2 || tokens[0].RevokedAt.Value == "" || tokens[1].RevokedAt.Value != "" {
			t.Errorf("tokens = %+v", tokens)
		}
		var tools []string
		rows := sbtest.Must(s.reader().After(ctx, 1, 10))
		for _, row := range rows {
			tools = append(tools, row.Tool)
		}
		if fmt.Sprint(tools) != "[token add token revoke token add]" || strings.Contains(fmt.Sprint(rows, tokens), secret) {
			t.Errorf("rows = %+v", rows)
		}
		s.wantFaults(full, "")
	})
}

func BenchmarkToken(b *testing.B) {
	s := newStore(b, 0)
	secret := sbtest.Must(s.log.AddToken(b.Context(), Token{Name: "reports", Role: "finance"}))
	for b.Loop() {
		sbtest.Must(s.log.Token(b.Context(), secret))
	}
}
