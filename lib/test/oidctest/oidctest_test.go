package oidctest

import (
	"net/http"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"sb/lib/test/sbtest"
)

func TestCodeFlow(t *testing.T) {
	p := New(t)
	p.SignIn(Claims{"sub": "kim"})
	provider := sbtest.Must(oidc.NewProvider(t.Context(), p.URL))
	config := oauth2.Config{ClientID: ClientID, ClientSecret: ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: "http://127.0.0.1/back", Scopes: []string{"openid"}}
	verifier := oauth2.GenerateVerifier()
	newCode := func() string {
		address := config.AuthCodeURL("state", oauth2.S256ChallengeOption(verifier), oidc.Nonce("once"))
		resp, err := http.DefaultTransport.RoundTrip(sbtest.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)))
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return sbtest.Must(resp.Location()).Query().Get("code")
	}
	if _, err := config.Exchange(t.Context(), newCode(), oauth2.VerifierOption("another")); err == nil {
		t.Error("a code was redeemed with the wrong verifier")
	}
	for range 2 {
		code := newCode()
		tokens := sbtest.Must(config.Exchange(t.Context(), code, oauth2.VerifierOption(verifier)))
		raw, _ := tokens.Extra("id_token").(string)
		if id := sbtest.Must(provider.Verifier(&oidc.Config{ClientID: ClientID}).Verify(t.Context(), raw)); id.Subject != "kim" || id.Nonce != "once" {
			t.Errorf("the ID token is %+v", id)
		}
		if _, err := config.Exchange(t.Context(), code, oauth2.VerifierOption(verifier)); err == nil {
			t.Error("a code was redeemed twice")
		}
		p.Rotate()
	}
}
