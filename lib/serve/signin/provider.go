package signin

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"sb/lib/cli/text"
	"sb/lib/policy/identity"
)

// Config says which tokens to take, and how to read them.
type Config struct {
	Issuer string
	// An access token must have the Audience and all the Scopes.
	Audience string
	Scopes   []string
	// GroupsClaim is the claim that lists a person's groups.
	GroupsClaim string
}

// A Provider is the company's OpenID Connect provider. It is safe for concurrent use.
type Provider struct {
	Config
	// Endpoint is where a client signs a person in.
	Endpoint oauth2.Endpoint

	keys oidc.KeySet

	mu       sync.Mutex
	verified map[[sha256.Size]byte]verifiedToken
}

// A verifiedToken spares the next calls of an agent the check of a signature.
type verifiedToken struct {
	holder *identity.Identity
	until  time.Time
}

const (
	maxVerifiedTokens = 10_000
	verifiedMaxAge    = time.Minute
)

// signingAlgorithms are all that have a public key. A provider lists only those of its ID tokens.
var signingAlgorithms = []string{
	oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
}

// Discover reads a provider's metadata, and keeps its keys fresh until ctx ends. Failures to do so
// go to logf.
func Discover(ctx context.Context, cfg Config, logf func(format string, a ...any)) (*Provider, error) {
	found, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: providerTimeout}), cfg.Issuer)
	if mismatch, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return nil, fmt.Errorf("the provider spells its issuer differently\ntry: --oidc-issuer %s", mismatch.Discovered)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the provider's metadata: %s\ncheck --oidc-issuer, which is the iss of its tokens", text.Clip(err.Error(), 300))
	}
	var metadata oidc.ProviderConfig
	if err := found.Claims(&metadata); err != nil || metadata.JWKSURL == "" {
		return nil, errors.New("the provider's metadata has no jwks_uri, so its tokens cannot be checked")
	}
	return &Provider{
		Config: cfg, Endpoint: found.Endpoint(),
		keys: newKeySet(ctx, metadata.JWKSURL, logf), verified: map[[sha256.Size]byte]verifiedToken{},
	}, nil
}

// Verify checks the signature, issuer, audience and times of a JWT. Any error is an [ErrInvalidToken].
func (p *Provider) Verify(ctx context.Context, jwt, audience string) (*oidc.IDToken, error) {
	return p.verifyAt(ctx, jwt, audience, time.Now())
}

func (p *Provider) verifyAt(ctx context.Context, jwt, audience string, at time.Time) (*oidc.IDToken, error) {
	config := oidc.Config{ClientID: audience, SupportedSigningAlgs: signingAlgorithms, Now: func() time.Time { return at }}
	token, err := oidc.NewVerifier(p.Issuer, p.keys, &config).Verify(ctx, jwt)
	switch _, expired := errors.AsType[*oidc.TokenExpiredError](err); {
	case expired:
		return nil, invalid("it has expired, or has no expiry")
	case err == nil:
		return token, nil
	case strings.Contains(err.Error(), "verify signature"): // the rest may be the provider's own words
		return nil, invalid("no key of the provider has signed it")
	case strings.Contains(err.Error(), "malformed jwt"):
		return nil, invalid("it is not a signed JWT")
	}
	return nil, invalid("%s", text.Clip(strings.TrimPrefix(err.Error(), "oidc: "), 300))
}

// Identity returns the person whom a verified token names. Any error is an [ErrInvalidToken].
func (p *Provider) Identity(token *oidc.IDToken) (*identity.Identity, error) {
	var object json.RawMessage
	if err := token.Claims(&object); err != nil || token.Subject == "" {
		return nil, invalid("it has no subject")
	}
	claims := identity.ParseClaims(object)
	id := &identity.Identity{
		Issuer: token.Issuer, Subject: token.Subject, Claims: claims, Groups: claims[p.GroupsClaim],
		// Where the list would be long, Entra sends one of these in its place.
		GroupsTruncated: claims["_claim_names."+p.GroupsClaim] != nil || p.GroupsClaim == "groups" && isTrue(claims["hasgroups"]),
	}
	// Entra has no email_verified. Its xms_edov says that the tenant owns the address's domain.
	verified := claims["email_verified"]
	if verified == nil {
		verified = claims["xms_edov"]
	}
	if isTrue(verified) && len(claims["email"]) == 1 {
		id.Email = claims["email"][0]
	}
	return id, nil
}

func isTrue(claim []string) bool { return slices.Equal(claim, []string{"true"}) }

// HolderAt returns the person whom an access token names, if it was good for this server at that time.
func (p *Provider) HolderAt(ctx context.Context, jwt string, at time.Time) (_ *identity.Identity, expiry time.Time, _ error) {
	token, err := p.verifyAt(ctx, jwt, p.Audience, at)
	if err != nil {
		return nil, expiry, err
	}
	holder, err := p.Identity(token)
	if err == nil {
		err = p.checkScopes(holder.Claims)
	}
	if err != nil {
		return nil, expiry, err
	}
	return holder, token.Expiry, nil
}

func (p *Provider) verifyAccessToken(ctx context.Context, jwt string) (*identity.Identity, error) {
	key, now := sha256.Sum256([]byte(jwt)), time.Now()
	p.mu.Lock()
	known := p.verified[key]
	p.mu.Unlock()
	if now.Before(known.until) {
		return known.holder, nil
	}
	holder, expiry, err := p.HolderAt(ctx, jwt, now)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.verified) == maxVerifiedTokens {
		clear(p.verified)
	}
	p.verified[key] = verifiedToken{holder, now.Add(min(verifiedMaxAge, expiry.Sub(now)))}
	return holder, nil
}

// standardScopes ask for claims or a refresh token. Not every provider lists them in an access token.
var standardScopes = []string{oidc.ScopeOpenID, "profile", "email", oidc.ScopeOfflineAccess}

// checkScopes reads RFC 9068's claim, and that of Entra and Okta. Entra is asked for
// api://app/name, and grants name.
func (p *Provider) checkScopes(claims identity.Claims) error {
	granted := strings.Fields(strings.Join(slices.Concat(claims["scope"], claims["scp"]), " "))
	for _, scope := range p.Scopes {
		grantedByName := strings.Contains(scope, "://") && slices.Contains(granted, path.Base(scope))
		if !slices.Contains(granted, scope) && !grantedByName && !slices.Contains(standardScopes, scope) {
			return fmt.Errorf("%w: %s", ErrInsufficientScope, scope)
		}
	}
	return nil
}
