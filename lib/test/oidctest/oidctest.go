// Package oidctest runs an OpenID Connect provider on the loopback address. It has discovery,
// keys that rotate, dynamic registration, and the authorization code flow with PKCE. It shows no
// form: whoever was given to [Provider.SignIn] is at the browser. Begin with [New].
package oidctest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"sb/lib/test/sbtest"
)

// The client that every provider knows from the start. It may be redirected to any address.
const (
	ClientID     = "sb-pages"
	ClientSecret = "the-secret-of-sb-pages"
)

// Claims are those of a token. One that is nil is left out.
type Claims map[string]any

// With returns the claims, with others added or put in their place.
func (c Claims) With(others Claims) Claims {
	all := Claims{}
	maps.Copy(all, c)
	maps.Copy(all, others)
	return all
}

// A Provider issues tokens. It is safe for concurrent use.
type Provider struct {
	// Server's URL is the issuer.
	*httptest.Server

	mu         sync.Mutex
	keys       []jose.JSONWebKey // the last one signs
	keyFetches int
	person     Claims
	clients    map[string]client
	grants     map[string]grant // by code
}

// New starts a provider that lasts as long as the test.
func New(t testing.TB) *Provider {
	p := Start()
	t.Cleanup(p.Close)
	return p
}

// Start starts a provider, which the caller must close.
func Start() *Provider {
	p := &Provider{clients: map[string]client{ClientID: {Secret: ClientSecret}}, grants: map[string]grant{}}
	p.Rotate()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", p.discovery)
	mux.HandleFunc("GET /keys", p.publicKeys)
	mux.HandleFunc("POST /register", p.register)
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.token)
	p.Server = httptest.NewUnstartedServer(mux)
	p.Start()
	return p
}

// SignIn says who is at the browser from now on. The claims go into both the access token and the
// ID token. With nil, the provider answers access_denied.
func (p *Provider) SignIn(person Claims) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.person = person
}

// Token signs the claims. Unless they say otherwise, it is this provider's and lasts an hour.
func (p *Provider) Token(claims Claims) string {
	now := time.Now()
	claims = Claims{"iss": p.URL, "iat": now.Unix(), "exp": now.Add(time.Hour).Unix()}.With(claims)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	p.mu.Lock()
	key := p.keys[len(p.keys)-1]
	p.mu.Unlock()
	signer := sbtest.Must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, new(jose.SignerOptions).WithType("JWT")))
	return sbtest.Must(sbtest.Must(signer.Sign(sbtest.Must(json.Marshal(claims)))).CompactSerialize())
}

// Rotate signs with a new key from now on. The old ones stay published.
func (p *Provider) Rotate() {
	key := jose.JSONWebKey{Key: sbtest.Must(rsa.GenerateKey(rand.Reader, 2048)), KeyID: rand.Text(), Algorithm: string(jose.RS256), Use: "sig"}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keys = append(p.keys, key)
}

// Retire stops publishing all keys but the one that signs.
func (p *Provider) Retire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keys = p.keys[len(p.keys)-1:]
}

// KeyFetches returns how often the keys have been asked for.
func (p *Provider) KeyFetches() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.keyFetches
}

func (p *Provider) discovery(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, Claims{
		"issuer":                                p.URL,
		"authorization_endpoint":                p.URL + "/authorize",
		"token_endpoint":                        p.URL + "/token",
		"registration_endpoint":                 p.URL + "/register",
		"jwks_uri":                              p.URL + "/keys",
		"response_types_supported":              []string{"code"},
		"grant_types_supported":                 []string{"authorization_code"},
		"subject_types_supported":               []string{"public"},
		"code_challenge_methods_supported":      []string{"S256"},
		"id_token_signing_alg_values_supported": []string{"RS256"},
		"token_endpoint_auth_methods_supported": []string{"client_secret_basic", "client_secret_post", "none"},
	})
}

func (p *Provider) publicKeys(w http.ResponseWriter, _ *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.keyFetches++
	var set jose.JSONWebKeySet
	for _, key := range p.keys {
		set.Keys = append(set.Keys, key.Public())
	}
	reply(w, http.StatusOK, set)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}
