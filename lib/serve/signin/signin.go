// Package signin turns a bearer token into a verified caller. The token is one of sb-store's, or a
// JWT from the company's OpenID Connect provider. Begin with [Verifier.Verify].
package signin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"sb/lib/audit"
	"sb/lib/policy/identity"
)

// The faults of a token. What wraps them may be told to whoever sent it. Any other error means
// that the token could not be checked.
var (
	ErrInvalidToken      = errors.New("the token is not valid")
	ErrInsufficientScope = errors.New("the token lacks a scope")
)

func invalid(format string, a ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalidToken, fmt.Sprintf(format, a...))
}

// tokenIssuer stands for the issuer of a token of sb-store.
const tokenIssuer = "token"

// A Verifier checks the bearer tokens of agents.
type Verifier struct {
	// Log has the tokens of sb-store.
	Log *audit.Log
	// Provider is nil where those are the only way in.
	Provider *Provider
}

// Verify returns the holder of a token. The identity is shared, and must not be changed.
func (v Verifier) Verify(ctx context.Context, token string) (*identity.Identity, error) {
	if v.Provider != nil && !strings.HasPrefix(token, audit.TokenPrefix) {
		return v.Provider.verifyAccessToken(ctx, token)
	}
	t, err := v.Log.Token(ctx, token)
	if errors.Is(err, audit.ErrNoToken) {
		return nil, invalid("it is unknown, or has been revoked")
	} else if err != nil {
		return nil, err
	}
	return &identity.Identity{Issuer: tokenIssuer, Subject: t.Name, Role: t.Role, Claims: t.Claims}, nil
}
