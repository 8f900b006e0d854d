package web

import (
	"context"
	"fmt"
	"html"
)

// SignOutPath takes the form that signs a person out of a team's server.
const SignOutPath = "/auth/sign-out"

// An Account is who is signed in to a team's server. The role is empty if they have none.
type Account struct{ Name, Role string }

type accountKey struct{}

// WithAccount returns a context whose pages show the account.
func WithAccount(ctx context.Context, a Account) context.Context {
	return context.WithValue(ctx, accountKey{}, a)
}

const accountForm = `<form id="account" method="post" action="` + SignOutPath + `">` +
	`<span><bdi>%s</bdi><small>%s</small></span><button class="button">Sign out</button></form>`

// AccountHTML returns the end of a page's header: who is signed in, and the way out. It is empty
// where nobody signs in. It uses no template, which would keep the linker from trimming sb-mcp.
func AccountHTML(ctx context.Context) string {
	a, ok := ctx.Value(accountKey{}).(Account)
	if !ok {
		return ""
	}
	return fmt.Sprintf(accountForm, html.EscapeString(a.Name), html.EscapeString(a.Role))
}
