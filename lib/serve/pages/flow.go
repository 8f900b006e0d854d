package pages

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"sb/lib/cli/text"
	"sb/lib/cli/web"
	"sb/lib/policy/identity"
)

// The pages ask the provider for the same access token as a host does, so a person has the same
// name, claims and role as their agent. The cookie holds that token, whose signature is checked at
// each request: even with the client's secret, nobody can make up a person.

const (
	sessionCookie  = "session"
	sessionTime    = time.Hour
	signedOutMark  = "signed-out"
	signedOutTime  = 30 * 24 * time.Hour
	attemptCookie  = "attempt-" // and then the state, since each tab may have one under way
	attemptTime    = 30 * time.Minute
	maxAttempts    = 5
	maxReturnBytes = 1000
)

// A session is a sign-in.
type session struct {
	Token string    `json:"token"`
	Began time.Time `json:"began"`
}

// An attempt is a sign-in that is under way. The page to return to stays in the browser, since
// the provider must not learn a link's key.
type attempt struct {
	Verifier string `json:"verifier"`
	Nonce    string `json:"nonce"`
	Return   string `json:"return"`
}

func (p *site) client() *oauth2.Config {
	scopes := []string{oidc.ScopeOpenID}
	for _, scope := range p.server.OIDC.Scopes {
		if !slices.Contains(scopes, scope) && scope != oidc.ScopeOfflineAccess {
			scopes = append(scopes, scope)
		}
	}
	return &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.secret, Scopes: scopes,
		Endpoint: p.server.Provider.Endpoint, RedirectURL: p.server.PublicURL + callbackPath,
	}
}

// withResource asks for a token for this server (RFC 8707). A provider with an --audience of its
// own goes by the scopes, and may refuse the parameter.
func (p *site) withResource(options ...oauth2.AuthCodeOption) []oauth2.AuthCodeOption {
	if resource := p.server.Endpoint(); p.server.OIDC.Audience == resource {
		return append(options, oauth2.SetAuthURLParam("resource", resource))
	}
	return options
}

// person returns who is signed in, or nil.
func (p *site) person(r *http.Request) *identity.Identity {
	s, ok := get[session](p.jar, r, sessionCookie)
	if !ok || time.Since(s.Began) > sessionTime {
		return nil
	}
	id, _, _ := p.server.Provider.HolderAt(r.Context(), s.Token, s.Began) // nil once its key is withdrawn
	return id
}

// beginSignIn sends the browser to the provider, and from there back to the page that it asked for.
func (p *site) beginSignIn(w http.ResponseWriter, r *http.Request) error {
	state, a := rand.Text(), attempt{oauth2.GenerateVerifier(), rand.Text(), r.URL.RequestURI()}
	if len(a.Return) > maxReturnBytes {
		a.Return = "/"
	}
	earlier := p.jar.names(r, attemptCookie)
	for _, name := range earlier[:max(0, len(earlier)+1-maxAttempts)] {
		p.jar.remove(w, r, name)
	}
	if err := put(p.jar, w, r, attemptCookie+state, a, attemptTime); err != nil {
		return err
	}
	options := p.withResource(oauth2.S256ChallengeOption(a.Verifier), oidc.Nonce(a.Nonce))
	if _, signedOut := get[bool](p.jar, r, signedOutMark); signedOut {
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	}
	http.Redirect(w, r, p.client().AuthCodeURL(state, options...), http.StatusSeeOther)
	return nil
}

func (p *site) finishSignIn(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	name := attemptCookie + query.Get("state")
	a, ok := get[attempt](p.jar, r, name)
	if !ok {
		return &notice{status: http.StatusBadRequest, Title: "This sign-in has expired, or was not started here",
			Text: "Open the link again, in a browser that keeps cookies for " + p.server.PublicURL + "."}
	}
	p.jar.remove(w, r, name)
	failure := &notice{status: http.StatusForbidden, Title: "You could not be signed in", Link: link{"Try again", p.server.PublicURL + a.Return}}
	if query.Has("error") {
		failure.Text = "The provider says: " + text.Clip(query.Get("error")+" "+query.Get("error_description"), 400)
		return failure
	}
	s, err := p.redeem(r.Context(), query.Get("code"), a)
	if err == nil {
		err = put(p.jar, w, r, sessionCookie, s, sessionTime)
	}
	if err != nil {
		p.tools.Logf("a sign-in to the pages failed: %s", text.Printable(text.Clip(err.Error(), 400)))
		failure.Text = "The server's operator can find the cause in its log."
		return failure
	}
	p.jar.remove(w, r, signedOutMark)
	http.Redirect(w, r, p.server.PublicURL+a.Return, http.StatusSeeOther)
	return nil
}

const exchangeTimeout = 10 * time.Second

// redeem trades a code for tokens, and checks that they answer this attempt.
func (p *site) redeem(ctx context.Context, code string, a attempt) (session, error) {
	ctx, cancel := context.WithTimeout(ctx, exchangeTimeout)
	defer cancel()
	tokens, err := p.client().Exchange(ctx, code, p.withResource(oauth2.VerifierOption(a.Verifier))...)
	if err != nil {
		return session{}, fmt.Errorf("the provider gave no token: %w", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	idToken, err := p.server.Provider.Verify(ctx, raw, p.ClientID)
	if err != nil {
		return session{}, fmt.Errorf("the ID token: %w", err)
	}
	if !web.SameSecret(idToken.Nonce, a.Nonce) {
		return session{}, errors.New("the ID token is that of another sign-in")
	}
	s := session{tokens.AccessToken, time.Now()}
	if _, _, err := p.server.Provider.HolderAt(ctx, s.Token, s.Began); err != nil {
		return session{}, fmt.Errorf("the access token, which needs the same audience and scopes as a host's: %w", err)
	}
	return s, nil
}

// signOut leaves the person signed in at the provider, which serves the company's other sites too.
// The mark has it ask who they are before it lets them back in here.
func (p *site) signOut(w http.ResponseWriter, r *http.Request) error {
	p.jar.remove(w, r, sessionCookie)
	if err := put(p.jar, w, r, signedOutMark, true, signedOutTime); err != nil {
		return err
	}
	return &notice{status: http.StatusOK, Title: "You are signed out", Link: link{"Sign in", "/"},
		Text: "Other sites that use your company's sign-in are not affected."}
}
