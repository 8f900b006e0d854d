package oidctest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
)

// A client is a registration, in the form of RFC 7591.
type client struct {
	ID           string   `json:"client_id"`
	Secret       string   `json:"client_secret,omitempty"`
	RedirectURIs []string `json:"redirect_uris"`
	AuthMethod   string   `json:"token_endpoint_auth_method"`
}

// A grant is what a code stands for.
type grant struct {
	request url.Values
	person  Claims
}

// register makes public clients, which have no secret.
func (p *Provider) register(w http.ResponseWriter, r *http.Request) {
	var c client
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil || len(c.RedirectURIs) == 0 {
		reply(w, http.StatusBadRequest, Claims{"error": "invalid_client_metadata"})
		return
	}
	c.ID, c.Secret, c.AuthMethod = rand.Text(), "", "none"
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clients[c.ID] = c
	reply(w, http.StatusCreated, c)
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	request := r.URL.Query()
	c, known := p.clients[request.Get("client_id")]
	back, err := url.Parse(request.Get("redirect_uri"))
	if !known || err != nil || c.RedirectURIs != nil && !slices.Contains(c.RedirectURIs, back.String()) {
		http.Error(w, "unknown client or redirect_uri", http.StatusBadRequest)
		return
	}
	answer := back.Query()
	answer.Set("state", request.Get("state"))
	switch {
	case request.Get("response_type") != "code" || request.Get("code_challenge_method") != "S256":
		answer.Set("error", "invalid_request")
	case p.person == nil:
		answer.Set("error", "access_denied")
	default:
		code := rand.Text()
		p.grants[code] = grant{request, p.person}
		answer.Set("code", code)
	}
	back.RawQuery = answer.Encode()
	http.Redirect(w, r, back.String(), http.StatusFound)
}

// token gives an access token for the resource that was asked for (RFC 8707), and with the scope
// openid an ID token for the client.
func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	g, fault := p.redeem(r)
	if fault != "" {
		reply(w, http.StatusBadRequest, Claims{"error": fault})
		return
	}
	id, scope := g.request.Get("client_id"), g.request.Get("scope")
	access := Claims{"aud": cmp.Or(g.request.Get("resource"), p.URL), "azp": id, "scope": scope}
	tokens := Claims{"access_token": p.Token(access.With(g.person)), "token_type": "Bearer", "expires_in": 3600}
	if slices.Contains(strings.Fields(scope), "openid") {
		tokens["id_token"] = p.Token(Claims{"aud": id, "nonce": g.request.Get("nonce")}.With(g.person))
	}
	reply(w, http.StatusOK, tokens)
}

// redeem uses up a code. The fault, if there is one, is an OAuth error code.
func (p *Provider) redeem(r *http.Request) (g grant, fault string) {
	id, secret, basic := r.BasicAuth()
	if !basic {
		id, secret = r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if c, known := p.clients[id]; !known || c.Secret != secret {
		return g, "invalid_client"
	}
	code := r.PostFormValue("code")
	g = p.grants[code]
	delete(p.grants, code)
	if g.request.Get("client_id") != id || g.request.Get("redirect_uri") != r.PostFormValue("redirect_uri") ||
		g.request.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) {
		return g, "invalid_grant"
	}
	return g, ""
}
